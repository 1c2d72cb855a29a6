#' Link functions and their inverses
#'
#' | link | definition | inverse |
#' |---|---|---|
#' | `logit(x)` | `log(x / (1 - x))` | `ilogit(x)`, `expit(x)` |
#' | `probit(x)` | `qnorm(x)` | `iprobit(x)`, `phi(x)` |
#' | `cloglog(x)` | `log(-log(1 - x))` | `icloglog(x)` |
#'
#' @param x Numeric vector or array: probabilities for a link, and any real
#'   numbers for an inverse.
#' @return Numbers with the shape and names of `x`. A link gives `NaN` outside
#'   the unit interval.
#' @examples
#' logit(c(0.1, 0.5, 0.9))
#' ilogit(matrix(-1:2, 2))
#' icloglog(cloglog(1e-20))
#' @name link-functions
NULL

#' @rdname link-functions
#' @export
logit <- function(x) map_elements("logit", x)

#' @rdname link-functions
#' @export
ilogit <- function(x) map_elements("ilogit", x)

#' @rdname link-functions
#' @export
expit <- function(x) map_elements("ilogit", x)

#' @rdname link-functions
#' @export
probit <- function(x) map_elements("probit", x)

#' @rdname link-functions
#' @export
iprobit <- function(x) map_elements("phi", x)

#' @rdname link-functions
#' @export
phi <- function(x) map_elements("phi", x)

#' @rdname link-functions
#' @export
cloglog <- function(x) map_elements("cloglog", x)

#' @rdname link-functions
#' @export
icloglog <- function(x) map_elements("icloglog", x)

#' Mathematical functions of the model language
#'
#' These let an expression from a model run in R as well.
#'
#' | function | value |
#' |---|---|
#' | `cube(x)` | `x^3` |
#' | `pow(x1, x2)` | `x1^x2` |
#' | `pow_int(a, b)` | `a^round(b)` |
#' | `logfact(x)` | `lfactorial(x)` |
#' | `loggam(x)` | `lgamma(x)` |
#' | `nimRound(x, digits)` | `round(x, digits)` |
#' | `nimStep(x)` | 1 where `x >= 0`, and 0 elsewhere |
#' | `nimEquals(x1, x2)` | 1 where `x1 == x2`, and 0 elsewhere |
#'
#' @param x,x1,x2,a,b Numeric vectors or arrays. Pairs are recycled.
#' @param digits Whole number of decimal places.
#' @return Numbers with the shape and names of the arguments.
#' @examples
#' pow(2, 0:3)
#' nimStep(c(-1, 0, 1))
#' logfact(5)
#' @name math-functions
NULL

#' @rdname math-functions
#' @export
cube <- function(x) x^3

#' @rdname math-functions
#' @export
pow <- function(x1, x2) x1^x2

#' @rdname math-functions
#' @export
pow_int <- function(a, b) a^round(b)

#' @rdname math-functions
#' @export
logfact <- function(x) map_elements("lfactorial", x)

#' @rdname math-functions
#' @export
loggam <- function(x) map_elements("lgamma", x)

#' @rdname math-functions
#' @export
nimRound <- function(x, digits = 0) round(x, digits)

#' @rdname math-functions
#' @export
nimStep <- function(x) map_elements("step", x)

#' @rdname math-functions
#' @export
nimEquals <- function(x1, x2) (x1 == x2) + 0

#' Test for missing values
#'
#' `any_na()` finds both `NA` and `NaN`; `any_nan()` finds only `NaN`.
#'
#' @param x Numeric or logical vector or array.
#' @return `TRUE` or `FALSE`.
#' @examples
#' any_na(c(1, NA))
#' any_nan(c(1, NA))
#' @export
any_na <- function(x) anyNA(x)

#' @rdname any_na
#' @export
any_nan <- function(x) any(is.nan(x))

map_elements <- function(name, x) {
  result <- apply_elementwise(name, list(x = x))
  attributes(result) <- attributes(x)
  result
}
