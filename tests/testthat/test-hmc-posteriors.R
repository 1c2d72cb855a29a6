for (type in c("NUTS", "barker")) {
  niter <- if (type == "NUTS") 10000 else 50000
  named <- function(text) paste(type, text)

  test_that(named("samples a correlated normal"), {
    covariance <- ridge_covariance(7)
    conf <- gradient_conf(normal_model(covariance), "x", type)
    draws <- posterior_draws(conf, niter)
    expect_moments(draws, 1:7, diag(covariance))
    whitened <- sweep(draws, 2L, 1:7) %*% solve(chol(covariance))
    expect_moments(whitened, 0, 1)
  })

  test_that(named("respects bounds and truncation"), {
    model <- quiet_model(
      c(
        "a ~ dgamma(2, 3)", "b ~ dbeta(2, 5)", "c ~ dunif(-3, 7)",
        "d ~ T(dnorm(0, 1), 1, )", "e ~ T(dnorm(0, 1), , -0.5)"
      ),
      inits = list(a = 1, b = 0.5, c = 0, d = 2, e = -1)
    )
    draws <- posterior_draws(gradient_conf(model, letters[1:5], type), niter)
    uniform <- cbind(
      pgamma(draws[, "a"], 2, 3), pbeta(draws[, "b"], 2, 5),
      punif(draws[, "c"], -3, 7), pnorm(-draws[, "d"]) / pnorm(-1),
      pnorm(draws[, "e"]) / pnorm(-0.5)
    )
    expect_moments(uniform, 0.5, 1 / 12)
  })

  test_that(named("follows a bound that another sampler moves"), {
    model <- quiet_model(
      c("top ~ dgamma(5, 1)", "x ~ dunif(0, top)"),
      inits = list(top = 4, x = 1)
    )
    apart <- gradient_conf(model, "x", type, c("top", "x"))
    apart$addSampler("top", "slice")
    for (conf in list(apart, gradient_conf(model, c("top", "x"), type))) {
      draws <- posterior_draws(conf, niter)
      uniform <- cbind(pgamma(draws[, "top"], 5), draws[, "x"] / draws[, "top"])
      expect_moments(uniform, 0.5, 1 / 12)
    }
  })

  test_that(named("samples a Dirichlet node"), {
    model <- quiet_model(
      c("p[1:4] ~ ddirch(alpha[1:4])", "y[1:4] ~ dmulti(p[1:4], 10)"),
      constants = list(alpha = c(1, 2, 0.8, 3)),
      data = list(y = c(5, 0, 1, 4)), inits = list(p = rep(0.25, 4))
    )
    mean <- c(6, 2, 1.8, 7) / 16.8
    draws <- posterior_draws(gradient_conf(model, "p", type), niter)
    expect_moments(draws, mean, mean * (1 - mean) / 17.8)
  })

  test_that(named("samples a Wishart node"), {
    y <- matrix(c(1, -0.5, 0.3, 2, 0.8, -1, 0.1, 1.2), 4)
    rate <- matrix(c(2, 0.5, 0.5, 1), 2)
    model <- quiet_model(
      c(
        "w[1:2, 1:2] ~ dwish(rate[1:2, 1:2], 4)",
        "for (i in 1:4) y[i, 1:2] ~ dmnorm(zero[1:2], w[1:2, 1:2])"
      ),
      constants = list(rate = rate, zero = c(0, 0)), data = list(y = y),
      inits = list(w = diag(2))
    )
    scale <- solve(rate + crossprod(y))
    variance <- 8 * (scale^2 + outer(diag(scale), diag(scale)))
    draws <- posterior_draws(gradient_conf(model, "w", type), niter)
    expect_moments(draws, 8 * c(scale), c(variance))
  })

  test_that(named("shares its targets with other samplers"), {
    covariance <- matrix(c(1, 0.6, 0.3, 0.6, 2, 0.5, 0.3, 0.5, 1), 3)
    conf <- gradient_conf(normal_model(covariance), "x[1:2]", type)
    conf$addSampler("x[2]", "RW")
    conf$addSampler("x[2:3]", type)
    expect_moments(posterior_draws(conf, niter), 1:3, diag(covariance))
  })

  test_that(named("runs inside a user's sampler"), {
    inner <- get(paste0("sampler_", type))
    wrapper <- nimbleFunction(
      contains = sampler_BASE,
      setup = function(model, mvSaved, target, control) {
        sampler <- inner(model, mvSaved, target, control)
      },
      run = function() sampler$run(),
      methods = list(reset = function() sampler$reset())
    )
    model <- quiet_model(
      c("a ~ dnorm(0, 1)", "b ~ dnorm(a, 1)", "y ~ dnorm(b, 1)"),
      data = list(y = 3), inits = list(a = 0, b = 0)
    )
    conf <- gradient_conf(model, "a", type, c("a", "b"))
    conf$addSampler("b", wrapper)
    mcmc <- quietly(compileNimble(quiet_mcmc(conf)))
    expect_moments(run_draws(mcmc, 11000, nburnin = 1000), 1:2, 2 / 3)
  })
}

test_that("NUTS works beside discrete and predictive nodes", {
  model <- quiet_model(
    c(
      "z ~ dbern(0.3)", "x ~ dnorm(2 * z, 1)", "twice <- 2 * x",
      "y ~ dnorm(twice, sd = 2)", "later ~ dnorm(twice, 1)"
    ),
    data = list(y = 3), inits = list(z = 0, x = 0)
  )
  conf <- configureHMC(model, monitors = c("x", "z", "later"), print = FALSE)
  expect_equal(sampler_names(conf), c("NUTS", "binary", "posterior_predictive"))
  weight <- c(0.7, 0.3) * dnorm(1.5, c(0, 2), sqrt(2))
  z <- weight[[2L]] / sum(weight)
  spread <- z * (1 - z)
  expect_moments(
    posterior_draws(conf), c(1.5 + 2 * z, 0.75 + z, z),
    c(3 + 4 * spread, 0.5 + spread, spread)
  )
})

test_that("directions fitted from fewer draws than coordinates are sound", {
  model <- quiet_model(
    c("m ~ dnorm(0, 1)", "for (i in 1:200) x[i] ~ dnorm(m, sd = 0.2)"),
    inits = list(m = 0, x = rep(c(-0.2, 0.2), 100))
  )
  mcmc <- quiet_mcmc(gradient_conf(model, c("m", "x")))
  draws <- run_draws(mcmc, 5500, nburnin = 500)
  expect_gt(mcmc$samplerFunctions[[1]]$rank, 0)
  expect_moments(draws[, "m"], 0, 1)
  expect_means(rowSums((draws[, -1L] - draws[, "m"])^2) / 0.04, 200)
})

test_that("NUTS is exact with a poor step or a shallow tree", {
  model <- quiet_model("x ~ dgamma(2, 1)", inits = list(x = 1))
  for (step in c(0.3, 1.3)) {
    conf <- gradient_conf(
      model, "x",
      adaptive = FALSE, epsilon = step, maxTreeDepth = 3
    )
    expect_moments(pgamma(posterior_draws(conf, 50000), 2), 0.5, 1 / 12)
  }
})

test_that("a power of zero and a negative square leave gradients finite", {
  model <- quiet_model(
    c(
      "h ~ dgamma(4, 3)", "for (i in 1:2) y[i] ~ dnorm(pow(dose[i], h), 1)",
      "k ~ dnorm(0, 1)", "v ~ dnorm((-2 - k)^2, 1)"
    ),
    constants = list(dose = c(0, 2)), data = list(y = c(0.2, 2.6), v = 5),
    inits = list(h = 1, k = 0)
  )
  draws <- posterior_draws(configureHMC(model, print = FALSE))
  h <- midpoints(0, 5)
  k <- midpoints(-2, 3)
  expect_density(draws[, "h"], h, dgamma(h, 4, 3) * dnorm(2.6, 2^h))
  expect_density(draws[, "k"], k, dnorm(k) * dnorm(5, (2 + k)^2))
})
