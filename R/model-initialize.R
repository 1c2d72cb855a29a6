# Gives a model the values that an algorithm needs in order to start.

# Draws from vague priors often make some density zero or infinite: one in
# a hundred from dgamma(0.001, 0.001) is usable. Small models can afford many.
most_initial_draws <- function(definition) {
  min(2000, max(50, 2e6 %/% definition$n_nodes))
}

# Draws the unobserved nodes that have no value, calculates everything, and
# checks the nodes flagged as `needed`. `changing` flags the variables that the
# algorithm can alter.
initialize_model <- function(state, needed, changing) {
  definition <- definition_of(state)
  check_inputs(state)
  unset <- start_improper(state, unset_nodes(state))
  checked <- which(needed & definition$stochastic)
  is_sound <- function() all(is.finite(stored_log_probs(state, checked)))
  if (length(unset) > 0L) {
    draw_until(state, unset, function() !any(needed[unset]) || is_sound())
  } else {
    calculate_all(state)
  }
  if (!is_sound()) report_unsound(state, checked, changing, unset)
}

draw_until <- function(state, unset, is_good) {
  definition <- definition_of(state)
  nodes <- simulation_order(definition, c(unset, which(!definition$stochastic)))
  for (attempt in seq_len(most_initial_draws(definition))) {
    fault <- tryCatch(
      {
        run_nodes(state, nodes, "simulate")
        calculate_all(state)
        NULL
      },
      # A node that serves as an index may be drawn out of range.
      lithe_error_index = identity
    )
    if (is.null(fault) && is_good()) break
  }
  if (!is.null(fault)) stop(fault)
}

unset_nodes <- function(state) {
  definition <- definition_of(state)
  cells <- which(is.na(state$values[seq_len(definition$n_stochastic_cells)]))
  nodes <- unique(definition$owner[cells])
  nodes <- nodes[nodes > 0L]
  nodes[definition$stochastic[nodes] & !is_data(state)[nodes]]
}

# An improper prior has no draws, so its nodes start just inside its bounds.
# Returns the other nodes.
start_improper <- function(state, nodes) {
  definition <- definition_of(state)
  for (d in unique(definition$declaration_of[nodes])) {
    declaration <- definition$declarations[[d]]
    if (length(declaration$given) > 0L) next
    if (isTRUE(entry_of(declaration)$is_user)) next
    own <- nodes[definition$declaration_of[nodes] == d]
    bounds <- lapply(bound_trees(declaration), function(tree) {
      bound <- evaluate_tree(definition, state$values, declaration, tree)
      rep_len(at_instance(bound, instance_of(definition, own)), length(own))
    })
    margin <- pmin(1, (bounds$upper - bounds$lower) / 2)
    start <- pmin(pmax(0, bounds$lower + margin), bounds$upper - margin)
    write_cells(state, first_cells(definition, own), start)
    nodes <- setdiff(nodes, own)
  }
  nodes
}

# A variable that is neither declared nor given is most often a misspelling.
check_inputs <- function(state) {
  definition <- definition_of(state)
  for (variable in definition$variables) {
    if (variable$stochastic || variable$computed) next
    cells <- variable_cells(variable)
    if (all(is.na(state$values[cells]))) {
      reader <- nodes_below(definition, cells, "neighbours")[[1L]]
      refuse_node(
        definition, reader, "unknown", quoted(variable$name), " is not ",
        "declared, and has no value in `constants`, `data` or `inits`."
      )
    }
  }
}

report_unsound <- function(state, nodes, changing, drawn) {
  definition <- definition_of(state)
  nodes <- simulation_order(definition, nodes)
  log_probs <- stored_log_probs(state, nodes)
  names <- names(definition$variables)
  check_support(state, names, fixed = !changing)
  undefined <- nodes[is.na(log_probs)]
  if (length(undefined) > 0L) {
    facts <- describe_values(state, undefined[[1L]])
    # The failed draws would be taken for initial values by the next attempt.
    cells <- node_cells(definition, drawn)
    write_cells(state, cells, rep(NA_real_, length(cells)))
    refuse_node(
      definition, undefined[[1L]], "initial", "The log density of ",
      list_nodes(definition, undefined), " is undefined at the initial ",
      "values: ", facts, ".", explain_missing(state, undefined[[1L]])
    )
  }
  infinite <- nodes[is.infinite(log_probs)]
  warn(
    "initial", "The log density of ", list_nodes(definition, infinite),
    " is infinite at the initial values: ",
    describe_values(state, infinite[[1L]]), ".",
    where = describe_node(definition, infinite[[1L]])
  )
}

# The node's value and those that it follows from, missing ones first.
describe_values <- function(state, node) {
  definition <- definition_of(state)
  above <- walk_up(definition, node, "stochastic")
  own <- node_cells(definition, node)
  parents <- c(above$inputs, node_cells(definition, above$nodes))
  cells <- c(own[[1L]], parents, own[-1L])
  cells <- cells[order(!is.na(state$values[cells]))]
  shown <- utils::head(cells, 6L)
  some_of(
    paste(cell_names(definition, shown), "=", signif(state$values[shown], 4L)),
    most = 6L, count = length(cells)
  )
}

# Says which missing value above the node no draw could have filled in.
explain_missing <- function(state, node) {
  definition <- definition_of(state)
  above <- walk_up(definition, node, "stochastic")
  absent <- above$inputs[is.na(state$values[above$inputs])]
  if (length(absent) > 0L) {
    return(paste0(
      " No statement declares ", quoted(cell_names(definition, absent[[1L]])),
      ", and it was given no value."
    ))
  }
  computed <- above$nodes[!definition$stochastic[above$nodes]]
  suspects <- computed[is.na(state$values[first_cells(definition, computed)])]
  for (suspect in c(node, utils::head(suspects, 100L))) {
    name <- missing_constant(state, suspect)
    if (!is.null(name)) {
      return(paste0(" It reads an NA from the constant ", quoted(name), "."))
    }
  }
}

# The name of a constant from which the node reads an NA, or NULL.
missing_constant <- function(state, node) {
  definition <- definition_of(state)
  declaration <- declaration_at(definition, node)
  for (k in seq_along(declaration$refs)) {
    ref <- declaration$refs[[k]]
    if (!is_only_constant(state, ref$name) || length(ref$choices) > 0L) next
    value <- evaluate_tree(
      definition, state$values, declaration, call("load", k),
      instance_of(definition, node)
    )
    if (anyNA(value)) {
      return(ref$name)
    }
  }
}
