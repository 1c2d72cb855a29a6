option_values <- list2env(list(
  verbose = TRUE,
  native = TRUE,
  threads = 1L,
  checkModel = FALSE,
  buildModelDerivs = FALSE,
  getDependenciesIncludesPredictiveNodes = TRUE,
  MCMCassignSamplersToPosteriorPredictiveNodes = TRUE,
  MCMCbatchSamplers = TRUE,
  MCMCenableWAIC = FALSE,
  MCMCmonitorAllSampledNodes = FALSE,
  MCMCmultivariateNodesAsScalars = FALSE,
  MCMCprogressBar = TRUE,
  MCMCuseConjugacy = TRUE,
  MCMCusePosteriorPredictiveSampler = TRUE,
  MCMCusePredictiveDependenciesInCalculations = FALSE,
  MCMCwarnUnsampledStochasticNodes = TRUE
), parent = emptyenv())

#' Options
#'
#' Reads and sets the package's options. Any other name is stored and has no
#' effect, so scripts may set options that concern only NIMBLE's compiler.
#'
#' | option | default | meaning |
#' |---|---|---|
#' | `verbose` | `TRUE` | print notes and configurations |
#' | `native` | `TRUE` | use the C compiler for nimbleFunctions |
#' | `threads` | 1 | threads for the gradients of large models |
#' | `checkModel` | `FALSE` | default of `check` in [nimbleModel()] |
#' | `getDependenciesIncludesPredictiveNodes` | `TRUE` | default of
#'   `includePredictive` in `getDependencies` |
#' | `MCMCbatchSamplers` | `TRUE` | update independent nodes together |
#' | `MCMCmonitorAllSampledNodes` | `FALSE` | monitor every unobserved node by
#'   default |
#' | `MCMCprogressBar` | `TRUE` | show progress |
#' | `MCMCusePosteriorPredictiveSampler` | `TRUE` | draw predictive nodes
#'   directly |
#' | `MCMCusePredictiveDependenciesInCalculations` | `FALSE` | let samplers
#'   condition on predictive nodes |
#' | `MCMCwarnUnsampledStochasticNodes` | `TRUE` | note nodes with no sampler |
#'
#' `MCMCuseConjugacy`, `MCMCmultivariateNodesAsScalars` and
#' `MCMCassignSamplersToPosteriorPredictiveNodes` are defaults of
#' [configureMCMC()].
#'
#' @param ... Options to set, as `name = value` or as one named list; or, as
#'   strings, names of options to read.
#' @param x A string: the name of an option.
#' @param options A named list of options.
#' @param expr Code to run with them.
#' @return `nimbleOptions()` returns a list of the options, or the value of the
#'   one that it was asked for. `withNimbleOptions()` returns the value of
#'   `expr`.
#' @examples
#' getNimbleOption("verbose")
#' withNimbleOptions(list(verbose = FALSE), nimbleOptions("verbose"))
#' @export
nimbleOptions <- function(...) {
  given <- list(...)
  if (length(given) == 0L) {
    return(as.list(option_values, sorted = TRUE))
  }
  if (is.null(names(given))) {
    given <- do.call(c, given)
  }
  if (is.character(given)) {
    found <- mget(given, option_values, ifnotfound = list(NULL))
    return(if (length(found) == 1L) found[[1L]] else found)
  }
  list2env(as_named_list(given, "..."), option_values)
  invisible(given)
}

#' @rdname nimbleOptions
#' @export
getNimbleOption <- function(x) option_values[[as_string(x)]]

#' @rdname nimbleOptions
#' @export
withNimbleOptions <- function(options, expr) {
  options <- as_named_list(options)
  former <- mget(as.character(names(options)), option_values,
    ifnotfound = list(NULL)
  )
  on.exit(list2env(former, option_values))
  list2env(options, option_values)
  expr
}
