# Checks of a model's values.

# Refuses observations of the named variables that no values of the parameters
# could explain. A bound counts if it reads only constants and the variables
# flagged as `fixed`.
check_support <- function(state, names, fixed = logical()) {
  definition <- definition_of(state)
  for (d in seq_along(definition$declarations)) {
    declaration <- definition$declarations[[d]]
    if (declaration$stochastic && declared_name(declaration) %in% names) {
      check_declaration_support(state, d, fixed)
    }
  }
}

check_declaration_support <- function(state, d, fixed) {
  definition <- definition_of(state)
  declaration <- definition$declarations[[d]]
  cells <- node_cells(definition, declaration_nodes(definition, d))
  cells <- cells[state$observed[cells]]
  x <- state$values[cells]
  refuse_where <- function(outside, reason) {
    bad <- match(TRUE, outside)
    if (is.na(bad)) {
      return(invisible())
    }
    refuse_node(
      definition, definition$owner[[cells[[bad]]]], "support", "The data have ",
      quoted(cell_names(definition, cells[[bad]])), " = ", x[[bad]],
      ", outside the support of its distribution: it must be ", reason(bad), "."
    )
  }
  refuse_where(is.infinite(x), function(bad) "finite")
  if (entry_of(declaration)$discrete) {
    refuse_where(abs(x - round(x)) > 1e-7, function(bad) "a whole number")
  }
  bounds <- c(support_trees(declaration), declaration$truncation)
  for (k in seq_along(bounds)) {
    if (!reads_only(bounds[[k]], declaration, fixed)) next
    bound <- at_instance(
      evaluate_tree(definition, state$values, declaration, bounds[[k]]),
      instance_of(definition, definition$owner[cells])
    )
    is_lower <- names(bounds)[[k]] == "lower"
    refuse_where(if (is_lower) x < bound else x > bound, function(bad) {
      paste(if (is_lower) "at least" else "at most", at_instance(bound, bad))
    })
  }
}

# The variables with a declared or needed element for which `test` holds.
variables_where <- function(state, test) {
  definition <- definition_of(state)
  used <- definition$owner > 0L | is_input(definition)
  cells <- which(used & test(state$values[seq_along(used)]))
  names(definition$variables)[unique(variable_at(definition, cells))]
}

stored_log_probs <- function(state, nodes) {
  state$log_prob[first_cells(definition_of(state), nodes)]
}

check_basics <- function(.state) {
  if (length(variables_where(.state, is.na)) > 0L) {
    note(
      "The model is not fully initialized, which is not an error. ",
      "`model$initializeInfo()` says where."
    )
  }
  invisible()
}

initialize_info <- function(.state, stochasticLogProbs = FALSE) {
  unset <- variables_where(.state, Negate(is.finite))
  if (length(unset) > 0L) {
    message(
      "  [Note] Missing values (NAs) or non-finite values were found in: ",
      toString(unset), "."
    )
  } else {
    message("  [Note] All model variables are initialized.")
  }
  definition <- definition_of(.state)
  if (as_flag(stochasticLogProbs) && any(definition$stochastic)) {
    calculate_all(.state)
    nodes <- stochastic_nodes(definition)
    variable <- variable_at(definition, first_cells(definition, nodes))
    totals <- rowsum(stored_log_probs(.state, nodes), variable)
    names <- names(definition$variables)[as.integer(rownames(totals))]
    message(paste0("  ", names, ": ", format(totals), collapse = "\n"))
  }
  invisible()
}

check_model <- function(.state) {
  definition <- definition_of(.state)
  calculate_all(.state)
  unset <- variables_where(.state, is.na)
  if (length(unset) > 0L) note("NAs were found in: ", toString(unset), ".")
  nodes <- stochastic_nodes(definition)
  impossible <- nodes[is.infinite(stored_log_probs(.state, nodes))]
  if (length(impossible) > 0L) {
    listed <- list_nodes(definition, impossible)
    note("The log density is infinite at: ", listed, ".")
  }
  invisible()
}

list_nodes <- function(definition, nodes) {
  names <- node_names(definition, utils::head(nodes, 5L))
  some_of(quoted(names), count = length(nodes))
}
