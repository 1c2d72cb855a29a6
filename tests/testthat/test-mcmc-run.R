# Every kind of tuning, an inlined node, a total and a prediction.
mixed_conf <- function(y = c(1, 0, 4, NA, 2, 7), x = sin(1:6),
                       g = c(1, 2, 3, 1, 2, 3)) {
  model <- quiet_model(
    "sigma ~ dunif(0, 3); mu ~ dnorm(0, 1); p ~ dbeta(2, 1)
    for (k in 1:2) b[k] ~ dnorm(0, 1)
    for (j in 1:3) u[j] ~ dnorm(mu, sd = sigma)
    for (i in 1:6) {
      z[i] ~ dbern(p)
      log(m[i]) <- b[1] + b[2] * x[i] + u[g[i]]
      y[i] ~ dpois(m[i] * z[i] + 0.1)
    }
    total <- sum(z[1:6])",
    data = list(y = y, x = x, g = g)
  )
  conf <- quiet_conf(model, monitors = c("sigma", "b", "u", "y", "total"))
  conf$replaceSamplers("b", "RW_block")
  conf$replaceSamplers("sigma", "slice")
  conf
}

from_start <- function(mcmc, niter = 300) {
  mcmc$model$setInits(list(
    sigma = 1, mu = 0, p = 0.5, b = c(0, 0), u = numeric(3), z = rep(1, 6),
    y = rep(1, 6)
  ))
  run_draws(mcmc, niter)
}

test_that("the pump script runs and finds the posterior", {
  pump <- pump_model()
  pump$theta[1] <- 5
  simulate(pump, "theta")
  expect_true(is.finite(calculate(pump, pump$getDependencies("beta"))))
  conf <- quiet_conf(pump)
  expect_identical(sampler_names(conf), c(
    "RW", "conjugate_dgamma_dgamma_identity",
    rep("conjugate_dgamma_dpois_multiplicative", 10)
  ))
  conf$removeSamplers("beta")
  conf$addSampler("beta", "slice", list(adaptInterval = 100))
  quietly(conf$addMonitors("theta"))
  draws <- run_draws(compileNimble(buildMCMC(conf), project = pump), 20000)
  expect_identical(
    colnames(draws), c("alpha", "beta", sprintf("theta[%d]", 1:10))
  )
  # With theta integrated out, the counts are negative binomial.
  grid <- expand.grid(a = midpoints(0, 4, 200), b = midpoints(0, 8, 200))
  weight <- dexp(grid$a) * dgamma(grid$b, 0.1)
  for (i in 1:10) {
    prob <- grid$b / (grid$b + pump$t[[i]])
    weight <- weight * dnbinom(pump$x[[i]], grid$a, prob)
  }
  expect_means(draws[, 1:2], colSums(weight * grid) / sum(weight))
})

test_that("a split run is an unbroken one, even through a file", {
  whole <- from_start(quiet_mcmc(mixed_conf()), 700)
  mcmc <- quiet_mcmc(mixed_conf())
  from_start(mcmc, 15)
  for (i in 1:5) mcmc$run(1, reset = FALSE)
  mcmc$run(0, reset = FALSE)
  mcmc$run(310, reset = FALSE)
  file <- tempfile()
  on.exit(unlink(file))
  saveRDS(mcmc, file)
  expect_identical(run_draws(mcmc, 370, reset = FALSE), whole)
  restored <- readRDS(file)
  expect_identical(run_draws(restored, 370, 2, reset = FALSE), whole)
  expect_fresh_state(restored$model)
  expect_equal(nrow(run_draws(mcmc, 4, reset = FALSE, resetMV = TRUE)), 4)
})

test_that("a refit is identical to a fresh build", {
  changes <- list(
    list(y = c(3, 1, 0, NA, 5, 2)), list(y = c(NA, 1, 0, 2, 5, NA)),
    list(x = cos(1:6)), list(g = c(3, 3, 1, 1, 1, 2))
  )
  for (change in changes) {
    mcmc <- compileNimble(quiet_mcmc(mixed_conf()))
    from_start(mcmc)
    model <- mcmc$model
    if (names(change) == "y") {
      model$setData(change)
    } else {
      model[[names(change)]] <- change[[1L]]
    }
    fresh <- quiet_mcmc(do.call(mixed_conf, change))
    expect_identical(from_start(mcmc), from_start(fresh))
  }
})

test_that("conjugacy is proved again when an index changes", {
  build <- function(k) {
    quiet_mcmc(quiet_model(
      "for (j in 1:2) { a[j] ~ dnorm(1, 1); v[j] ~ dnorm(a[j], 1) }
      y ~ dnorm(a[1] * a[k], 1)",
      data = list(y = 1, v = 1:2, k = k), inits = list(a = c(1, 1))
    ))
  }
  for (k in 1:2) {
    mcmc <- build(3 - k)
    run_draws(mcmc, 10)
    mcmc$model$k <- k
    mcmc$model$a <- c(1, 1)
    expect_identical(run_draws(mcmc, 50), run_draws(build(k), 50))
  }
})

test_that("an interrupted run keeps its draws and can go on", {
  mcmc <- quiet_mcmc(mixed_conf(), FALSE)
  from_start(mcmc, 0)
  start <- compileNimble(mcmc)
  on.exit(setTimeLimit())
  expect_error({
    setTimeLimit(elapsed = 0.3)
    run_draws(mcmc, 1e9, thin = 1e3)
  }, "time limit")
  setTimeLimit()
  expect_fresh_state(mcmc$model)
  draws <- as.matrix(mcmc$mvSamples)
  expect_identical(draws, run_draws(start, nrow(draws) * 1e3, thin = 1e3))
  expect_equal(nrow(run_draws(mcmc, 5, reset = FALSE)), nrow(draws) + 5)
})

test_that("results have NIMBLE's shapes", {
  mcmc <- quiet_mcmc(pump_model())
  fit <- function(...) quietly(runMCMC(mcmc, ni = 30, nb = 10, ...))
  expect_identical(dimnames(fit()), list(NULL, c("alpha", "beta")))
  expect_equal(nrow(fit(thin = 3)), 6)
  both <- fit(nchain = 2, summary = TRUE)
  expect_named(both, c("samples", "summary"))
  expect_named(both$samples, c("chain1", "chain2"))
  expect_named(both$summary, c("chain1", "chain2", "all.chains"))
  expect_identical(
    colnames(fit(samples = FALSE, summary = TRUE)),
    c("Mean", "Median", "St.Dev.", "95%CI_low", "95%CI_upp")
  )
  expect_s3_class(fit(samplesAsCodaMCMC = TRUE), "mcmc")
  expect_s3_class(fit(nchains = 2, samplesAsCodaMCMC = TRUE), "mcmc.list")
  inits <- function() list(alpha = 1, beta = 1, theta = rep(1, 10))
  seeded <- fit(nchains = 2, setSeed = c(7, 7), inits = inits)
  expect_identical(seeded$chain1, seeded$chain2)

  mcmc <- quiet_mcmc(pump_model(), monitors2 = "theta", thin2 = 5)
  expect_identical(
    lapply(fit(), dim), list(samples = c(20L, 2L), samples2 = c(4L, 10L))
  )
  expect_identical(dim(as.list(mcmc$mvSamples2)$theta), c(4L, 10L))
  expect_identical(mcmc$mvSamples2["theta", 4], mcmc$model$theta)
  mcmc$run(10, time = TRUE)
  expect_length(mcmc$getTimes(), 12)
})

test_that("nimbleMCMC() goes from code or a model to draws", {
  code <- quote(for (i in 1:2) {
    x[i] ~ dnorm(0, 1)
    y[i] ~ dnorm(x[i], 1)
  })
  fit <- function(...) quietly(nimbleMCMC(..., ni = 9, nchain = 2, setSeed = 3))
  draws <- fit(code, data = list(y = 1:2), inits = list(x = 1:2))
  expect_identical(dim(draws$chain2), c(9L, 2L))
  model <- quiet_model(code, data = list(y = 1:2))
  expect_identical(fit(model = model, inits = list(x = 1:2)), draws)
})

test_that("monitors record densities, totals and undeclared cells", {
  model <- quiet_model(
    "for (i in 2:3) {
      x[i] ~ dnorm(0, 1); m[i] <- 2 * x[i]; y[i] ~ dnorm(m[i], 1)
    }
    total <- sum(m[2:3])",
    data = list(y = c(NA, 1, 2))
  )
  monitors <- c("x[2]", "total", "logProb_y")
  draws <- run_draws(quiet_mcmc(model, monitors = monitors), 20)
  expect_true(all(is.na(draws[, "x[1]"])))
  expect_equal(draws[, "total"], 2 * (draws[, "x[2]"] + draws[, "x[3]"]))
  expect_equal(draws[, "logProb_y[3]"], dnorm(2, 2 * draws[, "x[3]"], 1, TRUE))
})

test_that("a run needs neither monitors nor samplers", {
  conf <- quiet_conf(pump_model())
  conf$resetMonitors()
  expect_identical(dim(run_draws(quiet_mcmc(conf), 5)), c(5L, 0L))
  conf <- quiet_conf(pump_model(), nodes = NULL)
  expect_message(buildMCMC(conf), "No sampler updates `alpha`")
  expect_equal(c(run_draws(quiet_mcmc(conf), 5)), rep(1, 10))
})

test_that("tuning can be read and set", {
  mcmc <- quiet_mcmc(pump_model())
  mcmc$samplerFunctions[[1L]]$setScale(0.25)
  run_draws(mcmc, 100)
  expect_identical(mcmc$samplerFunctions[[1L]]$scale, 0.25)
  run_draws(mcmc, 1000)
  expect_gt(mcmc$samplerFunctions[[1L]]$scale, 0.25)
})

test_that("counts that start far below their data find the support", {
  set.seed(7)
  model <- nimbleModel(
    nimbleCode(for (i in 1:20) {
      n[i] ~ dpois(3)
      y[i] ~ dbin(0.9, n[i])
    }),
    data = list(y = rep(40, 20)), inits = list(n = rep(2, 20))
  )
  mcmc <- buildMCMC(model, print = FALSE)
  expect_warning(mcmc$run(100), class = "lithe_warning_initial")
  expect_true(all(model$n >= 40 & model$n < 46))
})

test_that("vague priors without inits start at finite densities", {
  code <- nimbleCode({
    tau ~ dgamma(0.001, 0.001)
    for (i in 1:5) {
      u[i] ~ dnorm(0, tau)
      y[i] ~ dpois(exp(u[i]))
    }
  })
  for (seed in 1:4) {
    set.seed(seed)
    model <- nimbleModel(code, data = list(y = c(1, 0, 3, 2, 1)))
    buildMCMC(model, print = FALSE)$run(0)
    expect_true(is.finite(model$getLogProb()))
  }
})
