targets <- function(conf, ...) {
  vapply(conf$getSamplers(...), function(x) toString(x$target), "")
}

test_that("each kind of node gets NIMBLE's default", {
  model <- quiet_model(
    "a ~ dunif(0, 1); b ~ dbern(0.5); d ~ dcat(w[1:2]); n ~ dpois(2)
    v[1:2] ~ dmnorm(w[1:2], A[1:2, 1:2]); p[1:2] ~ ddirch(w[1:2])
    y ~ dt(a + b + d + n + v[1] + p[1], 1, 3); z ~ dnorm(y, 1)",
    list(w = c(0.5, 0.5), A = diag(2)), list(y = 1)
  )
  expect_identical(sampler_names(quiet_conf(model)), c(
    "RW", "binary", "categorical", "slice", "RW_block", "RW_dirichlet",
    "posterior_predictive"
  ))
  expect_identical(
    sampler_names(quiet_conf(model, onlyRW = TRUE), c("a", "b")),
    c("RW", "slice")
  )
  conf <- quiet_conf(model, multivariateNodesAsScalars = TRUE)
  expect_identical(targets(conf, "v"), c("v[1]", "v[2]"))
  conf$replaceSamplers(
    "v[2]", "slice",
    targetByNode = TRUE, multivariateNodesAsScalars = TRUE
  )
  expect_identical(sampler_names(conf, "v"), c("RW", "slice"))
  conf <- quiet_conf(model, samplePredictiveNodes = FALSE)
  expect_identical(conf$getUnsampledNodes(), "z")
})

test_that("edits take effect in the order in which they were made", {
  conf <- quiet_conf(pump_model())
  conf$removeSamplers("theta[2:10]", "alpha")
  conf$addSampler(" alpha ", "slice", unusedKey = 1)
  conf$addSampler(c("theta[2]", "theta[ 3]"), "RW_block", name = "pair")
  conf$removeSampler("theta[3]")
  conf$addSampler("theta[3]", "sampler_RW", scale = 2)
  conf$replaceSampler(target = "beta", type = "RW")
  expect_error(conf$replaceSamplers("beta", "ess"), "`ess`")
  expect_identical(targets(conf), c("theta[1]", "alpha", "theta[3]", "beta"))
  expect_identical(conf$getSamplers("theta[3]")[[1L]]$control, list(scale = 2))
  expect_identical(conf$findSamplersOnNodes("theta"), c(1L, 3L))
  conf$removeSamplers(1)
  conf$setSamplers(3:1)
  expect_identical(targets(conf), c("beta", "theta[3]", "alpha"))
  conf$setSamplers(conf$getSamplers()[2:3])
  expect_output(
    conf$addSampler("beta", default = TRUE), "[3] conjugate_dgamma",
    fixed = TRUE
  )
  expect_output(conf$printSamplers(type = "slice"), "slice sampler: alpha")
  expect_output(conf$printSamplers(byType = TRUE), "RW sampler (1)",
    fixed = TRUE
  )
  expect_message(conf$addSampler("x[1]", "slice"), "allowData")
  copy <- configureMCMC(oldConf = conf)
  conf$removeSamplers()
  expect_length(conf$getSamplers(), 0)
  expect_length(copy$getSamplers(), 3)
})

test_that("a stated order may repeat and omit samplers, and outlasts setData", {
  model <- quiet_model(
    "for (i in 1:3) {
      a[i] ~ dnorm(0, 1)
      for (j in 1:2) y[i, j] ~ dnorm(a[i], 1)
    }",
    data = list(y = matrix(3, 3, 2)), inits = list(a = c(0, 7, 0))
  )
  conf <- quiet_conf(model, useConjugacy = FALSE)
  conf$setSamplerExecutionOrder(c(3, 1, 1, 3))
  expect_moments(posterior_draws(conf), c(2, 7, 2), c(1, 0, 1) / 3)
  model$setData(y = cbind(3, c(NA, 3, 3)))
  expect_identical(conf$getSamplerExecutionOrder(), c(3L, 1L, 1L, 3L, 4L))
  expect_moments(posterior_draws(conf), c(1.5, 7, 2), c(1 / 2, 0, 1 / 3))
  conf$removeSamplers("a[3]")
  expect_identical(conf$getSamplerExecutionOrder(), 1:3)
})

test_that("samplers follow the data", {
  model <- quiet_model(
    "a ~ dnorm(0, 1); y ~ dnorm(a, 1); b ~ dnorm(a, 1); z ~ dnorm(b, 1)",
    data = list(y = 1)
  )
  conf <- quiet_conf(model, samplePredictiveNodes = FALSE)
  conf$addSampler("a", "slice")
  model$setData(z = 2)
  expect_identical(targets(conf), c("a", "b", "a"))
})

test_that("monitors are whole variables in sorted order", {
  conf <- quiet_conf(pump_model())
  quietly({
    conf$addMonitors("theta[2]", "lambda")
    conf$addMonitors2(c("x", "beta"))
    conf$setThin(2)
    conf$setThin2(5)
  })
  expect_output(
    conf$printMonitors(),
    "thin = 2: alpha, beta, lambda, theta\nthin2 = 5: beta, x"
  )
  conf$setMonitors("beta", print = FALSE)
  conf$setMonitors2(character(), print = FALSE)
  expect_identical(c(conf$getMonitors(), conf$getMonitors2()), "beta")
  expect_error(conf$addMonitors("gamma"), class = "lithe_error_unknown")
})

test_that("what lithe lacks is refused by name", {
  model <- pump_model()
  conf <- quiet_conf(model)
  expect_error(conf$addSampler("theta", "AF_slice"), "`AF_slice`")
  unsupported <- "lithe_error_unsupported"
  expect_error(buildMCMC(conf, enableWAIC = TRUE), "WAIC", class = unsupported)
  expect_error(conf$addDerivedQuantity("mean"), "Derived", class = unsupported)
  expect_error(quiet_mcmc(conf)$getWAIC(), "getWAIC", class = unsupported)
  wishart <- quiet_model(
    "W[1:2, 1:2] ~ dwish(A[1:2, 1:2], 3); y ~ dnorm(W[1, 1], 1)",
    list(A = diag(2)), list(y = 1)
  )
  expect_error(quiet_mcmc(wishart), "needs the RW_wishart sampler")
})

test_that("a sampler that does not fit its target is refused", {
  model <- quiet_model(
    "p[1:2] ~ ddirch(w[1:2]); n ~ dpois(2); a ~ dnorm(0, 1); b ~ dnorm(0, 1)
    m <- p[1] + n + a * a + b; y ~ dnorm(m, 1)",
    list(w = c(1, 1)), list(y = 1)
  )
  expect_refused <- function(message, ...) {
    conf <- quiet_conf(model)
    expect_error(
      {
        conf$addSampler(...)
        quiet_mcmc(conf)
      },
      message,
      class = "lithe_error"
    )
  }
  expect_refused("never stays in the support", "p", "RW_block")
  expect_refused("never stays in the support", "p[1]", "slice")
  expect_refused("not one whole node", "p[1]", "RW_dirichlet")
  expect_refused("cannot sample `a`", "a", "RW_dirichlet", check = FALSE)
  expect_refused("cannot sample `n`", "n", "RW")
  expect_refused("cannot sample `n`", "n", "binary")
  expect_refused("has 2 elements", c("a", "b"), "slice")
  expect_refused("not stochastic", "m")
  expect_refused("not conjugate", "a", "conjugate")
  expect_refused("overwrite the data", "a", "posterior_predictive")
  expect_refused("`propCov`", c("a", "b"), "RW_block", propCov = diag(3))
  expect_refused("`scale`", "a", "RW", scale = -1)
  expect_refused("both", "a", "RW", log = TRUE, reflective = TRUE)
})
