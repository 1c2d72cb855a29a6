operands <- list(
  a = 0.3, k = 2, v = c(0.2, 0.5, 0.7), w = c(3, 1, 2),
  s = matrix(c(2, 0.5, 0.3, 0.5, 3, 0.2, 0.3, 0.2, 4), 3),
  b = array(1:24 / 10, 2:4), h = array(1:48, c(2, 3, 4, 2))
)

# The operands are variables in one model, and constants in another.
expect_as_in_r <- function(code, want = eval(code, operands)) {
  statement <- call("<-", slice_for("out", want), code)
  models <- quietly(list(
    nimbleModel(statement, inits = operands), nimbleModel(statement, operands)
  ))
  for (model in models) {
    expect_equal(c(model$out), as.double(want), label = deparse1(code))
  }
}

test_that("functions of one vector agree with R", {
  names <- c(
    "abs", "sign", "sqrt", "exp", "expm1", "log", "log1p", "log2", "log10",
    "ilogit", "expit", "logit", "phi", "iprobit", "probit", "cloglog",
    "icloglog", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh",
    "tanh", "asinh", "atanh", "gamma", "lgamma", "loggam", "factorial",
    "lfactorial", "logfact", "digamma", "trigamma", "floor", "ceiling", "trunc",
    "round", "nimRound", "nimStep", "cube", "is.na", "is.nan", "as.numeric",
    "as.vector", "as.integer", "length", "sum", "prod", "min", "max", "mean",
    "sd", "var", "cumsum", "any_na", "any_nan", "t", "diag", "asRow", "asCol"
  )
  for (name in names) expect_as_in_r(call(name, quote(v[1:3])))
})

test_that("operators and functions of several arguments agree with R", {
  for (code in alist(
    -a^2, +a, a^-2, 2^a^k, a - v - 1, a / k / 3, a %% 0.2, 5 %/% a, pow(a, k),
    pow_int(a, 3), acosh(k), log(a, 2), round(a * 7.7, 1), pi * a, !a, v < 0.5,
    v <= 0.5, v > 0.5, v >= 0.5, w == k, w != k, a > 0 & k > 3, a > 0 | k > 3,
    nimEquals(k, 2), ifelse(v > a, v, 0), pmin(v, a), pmax(0, v, a),
    max(a, v, 0), sum(v, w), any(v > 0.6), all(v > 0.6), inprod(v, w),
    beta(a, k), lbeta(a, k), choose(5, k), lchoose(5, k), besselK(a, 1)
  )) {
    expect_as_in_r(code)
  }
  expect_as_in_r(quote(step(w - 2)), c(1, 0, 1))
  expect_as_in_r(quote(equals(k, 2)), 1)
})

test_that("matrix functions agree with R", {
  for (code in alist(
    chol(s), inverse(s), solve(s), solve(s, v), det(s), logdet(s), diag(s),
    chol2inv(s), forwardsolve(s, v), backsolve(s, v), s %*% v, v %*% s, v %*% w,
    v %*% t(w), v %o% w, (t(v) %*% s %*% v)[1, 1], crossprod(s), nrow(b[, , 1]),
    ncol(b[, , 1]), eigen(s)$values, svd(s)$d, nimEigen(s)$vectors,
    nimSvd(s)$u, nimSvd(s)$v, expm(s), expAv(s, v), PDinverse_logdet(s)
  )) {
    expect_as_in_r(code)
  }
})

test_that("constructors agree with R", {
  for (code in alist(
    c(a, v, 1), rep(a, 3), rep(v, each = 2), rep(v, times = 2),
    rep(v, length.out = 5), rep(v[1:2], c(2, 3)), matrix(v, 3, 2),
    matrix(c(v, w), 2, 3, byrow = TRUE), array(v, c(3, 2)), diag(3) * a,
    1:3 * v, numeric(3) + a, seq(a, 2, length.out = 4),
    seq(a, by = k, length.out = 3)
  )) {
    expect_as_in_r(code)
  }
  expect_as_in_r(quote(nimNumeric(2, value = a)), c(0.3, 0.3))
  expect_as_in_r(quote(matrix(nrow = 2, ncol = 2) + a), matrix(0.3, 2, 2))
})

test_that("indexing agrees with R", {
  for (code in alist(
    v[k], v[k + 1], v[(k > 1) + 1], v[w], v[w[1:2]], v[c(3, 1)], s[k, ],
    s[k, k], s[w[1:2], 2], s[c(1, 3), c(1, 3)], b[k, , ], b[1, k, 2:3],
    b[k, w[1:2], 1], b[, , ] * 2, h[k, 2:3, , k], h[, , , ], (v * 2)[2:3],
    (s %*% s)[k, ], (s %*% s)[, k], v[c(TRUE, FALSE, TRUE)],
    (v * 2)[c(FALSE, TRUE, TRUE)], v[2:2]
  )) {
    expect_as_in_r(code)
  }
})

test_that("d, p and q functions take R's arguments", {
  for (code in alist(
    dnorm(a, 0, 2), dnorm(a, sd = 2, log = TRUE), dnorm(a, 0, 2, TRUE),
    dnorm(v, w), pnorm(a), pnorm(a, 0, 1, FALSE), pnorm(a, lower = FALSE),
    qnorm(-a, 1, 2, log.p = TRUE), pgamma(a, 2, 3), qgamma(a, 2, scale = 3),
    dbinom(k, 3, a), dpois(k, a), pt(a, 3), plogis(a), qlogis(a), dexp(a, 2),
    ddexp(a), dweibull(a, 2, 3), dinvgamma(a, 2, 3), dnbinom(k, 3, mu = a),
    dcat(k, v), ddirch(v / sum(v), w), dmulti(w, 6, v),
    dmnorm_chol(v, w, chol(s), prec_param = FALSE)
  )) {
    expect_as_in_r(code)
  }
})

test_that("a sum may have hundreds of terms", {
  terms <- paste0("b[", 1:600, "] * 2", collapse = " + ")
  code <- str2lang(paste("y ~ dnorm(", terms, ", 1)"))
  model <- nimbleModel(code, inits = list(b = 1:600, y = 0))
  expect_identical(model$getParam("y", "mean"), 600 * 601)
})
