# R's d, p and r functions for a distribution, with the parameters filled in.
r_family <- function(stem, ...) {
  parameters <- list(...)
  lapply(c(d = "d", p = "p", r = "r"), function(prefix) {
    function(x) do.call(paste0(prefix, stem), c(list(x), parameters))
  })
}

# Each case has a value, R's functions, and equal ways to write it in a model.
scalar_case <- function(x, family, ...) {
  list(x = x, family = family, forms = eval(substitute(alist(...))))
}

scalar_cases <- list(
  scalar_case(1, r_family("binom", 1, 0.3), dbern(0.3)),
  scalar_case(
    2, r_family("binom", 7, 0.3), dbin(0.3, 7), dbinom(size = 7, p = 0.3)
  ),
  scalar_case(2, r_family("nbinom", 4, 0.6), dnegbin(0.6, 4)),
  scalar_case(2, r_family("pois", 3), dpois(3)),
  scalar_case(
    0.4, r_family("beta", 2, 3), dbeta(2, 3), dbeta(mean = 0.4, sd = 0.2)
  ),
  scalar_case(1.5, r_family("chisq", 3), dchisq(3)),
  scalar_case(
    1.5, r_family("dexp", 1, 2), ddexp(1, 0.5), ddexp(1, scale = 2),
    dlaplace(1, var = 8)
  ),
  scalar_case(1.5, r_family("exp", 0.5), dexp(0.5), dexp(scale = 2)),
  scalar_case(
    1.5, r_family("gamma", 4, 2), dgamma(4, 2), dgamma(4, scale = 0.5),
    dgamma(mean = 2, sd = 1)
  ),
  scalar_case(
    1.5, r_family("invgamma", 3, scale = 2), dinvgamma(3, 2),
    dinvgamma(3, rate = 0.5)
  ),
  scalar_case(
    1.5, r_family("lnorm", 1, 2), dlnorm(1, 0.25), dlnorm(1, sd = 2),
    dlnorm(1, varlog = 4)
  ),
  scalar_case(
    1.5, r_family("logis", 1, 2), dlogis(1, 0.5), dlogis(1, scale = 2)
  ),
  scalar_case(
    1.5, r_family("norm", 1, 2), dnorm(1, 0.25), dnorm(sd = 2, 1),
    dnorm(1, var = 4)
  ),
  scalar_case(
    1.5, r_family("t_nonstandard", 5, 1, 2), dt(1, 0.25, 5),
    dt(1, sigma = 2, df = 5), dt(1, sigma2 = 4, df = 5)
  ),
  scalar_case(
    1.5, r_family("unif", 0, 6), dunif(0, 6), dunif(mean = 3, sd = sqrt(3))
  ),
  scalar_case(
    1.5, r_family("weibull", 2, 4), dweib(2, 1 / 16), dweib(2, scale = 4),
    dweibull(2, rate = 0.25)
  )
)

node_with <- function(right, x) {
  nimbleModel(call("~", slice_for("x", x), right), inits = list(x = x))
}

all_params <- function(model) {
  names <- getParamNames(model$getDistribution("x"))
  sapply(names, model$getParam, node = "x", simplify = FALSE)
}

test_that("every parameterisation has R's density and R's draws", {
  for (case in scalar_cases) {
    first <- all_params(node_with(case$forms[[1]], case$x))
    for (form in case$forms) {
      model <- node_with(form, case$x)
      label <- deparse1(form)
      expect_equal(model$calculate(), log(case$family$d(case$x)), label = label)
      expect_equal(all_params(model), first, label = label)
      set.seed(1)
      draws <- replicate(5, {
        simulate(model, "x")
        model$x
      })
      set.seed(1)
      expect_equal(draws, case$family$r(5), label = label)
    }
  }
})

test_that("every parameterisation can be truncated", {
  set.seed(2)
  for (case in scalar_cases) {
    for (form in case$forms) {
      lower <- case$x / 2
      model <- node_with(call("T", form, lower, 4), case$x)
      # Both ends belong to the interval.
      below <- if (model$isDiscrete("x")) ceiling(lower) - 1 else lower
      mass <- case$family$p(4) - case$family$p(below)
      expect_equal(model$calculate(), log(case$family$d(case$x) / mass))
      expect_identical(model$getBound("x", "lower"), lower)
      model$simulate()
      expect_true(model$x >= lower && model$x <= model$getBound("x", "upper"))
    }
  }
})

test_that("the remaining scalar distributions have their densities", {
  density <- function(right, x) node_with(substitute(right), x)$calculate()
  expect_identical(density(dflat(), -3), 0)
  expect_identical(density(dhalfflat(), -3), -Inf)
  expect_equal(density(dcat(c(1, 3)), 2), log(0.75))
  expect_identical(density(dinterval(1.5, c(1, 2)), 1), 0)
  expect_identical(density(dinterval(1.5, 1), 0), -Inf)
  expect_identical(density(dconstraint(2 > 1), 1), 0)
  root <- log(3 * dinvgamma(2.25, 3, scale = 2))
  expect_equal(density(dsqrtinvgamma(3, 2), 1.5), root)
  expect_equal(density(dsqrtinvgamma(3, rate = 0.5), 1.5), root)
  expect_equal(density(T(dnorm(0, 1), 0), 1), log(2 * dnorm(1)))
  expect_equal(density(T(dnorm(0, 1), , 0), -1), log(2 * dnorm(1)))
})

test_that("array distributions agree across their parameterisations", {
  s <- matrix(c(2, 0.5, 0.5, 1), 2)
  given <- list(s = s, p = solve(s), u = chol(s), m = c(1, 2))
  check <- function(x, density, draw, ...) {
    first <- NULL
    for (form in eval(substitute(alist(...)))) {
      code <- call("~", slice_for("x", x), form)
      model <- quietly(nimbleModel(code, inits = c(given, list(x = x))))
      expect_equal(model$calculate(), density, label = deparse1(form))
      params <- all_params(model)
      params <- params[!grepl("cholesky|_param", names(params))]
      expect_equal(params, first <- first %||% params)
    }
    set.seed(3)
    model$simulate()
    set.seed(3)
    expect_equal(c(model$x), c(draw))
  }
  x <- c(0.3, 0.7)
  m <- given$m
  u <- given$u
  distance <- mahalanobis(x, m, s)
  check(
    x, -log(2 * pi) - (log(det(s)) + distance) / 2, rmnorm_chol(1, m, u, FALSE),
    dmnorm(m, p), dmnorm(m, cov = s), dmnorm(m, cholesky = u, prec_param = 0)
  )
  check(
    x, -log(2 * pi) - log(det(s)) / 2 - 3.5 * log1p(distance / 5),
    rmvt_chol(1, m, u, 5, FALSE), dmvt(m, p, 5), dmvt(m, scale = s, df = 5),
    dmvt(m, cholesky = u, df = 5, prec_param = 0)
  )
  check(x, dbeta(0.3, 1, 2, log = TRUE), rdirch(1, m), ddirch(m))
  check(
    c(1, 3), dbinom(1, 4, 1 / 3, log = TRUE), rmultinom(1, 4, m), dmulti(m, 4)
  )
  constant <- -4 * log(2) - log(pi) / 2 - lgamma(2) - lgamma(1.5)
  check(
    diag(2), constant - 2 * log(det(s)) - sum(diag(solve(s))) / 2,
    rwish_chol(1, u, 4), dwish(p, 4), dwish(S = s, df = 4),
    dwish(cholesky = u, df = 4, scale_param = 1)
  )
  check(
    diag(2), constant + 2 * log(det(s)) - 1.5, rinvwish_chol(1, u, 4),
    dinvwish(s, 4), dinvwish(R = p, df = 4),
    dinvwish(cholesky = u, df = 4, scale_param = 1)
  )
  check(
    diag(2), log(0.75), rlkj_corr_cholesky(1, 2, 2), dlkj_corr_cholesky(2, 2)
  )
})

test_that("a plate and a chain are drawn as R would draw them", {
  model <- model_of({
    for (i in 1:300) y[i] ~ dgamma(i, 2)
    x[1] ~ dnorm(0, 1)
    for (t in 2:5) x[t] ~ dnorm(x[t - 1], 1)
  })
  set.seed(4)
  model$simulate(c("y", "x"))
  set.seed(4)
  expect_equal(model$y, rgamma(300, 1:300, 2))
  expect_equal(model$x, cumsum(rnorm(5)))
})

test_that("bounds and parameters follow the node and its parents", {
  model <- model_of(
    for (i in 1:2) y[i] ~ T(dbin(p, n[i]), 1, 5), list(n = c(3, 9)),
    inits = list(p = 0.2)
  )
  expect_identical(getBound(model, "y[1]", "upper"), 3)
  expect_identical(getBound(model, "y[2]", "upper"), 5)
  expect_identical(getParam(model, "y[2]", "prob"), 0.2)
  model$p <- 0.4
  expect_identical(getParam(model, "y[2]", "prob"), 0.4)
})

test_that("distributions can be asked about by name", {
  expect_identical(getParamNames("dexp"), c("value", "rate", "scale"))
  expect_identical(getDimension("dwish"), c(value = 2))
  expect_identical(getType("dnorm"), c(value = "double"))
  expect_true(isDiscrete("dbinom"))
  expect_false(pqDefined("ddirch"))
  expect_identical(getDistributionInfo("dbinom")$BUGSdistName, "dbin")
})
