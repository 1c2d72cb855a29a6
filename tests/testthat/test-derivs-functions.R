test_that("arithmetic and scalar functions have exact derivatives", {
  expect_derivs(
    c(a + x[1], a - x[2], a * a, x[1] / a, -a, a^2, sqrt(a), abs(m[6]) * a),
    c(exp(a) * log(x[1]), a^x[2], a^3, ilogit(a), lgamma(a), log2(a), a %% 0.3),
    c(x + a, x * x - m[, 1], a / x, sqrt(x) * exp(-x), log(x)^2, -abs(m)),
    c(sin(x) * x, x^a, pmax(x, a), ifelse(x > 1, x^2, a), log10(x), phi(x)),
    c(floor(x) * a, round(a, 2 - 2) * x, (x > a) * x, !x[1], is.na(x)),
    c(dnorm(x, a, m[1], log = TRUE), dgamma(a, x[1], x[2]), dpois(0:2, a)),
    c(dbinom(2, 5, a, log = TRUE), dbeta(a, x, 2), pnorm(a, x[1], x[2]))
  )
})

test_that("summaries and rearrangements have exact derivatives", {
  expect_derivs(
    c(sum(x^2), mean(x * a), prod(x), inprod(x, m[, 2]), max(x)^2, min(m) * a),
    c(sd(x), var(x), cumsum(x^2), any(x > a) * a, sum(x[which(x > a)])),
    c(rev(x), rep(x, 2), x[x > a], m[-1, 2], t(m), diag(m), diag(x))^2,
    c(x[c(x[2], 3)], x[x[2]], numeric(m[1], a), matrix(x, 2, 3), 1:2 * a)^2
  )
})

test_that("matrix algebra has exact derivatives", {
  expect_derivs(
    c(m %*% x, x %*% m, m %*% m, x %*% x),
    sum((matrix(m, 9, 9) %*% matrix(x, 9, 9))^2) / 100,
    c(inverse(m), solve(m, x), det(m), logdet(m)),
    c(chol(m + t(m)), backsolve(m, x), forwardsolve(m, x)),
    dmnorm_chol(x, m[, 1] * a, chol(m + t(m)), prec_param = FALSE, log = TRUE),
    c(eigen(m + t(m))$values, svd(m)$d, expm(m / 3)),
    ddirch(x / sum(x), diag(m), log = TRUE)
  )
})

test_that("branches, loops and recursion follow the values", {
  power <- nimbleFunction(run = function(x = double(0), n = double(0)) {
    returnType(double(0))
    if (n < 1) 1 else x * power(x, n - 1)
  })
  expect_derivs(
    {
      while (a < 5 && x[1]) a <- a * x[2]
      for (i in 1:m[1]) x[i] <- if (x[i] > 1) x[i] * a else x[i] / a
      m[2, ] <- x * m[, 2]
      c(a, m)
    },
    c(power(a, 4), power(x[2], m[1]))
  )
})

test_that("results have NIMBLE's shapes, by `wrt` and `order`", {
  f <- nimbleFunction(run = function(x = double(1), n = integer(0),
                                     b = double(0, default = 2)) {
    returnType(double(1))
    b * x^n
  })
  for (g in three_ways(f)) {
    all <- nimDerivs(g(c(1, 2), 3))
    expect_equal(all$value, c(2, 16))
    expect_equal(all$jacobian, rbind(c(6, 0, 0, 1), c(0, 24, 0, 8)))
    expect_identical(dim(all$hessian), c(4L, 4L, 2L))
    some <- derivs(g(n = 3, x = c(1, 2)), wrt = c("b", "x[2]"), order = 2)
    expect_equal(some$hessian[, , 2], rbind(c(0, 12), c(12, 24)))
    expect_length(some$value, 0L)
    expect_length(some$jacobian, 0L)
    expect_equal(derivs(g(1:2, 3), 4:3, 1)$jacobian, cbind(c(1, 8), 0))
    expect_equal(derivs(g(1:2, 3), order = 0)$value, c(2, 16))
  }
  expect_error(derivs(f(1, 2), wrt = "y"), class = "lithe_error_argument")
  expect_error(derivs(f(1, 2), wrt = 4), class = "lithe_error_argument")
  expect_error(derivs(f(1, 2), order = 3), class = "lithe_error_argument")
  expect_error(derivs(sum(1, 2)), class = "lithe_error_argument")
  expect_error(derivs(paste(1, 2)), class = "lithe_error_argument")
})

test_that("ADbreak() makes a constant, and a zero factor ends a path", {
  f <- derivs_snippet(quote(c(a * ADbreak(a), x * ADbreak(x), sqrt(0 * a))))
  for (g in three_ways(f)) {
    expect_equal(
      snippet_derivs(g, wrt = 1:4)$jacobian, rbind(diag(derivs_point[1:4]), 0)
    )
  }
})

test_that("run code differentiates methods, and members stay numbers", {
  generator <- nimbleFunction(
    setup = function(scale, wrt) last <- c(0, 0),
    run = function(x = double(1), k = double(0)) {
      returnType(double(0))
      last <<- x * scale
      k * prod(last)
    },
    methods = list(
      by_name = function(x = double(1)) {
        returnType(ADNimbleList())
        nimDerivs(run(x, 2), wrt = wrt, order = 0:2)
      },
      by_position = function(x = double(1), at = double(1)) {
        returnType(double(2))
        derivs(run(k = 2, x), wrt = at, order = 1, reset = TRUE)$jacobian
      }
    )
  )
  object <- generator(3, "x")
  for (g in list(compile_on(FALSE, object), compile_on(TRUE, object), object)) {
    found <- g$by_name(c(1, 2))
    expect_equal(found$value, 36)
    expect_equal(found$jacobian, cbind(36, 18))
    expect_equal(found$hessian, array(c(0, 18, 18, 0), c(2, 2, 1)))
    expect_identical(g$last, c(3, 6))
    expect_equal(g$by_position(c(1, 2), c(3, 1)), cbind(18, 36))
    expect_equal(nimDerivs(g$run(c(2, 2), 1), "k")$jacobian, cbind(36))
  }
})

test_that("what has no derivative is refused by name", {
  middle <- nimbleRcall(function(x = double(1)) NULL, double(0), "median")
  inner <- derivs_snippet(quote(a^2))
  expect_no_derivative(middle(x), "`median`")
  expect_no_derivative(sort(x), "`sort`")
  expect_no_derivative(rnorm(1, a), "The draw of `dnorm`")
  expect_no_derivative(rnorm(2, x), "The draw of `dnorm`")
  expect_no_derivative(seq(a, 3, by = 1), "A sequence")

  harmless <- derivs_snippet(quote({
    cat(a)
    a * middle(x) * derivs(inner(3, x, m), wrt = 1)$jacobian[1, 1]
  }))
  expect_output(found <- snippet_derivs(harmless, wrt = "a"), "0.7")
  expect_equal(found$jacobian, cbind(0.9 * 6))
})

test_that("the slopes of a Jacobian are the Hessian", {
  inner <- derivs_snippet(quote(c(sum(m %*% x) * exp(a), prod(x) / a)))
  outer <- derivs_snippet(quote({
    found <- derivs(inner(x = x^2, a, m), wrt = c(3, 1), order = 0:1)
    c(found$value, found$jacobian)
  }))
  for (f in three_ways(outer)) {
    value <- function(p) snippet_derivs(f, p, order = 0)$value
    expect_slopes(
      snippet_derivs(f, order = 1)$jacobian, differences(value, derivs_point),
      "a nested derivative"
    )
    expect_error(snippet_derivs(f), class = "lithe_error_derivative")
  }
})

test_that("modelValues hold numbers again afterwards", {
  generator <- nimbleFunction(
    setup = function(rows) NULL,
    run = function(x = double(1)) {
      returnType(double(0))
      rows["v", 2] <<- x^2
      sum(rows["v", 2])
    }
  )
  conf <- modelValuesConf(vars = "v", types = "double", sizes = list(v = 2))
  object <- generator(modelValues(conf, 2))
  for (g in list(compile_on(FALSE, object), object)) {
    expect_equal(derivs(g$run(c(1, 3)))$jacobian, cbind(2, 6))
    expect_equal(c(g$rows["v", 2]), c(1, 9))
  }
})

test_that("a fault while recording leaves later calls sound", {
  f <- compile_on(FALSE, derivs_snippet(quote(a * x[m[1]])))
  outside <- replace(derivs_point, 5L, 9)
  expect_error(snippet_derivs(f, outside), class = "lithe_error_index")
  expect_equal(f(2, 1:3, diag(3)), 2)
  expect_equal(snippet_derivs(f, wrt = "a")$jacobian, cbind(1.4))
})

test_that("a long tape grows, and long vectors span blocks", {
  f <- nimbleFunction(run = function(x = double(1)) {
    returnType(double(0))
    sum(sin(x) * x)
  })
  x <- seq(0, 3, length.out = 3000L)
  expect_equal(c(derivs(f(x), order = 1)$jacobian), sin(x) + x * cos(x))
})

test_that("random programs record the values that they compute", {
  set.seed(3)
  blend <- nimbleFunction(run = function(v = double(1),
                                         w = double(0, default = 0.5)) {
    returnType(double(1))
    v * w
  })
  env <- environment()
  programs <- compile_on(FALSE, replicate(10L, random_program(env), FALSE))
  point <- rnorm(21L)
  for (f in programs) {
    at <- function(p, order) {
      set.seed(1)
      derivs(f(p[[1L]], p[2:5], matrix(p[6:21], 4L)), order = order)
    }
    set.seed(1)
    wanted <- f(point[[1L]], point[2:5], matrix(point[6:21], 4L))
    found <- at(point, 0:1)
    expect_equal(found$value, wanted)
    slopes <- differences(function(p) at(p, 0)$value, point, 1e-5)
    expect_slopes(found$jacobian, slopes, "a random program")
  }
})
