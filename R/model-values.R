# Reading and writing a model's values, data and initial values.

read_cells <- function(state, cells) {
  if (all(cells > 0L)) {
    return(state$values[cells])
  }
  result <- state$values[abs(cells)]
  replace(result, cells < 0L, state$log_prob[-cells[cells < 0L]])
}

write_cells <- function(state, cells, value) {
  if (min(cells, 1L) > 0L) {
    return(write_in_place(state, "values", cells, value))
  }
  write_in_place(state, "values", cells[cells > 0L], value[cells > 0L])
  write_in_place(state, "log_prob", -cells[cells < 0L], value[cells < 0L])
}

# R would copy the whole store to change one cell of it.
write_in_place <- function(state, field, cells, value) {
  .Call(C_write_cells, state[[field]], cells, as.double(value))
  state$writes <- state$writes + 1
}

# The `cells` and `extents` of a name. A whole variable needs no parsing.
locate_name <- function(definition, name) {
  variable <- definition$variables[[name]]
  if (is.null(variable)) {
    return(remembered_names(definition, name))
  }
  list(cells = variable_cells(variable), extents = variable$dim, whole = TRUE)
}

get_named <- function(state, name) {
  if (is_only_constant(state, as_string(name))) {
    return(state$recipe$constants[[name]])
  }
  found <- locate_name(definition_of(state), name)
  value <- if (is.null(found$whole)) {
    read_cells(state, found$cells)
  } else {
    state$values[found$cells]
  }
  if (length(found$extents) > 1L) dim(value) <- found$extents
  value
}

is_only_constant <- function(state, name) {
  !is.null(state$recipe$constants[[name]])
}

set_named <- function(state, name, value) {
  refuse_constant(state, sub("\\s*\\[.*", "", as_string(name), perl = TRUE))
  found <- locate_name(definition_of(state), name)
  value <- as_numbers(value, name)
  if (length(value) == 1L) {
    value <- rep(value, length(found$cells))
  } else {
    check_extents(value, found$extents, name)
  }
  if (is.null(found$whole)) {
    write_cells(state, found$cells, value)
  } else {
    write_in_place(state, "values", found$cells[[1L]], value)
  }
}

refuse_constant <- function(state, name) {
  if (is_only_constant(state, name)) {
    abort(
      "constant", quoted(name), " is a constant, and cannot be changed. Give ",
      "it to `nimbleModel()` in `data` instead."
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
  found <- Find(function(x) declared_name(x) == name, definition$declarations)
  if (!is.null(found)) describe_statement(found)
}

# Those of the values `given` that are for variables of the model, all checked
# before any is written.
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
  same_names(setdiff(names(given), unused), function(name) {
    value <- as_numbers(given[[name]], name)
    check_extents(
      value, definition$variables[[name]]$dim, name,
      declaring_statement(definition, name)
    )
    as.vector(value)
  })
}

set_data <- function(state, data, quiet = FALSE) {
  definition <- definition_of(state)
  data <- match_values(state, data, "the data", quiet)
  variables <- definition$variables[names(data)]
  former <- lapply(variables, function(x) state$values[variable_cells(x)])
  observed <- state$observed
  done <- FALSE
  on.exit(if (!done) {
    for (variable in variables) {
      write_cells(state, variable_cells(variable), former[[variable$name]])
    }
    state$observed <- observed
  })
  for (variable in variables) observe(state, variable, data[[variable$name]])
  check_support(state, names(data))
  done <- TRUE
  note_data(state)
  invisible()
}

observe <- function(state, variable, value) {
  definition <- definition_of(state)
  cells <- variable_cells(variable)
  present <- !is.na(value)
  # An observation that is withdrawn leaves no value behind.
  if (all(present)) {
    write_in_place(state, "values", cells[[1L]], value)
  } else {
    written <- present | state$observed[cells]
    write_cells(state, cells[written], value[written])
  }
  if (variable$computed) {
    computed <- !c(TRUE, definition$stochastic)[definition$owner[cells] + 1L]
    if (!variable$stochastic && any(present) && all(computed[present])) {
      warn(
        "data", "The data for ", quoted(variable$name), " have no effect: the ",
        "model computes those values, and only a `~` node can be observed.",
        where = declaring_statement(definition, variable$name)
      )
    }
    present <- present & !computed
  }
  state$observed[cells] <- present
}

set_data_method <- function(.state, ..., warnAboutMissingNames = TRUE) {
  given <- list(...)
  if (length(given) == 1L && is.null(names(given)) && is.list(given[[1L]])) {
    given <- as.list(given[[1L]])
  }
  by_name <- vapply(given, is.character, NA) &
    !nzchar(names(given) %||% character(length(given)))
  known <- names(definition_of(.state)$variables)
  current <- same_names(as.character(unlist(given[by_name])), function(name) {
    if (name %in% known) get_named(.state, name) else NA
  })
  data <- as_named_list(c(as_named_list(given[!by_name], "data"), current))
  constants <- .state$recipe$constants
  for (name in intersect(names(data), names(constants))) {
    value <- as.double(as_numbers(data[[name]], name))
    if (!identical(value, as.double(constants[[name]]))) {
      refuse_constant(.state, name)
    }
  }
  set_data(.state, data, quiet = !as_flag(warnAboutMissingNames))
}

set_inits <- function(.state, inits) {
  inits <- as_named_list(inits)
  variables <- definition_of(.state)$variables
  for (name in intersect(names(inits), names(variables))) {
    if (length(inits[[name]]) == 1L && variables[[name]]$size > 1L) {
      warn(
        "size", "The initial value for ", quoted(name), " is ignored: it is ",
        "one number, but ", quoted(name), " is ",
        describe_extents(variables[[name]]$dim), "."
      )
      inits[[name]] <- NULL
    }
  }
  inits <- match_values(.state, inits, "the initial values")
  for (name in names(inits)) {
    cells <- variable_cells(variables[[name]])
    free <- !.state$observed[cells]
    write_cells(.state, cells[free], inits[[name]][free])
  }
  invisible()
}

reset_data <- function(.state) {
  .state$observed <- logical(length(.state$observed))
  note_data(.state)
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
