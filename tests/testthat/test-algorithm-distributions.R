test_that("models call functions of scalars, slices and arrays", {
  weigh <- nimbleFunction(run = function(x = double(1), m = double(2),
                                         k = double(0, default = 2)) {
    returnType(double(1))
    return(k * (m %*% x)[, 1])
  })
  corner <- nimbleFunction(run = function(a = double(3)) {
    returnType(double(0))
    return(a[2, 1, 3] + sum(dim(a) * c(100, 1000, 10000)))
  })
  count <- nimbleFunction(run = function(x = double(1)) {
    returnType(double(0))
    return(length(x) + sum(x))
  })
  m <- matrix(1:6, 3)
  a <- array(1:24, c(2, 4, 3))
  for (native in c(FALSE, TRUE)) {
    model <- quietly(native = native, model_calling(
      {
        v[1:3] <- weigh(x[1:2], m[1:3, 1:2])
        w[1:3] <- 1 + weigh(k = 1, m = m[, ], x = x[2:3])
        s <- corner(a[1:2, 2:3, 1:3])
        for (i in 1:3) r[i] <- count(x[1:i])
      },
      list(weigh = weigh, corner = corner, count = count),
      constants = list(m = m), inits = list(x = c(1, 2, 4), a = a)
    ))
    expect_equal(model$v, c(2 * m %*% c(1, 2)))
    expect_equal(model$w, c(1 + m %*% c(2, 4)))
    expect_equal(model$s, a[2, 2, 3] + 32200)
    expect_equal(model$r, c(2, 5, 10))
  }
})

test_that("a model keeps the functions that it was made with", {
  shift <- nimbleFunction(run = function(x = double(0)) {
    returnType(double(0))
    return(x + 1)
  })
  outer <- nimbleFunction(run = function(x = double(0)) {
    returnType(double(0))
    return(shift(x))
  })
  model <- quietly(nimbleModel(nimbleCode(y <- outer(x)), inits = list(x = 1)))
  shift <- outer <- NULL
  for (copy in list(model, unserialize(serialize(model, NULL)))) {
    copy$x <- 5
    copy$calculate()
    expect_equal(copy$y, 6)
  }
})

test_that("a density alone is a distribution, with its defaults", {
  model <- model_calling(
    {
      x ~ dwait(3)
      y ~ dwait()
    },
    list(dwait = user_exponential),
    inits = list(x = 1, y = 1)
  )
  expect_equal(model$calculate(), sum(dexp(1, 3:2, log = TRUE)))
  expect_equal(model$getParam("y", "rate"), 2)
  expect_error(model$simulate("x"), "rwait")
  expect_equal(model$calculate("y"), dexp(1, 2, log = TRUE))
})

test_that("registration adds parameterisations, support and discreteness", {
  dwait <- user_exponential
  on.exit(deregisterDistributions("dwait"))
  registerDistributions(list(dwait = list(
    BUGSdist = "dwait(rate, scale)", Rdist = "dwait(rate = 1 / scale)",
    altParams = "scale = 1 / rate", range = c(0, Inf), discrete = TRUE
  )))
  model <- quietly(nimbleModel(inits = list(x = 1, y = 1), nimbleCode({
    x ~ dwait(scale = 4)
    y ~ dwait(4)
  })))
  expect_equal(model$calculate(), sum(dexp(1, c(0.25, 4), log = TRUE)))
  expect_equal(model$getParam("y", "scale"), 0.25)
  expect_equal(model$getBound("x", "lower"), 0)
  expect_true(model$isDiscrete("x"))
})

test_that("a user's distribution can be truncated", {
  pwait <- nimbleFunction(run = function(q = double(0), rate = double(0),
                                         lower.tail = integer(0, default = 1),
                                         log.p = integer(0, default = 0)) {
    returnType(double(0))
    return(1 - exp(-rate * q))
  })
  qwait <- nimbleFunction(run = function(p = double(0), rate = double(0),
                                         lower.tail = integer(0, default = 1),
                                         log.p = integer(0, default = 0)) {
    returnType(double(0))
    return(-log(1 - p) / rate)
  })
  model <- model_calling(
    x ~ T(dwait(2), 1, 3),
    list(dwait = user_exponential, pwait = pwait, qwait = qwait),
    inits = list(x = 2)
  )
  ends <- pexp(c(1, 3), 2)
  expect_equal(model$calculate(), log(dexp(2, 2) / diff(ends)))
  model$x <- 0.5
  expect_equal(model$calculate(), -Inf)
  set.seed(1)
  model$simulate()
  set.seed(1)
  expect_equal(model$x, qexp(runif(1, ends[[1]], ends[[2]]), 2))
})

test_that("a ragged vector distribution gives the exact posterior", {
  dcounts <- nimbleFunction(run = function(x = double(1), rate = double(0),
                                           n = double(0), log = logical(0)) {
    returnType(double(0))
    return(sum(dpois(x, rate, log = TRUE)))
  })
  rcounts <- nimbleFunction(run = function(n = integer(0), rate = double(0),
                                           size = double(0)) {
    returnType(double(1))
    return(rpois(size, rate))
  })
  model <- model_calling(
    {
      rate ~ dgamma(1, 1)
      for (i in 1:3) y[i, 1:n[i]] ~ dcounts(rate, n[i])
    },
    list(dcounts = dcounts, rcounts = rcounts),
    constants = list(n = c(1, 3, 2)), inits = list(rate = 1),
    data = list(y = rbind(c(2, NA, NA), c(1, 4, 2), NA))
  )
  draws <- posterior_draws(quiet_conf(model, monitors = c("rate", "y")))
  expect_moments(draws[, c("rate", "y[3, 2]")], c(2, 2), c(0.4, 2.4))
})

test_that("functions that NIMBLE made serve as distributions", {
  made <- list2env(parent = globalenv(), list(nfMethodRCobject = list(
    argInfo = alist(x = double(0), rate = double(0), log = logical(0)),
    returnType = quote(double(0)),
    code = quote({
      declare(i, nimInteger())
      return(log(rate) - rate * x)
    })
  )))
  dwait <- as.function(alist(x = , rate = , log = , NULL), made)
  model <- model_calling(x ~ dwait(3), list(dwait = dwait), inits = list(x = 1))
  expect_equal(model$calculate(), dexp(1, 3, log = TRUE))
})

test_that("an error in a density ends the run, and the MCMC carries on", {
  for (type in c("RW", "slice")) {
    model <- model_calling(
      {
        rate ~ dgamma(1, 1)
        y ~ dwait(rate * unit)
      },
      list(dwait = user_exponential),
      data = list(y = 1e-6), inits = list(rate = 0.01, unit = 1e6)
    )
    mcmc <- quiet_mcmc(with_sampler(quiet_conf(model), "rate", type))
    expect_error(run_draws(mcmc, 5000), "absurd")
    expect_true(all(as.matrix(mcmc$mvSamples) <= 1))
    expect_lte(model$rate, 1)
    expect_fresh_state(model)
    model$unit <- 1
    draws <- run_draws(mcmc, 10000, reset = FALSE, resetMV = TRUE)
    expect_means(draws, 2)
  }
})
