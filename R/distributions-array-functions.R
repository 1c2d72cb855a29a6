#' Categorical, multinomial and Dirichlet distributions
#'
#' Densities and random draws for a category, for counts in categories, and for
#' a vector of probabilities. In model code they are `dcat(prob)`,
#' `dmulti(prob, size)` and `ddirch(alpha)`.
#'
#' @param x Numeric vector: any number of categories, counted from 1, for
#'   `dcat()`; one vector of counts for `dmulti()`; one point of the simplex for
#'   `ddirch()`.
#' @param n Whole number of draws. A function that draws a vector or a matrix
#'   returns one draw, and warns if `n` is not 1.
#' @param prob Numeric vector of non-negative weights, which need not sum to 1.
#' @param size Whole number of trials.
#' @param alpha Numeric vector of positive concentrations.
#' @param log Logical: return the log of the density?
#' @return The `d` functions return the density, which is 0 outside the support.
#'   The `r` functions return the draw. Missing values and invalid parameters
#'   give `NaN`; sizes that do not fit are an error.
#' @examples
#' prob <- rdirch(1, alpha = c(2, 3, 5))
#' ddirch(prob, alpha = c(2, 3, 5))
#' dcat(rcat(4, prob), prob)
#' dmulti(rmulti(1, size = 10, prob), prob = prob, log = TRUE)
#' @name categorical
NULL

#' @rdname categorical
#' @export
dcat <- function(x, prob, log = FALSE) {
  args <- list(x = x, prob = prob)
  on_density_scale(apply_dense("categorical_density", args, length(x), 1L), log)
}

#' @rdname categorical
#' @export
rcat <- function(n = 1, prob) {
  apply_dense("categorical_draw", list(prob = prob), as_count(n, 0L))
}

#' @rdname categorical
#' @export
dmulti <- function(x, size = sum(x), prob, log = FALSE) {
  array_density("dmulti", list(x = x, size = size, prob = prob), log)
}

#' @rdname categorical
#' @export
rmulti <- function(n = 1, size, prob) {
  array_draw("dmulti", n, list(size = size, prob = prob))
}

#' @rdname categorical
#' @export
ddirch <- function(x, alpha, log = FALSE) {
  array_density("ddirch", list(x = x, alpha = alpha), log)
}

#' @rdname categorical
#' @export
rdirch <- function(n = 1, alpha) {
  array_draw("ddirch", n, list(alpha = alpha))
}

#' Censoring and constraints
#'
#' Distributions with all their mass on one value. Observing
#' `x ~ dinterval(t, c)` confines `t` to an interval, and observing
#' `x ~ dconstraint(cond)` to be 1 makes `cond` hold.
#'
#' @param x Numeric. For `dinterval()`, a vector of intervals: 0 if
#'   `t <= c[1]`, 1 if `c[1] < t <= c[2]`, and so on. For `dconstraint()`, 0 or
#'   1.
#' @param t Numeric vector of values, recycled.
#' @param c Numeric vector of increasing cut points.
#' @param cond Logical: does the constraint hold?
#' @param n Whole number of draws. `rconstraint()` returns one.
#' @inheritParams categorical
#' @return The `r` functions return the one possible value. The `d` functions
#'   return 1 at that value and 0 elsewhere.
#' @examples
#' rinterval(3, t = c(0.5, 1, 7), c = c(1, 5))
#' dinterval(1, t = 3, c = c(1, 5))
#' dconstraint(1, cond = 2 > 3)
#' @name censoring
NULL

#' @rdname censoring
#' @export
dinterval <- function(x, t, c, log = FALSE) {
  lanes <- if (length(x) && length(t)) max(length(x), length(t)) else 0L
  args <- list(x = x, t = t, c = c)
  on_density_scale(apply_dense("interval_density", args, lanes, 2L), log)
}

#' @rdname censoring
#' @export
rinterval <- function(n = 1, t, c) {
  apply_dense("interval_draw", list(t = t, c = c), as_count(n, 0L), 1L)
}

#' @rdname censoring
#' @export
dconstraint <- function(x, cond, log = FALSE) {
  array_density("dconstraint", list(x = x, cond = cond), log)
}

#' @rdname censoring
#' @export
rconstraint <- function(n = 1, cond) {
  array_draw("dconstraint", n, list(cond = cond))
}

#' Multivariate normal and t distributions
#'
#' Densities and random draws, given a Cholesky factor or the matrix itself. In
#' model code they are `dmnorm(mean, prec)` and `dmvt(mu, prec, df)`. Either
#' takes `cholesky` and `prec_param` in place of `prec`; `dmnorm` also takes
#' `cov`, and `dmvt` takes `scale`.
#'
#' @param x Numeric vector.
#' @param mean,mu Numeric vector: the centre. A single number is repeated.
#' @param cholesky Numeric matrix: an upper Cholesky factor, as from [chol()].
#' @param prec_param Logical: is the matrix, or the one that was factored, a
#'   precision? If not, it is a covariance or scale matrix.
#' @param df Positive number of degrees of freedom.
#' @param mat Numeric matrix, symmetric and positive definite.
#' @param inv_ld Numeric vector from `PDinverse_logdet(mat)`. It is not read,
#'   since `mat` determines the result.
#' @inheritParams categorical
#' @inherit categorical return
#' @section Inverse and log determinant:
#' `PDinverse_logdet()` returns one vector: the inverse of `mat` by columns,
#' with zeros below the diagonal, and then the log determinant of `mat`.
#' @examples
#' cov <- matrix(c(2, 1, 1, 3), 2)
#' x <- rmnorm_chol(1, mean = c(0, 5), chol(cov), prec_param = FALSE)
#' dmnorm_chol(x, mean = c(0, 5), chol(cov), prec_param = FALSE)
#' dmnorm_inv_ld(x, c(0, 5), cov, PDinverse_logdet(cov), prec_param = FALSE)
#' dmvt_chol(x, mu = c(0, 5), chol(cov), df = 4, prec_param = FALSE)
#' @name multivariate-normal
NULL

#' @rdname multivariate-normal
#' @export
dmnorm_chol <- function(x, mean, cholesky, prec_param = TRUE, log = FALSE) {
  array_density("dmnorm", list(
    x = x, mean = repeat_centre(mean, cholesky), cholesky = cholesky,
    prec_param = prec_param
  ), log)
}

#' @rdname multivariate-normal
#' @export
rmnorm_chol <- function(n = 1, mean, cholesky, prec_param = TRUE) {
  array_draw("dmnorm", n, list(
    mean = repeat_centre(mean, cholesky), cholesky = cholesky,
    prec_param = prec_param
  ))
}

#' @rdname multivariate-normal
#' @export
dmnorm_inv_ld <- function(x, mean, mat, inv_ld, prec_param = TRUE,
                          log = FALSE) {
  dmnorm_chol(x, mean, apply_dense("chol", list(mat = mat)), prec_param, log)
}

#' @rdname multivariate-normal
#' @export
rmnorm_inv_ld <- function(n = 1, mean, mat, inv_ld, prec_param = TRUE) {
  rmnorm_chol(n, mean, apply_dense("chol", list(mat = mat)), prec_param)
}

#' @rdname multivariate-normal
#' @export
PDinverse_logdet <- function(mat) { # nolint: object_name_linter.
  apply_dense("PDinverse_logdet", list(mat = mat))
}

#' @rdname multivariate-normal
#' @export
dmvt_chol <- function(x, mu, cholesky, df, prec_param = TRUE, log = FALSE) {
  array_density("dmvt", list(
    x = x, mu = repeat_centre(mu, cholesky), cholesky = cholesky, df = df,
    prec_param = prec_param
  ), log)
}

#' @rdname multivariate-normal
#' @export
rmvt_chol <- function(n = 1, mu, cholesky, df, prec_param = TRUE) {
  array_draw("dmvt", n, list(
    mu = repeat_centre(mu, cholesky), cholesky = cholesky, df = df,
    prec_param = prec_param
  ))
}

#' Distributions of covariance and correlation matrices
#'
#' Densities and random draws for the Wishart, inverse Wishart and LKJ
#' distributions. In model code they are `dwish(R, df)`, `dinvwish(S, df)` and
#' `dlkj_corr_cholesky(eta, p)`. `S` is the scale matrix and `R` its inverse;
#' both Wisharts take either by name, or `cholesky` and `scale_param`.
#'
#' For a matrix of order `p`, the Wishart has mean `df * S` and the inverse
#' Wishart has mean `S / (df - p - 1)`.
#'
#' The LKJ density is over the elements above the diagonal. Unlike NIMBLE's, it
#' includes the normalising constant, so `eta` can be estimated.
#'
#' @param x Numeric matrix: symmetric and positive definite, or for LKJ the
#'   upper Cholesky factor of a correlation matrix.
#' @param cholesky Numeric matrix: the upper Cholesky factor of `S` or of `R`.
#' @param df Number of degrees of freedom, greater than `p - 1`.
#' @param scale_param Logical: is `cholesky` the factor of `S`?
#' @param eta Positive number. At 1, all correlation matrices are equally
#'   likely; larger values favour weak correlations.
#' @param p Whole number of rows.
#' @inheritParams categorical
#' @inherit categorical return
#' @examples
#' factor <- chol(matrix(c(2, 1, 1, 3), 2))
#' dwish_chol(rwish_chol(1, factor, df = 5), factor, df = 5)
#' dinvwish_chol(rinvwish_chol(1, factor, df = 5), factor, df = 5)
#'
#' u <- rlkj_corr_cholesky(1, eta = 2, p = 3)
#' crossprod(u)
#' dlkj_corr_cholesky(u, eta = 2, p = 3)
#' @name random-matrices
NULL

#' @rdname random-matrices
#' @export
dwish_chol <- function(x, cholesky, df, scale_param = TRUE, log = FALSE) {
  values <- list(x = x, cholesky = cholesky, df = df, scale_param = scale_param)
  array_density("dwish", values, log)
}

#' @rdname random-matrices
#' @export
rwish_chol <- function(n = 1, cholesky, df, scale_param = TRUE) {
  values <- list(cholesky = cholesky, df = df, scale_param = scale_param)
  array_draw("dwish", n, values)
}

#' @rdname random-matrices
#' @export
dinvwish_chol <- function(x, cholesky, df, scale_param = TRUE, log = FALSE) {
  values <- list(x = x, cholesky = cholesky, df = df, scale_param = scale_param)
  array_density("dinvwish", values, log)
}

#' @rdname random-matrices
#' @export
rinvwish_chol <- function(n = 1, cholesky, df, scale_param = TRUE) {
  values <- list(cholesky = cholesky, df = df, scale_param = scale_param)
  array_draw("dinvwish", n, values)
}

#' @rdname random-matrices
#' @export
dlkj_corr_cholesky <- function(x, eta, p, log = FALSE) {
  array_density("dlkj_corr_cholesky", list(x = x, eta = eta, p = p), log)
}

#' @rdname random-matrices
#' @export
rlkj_corr_cholesky <- function(n = 1, eta, p) {
  values <- list(x = diag(as_count(p, 0L, "p")), eta = eta, p = p)
  array_draw("dlkj_corr_cholesky", n, values)
}

array_density <- function(name, values, log) {
  values <- Map(as_dense_operand, values, dense_labels(values))
  log_density <- evaluate_dense(array_distributions[[name]]$density, values)
  on_density_scale(log_density, log)
}

array_draw <- function(name, n, values) {
  if (as_count(n, 0L) != 1) {
    warn("argument", "`n` is ", n, ", but only one draw is returned.")
  }
  evaluate_dense(array_distributions[[name]]$draw, values)
}

on_density_scale <- function(log_density, log) {
  if (!is.atomic(log) || length(log) != 1 || is.na(as.logical(log))) {
    abort("argument", "`log` must be TRUE or FALSE.")
  }
  if (log) log_density else exp(log_density)
}

repeat_centre <- function(centre, cholesky) {
  if (length(centre) == 1) rep(centre, NROW(cholesky)) else centre
}
