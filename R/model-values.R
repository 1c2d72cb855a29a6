# Reading and writing a model's values, data and initial values.

read_cells <- function(state, cells) {
  if (all(cells > 0L)) {
    return(state$values[cells])
  }
  result <- state$values[abs(cells)]
  replace(result, cells < 0L, state$log_prob[-cells[cells < 0L]])
}

write_cells <- function(state, cells, value) {
  write_in_place(state, "values", cells[cells > 0L], value[cells > 0L])
  write_in_place(state, "log_prob", -cells[cells < 0L], value[cells < 0L])
  state$writes <- state$writes + 1
}

# R would copy the whole store to change one cell of it.
write_in_place <- function(state, field, cells, value) {
  .Call(C_write_cells, state[[field]], cells, as.double(value))
}

get_named <- function(state, name) {
  definition <- definition_of(state)
  if (!is.character(name) || length(name) != 1L) {
    abort("argument", "A variable or node must be named by one string.")
  }
  if (is_only_constant(state, name)) {
    return(state$recipe$constants[[name]])
  }
  found <- remembered_names(definition, name)
  value <- read_cells(state, found$cells)
  if (length(found$extents) > 1L) dim(value) <- found$extents
  value
}

is_only_constant <- function(state, name) name %in% names(state$recipe$constants)

set_named <- function(state, name, value) {
  if (!is.character(name) || length(name) != 1L) {
    abort("argument", "A variable or node must be named by one string.")
  }
  refuse_constant(state, sub("\\s*\\[.*", "", name))
  found <- remembered_names(definition_of(state), name)
  value <- as_numbers(value, name)
  if (length(value) == 1L) {
    value <- rep(value, length(found$cells))
  } else {
    check_extents(value, found$extents, name)
  }
  write_cells(state, found$cells, value)
}

refuse_constant <- function(state, name) {
  if (is_only_constant(state, name)) {
    abort(
      "constant", quoted(name), " is a constant, and cannot be changed. Give it ",
      "to `nimbleModel()` in `data` instead."
    )
  }
}

# A plain vector may fill an array; an array must have the right extents.
check_extents <- function(value, extents, name, where = NULL) {
  long <- function(x) as.integer(x[x != 1L])
  fits <- length(value) == prod(extents) &&
    (is.null(dim(value)) || identical(long(dim(value)), long(extents)))
  if (!fits) {
    abort(
      "size", "The value for ", quoted(name), " is ",
      describe_extents(extents_of(value)), ", but ", quoted(name), " is ",
      describe_extents(extents), ".",
      where = where
    )
  }
}

# The statement that first declares the variable, or NULL.
declaring_statement <- function(definition, name) {
  found <- Find(function(x) x$refs[[1L]]$name == name, definition$declarations)
  if (!is.null(found)) describe_statement(found)
}

# The `cells` and `values` of those `given` that are variables of the model.
# Nothing is written until all have been checked.
match_values <- function(state, given, role, quiet = FALSE) {
  definition <- definition_of(state)
  given <- Filter(Negate(is.null), given)
  unused <- setdiff(names(given), names(definition$variables))
  if (length(unused) > 0L && !quiet) {
    note(
      "Not a variable of the model, and ignored in ", role, ": ",
      some_of(quoted(unused)), "."
    )
  }
  names <- setdiff(names(given), unused)
  values <- lapply(names, function(name) {
    value <- as_numbers(given[[name]], name)
    check_extents(
      value, definition$variables[[name]]$dim, name,
      declaring_statement(definition, name)
    )
    value
  })
  cells <- lapply(definition$variables[names], variable_cells)
  list(
    cells = as.integer(unlist(cells, use.names = FALSE)),
    values = as.double(unlist(values, use.names = FALSE))
  )
}

set_data <- function(state, data, quiet = FALSE) {
  definition <- definition_of(state)
  new <- match_values(state, data, "the data", quiet)
  present <- !is.na(new$values)
  owner <- definition$owner[new$cells]
  observed <- present & c(TRUE, definition$stochastic)[owner + 1L]
  # An observation that is withdrawn leaves no value behind.
  written <- present | state$observed[new$cells]
  cells <- new$cells[written]
  former <- list(values = state$values[cells], observed = state$observed)
  done <- FALSE
  on.exit(if (!done) {
    write_cells(state, cells, former$values)
    state$observed <- former$observed
  })
  write_cells(state, cells, new$values[written])
  state$observed[new$cells] <- observed
  check_support(state, names(data))
  done <- TRUE
  invisible()
}

set_data_method <- function(.state, ..., warnAboutMissingNames = TRUE) {
  given <- list(...)
  if (length(given) == 1L && is.null(names(given)) && is.list(given[[1L]])) {
    given <- as.list(given[[1L]])
  }
  by_name <- vapply(given, is.character, NA) &
    !nzchar(names(given) %||% character(length(given)))
  names <- as.character(unlist(given[by_name]))
  known <- names(definition_of(.state)$variables)
  current <- lapply(names, function(name) {
    if (name %in% known) get_named(.state, name) else NA
  })
  data <- c(as_named_list(given[!by_name], "data"), stats::setNames(current, names))
  for (name in names(data)) {
    same <- identical(
      as.double(unlist(data[[name]])), as.double(.state$recipe$constants[[name]])
    )
    if (!same) refuse_constant(.state, name)
  }
  set_data(.state, data, quiet = !as_flag(warnAboutMissingNames))
}

set_inits <- function(.state, inits) {
  inits <- as_named_list(inits)
  variables <- definition_of(.state)$variables
  for (name in intersect(names(inits), names(variables))) {
    if (length(inits[[name]]) == 1L && variables[[name]]$size > 1L) {
      warn(
        "size", "The initial value for ", quoted(name), " is ignored: it is one ",
        "number, but ", quoted(name), " is ",
        describe_extents(variables[[name]]$dim), "."
      )
      inits[[name]] <- NULL
    }
  }
  new <- match_values(.state, inits, "the initial values")
  free <- !.state$observed[new$cells]
  write_cells(.state, new$cells[free], new$values[free])
  invisible()
}

reset_data <- function(.state) {
  .state$observed <- logical(length(.state$observed))
  invisible()
}

# Flags the nodes that have any observed element.
is_data <- function(state) {
  cached_by(cache_of(state), "is_data", state$observed, {
    definition <- definition_of(state)
    flag_nodes(definition, definition$owner[state$observed])
  })
}

# Flags the stochastic nodes that neither are data nor lead to any.
is_predictive <- function(state) {
  cached_by(cache_of(state), "is_predictive", state$observed, {
    definition <- definition_of(state)
    definition$stochastic &
      !flag_with_ancestors(definition, which(is_data(state)))
  })
}

#' Values of nodes
#'
#' Reads or sets the values of some nodes as one vector.
#'
#' @param model A model.
#' @param nodes Character vector of names of nodes or variables.
#' @param value Numeric vector with an element for each one in `nodes`.
#' @return A numeric vector. Arrays are read in column-major order.
#' @examples
#' model <- nimbleModel(nimbleCode(for (i in 1:3) x[i] ~ dnorm(0, 1)))
#' values(model, c("x[3]", "x[1]")) <- c(30, 10)
#' values(model, "x")
#' @export
values <- function(model, nodes) {
  state <- model_state(model)
  cells <- user_cells(definition_of(state), nodes)
  read_cells(state, cells)
}

#' @rdname values
#' @export
`values<-` <- function(model, nodes, value) {
  state <- model_state(model)
  cells <- user_cells(definition_of(state), nodes)
  value <- as.vector(as_numbers(value, "value"))
  check_extents(value, length(cells), "nodes")
  write_cells(state, cells, value)
  model
}
