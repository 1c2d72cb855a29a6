edges <- c(
  0, 1, -1, 2, -2, 3, 0.5, -0.5, 1.5, -2.5, 1e-20, 1e-310, 5e-324, 1e300,
  -1e300, 2^52 + 1, 709.5, -709, -744, 800, -800, Inf, -Inf, NA, NaN
)
pairs <- expand.grid(edges, edges)

spread <- function(low, high, n = 601) c(runif(n, low, high), edges)
magnitudes <- function(low, high) c(10^runif(601, low, high), edges)

test_that("arithmetic, comparisons and logic equal R's", {
  binary <- list(
    add = `+`, sub = `-`, mul = `*`, div = `/`, lt = `<`, le = `<=`, gt = `>`,
    ge = `>=`, eq = `==`, ne = `!=`, and = `&`, or = `|`, pmin = pmin,
    pmax = pmax
  )
  for (name in names(binary)) expect_operation(name, binary[[name]], pairs)

  set.seed(1)
  unary <- list(
    neg = `-`, not = `!`, abs = abs, sign = sign, sqrt = sqrt, round = round,
    floor = floor, ceiling = ceiling, trunc = trunc, is_na = is.na,
    is_nan = is.nan, square = function(x) x^2, step = function(x) x >= 0,
    inverse_square = function(x) ifelse(x < 0, NaN, 1 / x^2)
  )
  for (name in names(unary)) {
    expect_operation(name, unary[[name]], list(spread(-9, 9)))
  }
  expect_operation("ifelse", ifelse, expand.grid(edges, c(4, NA), c(5, NaN)))
})

test_that("muladd rounds twice", {
  set.seed(2)
  a <- rnorm(99)
  b <- rnorm(99)
  expect_operation("muladd", function(a, b, c) a * b + c, list(a, b, -a * b))
})

test_that("operands may be shared or varying, at any length", {
  set.seed(3)
  references <- list(
    sub = function(a, b) a - b, div = function(a, b) a / b,
    muladd = function(a, b, c) a * b + c, lt = function(a, b) a < b,
    lbeta = function(a, b) lbeta(a, b), pow = function(a, b) a^b
  )
  for (name in names(references)) {
    arity <- length(formals(references[[name]]))
    for (varying in seq_len(2^arity - 1)) {
      for (n in c(2:9, 257, 515)) {
        lengths <- ifelse(bitwAnd(varying, 2^(seq_len(arity) - 1)) > 0, n, 1)
        operands <- lapply(lengths, runif, 0.1, 5)
        want <- do.call(references[[name]], operands)
        got <- lapply(elementwise_routes[1:2], do.call, c(name, operands))
        expect_close(unlist(got), c(want, want), 1e-13, 1, name)
      }
    }
  }
})

test_that("a lane that needs the scalar function is found in any position", {
  for (n in 2:13) {
    got <- want <- NULL
    for (at in seq_len(n)) {
      x <- replace(rep(1, n), at, 1e-310)
      want <- c(want, log(x), log(x))
      got <- c(got, unlist(lapply(elementwise_routes[1:2], \(f) f("log", x))))
    }
    expect_close(got, want, 2^-52)
  }
})

test_that("NA stays NA and NaN stays NaN", {
  names <- c(
    "exp", "log", "log1p", "log1m", "expm1", "sqrt", "ilogit", "logit", "phi",
    "log_ilogit", "cloglog", "icloglog", "lgamma", "round", "sin", "digamma"
  )
  for (run in elementwise_routes) {
    got <- vapply(names, run, numeric(2), c(NA, NaN), USE.NAMES = FALSE)
    expect_identical(is.nan(got), row(got) == 2)
    expect_false(any(is.nan(run("lt", c(NA, NaN), 1))))
  }
})

test_that("exponentials and logarithms are within 2 ulp", {
  set.seed(4)
  for (x in list(spread(-750, 712), spread(-2, 2), -magnitudes(-20, 0))) {
    expect_operation("exp", exp, list(x), 2)
    expect_operation("expm1", expm1, list(x), 2)
  }
  for (x in list(magnitudes(-320, 308), spread(-1, 2), spread(0.99, 1.01))) {
    expect_operation("log", log, list(x), 2)
    expect_operation("log1p", log1p, list(x), 2)
    expect_operation("log1m", function(x) log1p(-x), list(x), 2)
  }
})

test_that("links and their inverses keep their accuracy in the tails", {
  set.seed(5)
  for (x in list(spread(-5, 5), spread(-37, 37), spread(-700, -40))) {
    x <- setdiff(x, -744) # where R's plogis() underflows early
    expect_operation("ilogit", plogis, list(x), 4)
    expect_operation("log_ilogit", \(x) plogis(x, log.p = TRUE), list(x), 4)
    expect_operation("icloglog", \(x) -expm1(-exp(x)), list(x), 4)
    expect_operation("phi", pnorm, list(x), 8)
  }
  for (p in list(spread(0, 1), magnitudes(-300, 0), 1 - magnitudes(-16, 0))) {
    expect_operation("logit", qlogis, list(p), 4, floor = 1)
    expect_operation("cloglog", \(p) log(-log1p(-p)), list(p), 4, floor = 1)
    expect_operation("probit", qnorm, list(p))
  }
  expect_operation("logit", \(p) 4 * (p - 0.5), list(0.5 + -2:2 * 1e-12), 2)
})

test_that("powers are accurate, and exact when they are whole", {
  set.seed(6)
  expect_operation("pow", `^`, pairs, 2)
  expect_operation("pow", `^`, list(runif(999, 0, 9), runif(999, -9, 9)), 2)
  expect_operation("pow", `^`, list(runif(999, -9, 9), -13:13), 2)
  expect_operation("pow", `^`, list(runif(999, 0.5, 2), c(63, -63, 900)), 2)
  expect_operation("pow", `^`, expand.grid(-12:12, 0:12))
  expect_operation("pow", `^`, list((1:99)^2, 0.5))
  expect_operation("pow", `^`, list(spread(-9, 9), 2))
})

test_that("remainders and quotients follow R's signs", {
  values <- c(0, 1, -1, 7, -7, 2.5, -0.75, 0.1, 3e9, Inf, -Inf, NA)
  grid <- expand.grid(x = values, y = values)
  # R's remainder is inexact once the quotient is large.
  grid <- grid[!(grid$x %in% 3e9 & grid$y %in% 0.1), ]
  expect_operation("mod", `%%`, grid, 1)
  expect_operation("idiv", `%/%`, grid)
})

test_that("trigonometric and hyperbolic functions equal R's", {
  set.seed(7)
  for (stem in c("sin", "cos", "tan")) {
    for (name in paste0(c("", "a"), stem, rep(c("", "h"), each = 2))) {
      expect_operation(name, name, list(spread(-2, 2, 30)), 1)
    }
  }
})

test_that("the gamma family agrees with R's", {
  set.seed(8)
  x <- c(spread(-12, 25), 1:30, 170, 171, 4094:4098)
  expect_operation("lgamma", lgamma, list(c(x, 10^(-300:300))), 64, floor = 1)
  expect_operation("lgamma", lgamma, list(c(1, 2)))
  expect_operation("lfactorial", lfactorial, list(x), 64, floor = 1)
  expect_operation("factorial", factorial, list(0:15))
  # R gives up on arguments near the underflow threshold.
  x <- x[!x %in% c(1e-310, 5e-324, 1e300, -1e300, -Inf)]
  expect_operation("gamma", gamma, list(x), 1000)
  expect_operation("digamma", digamma, list(x), 1000, floor = 1)
  expect_operation("trigamma", trigamma, list(c(x[x >= 0], -3)), 1000)
  # R's reflection loses digits near the poles, and the recurrence does not.
  recurrence <- function(x) trigamma(x + 13) + rowSums(outer(x, 0:12, "+")^-2)
  expect_operation("trigamma", recurrence, list(runif(200, -12, 0)), 16)

  shapes <- c(0, -1, 1e-9, 0.5, 1, 3.3, 9.9, 10, 120, 1e4, 1e12, Inf, NA)
  expect_operation("lbeta", lbeta, expand.grid(shapes, shapes), 1000, floor = 1)
  grid <- expand.grid(
    c(0, 1, 5, 40, 77, 1e6, -1, -3, 0.5, -2.5, 35.5, NA),
    c(-1, 0, 1, 2, 5, 31, 38, 39, 40, 2.2, NA)
  )
  expect_operation("lchoose", lchoose, grid, 200, floor = 1)
  expect_operation("choose", choose, grid, 1000)
})

test_that("besselK agrees with R's, and overflows quietly", {
  grid <- expand.grid(
    c(0, 1e-120, 1e-20, 1e-3, 0.7, 5, 80, 600, -1, Inf, NA),
    c(0, 0.01, 0.5, 1, 1.5, -2.3, NA), 0:1
  )
  expect_operation("besselK", Vectorize(besselK), grid, 1000)
  expect_operation("besselK", besselK, list(c(0.5, 3, 40), 99.5, 0), 1000)
  expect_identical(expect_silent(elementwise("besselK", 1e-3, 500, 0)), Inf)
})

test_that("count factorials and coefficients mark what is not a count", {
  x <- c(0:9, 4094:4097, 1e9, 0.1 * 3 * 10, -1, -0.5, 2.5, Inf, -Inf, NA)
  is_count <- function(x) is.finite(x) & x >= 0 & abs(x - round(x)) < 1e-9
  expect_operation(
    "log_count_factorial",
    \(x) ifelse(is_count(x), lfactorial(round(x)), Inf + 0 * sign(x)),
    list(x), 4
  )
  expect_operation(
    "log_count_choose",
    function(size, x) {
      ways <- ifelse(is_count(x), lchoose(round(size), x), -Inf + 0 * sign(x))
      ifelse(is_count(size), ways, NaN)
    },
    expand.grid(x, x), 2^15,
    floor = 1
  )
})

test_that("truncate renormalises inside its closed interval", {
  for (run in elementwise_routes) {
    expect_close(
      run("truncate", -3, c(0, 1, 2, 3, 4, NA), 1, 3, -1),
      c(-Inf, -2, -2, -2, -Inf, NA), 0
    )
    expect_close(
      run("truncate", c(-Inf, -3), 2, c(1, NA), 3, -Inf), c(-Inf, NA), 0
    )
  }
})

test_that("operands are recycled and checked", {
  expect_identical(elementwise("add", 1:600, 1:3), as.double(1:600 + 1:3))
  expect_identical(elementwise("add", 1:2, numeric()), numeric())
  expect_error(elementwise("add", 1), class = "lithe_error_unknown_function")
  expect_error(elementwise("nil", 1), class = "lithe_error_unknown_function")
  expect_error(elementwise("exp", "1"), class = "lithe_error_argument")
})
