#' Build a model
#'
#' Makes a model object from BUGS code. The model is ready to use at once;
#' nothing is compiled.
#'
#' @param code Quoted model code, from [nimbleCode()].
#' @param constants Named list of numbers that never change: sizes, indices and
#'   covariates. An element that the code declares is taken as data.
#' @param data Named list of observed values and of covariates that may be
#'   changed later. `NA` marks an element as not observed.
#' @param inits Named list of starting values. Those for observed elements are
#'   ignored.
#' @param dimensions Named list of extents, for variables whose size nothing
#'   else gives.
#' @param returnDef Logical: return a definition, whose `newModel()` method
#'   makes models, instead of a model.
#' @param where,debug,buildDerivs Accepted, with no effect.
#' @param check Logical: report missing and impossible values.
#' @param calculate Logical: calculate every node once the values are in.
#' @param name A string to name the model.
#' @param userEnv Environment in which to find what an `if`, a loop bound or an
#'   index needs and `constants` lacks.
#' @return A model; see [modelBaseClass] for its methods.
#' @examples
#' code <- nimbleCode({
#'   mu ~ dnorm(0, sd = 10)
#'   for (i in 1:N) y[i] ~ dnorm(mu, sd = 1)
#' })
#' model <- nimbleModel(code,
#'   constants = list(N = 3), data = list(y = c(1.2, 0.4, NA)),
#'   inits = list(mu = 0)
#' )
#' model$calculate("y[1:2]")
#' @export
nimbleModel <- function(code, constants = list(), data = list(), inits = list(),
                        dimensions = list(), returnDef = FALSE,
                        where = globalenv(), debug = FALSE,
                        check = getNimbleOption("checkModel"), calculate = TRUE,
                        name = NULL,
                        buildDerivs = getNimbleOption("buildModelDerivs"),
                        userEnv = parent.frame()) {
  if (is.expression(code)) code <- as.call(c(as.name("{"), as.list(code)))
  if (!is.call(code)) {
    abort("argument", "`code` must be quoted model code, from `nimbleCode()`.")
  }
  constants <- as_named_list(constants)
  data <- as_named_list(data)
  # Of a list of inits for each chain, the first is used.
  if (is_list_of_lists(inits)) inits <- inits[[1L]]
  inits <- as_named_list(inits)

  code <- choose_branches(code, list2env(constants, parent = userEnv))
  statements <- parse_statements(code)
  declared <- vapply(statements, function(x) variable_name(x$left), "")
  observed <- names(constants) %in% declared
  data <- c(data, constants[observed & !names(constants) %in% names(data)])
  constants <- constants[!observed]
  constants <- c(constants, outside_constants(
    statements, c(declared, names(c(constants, data, inits))), userEnv
  ))
  constants <- constants[names(constants) %in% all.vars(code)]
  recipe <- list(
    code = code,
    constants = Map(as_numbers, constants, names(constants)),
    dimensions = given_extents(as_named_list(dimensions), data, inits)
  )
  recipe <- c(recipe, user_code(statements, userEnv))
  state <- new_model_state(recipe, define_model(recipe), name)
  if (as_flag(returnDef)) {
    state$data <- data
    state$inits <- inits
    return(new_handle(state, "modelDefClass"))
  }
  fill_model(state, data, inits, check, calculate)
}

is_list_of_lists <- function(x) {
  is.list(x) && length(x) > 0L &&
    all(vapply(x, function(each) is.list(each) && !is.data.frame(each), NA))
}

# The names that code uses inside brackets.
index_names <- function(code) {
  names <- character()
  pending <- list(code)
  while (length(pending) > 0L) {
    pending <- unlist(recursive = FALSE, lapply(pending, function(call) {
      parts <- as.list(call)[-1L]
      if (is_call_to(call, "[")) {
        names <<- c(names, all.vars(call[-2L]))
        parts <- parts[1L]
      }
      parts[vapply(parts, is.call, NA)]
    }))
  }
  names
}

# The names that decide a statement's loops and indices.
structural_names <- function(statement) {
  headers <- lapply(statement$loops, function(x) x$range %||% x$condition)
  setdiff(
    c(unlist(lapply(headers, all.vars)), index_names(statement$code)),
    unlist(lapply(statement$loops, `[[`, "index"))
  )
}

# Numbers that the model's structure needs and that only the caller's
# environment has; also `pi`, and `T` and `F` for TRUE and FALSE.
outside_constants <- function(statements, supplied, env) {
  wanted <- as.character(unlist(lapply(statements, structural_names)))
  found <- mget(
    setdiff(wanted, supplied), env,
    ifnotfound = list(NULL), inherits = TRUE
  )
  found <- Filter(is.numeric, found)
  if (length(found) > 0L) {
    note(
      some_of(quoted(names(found))), " came from the calling environment; ",
      "it is safer to give sizes and indices in `constants`."
    )
  }
  builtin <- list(pi = pi, T = TRUE, F = FALSE)
  c(found, builtin[!names(builtin) %in% c(supplied, wanted)])
}

# `dimensions` counts first, then data. A single initial value says nothing.
given_extents <- function(dimensions, data, inits) {
  for (name in names(dimensions)) {
    dimensions[[name]] <- vapply(
      dimensions[[name]], as_count, 0L,
      name = paste0("dimensions$", name)
    )
  }
  inits <- Filter(function(x) length(x) > 1L || !is.null(dim(x)), inits)
  extents <- c(dimensions, lapply(c(Filter(length, data), inits), extents_of))
  extents[!duplicated(names(extents))]
}

# A model's state: its `recipe` and `name`; `values`, the store; `log_prob`, by
# cell; `observed`, by cell; the `data` and `inits` that it was made with; and
# `writes`, a count of changes, by which an MCMC knows that the model is as it
# left it.
new_model_state <- function(recipe, definition, name = NULL) {
  if (!is.null(name) && !(is.character(name) && length(name) <= 1L)) {
    abort("argument", "`name` must be a string.")
  }
  log_prob <- numeric(definition$n_stochastic_cells)
  log_prob[first_cells(definition, stochastic_nodes(definition))] <- NA
  state <- new_state(
    recipe = recipe, name = as.character(name), values = new_store(definition),
    log_prob = log_prob, observed = logical(definition$n_cells), writes = 0,
    layout = lapply(definition$variables, `[[`, "dim"), is_compiled = FALSE
  )
  assign("definition", definition, cache_of(state))
  state
}

definition_of <- function(state) {
  cache <- cache_of(state)
  cache$definition %||% restore_definition(state, cache)
}

# After `readRDS()`. Only the variables' part of the store is lasting state.
restore_definition <- function(state, cache) {
  definition <- define_model(state$recipe)
  n_cells <- definition$n_cells
  whole <- identical(lapply(definition$variables, `[[`, "dim"), state$layout) &&
    is.double(state$log_prob) && length(state$values) >= n_cells &&
    length(state$log_prob) == definition$n_stochastic_cells
  if (!whole) {
    abort("format", "The saved model is damaged: its values and code differ.")
  }
  state$values <- new_store(definition, state$values[seq_len(n_cells)])
  cache$definition <- definition
}

fill_model <- function(state, data, inits, check, calculate) {
  state$data <- data
  state$inits <- inits
  set_data(state, data)
  set_inits(state, inits)
  if (as_flag(calculate)) calculate_all(state)
  if (as_flag(check)) check_model(state)
  model_handle(state)
}

# A model with the same definition and a copy of the state.
copy_model <- function(state) {
  definition <- definition_of(state)
  copy <- list2env(as.list(state), parent = emptyenv())
  copy$cache <- copy$compiled <- copy$token <- copy$origin <- NULL
  copy$values <- private_copy(state$values)
  copy$log_prob <- private_copy(state$log_prob)
  assign("definition", definition, cache_of(copy))
  copy
}

new_model <- function(.state, data = NULL, inits = NULL,
                      modelName = character(), replicate = FALSE,
                      check = getNimbleOption("checkModel"), calculate = TRUE) {
  if (as_flag(replicate)) {
    copy <- copy_model(.state)
    copy$is_compiled <- FALSE
    if (length(modelName) > 0L) copy$name <- modelName
    return(model_handle(copy))
  }
  fill_model(
    new_model_state(.state$recipe, definition_of(.state), modelName),
    as_named_list(data %||% .state$data, "data"),
    as_named_list(inits %||% .state$inits, "inits"), check, calculate
  )
}
