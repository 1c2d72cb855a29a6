# The methods that change a configuration's samplers.

# The position of a control list, which is added if it is new.
intern_control <- function(conf, control) {
  control <- as_named_list(c(control, conf$controls[[1L]]), "control")
  n <- length(conf$controls)
  for (k in c(1L, seq.int(n, max(1L, n - 8L)))) {
    if (identical(conf$controls[[k]], control)) {
      return(k)
    }
  }
  conf$controls[[n + 1L]] <- control
  n + 1L
}

sampler_type_name <- function(type) {
  if (!is.character(type) || length(type) != 1L) {
    abort("sampler", "`type` must be a sampler's generator, or its name.")
  }
  name <- sub("^conjugate_.*", "conjugate", sub("^sampler_", "", type))
  if (name == "NUTS_classic") name <- "NUTS"
  known <- setdiff(names(sampler_types), "user")
  if (!name %in% known) {
    abort(
      "sampler", "lithe has no ", quoted(type), " sampler. It has ",
      toString(known), "."
    )
  }
  name
}

add_sampler <- function(.state, target = character(), type = "RW",
                        control = list(), print = NULL, name,
                        targetByNode = FALSE,
                        multivariateNodesAsScalars =
                          getNimbleOption("MCMCmultivariateNodesAsScalars"),
                        expandTarget, scalarComponents, silent = FALSE,
                        default = FALSE,
                        useConjugacy = getNimbleOption("MCMCuseConjugacy"),
                        onlyRW = FALSE, onlySlice = FALSE, allowData = FALSE,
                        ...) {
  if (!is_current(.state)) follow_data(.state)
  if (!missing(expandTarget)) targetByNode <- expandTarget
  if (!missing(scalarComponents)) multivariateNodesAsScalars <- scalarComponents
  sampler <- if (!as_flag(default)) find_sampler(type, calling_env())
  control <- intern_control(.state, c(sampler$control, list(...), control))
  model <- .state$model
  if (as_flag(default)) {
    choices <- default_choices(
      useConjugacy, onlyRW, onlySlice, multivariateNodesAsScalars
    )
    nodes <- user_nodes(definition_of(model), target)
    rows <- default_rows(model, nodes, choices, control)
    rows$is_default[] <- control == 1L && identical(choices, .state$choices)
  } else {
    rows <- chosen_rows(
      model, target, sampler$type, control, as_flag(targetByNode),
      as_flag(multivariateNodesAsScalars), as_flag(allowData)
    )
    if (sampler$type == "user") rows$name[] <- user_sampler_name(type)
    if (!missing(name)) rows$name[] <- name
  }
  added <- count_with_edits(.state) + seq_len(count_rows(rows))
  log_edit(.state, rows = rows)
  if (!is.null(.state$execution_order)) {
    .state$execution_order <- c(.state$execution_order, added)
  }
  if (isTRUE(print %||% default) && length(added) > 0L) {
    print_added(.state, count_rows(rows))
  }
  invisible()
}

print_added <- function(conf, count) {
  apply_edits(conf)
  print_rows(conf, seq.int(to = count_rows(conf$samplers), length.out = count))
}

chosen_rows <- function(model, target, type, control, by_node, as_scalars,
                        allow_data) {
  definition <- definition_of(model)
  target <- target_names(model, target)
  cells <- target_cells(model, target)
  observed <- model$observed[cells]
  if (!allow_data && any(observed)) {
    note(
      "No sampler is added for the data in ", some_of(quoted(target)),
      "; `allowData = TRUE` would add one."
    )
    cells <- cells[!observed]
    target <- cell_names(definition, cells)
  }
  if (length(cells) == 0L) {
    return(sampler_rows())
  }
  # These types sample whole nodes, one at a time.
  if (by_node || type %in% c("conjugate", "posterior_predictive")) {
    split <- by_node && as_scalars && !type %in% c("conjugate", "RW_dirichlet")
    rows <- rows_by_node(definition, cells, type, control, split)
    return(if (allow_data) rows else drop_observed(model, rows))
  }
  sampler_rows(
    type, cells[[1L]], control,
    cells = list(cells), target = list(target)
  )
}

# A user's names or ids, as evenly spaced names.
target_names <- function(model, target) {
  definition <- definition_of(model)
  if (is.numeric(target)) {
    return(node_names(definition, user_nodes(definition, target)))
  }
  gsub(",", ", ", gsub("\\s", "", unlist(target)), fixed = TRUE)
}

# A row for each node that has any of the `cells`; or with `split`, for each of
# those cells.
rows_by_node <- function(definition, cells, type, control, split) {
  nodes <- unique(definition$owner[cells])
  rows <- sampler_rows(type, first_cells(definition, nodes), control)
  if (!split) {
    return(rows)
  }
  is_wide <- node_sizes(definition, nodes) > 1L
  rows <- split_into_scalars(definition, rows, is_wide)
  take_rows(rows, rows$cell %in% cells)
}

drop_observed <- function(model, rows) {
  found <- row_cells(definition_of(model), rows)
  observed <- found$row[model$observed[found$cells]]
  take_rows(rows, !seq_along(rows$cell) %in% observed)
}

# The stochastic cells that names cover. A variable may have others, but a name
# must have some.
target_cells <- function(model, target) {
  definition <- definition_of(model)
  found <- remembered_names(definition, target)
  owner <- definition$owner[abs(found$cells)]
  stochastic <- found$cells > 0L & owner > 0L
  stochastic[stochastic] <- definition$stochastic[owner[stochastic]]
  name <- rep.int(seq_along(found$counts), found$counts)
  lacking <- setdiff(seq_along(found$counts), name[stochastic])
  if (length(lacking) > 0L) {
    abort(
      "sampler", quoted(target[[lacking[[1L]]]]),
      " is not stochastic, so it cannot be sampled."
    )
  }
  unique(found$cells[stochastic])
}

# The rows that a user's numbers or names select; all, given nothing.
select_rows <- function(conf, ..., ind) {
  follow_data(conf)
  n <- count_rows(conf$samplers)
  if (missing(ind) && ...length() == 0L) {
    return(seq_len(n))
  }
  chosen <- unlist(if (missing(ind)) list(...) else ind)
  if (is.character(chosen)) {
    definition <- definition_of(conf$model)
    found <- row_cells(definition, conf$samplers)
    wanted <- user_cells(definition, chosen, strict = FALSE)
    return(unique(found$row[found$cells %in% wanted]))
  }
  if (!all(chosen %in% seq_len(n))) {
    abort("argument", "Samplers are numbered from 1 to ", n, ".")
  }
  as.integer(chosen)
}

remove_samplers <- function(.state, ..., ind, print = FALSE) {
  chosen <- unlist(if (missing(ind)) list(...) else ind)
  if (is.character(chosen)) {
    if (!is_current(.state)) follow_data(.state)
    remove_by_name(.state, chosen, count_with_edits(.state))
  } else {
    removed <- select_rows(.state, ..., ind = ind)
    rows <- .state$samplers
    set_rows(.state, take_rows(rows, !seq_along(rows$cell) %in% removed))
  }
  if (as_flag(print)) print_samplers(.state)
  invisible()
}

# Removes those of the first `count` samplers that update the named nodes.
remove_by_name <- function(conf, names, count) {
  cells <- user_cells(definition_of(conf$model), names, strict = FALSE)
  log_edit(conf, cells = cells[cells > 0L], among = count)
  conf$execution_order <- NULL
}

# Adding comes first, so that a refusal leaves the former samplers in place.
replace_samplers <- function(.state, target, ..., print = NULL) {
  if (!is_current(.state)) follow_data(.state)
  target <- target_names(.state$model, target)
  former <- count_with_edits(.state)
  add_sampler(.state, target, ..., print = FALSE)
  added <- count_with_edits(.state) - former
  remove_by_name(.state, target, former)
  if (isTRUE(print) && added > 0L) print_added(.state, added)
  invisible()
}

set_samplers <- function(.state, ..., ind, print = FALSE) {
  follow_data(.state)
  given <- if (missing(ind)) list(...) else list(ind)
  if (length(given) == 1L && is_sampler_list(given[[1L]])) {
    rows <- lapply(given[[1L]], row_of_description, .state)
    set_rows(.state, do.call(join_rows, c(list(sampler_rows()), unname(rows))))
  } else {
    kept <- select_rows(.state, ind = given)
    set_rows(.state, take_rows(.state$samplers, kept))
  }
  .state$order_is_stated <- count_rows(.state$samplers) > 0L
  if (as_flag(print)) print_samplers(.state)
  invisible()
}

is_sampler_list <- function(x) {
  is.list(x) && all(vapply(x, inherits, NA, "samplerConf"))
}

row_of_description <- function(description, conf) {
  rows <- chosen_rows(
    conf$model, description$target, description$type,
    intern_control(conf, description$control), FALSE, FALSE, TRUE
  )
  rows$name[] <- description$name
  rows
}

get_samplers <- function(.state, ind) {
  chosen <- select_rows(.state, ind = ind)
  definition <- definition_of(.state$model)
  rows <- take_rows(.state$samplers, chosen)
  found <- row_cells(definition, rows)
  descriptions <- Map(
    function(name, type, target, scalars, control) {
      structure(class = "samplerConf", list(
        name = name, type = type, target = target, targetAsScalar = scalars,
        control = control
      ))
    },
    rows$name, rows$type, row_targets(definition, rows),
    split(cell_names(definition, found$cells), found$row),
    .state$controls[rows$control]
  )
  unname(descriptions)
}

get_execution_order <- function(.state) {
  follow_data(.state)
  execution_order(.state)
}

set_execution_order <- function(.state, order, print = FALSE) {
  .state$execution_order <- if (!missing(order)) {
    select_rows(.state, ind = order)
  }
  .state$order_is_stated <- !missing(order)
  if (as_flag(print)) print_samplers(.state, executionOrder = TRUE)
  invisible()
}
