#' The Barker proposal sampler
#'
#' The `"barker"` sampler is a random walk on continuous nodes whose steps lean
#' towards higher density (Livingstone and Zanella, 2022). It takes one gradient
#' an iteration, on the same unconstrained scale as [NUTS], and keeps adapting
#' at a falling rate. Prefer NUTS where the curvature varies much, as in a
#' funnel.
#'
#' @section Control options:
#' * `scale` (1), `propCov` (1): the first proposal. `propCov` is `"identity"`,
#'   one variance, a variance for each coordinate, or a matrix.
#' * `adaptive` (`TRUE`), `adaptScaleOnly` (`FALSE`), `adaptCov` (`TRUE`): adapt
#'   at all; leave `propCov` alone; learn correlations as well as variances.
#' * `adaptDelayCov` (100), `adaptIntervalCov` (10): the iterations before
#'   correlations are learnt, and between changes of the proposal after that.
#' * `adaptFactorExponent` (0.6), `targetAcceptanceRate` (0.574): how fast the
#'   adaptation of `scale` dies down at first, and its aim.
#' * `bimodal` (`TRUE`), `sigma` (0.1): take steps of nearly one length, with
#'   that relative spread, in place of normal ones.
#'
#' `mcmc$samplerFunctions[[i]]` shows the present `scale` and `propCov`. The
#' latter is a vector if only variances are kept.
#' @name barker
NULL

check_barker_control <- function(control) {
  flags <- c("adaptive", "adaptScaleOnly", "adaptCov", "bimodal")
  control <- check_options(control, flags, as_flag)
  positive <- c("scale", "adaptFactorExponent")
  control <- check_options(control, positive, as_positive)
  fractions <- c("targetAcceptanceRate", "sigma")
  control <- check_options(control, fractions, as_fraction)
  control <- check_options(control, "adaptIntervalCov", as_count)
  control <- check_options(control, "adaptDelayCov", as_count, least = 0L)
  if (identical(control$propCov, "identity")) control$propCov <- 1
  learns <- control$adaptive && !control$adaptScaleOnly && control$adaptCov
  c(control, is_dense = learns || is.matrix(control$propCov))
}

# The position, then the state in src/hmc/barker.h.
barker_tuning <- function(control, size) {
  covariance <- if (is.matrix(control$propCov)) {
    proposal_covariance(control$propCov, size)
  } else {
    variances <- as_diagonal(control$propCov, size, "propCov")
    if (control$is_dense) diag(variances, size) else variances
  }
  factor <- if (control$is_dense) chol(covariance) else sqrt(covariance)
  c(numeric(size), control$scale, 0, numeric(size), covariance, factor)
}

barker_type <- list(
  control = list(
    scale = 1, propCov = 1, adaptive = TRUE, adaptScaleOnly = FALSE,
    adaptCov = TRUE, adaptDelayCov = 100L, adaptIntervalCov = 10L,
    adaptFactorExponent = 0.6, targetAcceptanceRate = 0.574, bimodal = TRUE,
    sigma = 0.1
  ),
  values = "continuous", gradient = check_barker_control,
  settings = function(control, size) NULL, tuning = barker_tuning
)

show_barker <- function(tuning, start, size, control) {
  is_dense <- complete_control("barker", control)$is_dense
  length <- if (is_dense) size^2 else size
  factor <- tuning[start + 2L * size + 2L + length + seq_len(length)]
  list(
    scale = tuning[[start + size + 1L]],
    propCov = if (is_dense) crossprod(matrix(factor, size)) else factor^2
  )
}
