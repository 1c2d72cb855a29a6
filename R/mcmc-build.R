#' Build an MCMC
#'
#' Turns a configuration into an MCMC that can run. Samplers of one type whose
#' targets share no density are grouped, and each group is updated as a vector.
#' The MCMC can be saved with [saveRDS()] between runs, and continues from there
#' with the very draws of an unbroken run.
#'
#' @section Running:
#' `mcmc$run(niter, reset = TRUE, resetMV = FALSE, time = FALSE, progressBar,
#' nburnin = 0, thin, thin2, initializeModel = TRUE)` does `niter` iterations
#' from the model's present values, drawing any that are missing.
#'
#' * With `reset = FALSE` it keeps the samplers' tuning and its random stream,
#'   and adds to the draws, unless `resetMV = TRUE`. Otherwise the stream is
#'   seeded from R's generator.
#' * The first `nburnin` iterations are not recorded. `thin` and `thin2` replace
#'   the configuration's.
#' * With `time = TRUE`, `mcmc$getTimes()` then gives each sampler's seconds.
#'
#' An interrupt keeps the draws made so far, and `reset = FALSE` carries on.
#'
#' @section Draws:
#' `as.matrix(mcmc$mvSamples)` has a row for each draw, and `as.list()` gives an
#' array for each variable. `mcmc$mvSamples[["x"]]` lists the draws of `x`, and
#' `mcmc$mvSamples["x", i]` is one of them. `mvSamples2` holds the second set of
#' monitors. Both follow later runs, and run code reads them as it does a
#' [modelValues()].
#'
#' @param conf A configuration from [configureMCMC()], or a model.
#' @param print Logical: print the configuration, if it is made here.
#' @param ... For a model, arguments to [configureMCMC()].
#' @return An MCMC.
#' @examples
#' model <- nimbleModel(nimbleCode({
#'   rate ~ dgamma(1, 1)
#'   for (i in 1:3) y[i] ~ dpois(rate)
#' }), data = list(y = c(2, 0, 3)))
#' mcmc <- buildMCMC(model)
#' mcmc$run(1000)
#' mcmc$run(1000, reset = FALSE)
#' summary(as.matrix(mcmc$mvSamples))
#' @export
buildMCMC <- function(conf, print = getNimbleOption("verbose"), ...) {
  if (is.model(conf)) {
    conf <- configureMCMC(conf, print = print, ...)
  } else {
    refuse_unsupported(enableWAIC = list(...)$enableWAIC %||% FALSE)
  }
  mcmc <- new_mcmc_state(
    copy_conf(conf_state(conf)),
    batches = isTRUE(getNimbleOption("MCMCbatchSamplers")),
    uses_predictive =
      isTRUE(getNimbleOption("MCMCusePredictiveDependenciesInCalculations"))
  )
  invite_guests(mcmc)
  chain_of(mcmc)
  collect_garbage(definition_of(mcmc$conf$model))
  if (getNimbleOption("MCMCwarnUnsampledStochasticNodes")) {
    note_unsampled(mcmc$conf)
  }
  new_handle(mcmc, "lithe_mcmc")
}

note_unsampled <- function(conf) {
  nodes <- unsampled_nodes(conf)
  if (length(nodes) > 0L) {
    definition <- definition_of(conf$model)
    note("No sampler updates ", list_nodes(definition, nodes), ".")
  }
}

# Besides these, a run leaves the samplers' `tuning`, the random `stream`, the
# model's count of `writes`, and `seconds` if it was timed. `draws` holds a list
# of matrices for each set of monitors.
new_mcmc_state <- function(conf, batches, uses_predictive) {
  new_state(
    conf = conf, batches = batches, uses_predictive = uses_predictive,
    iterations = 0, draws = list(list(), list())
  )
}

# A fresh MCMC with the same samplers, for a copy of the model. A chain holds no
# state between runs, so the two can share one.
copy_mcmc <- function(copy, mcmc, job) {
  conf <- copy_conf(mcmc$conf)
  conf$model <- compiled_model(conf$model, job)
  fresh <- new_mcmc_state(conf, mcmc$batches, mcmc$uses_predictive)
  list2env(as.list(fresh), copy)
  for (name in c("is_guest", "conditioned", "saved", "data_at_setup")) {
    copy[[name]] <- mcmc[[name]]
  }
  if (is.null(mcmc$saved)) {
    return(assign("chain", cache_of(mcmc)$chain, cache_of(copy)))
  }
  # An MCMC that is compiled again needs samplers of its own.
  reuses <- job$reuses
  job$reuses <- reuses && is.null(mcmc$compiled) && is.null(mcmc$project)
  compile_guests(copy, job)
  job$reuses <- reuses
}

mcmc_methods <- function() {
  list(
    run = run_mcmc,
    getTimes = function(.state) .state$seconds %||% numeric(),
    getNumDerived = function(.state) 0L
  )
}

#' @export
`$.lithe_mcmc` <- function(x, name) {
  mcmc <- state_of(x)
  switch(name,
    mvSamples = recorded_samples(mcmc, 1L),
    mvSamples2 = recorded_samples(mcmc, 2L),
    model = model_handle(mcmc$conf$model),
    mvSaved = mcmc$saved,
    samplerFunctions = new_handle(mcmc, "lithe_samplers"),
    bind_method(find_method(mcmc_methods(), name, "An MCMC"), mcmc)
  )
}

# nolint start: object_name_linter.

# R ends `mcmc$model$x <- 1` by assigning the model, already changed, back.
#' @export
`$<-.lithe_mcmc` <- function(x, name, value) {
  is_reference <- name %in% c("model", "mvSaved", "samplerFunctions")
  if (!is_reference || !identical(value, `$.lithe_mcmc`(x, name))) {
    abort("argument", "An MCMC's ", quoted(name), " cannot be replaced.")
  }
  x
}

#' @rawNamespace S3method(utils::.DollarNames, lithe_mcmc)
.DollarNames.lithe_mcmc <- function(x, pattern = "") {
  fields <- c("mvSamples", "mvSamples2", "model", "samplerFunctions")
  grep(pattern, c(names(mcmc_methods()), fields), value = TRUE)
}

# nolint end

#' @export
print.lithe_mcmc <- function(x, ...) {
  mcmc <- state_of(x)
  batches <- chain_of(mcmc)$n_batches
  cat(sprintf(
    "<lithe MCMC: %d samplers in %d batches; %.0f iterations done>\n",
    count_rows(mcmc$conf$samplers), batches, mcmc$iterations
  ))
  print_monitors(mcmc$conf)
  invisible(x)
}
