# Nine independent copies of `t`, so that each sampler runs as a vector.
lanes_conf <- function(prior, dependant, y, start, type, control = list()) {
  model <- quiet_model(
    sprintf("for (i in 1:9) { t[i] ~ %s; y[i] ~ %s }", prior, dependant),
    list(w = c(0.1, 0.2, 0, 0.7)), list(y = rep(y, 9)), list(t = rep(start, 9))
  )
  conf <- quiet_conf(model, nodes = NULL)
  conf$addSampler("t", type, control, targetByNode = TRUE)
  conf
}

test_that("scalar samplers and their options find an exact posterior", {
  t <- midpoints(0, 4)
  exact <- dgamma(t, 2, 1) * dnorm(3, t, 1.5)
  choices <- list(
    RW = list(), RW = list(log = TRUE), RW = list(reflective = TRUE),
    RW = list(reflective = TRUE, adaptive = FALSE, scale = 9),
    RW = list(scale = 0.1, adaptInterval = 20, adaptFactorExponent = 0.9),
    RW_block = list(), slice = list(),
    slice = list(adaptive = FALSE, sliceWidth = 0.7, sliceMaxSteps = 3),
    slice = list(adaptive = FALSE, sliceWidth = 20, maxContractions = 2)
  )
  for (k in seq_along(choices)) {
    conf <- lanes_conf(
      "T(dgamma(2, 1), 0, 4)", "dnorm(t[i], sd = 1.5)", 3, 1,
      names(choices)[[k]], choices[[k]]
    )
    for (batches in c(TRUE, FALSE)) {
      draws <- posterior_draws(conf, batches = batches)
      expect_density(draws, t, exact, deparse1(choices[k]))
    }
  }
})

test_that("discrete samplers find an exact posterior", {
  cases <- list(
    list("slice", "dpois(3)", 0:40, dpois(0:40, 3)),
    list("slice", "dnegbin(0.02, 2)", 0:2000, dnbinom(0:2000, 2, 0.02)),
    list("binary", "dbern(0.3)", 0:1, c(0.7, 0.3)),
    list("binary", "dbin(0.3, 1)", 0:1, c(0.7, 0.3)),
    list("categorical", "dcat(w[1:4])", 1:4, c(0.1, 0.2, 0, 0.7)),
    list(
      "categorical", "T(dpois(2), 1, 5)", 1:5, dpois(1:5, 2),
      control = list(check = FALSE, length = 5)
    )
  )
  for (case in cases) {
    conf <- lanes_conf(
      case[[2L]], "dexp(1 / (t[i] + 1))", 3, 1, case[[1L]], case$control
    )
    t <- case[[3L]]
    weight <- proportions(case[[4L]] * dexp(3, 1 / (t + 1)))
    mean <- sum(weight * t)
    for (batches in c(TRUE, FALSE)) {
      draws <- posterior_draws(conf, batches = batches)
      expect_moments(draws, mean, sum(weight * (t - mean)^2), case[[2L]])
    }
  }
})

test_that("RW_block finds a correlated posterior under each option", {
  model <- quiet_model(
    "for (i in 1:3) {
      a[i] ~ dnorm(0, 0.1); b[i] ~ dnorm(1, 1); y[i] ~ dnorm(a[i] + 2 * b[i], 2)
    }",
    data = list(y = 1:3)
  )
  cells <- model$expandNodeNames(c("a", "b"))
  exact <- gaussian_posterior(model, cells)
  controls <- list(
    list(), list(adaptScaleOnly = TRUE), list(tries = 3, adaptInterval = 50),
    list(adaptive = FALSE, propCov = matrix(c(4, -1.5, -1.5, 1), 2))
  )
  for (control in controls) {
    conf <- quiet_conf(model, nodes = NULL)
    for (i in 1:3) conf$addSampler(cells[c(i, i + 3)], "RW_block", control)
    expect_moments(posterior_draws(conf, 30000), exact$mean, exact$variance)
  }
})

test_that("RW_dirichlet finds an exact posterior", {
  model <- quiet_model(
    "for (i in 1:3) { p[1:3, i] ~ ddirch(a[1:3]); y[i] ~ dbin(p[1, i], 5) }",
    list(a = c(1, 2, 0.5)), list(y = rep(4, 3))
  )
  conf <- quiet_conf(model)
  expect_identical(unique(sampler_names(conf)), "RW_dirichlet")
  draws <- posterior_draws(conf, 20000)
  expect_means(draws, c(5, 3.5 * 0.8, 3.5 * 0.2) / 8.5)
  t <- midpoints(0, 1)
  expect_density(draws[, 1L], t, dbeta(t, 5, 3.5))
})

test_that("each recorded prediction belongs to that row's parameters", {
  model <- quiet_model(
    "ahead ~ dnorm(mu, var = 0.04); gap <- ahead - mu
    report ~ dnorm(gap, var = 0.01); mu ~ dnorm(0, 1)
    for (i in 1:2) y[i] ~ dnorm(mu, 1)",
    data = list(y = c(2, NA)), inits = list(ahead = 9, report = 9)
  )
  conf <- quiet_conf(
    model,
    monitors = c(model$getVarNames(), "logProb_report")
  )
  conf$replaceSamplers("mu", "RW")
  draws <- as.data.frame(posterior_draws(conf))
  expect_moments(draws$mu, 1, 0.5)
  expect_equal(draws$gap, draws$ahead - draws$mu)
  expect_equal(draws$logProb_report, dnorm(draws$report, draws$gap, 0.1, TRUE))
  expect_moments(
    cbind(draws$gap, draws$report, draws$`y[2]` - draws$mu), 0, c(0.04, 0.05, 1)
  )
})

test_that("a prediction is drawn whichever node an index in the data selects", {
  model <- quiet_model(
    "for (i in 1:2) u[i] ~ dnorm(0, 1)
    y ~ dnorm(u[1], 1); ahead ~ dnorm(u[k], 1)",
    data = list(y = 2, k = 1), inits = list(ahead = 0)
  )
  expect_moments(posterior_draws(quiet_conf(model, monitors = "ahead")), 1, 1.5)
})

test_that("a sampler on a predictive node leaves the posterior as it was", {
  model <- quiet_model(
    "mu ~ dnorm(0, 1); y ~ dnorm(mu, 1); z ~ dlogis(mu, 1); v ~ dnorm(z, 1)",
    data = list(y = 2)
  )
  for (target in c("z", "v")) {
    conf <- quiet_conf(model, monitors = c("mu", target))
    conf$replaceSamplers(target, "slice")
    variance <- 0.5 + pi^2 / 3 + (target == "v")
    expect_moments(posterior_draws(conf, 20000), 1, c(0.5, variance))
    expect_identical(quiet_mcmc(conf)$samplerFunctions[[1L]]$name, "RW")
  }
  conf$replaceSamplers("mu", "conjugate")
  expect_error(quiet_mcmc(conf), "`mu` is not conjugate")
  draws <- quietly(
    posterior_draws(quiet_conf(model)),
    MCMCusePredictiveDependenciesInCalculations = TRUE
  )
  expect_moments(draws, 1, 0.5)
})

test_that("a model with no data gives its prior", {
  model <- quiet_model("a ~ dnorm(1, 1); b ~ dnorm(a, 1)")
  conf <- quiet_conf(model, monitors = c("a", "b"))
  expect_identical(sampler_names(conf), "posterior_predictive")
  expect_moments(posterior_draws(conf), 1, 1:2)
  conf$replaceSamplers(c("a", "b"), "RW_block")
  expect_moments(posterior_draws(conf), 1, 1:2)
})

test_that("censoring and constraints condition the posterior", {
  censored <- quiet_model(
    "rate ~ dgamma(2, 1)
    for (i in 1:3) { t[i] ~ dexp(rate); over[i] ~ dinterval(t[i], 2) }",
    data = list(t = c(0.5, 1, NA), over = c(0, 0, 1))
  )
  t <- midpoints(0, 10)
  expect_density(posterior_draws(quiet_conf(censored)), t, dgamma(t, 4, 4.5))
  ordered <- quiet_model(
    "a ~ dnorm(0, 1); b ~ dnorm(0, 1); holds ~ dconstraint(a < b)",
    data = list(holds = 1)
  )
  expect_moments(
    posterior_draws(quiet_conf(ordered)), c(-1, 1) / sqrt(pi), 1 - 1 / pi
  )
})

test_that("vague priors need no initial values", {
  y <- c(2.1, 3.4, 1.2, 4.8, 2.9, 3.3, 0.7, 2.2, 3.9, 2.5)
  for (seed in 1:10) {
    model <- quiet_model(
      "mu ~ dnorm(0, 1e-10); tau ~ dgamma(0.001, 0.001)
      for (i in 1:10) y[i] ~ dnorm(mu, tau)",
      data = list(y = y)
    )
    draws <- run_draws(quiet_mcmc(model), 6000, seed, nburnin = 1000)
    expect_means(draws, c(mean(y), 4.501 / (0.001 + 4.5 * var(y))))
  }
})

test_that("an index that is proposed out of range is rejected", {
  model <- quiet_model(
    "k ~ dpois(5); y ~ dnorm(a[k], 1)", list(a = 1:3), list(y = 2), list(k = 1)
  )
  weight <- proportions(dpois(1:3, 5) * dnorm(2, 1:3))
  expect_means(posterior_draws(quiet_conf(model)), sum(weight * 1:3))
})
