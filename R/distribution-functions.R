# `lower.tail` and `log.p` are the names that R uses.
# nolint start: object_name_linter.

#' The double exponential (Laplace) distribution
#'
#' The density is `exp(-abs(x - location) / scale) / (2 * scale)`. In a model,
#' the second positional parameter of `ddexp` is the rate.
#'
#' @param x,q Numeric vector of values.
#' @param p Numeric vector of probabilities.
#' @param n Number of draws. A longer vector stands for its length.
#' @param location Numeric vector of medians.
#' @param scale,rate Positive numeric vector. Give one; the other is its
#'   reciprocal.
#' @param log,log.p Logical: are densities or probabilities on the log scale?
#' @param lower.tail Logical: `TRUE` for the probability of a value at or below
#'   `q`, `FALSE` for that of one above it.
#' @return A numeric vector of densities (`d`), probabilities (`p`), quantiles
#'   (`q`) or draws (`r`). Arguments are recycled, and invalid parameters give
#'   `NaN`.
#' @examples
#' ddexp(0:2, scale = 2)
#' qdexp(pdexp(1.5, rate = 3), rate = 3)
#' rdexp(3, location = 10)
#' @name Double-Exponential
NULL

#' @rdname Double-Exponential
#' @export
ddexp <- function(x, location = 0, scale = 1, rate = 1 / scale, log = FALSE) {
  scale <- either(scale, rate, missing(scale), missing(rate))
  operands <- list(x = x, location = location, scale = scale)
  apply_distribution("ddexp", "density", operands, log)
}

#' @rdname Double-Exponential
#' @export
pdexp <- function(q, location = 0, scale = 1, rate = 1 / scale,
                  lower.tail = TRUE, log.p = FALSE) {
  scale <- either(scale, rate, missing(scale), missing(rate))
  operands <- list(q = q, location = location, scale = scale)
  apply_distribution("ddexp", "cdf", operands, log.p, lower.tail)
}

#' @rdname Double-Exponential
#' @export
qdexp <- function(p, location = 0, scale = 1, rate = 1 / scale,
                  lower.tail = TRUE, log.p = FALSE) {
  scale <- either(scale, rate, missing(scale), missing(rate))
  operands <- list(p = p, location = location, scale = scale)
  apply_distribution("ddexp", "quantile", operands, log.p, lower.tail)
}

#' @rdname Double-Exponential
#' @export
rdexp <- function(n, location = 0, scale = 1, rate = 1 / scale) {
  scale <- either(scale, rate, missing(scale), missing(rate))
  draw_distribution("ddexp", n, list(location = location, scale = scale))
}

#' The exponential distribution, by rate or by scale
#'
#' As [stats::dexp()] and its relatives, but the mean may be given as `scale`.
#'
#' @inheritParams Double-Exponential
#' @inherit Double-Exponential return
#' @examples
#' dexp_nimble(1, scale = 2)
#' rexp_nimble(3, rate = 0.5)
#' @name Exponential
NULL

#' @rdname Exponential
#' @export
dexp_nimble <- function(x, rate = 1 / scale, scale = 1, log = FALSE) {
  rate <- either(rate, scale, missing(rate), missing(scale))
  operands <- list(x = x, rate = rate)
  apply_distribution("dexp", "density", operands, log)
}

#' @rdname Exponential
#' @export
pexp_nimble <- function(q, rate = 1 / scale, scale = 1, lower.tail = TRUE,
                        log.p = FALSE) {
  rate <- either(rate, scale, missing(rate), missing(scale))
  operands <- list(q = q, rate = rate)
  apply_distribution("dexp", "cdf", operands, log.p, lower.tail)
}

#' @rdname Exponential
#' @export
qexp_nimble <- function(p, rate = 1 / scale, scale = 1, lower.tail = TRUE,
                        log.p = FALSE) {
  rate <- either(rate, scale, missing(rate), missing(scale))
  operands <- list(p = p, rate = rate)
  apply_distribution("dexp", "quantile", operands, log.p, lower.tail)
}

#' @rdname Exponential
#' @export
rexp_nimble <- function(n = 1, rate = 1 / scale, scale = 1) {
  rate <- either(rate, scale, missing(rate), missing(scale))
  draw_distribution("dexp", n, list(rate = rate))
}

#' The inverse gamma distribution and its square root
#'
#' `x` is inverse gamma when `1 / x` is gamma with the same shape and with rate
#' `scale`: its density is proportional to `x^(-shape - 1) * exp(-scale / x)`.
#' `dsqrtinvgamma()` and `rsqrtinvgamma()` are for the square root of such a
#' variable, as when a standard deviation has an inverse gamma variance.
#'
#' @inheritParams Double-Exponential
#' @param shape Positive numeric vector.
#' @inherit Double-Exponential return
#' @examples
#' dinvgamma(0.5, shape = 3, scale = 2)
#' qinvgamma(c(0.025, 0.975), shape = 3, scale = 2)
#' rsqrtinvgamma(3, shape = 3, scale = 2)
#' @name Inverse-Gamma
NULL

#' @rdname Inverse-Gamma
#' @export
dinvgamma <- function(x, shape, scale = 1, rate = 1 / scale, log = FALSE) {
  scale <- either(scale, rate, missing(scale), missing(rate))
  operands <- list(x = x, shape = shape, scale = scale)
  apply_distribution("dinvgamma", "density", operands, log)
}

#' @rdname Inverse-Gamma
#' @export
pinvgamma <- function(q, shape, scale = 1, rate = 1 / scale, lower.tail = TRUE,
                      log.p = FALSE) {
  scale <- either(scale, rate, missing(scale), missing(rate))
  operands <- list(q = q, shape = shape, scale = scale)
  apply_distribution("dinvgamma", "cdf", operands, log.p, lower.tail)
}

#' @rdname Inverse-Gamma
#' @export
qinvgamma <- function(p, shape, scale = 1, rate = 1 / scale, lower.tail = TRUE,
                      log.p = FALSE) {
  scale <- either(scale, rate, missing(scale), missing(rate))
  operands <- list(p = p, shape = shape, scale = scale)
  apply_distribution("dinvgamma", "quantile", operands, log.p, lower.tail)
}

#' @rdname Inverse-Gamma
#' @export
rinvgamma <- function(n = 1, shape, scale = 1, rate = 1 / scale) {
  scale <- either(scale, rate, missing(scale), missing(rate))
  draw_distribution("dinvgamma", n, list(shape = shape, scale = scale))
}

#' @rdname Inverse-Gamma
#' @export
dsqrtinvgamma <- function(x, shape, scale = 1, rate = 1 / scale, log = FALSE) {
  scale <- either(scale, rate, missing(scale), missing(rate))
  operands <- list(x = x, shape = shape, scale = scale)
  apply_distribution("dsqrtinvgamma", "density", operands, log)
}

#' @rdname Inverse-Gamma
#' @export
rsqrtinvgamma <- function(n = 1, shape, scale = 1, rate = 1 / scale) {
  scale <- either(scale, rate, missing(scale), missing(rate))
  draw_distribution("dsqrtinvgamma", n, list(shape = shape, scale = scale))
}

#' Student's t distribution with a location and a scale
#'
#' The distribution of `mu + sigma * t`, where `t` has `df` degrees of freedom.
#' In a model it is `dt(mu, tau, df)`, with `tau = 1 / sigma^2`.
#'
#' @inheritParams Double-Exponential
#' @param df Positive numeric vector of degrees of freedom; may be `Inf`.
#' @param mu Numeric vector of medians.
#' @param sigma Positive numeric vector of scales.
#' @inherit Double-Exponential return
#' @examples
#' dt_nonstandard(12, df = 4, mu = 10, sigma = 2)
#' qt_nonstandard(0.975, df = 4, mu = 10, sigma = 2)
#' @name t-nonstandard
NULL

#' @rdname t-nonstandard
#' @export
dt_nonstandard <- function(x, df = 1, mu = 0, sigma = 1, log = FALSE) {
  operands <- list(x = x, df = df, mu = mu, sigma = sigma)
  apply_distribution("dt", "density", operands, log)
}

#' @rdname t-nonstandard
#' @export
pt_nonstandard <- function(q, df = 1, mu = 0, sigma = 1, lower.tail = TRUE,
                           log.p = FALSE) {
  operands <- list(q = q, df = df, mu = mu, sigma = sigma)
  apply_distribution("dt", "cdf", operands, log.p, lower.tail)
}

#' @rdname t-nonstandard
#' @export
qt_nonstandard <- function(p, df = 1, mu = 0, sigma = 1, lower.tail = TRUE,
                           log.p = FALSE) {
  operands <- list(p = p, df = df, mu = mu, sigma = sigma)
  apply_distribution("dt", "quantile", operands, log.p, lower.tail)
}

#' @rdname t-nonstandard
#' @export
rt_nonstandard <- function(n, df = 1, mu = 0, sigma = 1) {
  draw_distribution("dt", n, list(df = df, mu = mu, sigma = sigma))
}

#' Improper flat distributions
#'
#' `dflat()` is 1 everywhere. `dhalfflat()` is 1 from 0 up and 0 below. Neither
#' can be drawn from, so a node with such a prior needs an initial value.
#'
#' @inheritParams Double-Exponential
#' @param x Numeric vector of values.
#' @param log Logical: is the density on the log scale?
#' @return A numeric vector of densities (`d`), or of `NaN` (`r`).
#' @examples
#' dflat(c(-1, 1))
#' dhalfflat(c(-1, 1), log = TRUE)
#' @name flat
NULL

#' @rdname flat
#' @export
dflat <- function(x, log = FALSE) {
  operands <- list(x = x)
  apply_distribution("dflat", "density", operands, log)
}

#' @rdname flat
#' @export
rflat <- function(n = 1) {
  draw_distribution("dflat", n)
}

#' @rdname flat
#' @export
dhalfflat <- function(x, log = FALSE) {
  operands <- list(x = x)
  apply_distribution("dhalfflat", "density", operands, log)
}

#' @rdname flat
#' @export
rhalfflat <- function(n = 1) {
  draw_distribution("dhalfflat", n)
}

# nolint end

# The value of one of `scale` and `rate`, when the caller may have given its
# reciprocal instead. As in `dgamma()`, both are tolerated if they agree.
either <- function(value, reciprocal, value_missing, reciprocal_missing) {
  if (reciprocal_missing) {
    return(value)
  }
  derived <- apply_elementwise("div", list(1, `scale/rate` = reciprocal))
  if (value_missing) {
    return(derived)
  }
  advice <- "Give `scale` or `rate`, but not both."
  if (!is.numeric(value) || !isTRUE(all(abs(value / derived - 1) < 1e-15))) {
    abort("argument", advice)
  }
  warn("argument", advice)
  value
}
