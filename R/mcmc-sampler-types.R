#' Samplers
#'
#' The sampler types for `addSampler()`, with their control options. Options
#' that a sampler does not use are ignored.
#'
#' `RW`, `RW_block` and `RW_dirichlet` share `adaptive` (`TRUE`),
#' `adaptInterval` (200), `adaptFactorExponent` (0.8) and `scale` (1), and adapt
#' as Shaby and Wells (2011) describe. If no `scale` is given, they adapt after
#' each proposal of the first interval, to find its order of magnitude; and the
#' steps of `RW` and `RW_dirichlet` are then uniform, not normal, unless they
#' are `reflective` or not `adaptive`. `scale` is their standard deviation.
#'
#' * `RW`: a random walk on a continuous scalar. With `log = TRUE` it
#'   walks on the log scale; with `reflective = TRUE` it bounces off the bounds.
#' * `RW_block`: a multivariate normal random walk on any continuous nodes. It
#'   also takes `propCov` (`"identity"`), `adaptScaleOnly` (`FALSE`) and
#'   `tries` (1).
#' * `RW_dirichlet`: random walks on the log of each component of a Dirichlet
#'   node.
#' * `slice`: Neal's (2003) stepping out and shrinking, on a continuous or
#'   discrete scalar. It takes `adaptive` (`TRUE`), `adaptInterval` (200),
#'   `sliceWidth` (1), `sliceMaxSteps` (100) and `maxContractions` (100). If
#'   neither the width nor the steps are given, most updates after the first two
#'   intervals shrink a wider interval and do not step out.
#' * `NUTS` and `barker`: see [NUTS] and [barker], which follow the gradient.
#' * `binary`: a Gibbs draw of a node that is 0 or 1.
#' * `categorical`: a Gibbs draw of a `dcat` node; or, with `check = FALSE`, of
#'   any node that takes the values 1 to `length`.
#' * `conjugate`: a Gibbs draw, where conjugacy is proved; see
#'   `vignette("mcmc", package = "lithe")` for the pairs.
#' * `posterior_predictive`: simulates a node with no data below it, and
#'   everything below it, after all other samplers.
#'
#' `mcmc$samplerFunctions[[i]]` shows a running sampler's `scale`, `propCov` or
#' `width`. Its `setScale()` and `setPropCov()` set both the present value and
#' the one to which a reset returns.
#' @name samplers
#' @seealso [sampler_BASE], for writing a sampler.
NULL

scale_control <- list(
  adaptive = TRUE, adaptInterval = 200L, adaptFactorExponent = 0.8, scale = 1
)

# A type has its `control` defaults; whether it takes one `scalar`; the `values`
# that it can sample; and its initial `tuning`, as src/mcmc lays that out.
# One that follows the `gradient` has a function to check its options, and may
# have `settings` that depend on the size of its position.
sampler_types <- list(
  RW = list(
    control = c(scale_control, log = FALSE, reflective = FALSE),
    scalar = TRUE, values = "continuous",
    tuning = function(control, width) c(control$scale, 0, 0, 0)
  ),
  RW_block = list(
    control = c(
      scale_control,
      list(adaptScaleOnly = FALSE, tries = 1L, propCov = "identity")
    ),
    values = "continuous",
    tuning = function(control, width) {
      covariance <- proposal_covariance(control$propCov, width)
      c(
        control$scale, 0, 0, 0, covariance, chol(covariance),
        numeric(width * (width + 1))
      )
    }
  ),
  RW_dirichlet = list(
    control = scale_control, values = "ddirch",
    tuning = function(control, width) rep(c(control$scale, 0, 0, 0), width)
  ),
  slice = list(
    control = list(
      adaptive = TRUE, adaptInterval = 200L, sliceWidth = 1,
      sliceMaxSteps = 100L, maxContractions = 100L
    ),
    scalar = TRUE,
    tuning = function(control, width) c(control$sliceWidth, 0, 0, 0)
  ),
  NUTS = nuts_type,
  barker = barker_type,
  binary = list(scalar = TRUE, values = "binary"),
  categorical = list(
    control = list(length = "prob", check = TRUE),
    scalar = TRUE, values = "dcat"
  ),
  user = list(),
  conjugate = list(),
  posterior_predictive = list()
)

# These differ among samplers that still update together.
tuning_options <- c("scale", "propCov", "sliceWidth")

# The type's options, from the user's where given, checked by their defaults.
complete_control <- function(type, given) {
  defaults <- sampler_types[[type]]$control
  given <- Filter(Negate(is.null), given[names(given) %in% names(defaults)])
  if (follows_gradient(type)) {
    check <- sampler_types[[type]]$gradient
    return(check(replace(defaults, names(given), given)))
  }
  control <- Map(function(default, name) {
    value <- given[[name]] %||% default
    switch(typeof(default),
      logical = as_flag(value, name),
      integer = as_count(value, 1L, name),
      double = as_real_option(value, name),
      value
    )
  }, defaults, names(defaults))
  if (isTRUE(control$log) && control$reflective) {
    abort("sampler", "The RW sampler cannot be both `log` and `reflective`.")
  }
  chosen <- c("scale", "propCov", "sliceWidth", "sliceMaxSteps")
  c(control, quick_start = !any(chosen %in% names(given)))
}

# An exponent of 0 asks for adaptation that never dies down.
as_real_option <- function(value, name) {
  if (name == "adaptFactorExponent" && is_number(value) && value == 0) {
    return(0)
  }
  as_positive(value, name)
}

proposal_covariance <- function(given, width) {
  if (identical(given, "identity")) {
    return(diag(width))
  }
  given <- unname(as.matrix(given))
  valid <- is.numeric(given) && all(dim(given) == width) &&
    all(is.finite(given)) && isSymmetric(given, tol = 1e-8) &&
    !inherits(try(chol(given), silent = TRUE), "try-error")
  if (!valid) {
    abort(
      "sampler", "`propCov` must be a symmetric, positive definite matrix of ",
      width, " by ", width, "."
    )
  }
  given
}

# Their elements are tied by a sum or a symmetry.
constrained_distributions <- c(
  "ddirch", "dmulti", "dwish", "dinvwish", "dlkj_corr_cholesky"
)

# Refuses `nodes` that the type cannot sample. They share one declaration.
check_sampler_fits <- function(model, type, control, nodes) {
  definition <- definition_of(model)
  declaration <- declaration_at(definition, nodes[[1L]])
  values <- sampler_types[[type]]$values %||% "any"
  if (type == "categorical" && isFALSE(control[["check"]])) values <- "any"
  fits <- switch(values,
    any = TRUE,
    continuous = !entry_of(declaration)$discrete,
    binary = is_binary(model, declaration, nodes),
    declaration$distribution == values
  )
  is_stuck <- declaration$distribution %in% constrained_distributions &&
    type %in% c("RW", "RW_block", "slice")
  if (is_stuck) fits <- FALSE
  if (!all(fits)) {
    node <- nodes[[match(FALSE, fits)]]
    refuse_node(
      definition, node, "sampler", "The ", type, " sampler cannot sample ",
      quoted(node_names(definition, node)), ", which follows ",
      quoted(declaration$distribution),
      if (is_stuck) ": moving its elements freely never stays in the support",
      "."
    )
  }
}
