test_that("users' samplers beside built-in ones give the exact posterior", {
  for (targets in list("a", "b[1]", c("a", "b[1]", "b[2]"), "ahead")) {
    mcmc <- compiled_mcmc(with_sampler(linked_conf(), targets, user_walk))
    expect_linked_posterior(run_draws(mcmc, 40000))
    expect_fresh_state(mcmc$model)
  }
})

test_that("all samplers weigh a predictive node that one of them updates", {
  conf <- with_sampler(linked_conf(), "a", user_walk)
  mcmc <- compiled_mcmc(with_sampler(conf, "ahead", "RW"))
  expect_linked_posterior(run_draws(mcmc, 50000))
})

test_that("a sampler finds the model and mvSaved whole, in any order", {
  audit <- nimbleFunction(
    contains = sampler_BASE,
    setup = function(model, mvSaved, target, control) {
      nodes <- c("a", "b", "m", "y")
      worst <- 0
    },
    run = function() {
      stored <- model$getLogProb(nodes)
      saved <- mvSaved["logProb_a", 1][1] + sum(mvSaved["logProb_b", 1]) +
        sum(mvSaved["logProb_y", 1])
      worst <<- max(abs(c(
        worst, mvSaved["m", 1] - model$b - model$a, model$total - sum(model$b),
        model$m - mvSaved["m", 1], stored - saved,
        stored - model$calculate(nodes)
      )))
    },
    methods = list(reset = function() NULL)
  )
  conf <- with_sampler(linked_conf(), "b[1]", user_walk)
  conf$addSampler("a", audit)
  n <- length(conf$getSamplers())
  conf$setSamplerExecutionOrder(c(rbind(n, seq_len(n - 1L))))
  mcmc <- compiled_mcmc(conf)
  expect_linked_posterior(run_draws(mcmc, 30000))
  expect_lt(mcmc$samplerFunctions[[n]]$worst, 1e-12)
})

test_that("a sampler may write deterministic nodes and mvSaved by hand", {
  by_hand <- nimbleFunction(
    contains = sampler_BASE,
    setup = function(model, mvSaved, target, control) {
      own <- c("b[1]", "b[2]")
      below <- c("y[1]", "y[2]")
    },
    run = function() {
      for (i in 1:2) {
        step <- rnorm(1)
        model$b[i] <<- model$b[i] + step
        model$m[i] <<- model$m[i] + step
        ratio <- model$calculateDiff(own[i]) + model$calculateDiff(below[i])
        if (decide(ratio)) {
          mvSaved["b", 1][i] <<- model$b[i]
          mvSaved["m", 1][i] <<- model$m[i]
        } else {
          model$b[i] <<- mvSaved["b", 1][i]
          model$m[i] <<- mvSaved["m", 1][i]
          model$calculate(own[i])
          model$calculate(below[i])
        }
      }
      model$total <<- sum(model$b)
      copy(model, mvSaved, c("total", "b", "y"), row = 1, logProb = TRUE)
    },
    methods = list(reset = function() NULL)
  )
  conf <- with_sampler(linked_conf(), "b", by_hand)
  expect_linked_posterior(run_draws(compiled_mcmc(conf), 30000))
})

test_that("a slice sampler in the style of NIMBLE's papers runs", {
  stepper <- nimbleFunction(
    contains = sampler_BASE,
    setup = function(model, mvSaved, target, control) {
      nodes <- model$getNodeDependencies(target)
      discrete <- model$getNodeInfo()[[target]]$isDiscrete()
    },
    run = function() {
      u <- getLogProb(model, nodes) - rexp(1, 1)
      x0 <- model[[target]] + discrete * runif(1)
      left <- x0 - runif(1, 0, 1) * 8
      right <- left + 8
      x1 <- runif(1, left, right)
      while (height(x1) < u) {
        if (x1 < x0) left <- x1 else right <- x1
        x1 <- runif(1, left, right)
      }
      nimCopy(model, mvSaved, nodes, row = 1, logProb = TRUE)
    },
    methods = list(reset = function() NULL, height = function(x = double()) {
      returnType(double())
      if (discrete) x <- floor(x)
      model[[target]] <<- x
      if (calculate(model, target) == -Inf) {
        return(-Inf)
      }
      return(calculate(model, nodes))
    })
  )
  model <- quiet_model(
    c("n ~ dpois(6)", "y ~ dbin(0.5, n)"),
    data = list(y = 2), inits = list(n = 4)
  )
  mcmc <- compiled_mcmc(with_sampler(quiet_conf(model), "n", stepper))
  expect_moments(run_draws(mcmc, 20000), 5, 3)
})

wrap_builtin <- nimbleFunction(
  contains = sampler_BASE,
  setup = function(model, mvSaved, target, control) {
    inner <- control$make(model, mvSaved, target, list())
  },
  run = function() inner$run(),
  methods = list(reset = function() inner$reset())
)

test_that("users' code can call built-in samplers", {
  conf <- linked_conf()
  with_sampler(conf, "a", wrap_builtin, control = list(make = sampler_slice))
  with_sampler(conf, "b", wrap_builtin, control = list(make = sampler_RW_block))
  expect_linked_posterior(run_draws(compiled_mcmc(conf), 40000))
})

test_that("built-in samplers outside an MCMC weigh all their dependants", {
  model <- quiet_model(
    c("a ~ dnorm(0, 1)", "b ~ dnorm(a, 1)"),
    inits = list(a = 0, b = 4)
  )
  saved <- modelValues(model)
  walk <- compileNimble(sampler_RW(model, saved, "a"))
  set.seed(1)
  draws <- replicate(5000, {
    walk$run()
    walk$model$a
  })
  expect_moments(draws, 2, 0.5)
})

test_that("an uncompiled MCMC runs its users' samplers as R", {
  conf <- with_sampler(quiet_conf(doubled_model()), "mu", user_walk)
  mcmc <- quiet_mcmc(conf)
  expect_moments(run_draws(mcmc, 2000), 12 / 13, 1 / 13)
  expect_equal(mcmc$samplerFunctions[[2]]$calls, 2000)
  expect_fresh_state(mcmc$model)
})

test_that("samplers follow new data, and new observations", {
  conf <- with_sampler(quiet_conf(doubled_model()), "mu", user_walk)
  mcmc <- compiled_mcmc(conf)
  for (y in list(c(0, 0, 1, NA), c(1, 2, 3, 9), c(NA, NA, 3, 1))) {
    mcmc$model$setData(y = y)
    precision <- 1 + 4 * sum(!is.na(y))
    mean <- 2 * sum(y, na.rm = TRUE) / precision
    draws <- run_draws(mcmc, 21000, nburnin = 1000)
    expect_moments(draws, mean, 1 / precision)
  }
})

test_that("samplers are reached, timed and reset through the MCMC", {
  conf <- with_sampler(linked_conf(), "a", user_walk, control = list(scale = 2))
  built <- quiet_mcmc(conf)
  mcmc <- compileNimble(built, project = conf$model)
  other <- compileNimble(built, project = conf$model)
  n <- length(mcmc$samplerFunctions)
  expect_equal(mcmc$samplerFunctions[[n]]$scale, 2)
  mcmc$samplerFunctions[[n]]$scale <- 0
  draws <- run_draws(mcmc, 50, time = TRUE)
  expect_equal(unique(draws[, "a"]), 0)
  expect_length(mcmc$getTimes(), n)
  expect_equal(other$samplerFunctions[[n]]$calls, 0)
  chains <- quietly(runMCMC(other, 20, nchains = 2, setSeed = TRUE))
  expect_false(identical(chains$chain1, chains$chain2))
  expect_equal(other$samplerFunctions[[n]]$calls, 20)
})

test_that("an error in a sampler keeps the draws, and undoes its proposal", {
  in_each_mode(function(make) {
    conf <- with_sampler(quiet_conf(doubled_model()), "mu", user_walk)
    mcmc <- make(quiet_mcmc(conf))
    mcmc$samplerFunctions[[2]]$fuse <- 11
    expect_error(run_draws(mcmc, 100), "The fuse blew.")
    draws <- as.matrix(mcmc$mvSamples)
    expect_equal(nrow(draws), 10)
    expect_equal(mcmc$model$mu, draws[[10]])
    expect_fresh_state(mcmc$model)
    expect_equal(nrow(run_draws(mcmc, 5, reset = FALSE)), 15)
  })
})

test_that("a saved MCMC with users' samplers continues identically", {
  conf <- with_sampler(linked_conf(), "b[1]", user_walk)
  with_sampler(conf, "a", wrap_builtin, control = list(make = sampler_RW))
  mcmc <- compiled_mcmc(conf)
  run_draws(mcmc, 250)
  restored <- unserialize(serialize(mcmc, NULL))
  expect_identical(
    run_draws(restored, 250, seed = 2, reset = FALSE),
    run_draws(mcmc, 250, seed = 3, reset = FALSE)
  )
})

test_that("a sampler may weigh predictive nodes that the others ignore", {
  whole <- nimbleFunction(
    contains = sampler_BASE,
    setup = function(model, mvSaved, target, control) NULL,
    run = function() {
      before <- model$getLogProb()
      model[[target]] <<- rnorm(1, model[[target]], 1)
      if (decide(model$calculate() - before)) {
        copy(model, mvSaved, row = 1, logProb = TRUE)
      } else {
        copy(mvSaved, model, row = 1, logProb = TRUE)
      }
    },
    methods = list(reset = function() NULL)
  )
  naming <- function(model, ...) {
    withNimbleOptions(
      list(getDependenciesIncludesPredictiveNodes = TRUE), user_walk(model, ...)
    )
  }
  for (conf in list(
    with_sampler(linked_conf(), "a", whole),
    with_sampler(linked_conf(), "a", wrap_builtin, list(make = naming))
  )) {
    expect_linked_posterior(run_draws(compiled_mcmc(conf), 1e5))
  }
})

test_that("a saved MCMC needs none of its user's code in a fresh process", {
  mcmc <- compiled_mcmc(with_sampler(linked_conf(), "a", user_walk))
  run_draws(mcmc, 50)
  file <- tempfile(fileext = ".rds")
  script <- tempfile(fileext = ".R")
  on.exit(unlink(c(file, script)))
  saveRDS(mcmc, file)
  writeLines(deparse(bquote({
    .libPaths(.(.libPaths()))
    loadNamespace("lithe")
    mcmc <- readRDS(.(file))
    mcmc$run(50, reset = FALSE)
    saveRDS(as.matrix(mcmc$mvSamples), .(file))
  })), script)
  system2(file.path(R.home("bin"), "Rscript"), shQuote(script), stdout = FALSE)
  expect_identical(readRDS(file), run_draws(mcmc, 50, reset = FALSE))
})

test_that("an interrupt inside a sampler leaves the MCMC usable", {
  press <- function() {
    signalCondition(structure(list(), class = c("interrupt", "condition")))
  }
  call_press <- nimbleRcall(function() NULL, void(), "press")
  impatient <- nimbleFunction(
    contains = sampler_BASE,
    setup = function(model, mvSaved, target, control) calls <- 0,
    run = function() {
      calls <<- calls + 1
      if (calls == 8) {
        model[[target]] <<- 1000
        call_press()
      }
    },
    methods = list(reset = function() NULL)
  )
  conf <- linked_conf()
  conf$addSampler("a", impatient)
  mcmc <- compiled_mcmc(conf)
  expect_true(tryCatch(mcmc$run(20), interrupt = function(condition) TRUE))
  expect_equal(getsize(mcmc$mvSamples), 7)
  expect_lt(mcmc$model$a, 1000)
  expect_fresh_state(mcmc$model)
  expect_equal(nrow(run_draws(mcmc, 5, reset = FALSE)), 12)
})

test_that("a sampler is found by name inside a function", {
  add <- function(conf, sampler_local) conf$addSampler("a", "local")
  environment(add) <- globalenv()
  conf <- quiet_conf(linked_model(), nodes = NULL)
  quietly(add(conf, user_walk))
  expect_equal(sampler_names(conf), "local")
})
