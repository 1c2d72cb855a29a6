#' MCMC configurations
#'
#' The object that [configureMCMC()] returns. It is a reference, changed in
#' place by its methods. Where a method selects samplers, it takes their numbers
#' or the names of nodes that they sample.
#'
#' @section Samplers:
#' * `addSampler(target, type = "RW", control = list(), ...)` adds one of the
#'   [samplers] for all of `target`; with `targetByNode = TRUE`, one for each
#'   node, or for each element with `multivariateNodesAsScalars = TRUE` too.
#'   With `default = TRUE` the type is chosen as in [configureMCMC()]. Data get
#'   no sampler unless `allowData = TRUE`. `name` labels the sampler, and other
#'   named arguments are control options.
#' * `removeSamplers(...)` removes those selected, or all.
#'   `replaceSamplers(...)` is `addSampler()` after removing the target's. Both
#'   also work without the final s.
#' * `setSamplers(...)` keeps those selected, in that order. It also takes a
#'   list as `getSamplers()` returns.
#' * `setSamplerExecutionOrder(order)` and `getSamplerExecutionOrder()`: the
#'   numbers of the samplers as they run. A number may repeat or be left out.
#' * `printSamplers(..., type, byType, executionOrder, displayControlDefaults)`.
#' * `getSamplers(ind)` gives lists with `name`, `target` and `control`.
#' * `findSamplersOnNodes(nodes)` gives numbers; `getUnsampledNodes()`, names.
#'
#' Unless an order has been stated, [buildMCMC()] may reorder the samplers, to
#' update independent nodes together.
#'
#' The default samplers follow the model: they are chosen again when other
#' elements become observed, or data that serve as indices change. One that is
#' conjugate gives way to `RW` or the like if a sampler on a predictive node
#' below it spoils the conjugacy.
#'
#' @section Monitors:
#' `addMonitors(...)`, `setMonitors(...)`, `getMonitors()` and `setThin(thin)`,
#' each with a twin that ends in 2 for the second set; `resetMonitors()` and
#' `printMonitors()`. Naming a node monitors its whole variable.
#' @name MCMCconf
NULL

# The method that sets, or with `add` extends, one set of monitors.
monitor_method <- function(add, set) {
  force(add)
  force(set)
  function(.state, ..., ind = set, print = TRUE) {
    field <- numbered_field("monitors", ind)
    .state[[field]] <- monitored_variables(
      .state$model, c(if (add) .state[[field]], list(...))
    )
    if (as_flag(print) && getNimbleOption("verbose")) print_monitors(.state)
    invisible()
  }
}

numbered_field <- function(stem, ind) {
  if (!identical(ind %in% 1:2, TRUE)) abort("argument", "`ind` must be 1 or 2.")
  if (ind == 1L) stem else paste0(stem, "2")
}

set_thin <- function(.state, thin, print = TRUE, ind = 1) {
  .state[[numbered_field("thin", ind)]] <- as_count(thin)
  if (as_flag(print) && getNimbleOption("verbose")) print_monitors(.state)
  invisible()
}

conf_methods <- function() {
  cached(method_cache, "conf", list(
    addSampler = add_sampler,
    addDefaultSampler = function(.state, nodes = character(), ...) {
      add_sampler(.state, target = nodes, default = TRUE, ...)
    },
    removeSamplers = remove_samplers,
    removeSampler = remove_samplers,
    replaceSamplers = replace_samplers,
    replaceSampler = replace_samplers,
    setSamplers = set_samplers,
    setSampler = set_samplers,
    getSamplers = get_samplers,
    printSamplers = print_samplers,
    findSamplersOnNodes = function(.state, nodes) select_rows(.state, nodes),
    getUnsampledNodes = function(.state) {
      follow_data(.state)
      node_names(definition_of(.state$model), unsampled_nodes(.state))
    },
    setSamplerExecutionOrder = set_execution_order,
    getSamplerExecutionOrder = get_execution_order,
    addMonitors = monitor_method(TRUE, 1L),
    addMonitors2 = monitor_method(TRUE, 2L),
    setMonitors = monitor_method(FALSE, 1L),
    setMonitors2 = monitor_method(FALSE, 2L),
    getMonitors = function(.state) .state$monitors,
    getMonitors2 = function(.state) .state$monitors2,
    resetMonitors = function(.state) {
      .state$monitors <- .state$monitors2 <- character()
      invisible()
    },
    printMonitors = print_monitors,
    setThin = set_thin,
    setThin2 = function(.state, thin2, print = TRUE) {
      set_thin(.state, thin2, print, ind = 2L)
    }
  ))
}

# Members of NIMBLE's objects that concern what lithe does not have.
absent_members <- "WAIC|DerivedQuantit|^getSamplerDefinition$"

find_method <- function(methods, name, owner) {
  methods[[name]] %||% refuse_member(name, owner)
}

is_same_model <- function(value, conf) {
  is.model(value) && identical(state_of(value), conf$model)
}

refuse_member <- function(name, owner) {
  if (grepl(absent_members, name)) {
    abort("unsupported", quoted(name), " is not in this release of lithe.")
  }
  abort("unknown", owner, " has no method or field ", quoted(name), ".")
}

# nolint start: object_name_linter.

#' @export
`$.MCMCconf` <- function(x, name) {
  conf <- state_of(x)
  switch(name,
    monitors = ,
    monitors2 = ,
    thin = ,
    thin2 = conf[[name]],
    model = model_handle(conf$model),
    samplerConfs = get_samplers(conf),
    samplerExecutionOrder = get_execution_order(conf),
    enableWAIC = FALSE,
    bind_method(find_method(conf_methods(), name, "A configuration"), conf)
  )
}

#' @export
`$<-.MCMCconf` <- function(x, name, value) {
  conf <- state_of(x)
  switch(name,
    monitors = ,
    monitors2 = conf[[name]] <- monitored_variables(conf$model, value),
    thin = ,
    thin2 = conf[[name]] <- as_count(value, name = name),
    samplerConfs = set_samplers(conf, value),
    samplerExecutionOrder = set_execution_order(conf, value),
    enableWAIC = refuse_unsupported(enableWAIC = value),
    # As in `conf$model$x <- 1`, which has already changed the model.
    model = if (!is_same_model(value, conf)) {
      abort("argument", "A configuration's `model` cannot be replaced.")
    },
    refuse_member(name, "A configuration")
  )
  x
}

#' @rawNamespace S3method(utils::.DollarNames, MCMCconf)
.DollarNames.MCMCconf <- function(x, pattern = "") {
  grep(pattern, names(conf_methods()), value = TRUE)
}

# nolint end
