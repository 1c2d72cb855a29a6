test_that("scalar arithmetic and logic are R's", {
  expect_as_in_r(
    c(a + n, n / 2L, -a^2, a^-n, 2^a, -7 %% n, 7.5 %% -2, -7 %/% n),
    c(round(2.5), round(a, 1), trunc(-a), ceiling(a), sign(-a), sqrt(a)),
    c(exp(a), log(a), log(a, 2), log10(a), log2(a), lgamma(a), cube(a)),
    c(step(-a), equals(n, 3), pow(x2 = 2, x1 = a), pow_int(a, n), ilogit(a)),
    c(y[2] > 0 && FALSE, y[2] > 0 || TRUE, y[2] > 0 && TRUE, !y[2]),
    c(n > 5 && x[9] > 0, n < 5 || x[9] > 0, xor(a > 1, n > 1)),
    c(is.na(y), is.nan(y), is.finite(y / 0), is.infinite(y / 0)),
    c(any(y > 2), all(y > 0), any(y > 9), any(none > 0), all(none > 0)),
    c(any_na(y), any_nan(y), is.na.vec(y), is.nan.vec(x), anyNA(x)),
    c(sum(x), prod(x), mean(x), min(x, a), max(y), sum(x > 0), sum(none)),
    c(pmax(x, y), pmin(x, a), as.integer(x * a), as.logical(x - 2)),
    c(Inf, -Inf, NA, NaN, pi, 1 / -0, 1e-320)
  )
})

test_that("arrays are made as in R", {
  expect_as_in_r(
    c(numeric(n), integer(2, 1.5), logical(2, a), numeric(5, x[1:2])),
    numeric(5, x[1:2], recycle = FALSE),
    c(rep(x, 2), rep(x, each = 2), rep(x, length.out = 6), rep(x, 1:4)),
    c(rep(a, 0), rep(x, times = 2, each = n), rep(none, 3)),
    c(seq(0, 1, 0.1), seq(5, 1), seq(0, 1, length.out = 4), seq(n)),
    c(seq(to = 9, by = 2, length.out = n), seq_len(0), seq_along(none)),
    c(a:4, n:1, 1:(3 - 1e-9), seq_len(2.5), seq_along(m)),
    c(which(y > 0), which(none > 0), rev(x), sort(x), order(x), c()),
    c(dim(m), nimDim(x), nrow(m), ncol(m), length(m), dim(t(m))[1]),
    c(diag(n), diag(x), diag(m), diag(a, 2), diag(nrow = 2), diag(1, 2, 3)),
    c(array(x, c(2, 1, 2))[2, 1, ], dim(array(0, c(dim(m), 4)))),
    {
      setSize(x, 6)
      setSize(m, 3, 2)
      declare(z, double(2, c(n, 2)))
      c(x, m, z, dim(z))
    }
  )
  expect_as_in_r(
    result = quote(double(2)),
    matrix(x), matrix(x, ncol = 2), matrix(x, 2, 4, byrow = TRUE), m * x[1:2],
    matrix(0, 0, n), t(matrix(0, 0, n)), identityMatrix(n), asRow(x), t(x),
    m[, 2, drop = FALSE], m[2:1, -2], m[, c(TRUE, FALSE, TRUE)],
    matrix(x, byrow = TRUE), matrix(0, 2, 0) %*% matrix(0, 0, 3)
  )
})

test_that("resizing keeps elements in column-major order", {
  widen <- snippet_function(result = quote(double(2)), quote({
    setSize(s, 3, 2)
    s
  }))
  for (f in three_ways(widen)) {
    expect_identical(run_snippet(f), matrix(c(4, 1, 1, 3, 0, 0), 3))
  }
})

test_that("indexing and indexed assignment are R's", {
  expect_as_in_r(
    c(x[n:1], x[-1], x[-(1:2)], x[x > 0], x[c(TRUE, FALSE)], x[none], x[]),
    c(x[a], x[a:4], x[[n]], x[c(4, 4, 1.9)], x[TRUE], x[FALSE], a[1]),
    c(m[2, ], m[, n], m[5], m[m > 3], m[2, 2:3][2], t(m[1:1, ])[1, ]),
    x[ifelse(x > 0, TRUE, FALSE)], x[as.numeric(m > 0)], m[t(t(m > 2))],
    x[as.vector(x > 0)], runif(4)[ceiling(runif(1, 0, 4))],
    {
      x[2:4] <- x[1:3]
      x[4:1] <- x
      x[x > 1] <- c(7, 8)
      x[none] <- 1
      x
    },
    {
      k <- c(2, 3, 1)
      k[k] <- c(3, 1, 2)
      k <- k[k]
      k
    },
    {
      z <- array(0, c(2, 3, 2))
      z[, , 2] <- m
      z[2, 1, 1] <- a
      z[1, 2:3, ] <- s
      diag(s) <- 9
      c(z, z[2, 3, 2], s)
    }
  )
})

test_that("variables hold what R's would", {
  expect_as_in_r(
    c(x + (x <- rev(x)), a + (a <- 2), x, a),
    c(z <- x[1] <- x[2] <- a + 1, z, invisible(x), nimble::nimNumeric(1)),
    {
      z <- 0
      for (i in 1:2) z <- z + x
      if (n > 1) a <- y
      c(z, a)
    },
    {
      k <- integer(2)
      k[1] <- a
      z <- w <- x * 2
      z[1] <- 0
      c(k, z, w)
    },
    {
      k <- x > 0
      before <- x[k]
      k <- which(k)
      flags <- x > 0
      flags[2] <- 3
      c(before, x[k], x[flags[1:2]])
    },
    {
      z <- 0
      z <- m
      z <- z[2, ]
      m <- c(m)
      c(z, nimDim(m))
    }
  )
})

test_that("loops leave their variables as R's do", {
  expect_as_in_r(
    {
      for (i in 1:n) j <- i
      for (k in 1:n) k <- k * 2
      for (flag in x > 0) kept <- x[flag]
      c(i, j, k, kept)
    },
    {
      total <- 0
      for (value in x) {
        x[4] <- 0
        n <- n + 1
        total <- total + value
      }
      repeat if ((n <- n - 1) < 2) break
      while (a < 9) a <- a * 2
      c(total, n, a)
    }
  )
})

test_that("branches have values, and run only when chosen", {
  expect_as_in_r(
    if (a > 1) 0 else x, if (a < 1) 0 else x, 1 + if (a < 1) stop("no") else x,
    c(if (a < 1) 0 else x, if (a > 1) x else 0),
    c(ifelse(n > 4, x[n + 9], 0), ifelse(a > 1, x, 0), ifelse(y[2] > 0, 1, 2)),
    ifelse(y > 0, x, -a),
    {
      nimSwitch(n, 2:4, a <- 10, a <- 20, a <- 30)
      a
    }
  )
})

test_that("matrix algebra is R's", {
  expect_as_in_r(
    tolerance = 1e-13,
    c(s %*% m, x %*% x, x[1:2] %*% m, asCol(x) %*% asRow(x), inprod(x, x)),
    s %*% x[1:2] + x[3:4], (t(x) %*% x) * x, x + (x %*% x)[1, 1],
    c(chol(s), inverse(s), solve(s), solve(s, m), solve(s, x[1:2])),
    c(backsolve(chol(s), x = x[1:2]), forwardsolve(l = t(chol(s)), m)),
    c(det(s), logdet(s), sd(x), var(x), cumsum(x), cumsum(none), sd(none)),
    c(eigen(s)$values, eigen(s, symmetric = TRUE)$vectors, svd(m)$d),
    {
      parts <- svd(m, vectors = "thin")
      c(parts$u %*% diag(parts$d) %*% t(parts$v))
    },
    c(besselK(a, 2), besselK(abs(x), a, TRUE), gamma(a), factorial(n), sin(x)),
    c(choose(k = 2, n = 5), lbeta(a, 2), expm(s), probit(0.3), exp(x))
  )
})

test_that("distributions are R's, and draw from R's generator", {
  expect_as_in_r(
    c(dnorm(x, a, 2, log = TRUE), dpois(n, a), dgamma(a, 2, scale = 3)),
    c(rnorm(n, x), runif(1, 0, a), rexp(2, a), rgamma(2, a, 2), rnorm(0)),
    c(rpois(n, 40), rbinom(2, 10, 0.3), rbeta(1, a, 2), rt(1, n)),
    c(rlnorm(1), rweibull(1, a), rchisq(1, n), rlogis(1), rnbinom(1, n, 0.4)),
    c(rcat(1, abs(x)), rcat(n, abs(x)), rmulti(1, 9, abs(x)))
  )
  expect_as_in_r(
    tolerance = 1e-13,
    c(pnorm(x, lower.tail = FALSE), qgamma(0.2, a), dt(x, n), pexp(a, 2)),
    c(dbinom(0:3, n, 0.2, log = a > 1), dinvgamma(a, 2, 3), dcat(2, abs(x))),
    c(rdirch(1, abs(x)), ddirch(c(0.2, 0.8), c(a, 2), log = TRUE)),
    c(rinvgamma(2, a, rate = 2), rdexp(1), rt_nonstandard(1, n, a, 2)),
    dmnorm_chol(x[1:2], x[3:4], chol(s), prec_param = FALSE, log = TRUE),
    c(rmnorm_chol(1, x[1:2], chol(s)), rmvt_chol(1, x[1:2], chol(s), n)),
    c(rmnorm_chol(1, a, chol(s)), dmnorm_chol(x[1:2], 0, chol(s))),
    c(rmvt_chol(1, a, chol(s), n), dmvt_chol(x[1:2], 0, chol(s), n)),
    c(rwish_chol(1, chol(s), 4), dwish_chol(s, chol(s), 4)),
    c(rinvwish_chol(1, chol(s), 4), rlkj_corr_cholesky(1, a, n)),
    c(dmulti(1:4, 10, abs(x)), dinterval(1, a, 1:2), rinterval(1, a, 1:2)),
    {
      rankSample(abs(x), n, none)
      none
    }
  )
})

test_that("the AR(2) simulator is identical to R's", {
  simulate_path <- function(n = integer(0), rho1 = double(0),
                            rho2 = double(0)) {
    returnType(double(1))
    path <- numeric(n, init = FALSE)
    path[1:2] <- rnorm(2)
    for (i in 3:n) path[i] <- rho1 * path[i - 1] + rho2 * path[i - 2] + rnorm(1)
    return(path)
  }
  set.seed(1)
  path <- rnorm(500)
  for (i in 3:500) path[i] <- 0.6 * path[i - 1] + -0.3 * path[i - 2] + path[i]
  following <- runif(1)
  for (f in three_ways(nimbleFunction(run = simulate_path))) {
    set.seed(1)
    expect_identical(f(500, 0.6, -0.3), path)
    expect_identical(runif(1), following)
  }
})

test_that("a loop whose end is below its start follows one rule", {
  visits <- function(range) {
    three_ways(typed_function(
      alist(a = double(0), b = double(0)), quote(double(1)), bquote({
        seen <- numeric(0)
        for (i in .(range)) seen <- c(seen, i)
        seen
      })
    ))
  }
  for (f in visits(quote(a:1))) expect_identical(f(3, 0), c(3, 2, 1))
  for (f in visits(quote(a:0))) expect_identical(f(1, 0), c(1, 0))
  for (f in visits(quote(3:b))) expect_identical(f(0, -5), numeric())
  for (f in visits(quote(seq(a, b, by = -1)))) {
    expect_identical(f(5, 3), c(5, 4, 3))
  }
  for (f in visits(quote(a:b))) {
    expect_identical(f(1.5, 3), c(1.5, 2.5))
    expect_identical(f(4, 4), 4)
    expect_identical(f(4, 3), numeric())
    expect_error(f(6, 3), "seq(6, 3, by = -1)", fixed = TRUE)
    expect_error(f(6, 3), class = "lithe_error_range")
  }
})

test_that("remainders take the divisor's sign, and division is real", {
  divide <- typed_function(
    alist(i = integer(0), j = integer(0)), quote(double(1)),
    quote(c(i / j, i %/% j, i %% j))
  )
  for (f in three_ways(divide)) {
    expect_identical(f(-7L, 2L), c(-3.5, -4, 1))
    expect_identical(f(7L, -2L), c(-3.5, -4, -1))
  }
})

test_that("distributions recycle to their longest argument", {
  expect_as_in_r(
    tolerance = 1e-14,
    dnorm(x[1:2], c(m), sd = 1:4, log = TRUE), pexp(a, rate = c(m)),
    dinvgamma(c(0.6, 2.2), shape = c(m), scale = 1:3, log = TRUE),
    ddexp(x[1:2], location = c(m), rate = 1:3), dnorm(none, x)
  )
})

test_that("a vector fills a block of one row or one column", {
  expect_as_in_r(
    {
      z <- matrix(0, 3, 3)
      one <- n - 2
      z[1:one, 1:n] <- x[1:3]
      z[1:n, n:n] <- m[2, c(3, 1, 2)]
      c(z)
    },
    sum(x[(n + 1):2] * c(100, 10, 1))
  )
})
