#' Model objects
#'
#' A model from [nimbleModel()] holds values and log densities, and answers
#' questions about its graph. It is a reference: a change made through one
#' variable shows in every other that holds the same model. It can be saved with
#' [saveRDS()].
#'
#' Variables are read and set by `model$x`, `model[["x"]]` and
#' `model[["x[2, 1:3]"]]`. The stored log densities of `x` are `logProb_x`.
#' Constants can be read, but not set. Setting a value recalculates nothing.
#' `origData` and `origInits` are the lists that the model was made with.
#'
#' Below, `nodes` is a character vector of names of nodes or variables, or a
#' vector of ids. Methods that return nodes take `returnType` (`"names"` or
#' `"ids"`) and `returnScalarComponents`, and sort the nodes topologically.
#'
#' @section Values:
#' * `calculate`, `calculateDiff`, `getLogProb`, `simulate`, `getParam`,
#'   `getBound`: see [calculate()].
#' * `setData(...)` takes named values, a list of them, or names of variables
#'   whose present values are the data. `NA` marks an element as not observed.
#'   `resetData()` marks all so.
#' * `setInits(inits)` sets the elements that are not observed.
#' * `check()`, `checkBasics()` and `initializeInfo(stochasticLogProbs)` report
#'   missing and impossible values.
#' * `newModel(data, inits, modelName, replicate, check, calculate)` makes
#'   another model from the same code; with `replicate = TRUE`, a copy.
#'
#' @section The graph:
#' * `getNodeNames()` lists nodes. Its logical filters are `determOnly`,
#'   `stochOnly`, `includeData`, `dataOnly`, `includeRHSonly`, `topOnly`,
#'   `latentOnly`, `endOnly`, `includePredictive` and `predictiveOnly`.
#' * `getDependencies(nodes, omit, self, ...)`, also called
#'   `getNodeDependencies`, follows deterministic nodes down to the first
#'   stochastic ones; with `downstream = TRUE`, or as `getDownstream`, to the
#'   end. It does not pass the nodes in `omit`, and takes the filters above,
#'   bar those for top, latent and end nodes.
#' * `getParents(nodes, omit, self, ...)` does the same upwards, with `upstream`
#'   and `immediateOnly`.
#' * `getDependenciesList()` and `getParentsList()` list all neighbours.
#' * `expandNodeNames(nodes)` gives the nodes that names cover, leaving out what
#'   the model lacks; `topologicallySortNodes(nodes)` sorts them.
#' * `getConditionallyIndependentSets`: see
#'   [getConditionallyIndependentSets()].
#' * `checkConjugacy(nodes)` describes the nodes that are proved conjugate.
#'
#' @section Nodes and variables:
#' * `isData`, `isStoch`, `isDeterm`, `isDiscrete`, `isBinary`, `isTruncated`,
#'   `isUnivariate`, `isMultivariate`, `isEndNode`, `getDistribution` and
#'   `getNodeType` take `nodes` and give an element for each.
#' * `getNodeInfo()[[node]]` has these methods for one node, as in
#'   `model$getNodeInfo()[["x"]]$isDiscrete()`.
#' * `getDimension(node, ...)`: as [getDimension()] for its distribution.
#' * `getVarNames(includeLogProb, nodes)`, `getVarInfo(name)`, `getCode()` and
#'   `getConstants()`.
#' * `getMacroInits()` and `getMacroParameters()` give empty lists: model code
#'   has no macros.
#' * `printProgram(nodes)` prints the instructions that calculate them.
#'
#' @param x Any object.
#' @return `is.model()` tells whether `x` is a model, `is.Cmodel()` whether it
#'   came from [compileNimble()], and `is.Rmodel()` whether it did not.
#' @examples
#' model <- nimbleModel(nimbleCode({
#'   mu ~ dnorm(0, 1)
#'   for (i in 1:2) y[i] ~ dnorm(mu, 1)
#' }), data = list(y = c(1, NA)))
#' model$mu <- 0.5
#' model$getDependencies("mu")
#' model$isData("y")
#' @name modelBaseClass
#' @export
is.model <- function(x) inherits(x, "modelBaseClass")

#' @rdname modelBaseClass
#' @export
is.Rmodel <- function(x) inherits(x, "RmodelBaseClass")

#' @rdname modelBaseClass
#' @export
is.Cmodel <- function(x) inherits(x, "CmodelBaseClass")

model_handle <- function(state) {
  kind <- if (state$is_compiled) "CmodelBaseClass" else "RmodelBaseClass"
  new_handle(state, c(kind, "modelBaseClass"))
}

model_state <- function(model) {
  if (!is.model(model)) {
    abort("argument", "`model` must be a model, from `nimbleModel()`.")
  }
  state_of(model)
}

method_cache <- new.env(parent = emptyenv())

model_methods <- function() {
  cached(method_cache, "model", c(
    same_names(c("calculate", "calculateDiff", "getLogProb"), density_method),
    describing_methods(),
    simulate = simulate_nodes,
    getParam = get_param,
    getBound = get_bound,
    setData = set_data_method,
    resetData = reset_data,
    setInits = set_inits,
    check = check_model,
    checkBasics = check_basics,
    initializeInfo = initialize_info,
    newModel = new_model,
    getNodeNames = get_node_names,
    getDependencies = get_dependencies,
    getNodeDependencies = get_dependencies,
    getDownstream = function(.state, ...) {
      get_dependencies(.state, ..., downstream = TRUE)
    },
    getParents = get_parents,
    getDependenciesList = neighbour_lists(children_of),
    getParentsList = neighbour_lists(parents_of),
    expandNodeNames = expand_node_names,
    topologicallySortNodes = sort_nodes,
    getConditionallyIndependentSets = function(.state, ...) {
      getConditionallyIndependentSets(model_handle(.state), ...)
    },
    checkConjugacy = check_conjugacy,
    getVarNames = get_var_names,
    getNodeInfo = function(.state) new_handle(.state, "lithe_node_info"),
    getVarInfo = get_var_info,
    getCode = function(.state) .state$recipe$code,
    getConstants = function(.state) .state$recipe$constants,
    getMacroInits = function(.state) list(),
    getMacroParameters = function(.state, ...) list(),
    printProgram = print_programs
  ))
}

print_programs <- function(.state, nodes) {
  definition <- definition_of(.state)
  if (missing(nodes)) nodes <- names(definition$variables)
  for (d in unique(definition$declaration_of[user_nodes(definition, nodes)])) {
    declaration <- definition$declarations[[d]]
    lines <- format_program(calculation_program(declaration))
    writeLines(c(describe_statement(declaration), paste0("  ", lines)))
  }
}

model_fields <- c(name = "name", origData = "data", origInits = "inits")

#' @export
`$.modelBaseClass` <- function(x, name) {
  state <- state_of(x)
  if (is.null(state$layout[[name]])) {
    method <- model_methods()[[name]]
    if (!is.null(method)) {
      return(bind_method(method, state))
    }
    if (name %in% names(model_fields) && !is_only_constant(state, name)) {
      return(state[[model_fields[[name]]]])
    }
  }
  get_named(state, name)
}

#' @export
`[[.modelBaseClass` <- function(x, i) {
  # Code that does not know the class, such as `str()`, takes lists apart so.
  if (is.numeric(i)) .subset2(x, i) else get_named(state_of(x), i)
}

#' @export
`$<-.modelBaseClass` <- function(x, name, value) {
  set_named(state_of(x), name, value)
  x
}

#' @export
`[[<-.modelBaseClass` <- function(x, i, value) {
  set_named(state_of(x), i, value)
  x
}

#' @rawNamespace S3method(utils::.DollarNames, modelBaseClass)
.DollarNames.modelBaseClass <- function(x, pattern = "") {
  names <- c(names(state_of(x)$layout), names(model_methods()))
  grep(pattern, names, value = TRUE)
}

#' @export
print.modelBaseClass <- function(x, ...) {
  state <- state_of(x)
  definition <- definition_of(state)
  stochastic <- sum(definition$stochastic)
  observed <- sum(is_data(state))
  cat(sprintf(
    "<lithe model%s: %d unobserved, %d observed and %d deterministic nodes>\n",
    paste(c("", state$name), collapse = " "), stochastic - observed, observed,
    definition$n_nodes - stochastic
  ))
  sizes <- vapply(state$layout, function(dim) {
    if (length(dim) > 0L) paste0("[", toString(dim), "]") else ""
  }, "")
  cat("Variables: ", some_of(paste0(names(sizes), sizes), 20L), "\n", sep = "")
  invisible(x)
}

#' @export
`$.modelDefClass` <- function(x, name) {
  bind_method(model_methods()[[as_choice(name, "newModel")]], state_of(x))
}
