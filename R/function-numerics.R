#' Optimise and integrate in a nimbleFunction
#'
#' In run code, `optim()` and `integrate()` mean these functions. They use
#' [stats::optim()] and [stats::integrate()], compiled or not.
#'
#' @param par Numeric vector of starting values.
#' @param fn,gr,f nimbleFunctions or methods. `fn` takes a vector and returns a
#'   number, and `gr` its gradient. `f` takes a vector of points and `param`,
#'   and returns a vector.
#' @param he Accepted, with no effect.
#' @param ... Further arguments of `fn` and `gr`.
#' @param method A string: one of the methods of [stats::optim()], or
#'   `"nlminb"`.
#' @param lower,upper Numeric bounds.
#' @param control A list from `nimOptimDefaultControl()`. `NA` fields take the
#'   method's default.
#' @param hessian Logical: estimate the Hessian too.
#' @param param Numeric vector, passed to `f`.
#' @param subdivisions,rel.tol,abs.tol,stop.on.error As in [stats::integrate()].
#' @return `nimOptim()` gives an [optimResultNimbleList] with `par`, `value`,
#'   `counts`, `convergence`, `message` and `hessian`. `nimIntegrate()` gives
#'   the integral, its estimated error, and a code that is 0 on success.
#' @examples
#' bowl <- function(x) sum((x - 1:2)^2)
#' nimOptim(c(0, 0), bowl, method = "BFGS")$par
#' nimIntegrate(function(x, param) x^param, 0, 1, 2)
#' @export
nimOptim <- function(par, fn, gr = "NULL", he = "NULL", ...,
                     method = "Nelder-Mead", lower = -Inf, upper = Inf,
                     control = nimOptimDefaultControl(), hessian = FALSE) {
  control <- as.list(control)
  usual <- as.list(nimOptimDefaultControl())
  # R warns of options that the method does not use, even at their defaults.
  changed <- vapply(names(control), function(name) {
    !anyNA(control[[name]]) && !identical(control[[name]], usual[[name]])
  }, NA)
  minimise <- if (identical(method, "nlminb")) by_nlminb else stats::optim
  fit <- minimise(
    par, fn, if (is.function(gr)) gr, ...,
    method = method, lower = lower, upper = upper, control = control[changed],
    hessian = as_flag(hessian)
  )
  fit$counts <- unname(fit$counts)
  fit$message <- fit$message %||% ""
  do.call(optimResultNimbleList$new, fit)
}

# `stats::nlminb()` with the arguments and result of `stats::optim()`.
by_nlminb <- function(par, fn, gr, ..., method, lower, upper, control,
                      hessian) {
  scale <- control$fnscale %||% 1
  scaled <- function(f) if (!is.null(f)) function(p) f(p, ...) / scale
  known <- c(maxit = "iter.max", reltol = "rel.tol", trace = "trace")
  given <- intersect(names(known), names(control))
  fit <- stats::nlminb(
    par, scaled(fn), scaled(gr),
    scale = 1 / (control$parscale %||% 1), lower = lower, upper = upper,
    control = stats::setNames(control[given], known[given])
  )
  result <- list(
    par = fit$par, value = fit$objective * scale, counts = fit$evaluations,
    convergence = fit$convergence, message = fit$message
  )
  if (hessian) result$hessian <- stats::optimHess(fit$par, fn, gr, ...)
  result
}

#' @rdname nimOptim
#' @export
nimOptimDefaultControl <- function() {
  optimControlNimbleList$new(
    trace = 0, fnscale = 1, parscale = NA_real_, ndeps = NA_real_,
    maxit = NA_real_, abstol = -Inf, reltol = sqrt(.Machine$double.eps),
    alpha = 1, beta = 0.5, gamma = 2, REPORT = NA_real_, type = 1, lmm = 5,
    factr = 1e7, pgtol = 0, tmax = 10, temp = 10
  )
}

#' @rdname nimOptim
#' @export
nimIntegrate <- function(f, lower, upper, param, subdivisions = 100L,
                         rel.tol = .Machine$double.eps^0.25,
                         abs.tol = .Machine$double.eps^0.25,
                         stop.on.error = TRUE) {
  if (anyNA(c(lower, upper, param))) {
    return(c(NA, NA, 6))
  }
  result <- stats::integrate(
    function(x) f(x, param), lower, upper,
    subdivisions = subdivisions, rel.tol = rel.tol, abs.tol = abs.tol,
    stop.on.error = as_flag(stop.on.error)
  )
  outcomes <- c(
    "OK", "maximum number of subdivisions reached",
    "roundoff error was detected", "extremely bad integrand behaviour",
    "roundoff error is detected in the extrapolation table",
    "the integral is probably divergent"
  )
  c(result$value, result$abs.error, match(result$message, outcomes, 7L) - 1)
}
