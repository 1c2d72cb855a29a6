#' Configure an MCMC
#'
#' Assigns a sampler to each unobserved node, as NIMBLE does, and chooses what
#' to record. See [MCMCconf] for how to change the result, and [samplers] for
#' the samplers.
#'
#' @param model A model, from [nimbleModel()].
#' @param nodes Character vector of the nodes to give samplers to. All by
#'   default; `NULL` for none.
#' @param control,... Control options for every sampler, as a named list or as
#'   named arguments.
#' @param monitors,monitors2 Character vectors of the variables to record in
#'   `mvSamples` and `mvSamples2`. `monitors` defaults to the unobserved
#'   variables with no stochastic parent.
#' @param thin,thin2 Whole numbers: record every so many iterations.
#' @param useConjugacy Logical: use conjugate samplers where they apply.
#' @param onlyRW,onlySlice Logical: use only that sampler for scalar nodes.
#'   Discrete ones get `slice` either way.
#' @param multivariateNodesAsScalars Logical: sample each element apart where
#'   the default is `RW_block`.
#' @param samplePredictiveNodes Logical: sample the nodes with no data below
#'   them.
#' @param mean,variance,logProb,enableWAIC,controlWAIC,autoBlock Derived
#'   quantities, WAIC and automatic blocking are not in this release; any but
#'   the default is refused.
#' @param print Logical: print the configuration.
#' @param oldConf A configuration to copy, in place of all other arguments.
#' @return A configuration, for [buildMCMC()].
#' @examples
#' model <- nimbleModel(nimbleCode({
#'   rate ~ dgamma(1, 1)
#'   for (i in 1:3) y[i] ~ dpois(rate)
#' }), data = list(y = c(2, 0, 3)))
#' conf <- configureMCMC(model)
#' conf$replaceSamplers("rate", "slice")
#' conf$printSamplers()
#' @export
configureMCMC <- function(
    model, nodes, control = list(), monitors, thin = 1, monitors2 = character(),
    thin2 = 1, useConjugacy = getNimbleOption("MCMCuseConjugacy"),
    onlyRW = FALSE, onlySlice = FALSE,
    multivariateNodesAsScalars =
      getNimbleOption("MCMCmultivariateNodesAsScalars"),
    samplePredictiveNodes =
      getNimbleOption("MCMCassignSamplersToPosteriorPredictiveNodes"),
    mean = FALSE, variance = FALSE, logProb = FALSE,
    enableWAIC = getNimbleOption("MCMCenableWAIC"), controlWAIC = list(),
    print = getNimbleOption("verbose"), autoBlock = FALSE, oldConf, ...) {
  if (!missing(oldConf)) {
    return(new_handle(copy_conf(conf_state(oldConf)), "MCMCconf"))
  }
  refuse_unsupported(
    mean = mean, variance = variance, logProb = logProb,
    enableWAIC = enableWAIC, autoBlock = autoBlock
  )
  model <- model_state(model)
  definition <- definition_of(model)
  collect_garbage(definition)
  conf <- new_state(
    model = model, observed = model$observed, indices = fixed_indices(model),
    controls = list(as_named_list(c(list(...), control), "control")),
    choices = default_choices(
      useConjugacy, onlyRW, onlySlice, multivariateNodesAsScalars,
      samplePredictiveNodes
    ),
    thin = as_count(thin), thin2 = as_count(thin2),
    covers_all = missing(nodes), order_is_stated = FALSE
  )
  nodes <- if (missing(nodes)) {
    stochastic_nodes(definition)
  } else {
    user_nodes(definition, nodes)
  }
  conf$samplers <- default_rows(model, nodes, conf$choices)
  conf$monitors <- monitored_variables(
    model, (if (!missing(monitors)) monitors) %||% default_monitors(model)
  )
  conf$monitors2 <- monitored_variables(model, monitors2)
  if (as_flag(print)) print_conf(conf)
  invisible(new_handle(conf, "MCMCconf"))
}

default_choices <- function(useConjugacy, onlyRW, onlySlice,
                            multivariateNodesAsScalars,
                            samplePredictiveNodes = TRUE) {
  choices <- mget(names(formals()))
  Map(as_flag, choices, names(choices))
}

refuse_unsupported <- function(...) {
  asked <- names(Filter(Negate(isFALSE), list(...)))
  if (length(asked) > 0L) {
    abort(
      "unsupported", quoted(asked[[1L]]),
      " asks for something that this release of lithe does not have."
    )
  }
}

conf_state <- function(conf) {
  if (!inherits(conf, "MCMCconf")) {
    abort("argument", "A configuration from `configureMCMC()` is needed.")
  }
  state_of(conf)
}

copy_conf <- function(conf) list2env(as.list(conf), parent = emptyenv())

default_monitors <- function(model) {
  definition <- definition_of(model)
  nodes <- unobserved_nodes(model)
  if (!isTRUE(getNimbleOption("MCMCmonitorAllSampledNodes"))) {
    nodes <- nodes[is_top(definition)[nodes]]
  }
  cells <- first_cells(definition, sort(nodes))
  names(definition$variables)[unique(variable_at(definition, cells))]
}

# Monitors are whole variables, in an order that no locale changes.
monitored_variables <- function(model, names) {
  names <- unlist(names) %||% character()
  if (!is.character(names)) {
    abort("argument", "Monitors must be given by name, as character vectors.")
  }
  names <- unique(trimws(sub("\\[.*", "", names)))
  parse_names(definition_of(model), names)
  lower_first <- chartr("a-zA-Z", "A-Za-z", names)
  names[order(tolower(names), lower_first, method = "radix")]
}

execution_order <- function(conf) {
  conf$execution_order %||% seq_len(count_rows(conf$samplers))
}

# The unobserved nodes that no sampler updates.
unsampled_nodes <- function(conf) {
  definition <- definition_of(conf$model)
  rows <- conf$samplers
  found <- row_cells(definition, rows)
  predicted <- found$cells[(rows$type == "posterior_predictive")[found$row]]
  sampled <- c(
    definition$owner[found$cells], nodes_below(definition, predicted, "all")
  )
  sort_items(definition, setdiff(unobserved_nodes(conf$model), sampled))
}
