test_that("a saved MCMC gives the draws of an unbroken run", {
  for (type in c("NUTS", "barker")) {
    build <- function() {
      conf <- gradient_conf(
        pump_model(), c("alpha", "theta"), type,
        warmupMode = "iterations", warmup = 300
      )
      conf$addSampler("beta", "slice")
      quiet_mcmc(conf)
    }
    whole <- run_draws(build(), 500)
    mcmc <- build()
    run_draws(mcmc, 37)
    for (niter in c(100, 200, 163)) {
      mcmc <- unserialize(serialize(mcmc, NULL))
      quietly(mcmc$run(niter, reset = FALSE))
    }
    expect_identical(as.matrix(mcmc$mvSamples), whole)
  }
})

test_that("a lone sampler resumes without the gradient that it had kept", {
  build <- function() pump_hmc(warmupMode = "iterations", warmup = 100)
  mcmc <- build()
  run_draws(mcmc, 60)
  quietly(mcmc$run(140, reset = FALSE))
  expect_identical(as.matrix(mcmc$mvSamples), run_draws(build(), 200))
})

test_that("a continued run sees new values and new data", {
  model <- quiet_model(
    c("x ~ dnorm(0, 1)", "y ~ dnorm(x, 1)"),
    data = list(y = 0), inits = list(x = 0)
  )
  mcmc <- quiet_mcmc(gradient_conf(model, "x"))
  run_draws(mcmc, 1000)
  model$y <- 4
  draws <- run_draws(mcmc, 5050, nburnin = 50, reset = FALSE, resetMV = TRUE)
  expect_moments(draws, 2, 0.5)
})

test_that("NUTS keeps the nodes that have not become data", {
  model <- pump_model()
  mcmc <- quietly(buildHMC(model, print = FALSE))
  model$setData(alpha = 0.7)
  expect_equal(unique(run_draws(mcmc, 200)[, "alpha"]), 0.7)
  expect_length(mcmc$samplerFunctions, 1)
  expect_length(mcmc$samplerFunctions[[1]]$M, 11)
})

test_that("the warm-up follows its mode, and then tuning is fixed", {
  warmup <- function(nburnin, ...) {
    mcmc <- pump_hmc(...)
    run_draws(mcmc, 200, nburnin = nburnin)
    sampler <- mcmc$samplerFunctions[[1]]
    expect_equal(sum(sampler$treeDepths), 200 - sampler$nwarmup)
    run_draws(mcmc, 50, reset = FALSE)
    tuned <- c("epsilon", "M", "rank")
    expect_identical(mcmc$samplerFunctions[[1]][tuned], sampler[tuned])
    sampler$nwarmup
  }
  expect_equal(warmup(0), 100)
  expect_equal(warmup(1), 1)
  expect_equal(warmup(30), 30)
  expect_equal(warmup(0, warmupMode = "burnin"), 0)
  expect_equal(warmup(30, warmupMode = "fraction", warmup = 0.25), 50)
  expect_equal(warmup(30, warmupMode = "iterations", warmup = 170), 170)
  expect_equal(warmup(30, adaptive = FALSE), 0)
})

test_that("the step and the metric adapt only if asked to", {
  tuned <- function(...) {
    mcmc <- pump_hmc(epsilon = 0.1, M = 1:12, ...)
    run_draws(mcmc, 400)
    mcmc$samplerFunctions[[1]]
  }
  expect_equal(tuned(adaptEpsilon = FALSE)$epsilon, 0.1)
  expect_equal(tuned(adaptM = FALSE)$M, 1:12)
  expect_lt(tuned(delta = 0.99)$epsilon, tuned(delta = 0.6)$epsilon / 1.5)
})

test_that("the metric finds scales, and directions only where they pay", {
  tuned <- function(covariance, ...) {
    mcmc <- quiet_mcmc(gradient_conf(normal_model(covariance), "x", ...))
    run_draws(mcmc, 1500, nburnin = 500)
    mcmc$samplerFunctions[[1]]
  }
  independent <- tuned(diag(10^(-4:4)))
  expect_equal(independent$M * 10^(-4:4), rep(1, 9), tolerance = 1e-6)
  expect_equal(independent$rank, 0)
  diagonal <- tuned(ridge_covariance(20), maxRank = 0)
  expect_equal(diagonal$rank, 0)
  expect_gt(tuned(ridge_covariance(20))$rank, 0)
  expect_lt(tuned(ridge_covariance(20))$numGradients, diagonal$numGradients)
})

test_that("divergences and short trees are counted and reported", {
  notes <- function(mcmc, ...) {
    set.seed(1)
    withNimbleOptions(list(verbose = TRUE), capture_messages(mcmc$run(20, ...)))
  }
  wild <- pump_hmc(adaptive = FALSE, epsilon = 100)
  both <- c(notes(wild), notes(wild, reset = FALSE))
  expect_length(both, 2)
  expect_match(both, "`alpha`.*20 of 20 .* diverged")
  expect_equal(wild$samplerFunctions[[1]]$numDivergences, 40)
  slow <- pump_hmc(adaptive = FALSE, epsilon = 1e-4, maxTreeDepth = 2)
  expect_match(notes(slow), "20 of 20 .* cut short")
  expect_equal(
    slow$samplerFunctions[[1]][c("numTimesMaxTreeDepth", "treeDepths")],
    list(numTimesMaxTreeDepth = 20, treeDepths = c(0, 20))
  )
  silent <- pump_hmc(adaptive = FALSE, epsilon = 100, messages = FALSE)
  expect_length(notes(silent), 0)
})

test_that("values that round to a bound do not stick there", {
  model <- quiet_model("p ~ dbeta(2, 0.2)", inits = list(p = 0.5))
  draws <- posterior_draws(gradient_conf(model, "p"))
  expect_means(draws, 2 / 2.2)
})

test_that("the warm-up recovers from a start that is very far out", {
  model <- quiet_model(
    c("a ~ dflat()", "y ~ dpois(exp(a))"),
    data = list(y = 5), inits = list(a = 200)
  )
  expect_moments(exp(posterior_draws(gradient_conf(model, "a"))), 5, 5)
})

test_that("a start with no gradient names the node", {
  model <- quiet_model(
    c("x ~ dunif(0, 1)", "y ~ dnorm(x, 1)"),
    data = list(y = 1), inits = list(x = 0)
  )
  mcmc <- quietly(buildHMC(model, print = FALSE))
  expect_error(run_draws(mcmc, 10), "`x`", class = "lithe_error")
})

test_that("a fault in a user's function stops the run, which can go on", {
  guarded <- nimbleFunction(run = function(x = double(0), most = double(0)) {
    returnType(double(0))
    if (x > most) nimStop("too far")
    return(2 * x)
  })
  model <- quiet_model(
    c("x ~ dnorm(0, 1)", "y ~ dnorm(guarded(x, most), 1)"),
    data = list(y = 2), inits = list(x = 0, most = 1), userEnv = environment()
  )
  mcmc <- quiet_mcmc(gradient_conf(model, "x"))
  expect_error(run_draws(mcmc, 1000), "too far")
  expect_lte(model$x, 1)
  model$most <- Inf
  draws <- run_draws(mcmc, 5500, nburnin = 500, reset = FALSE, resetMV = TRUE)
  expect_moments(draws, 0.8, 0.2)
})

test_that("bad options and discrete targets are refused", {
  bad <- list(
    delta = 1, maxTreeDepth = 21, warmupMode = "all", M = 1:2, epsilon = -1,
    adaptive = NA, maxRank = -1
  )
  for (name in names(bad)) {
    expect_error(do.call(pump_hmc, bad[name]), name, class = "lithe_error")
  }
  expect_error(
    pump_hmc(warmupMode = "fraction", warmup = 2), "warmup",
    class = "lithe_error_argument"
  )
  model <- quiet_model(c("n ~ dpois(3)", "y ~ dnorm(n, 1)"), data = list(y = 1))
  expect_error(addHMC(quiet_conf(model), "n"), class = "lithe_error_sampler")
  expect_error(quiet_mcmc(gradient_conf(model, "n")), class = "lithe_error")
})

test_that("addHMC() adds or replaces, and configureHMC() takes some nodes", {
  conf <- quiet_conf(pump_model())
  expect_output(addHMC(conf, "theta", replace = TRUE), "NUTS sampler: theta")
  addHMC(conf, "alpha", "NUTS_classic", print = FALSE, delta = 0.9)
  expect_equal(sampler_names(conf, "alpha"), c("RW", "NUTS"))
  expect_equal(conf$getSamplers(4)[[1]]$control$delta, 0.9)
  some <- configureHMC(pump_model(), c("beta", "theta[2:3]"), print = FALSE)
  expect_setequal(
    some$getSamplers()[[1]]$target, c("beta", "theta[2]", "theta[3]")
  )
})

test_that("nimbleHMC() goes from code to chains", {
  fit <- quietly(nimbleHMC(
    nimbleCode({
      rate ~ dgamma(2, 1)
      y ~ dpois(rate)
    }),
    data = list(y = 4), niter = 5500, nburnin = 500, nchains = 2,
    setSeed = TRUE
  ))
  expect_named(fit, c("chain1", "chain2"))
  expect_moments(fit$chain2, 3, 1.5)
})

test_that("barker takes each form of proposal", {
  covariance <- matrix(c(1, 0.8, 0.8, 4), 2)
  controls <- list(
    list(adaptCov = FALSE), list(bimodal = FALSE),
    list(adaptive = FALSE, propCov = covariance),
    list(adaptScaleOnly = TRUE, propCov = c(1, 4))
  )
  for (control in controls) {
    conf <- quiet_conf(normal_model(covariance), nodes = NULL, monitors = "x")
    conf$addSampler("x", sampler_barker, control)
    mcmc <- quiet_mcmc(conf)
    expect_moments(run_draws(mcmc, 21000, nburnin = 1000), 1:2, c(1, 4))
    if (is.null(control$propCov)) next
    expect_equal(mcmc$samplerFunctions[[1]]$propCov, control$propCov)
  }
})
