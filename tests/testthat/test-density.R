# The density's integral over the free scale, about the origin. With no data it
# is 1 only if the Jacobian is right.
total_mass <- function(density, half_width, n) {
  axis <- seq(-half_width, half_width, length.out = n)
  grid <- as.matrix(expand.grid(rep(list(axis), length(density$par))))
  sum(exp(apply(grid, 1L, density$fn))) * diff(axis)[[1L]]^ncol(grid)
}

test_that("every change of scale keeps the total probability", {
  spread <- matrix(c(2, 0.5, 0.5, 1), 2)
  cases <- list(
    list("x ~ dgamma(3, 2)", 1), list("x ~ dbeta(2, 3)", 0.5),
    list("x ~ T(dnorm(0, 1), , -1)", -2), list("x ~ T(dt(0, 1, 9), 1, 3)", 2),
    list("x[1] ~ dgamma(3, 2); x[2] ~ T(dnorm(0, 1), -x[1], x[1])", c(1, 0)),
    list("x[1] ~ dnorm(0, 1); e <- x[1] / 2; x[2] ~ T(dnorm(0, 1), e, )", 0:1),
    list("x[1:3] ~ ddirch(c(2, 3, 4))", 1:3 / 6),
    list("x[1:2, 1:2] ~ dlkj_corr_cholesky(2, 2)", diag(2)),
    list("x[1:3, 1:3] ~ dlkj_corr_cholesky(3, 3)", diag(3), 3, 19),
    list("x[1:2, 1:2] ~ dwish(s[1:2, 1:2] * 6, 8)", spread, 2.4, 29)
  )
  for (case in cases) {
    inits <- list(x = case[[2L]])
    model <- quiet_model(case[[1L]], list(s = spread), inits = inits)
    density <- logDensity(model)
    grid <- c(case[-(1:2)], 14, 75)
    mass <- total_mass(density, grid[[1L]], grid[[2L]])
    expect_equal(mass, 1, tolerance = 2e-3, label = case[[1L]])
    expect_equal(density$values(density$par), c(model$x), ignore_attr = TRUE)
    expect_derivatives(density, case[[1L]], density$par + 0.1)
  }
})

test_that("the density is the model's, with the Jacobian", {
  model <- small_model()
  density <- logDensity(model, c("mu", "x"))
  wanted <- model$calculate(model$getDependencies(c("mu", "x")))
  expect_equal(density$fn(density$par), wanted)
  expect_named(density$par, c("mu", "x[1]", "x[2]", "x[3]"))
  whole <- logDensity(model)
  expect_equal(whole$fn(whole$par), model$calculate() + log(2 * 3 / 5))
  density$fn(1:4)
  expect_equal(model$mu, 0)
})

test_that("derivatives pass through recursions, indices and ragged slices", {
  set.seed(1)
  model <- quiet_model(
    c(
      "rho ~ dunif(-1, 1); h[1] <- rho",
      "for (t in 2:9) h[t] <- tanh(rho * h[t - 1] + e[t])",
      "for (t in 1:9) { e[t] ~ dnorm(0, 1); k[t] ~ dcat(p[1:3]) }",
      "p[1:3] ~ ddirch(c(2, 2, 2))",
      "for (j in 1:3) for (l in 1:2) b[j, l] ~ dnorm(rho, 1)",
      "for (t in 1:9) {",
      "  y[t] ~ dnorm(h[t] + b[k[t], 1] + sum(e[1:t]^2) / 9, exp(h[10 - t]))",
      "  z[t, 1:2] ~ dmnorm(b[k[t], 1:2], cov = s[1:2, 1:2])",
      "  u[t] ~ dbern(ilogit(inprod(b[1:3, 2], w[t, 1:3]) + e[g[t]]))",
      "}",
      "s[1:2, 1:2] ~ dinvwish(i[1:2, 1:2], 4)"
    ),
    list(w = matrix(rnorm(27), 9), g = sample(9, replace = TRUE), i = diag(2)),
    list(y = rnorm(9), z = matrix(rnorm(18), 9), u = rbinom(9, 1, 0.5)),
    list(
      rho = 0.4, e = rnorm(9), k = rep(1:3, 3), p = 1:3 / 6,
      b = matrix(rnorm(6), 3), s = diag(2) + 0.3
    )
  )
  expect_derivatives(logDensity(model), "a tangled model")
  expect_derivatives(logDensity(model, c("e[2:3]", "b[2, 1]")), "a part of it")
})

test_that("a zero that has no effect passes on no infinite slope", {
  model <- quiet_model(
    "r ~ dexp(1); for (i in 1:9) y[i] ~ dpois(z[i] * r + sqrt(z[i] * r))",
    list(z = rep(0:1, length = 9)), list(y = rep(c(0, 2), length = 9)),
    list(r = 2)
  )
  expect_derivatives(logDensity(model), "a zero rate")
})

test_that("the density follows the model's data, and survives being saved", {
  model <- quiet_model(
    "for (i in 1:2) { m[i] ~ dflat(); y[i] ~ dnorm(m[g[i]], 1) }",
    data = list(y = 1:2, g = 1:2), inits = list(m = c(0, 0))
  )
  density <- logDensity(model)
  expect_equal(density$gr(c(0, 0)), c("m[1]" = 1, "m[2]" = 2))
  model$setData(y = c(5, 7), g = c(2, 2))
  expect_equal(density$gr(c(0, 0)), c(0, 12), ignore_attr = TRUE)
  restored <- unserialize(serialize(density, NULL))
  expect_equal(restored$he(c(0, 0)), diag(c(0, -2)), ignore_attr = TRUE)
})

test_that("threads change no bit of a large model's gradient", {
  set.seed(1)
  n <- 70000
  x <- rnorm(n)
  g <- sample(50, n, replace = TRUE)
  y <- rpois(n, 2)
  model <- quiet_model(
    c(
      "b ~ dflat(); for (j in 1:50) u[j] ~ dflat()",
      "for (i in 1:n) { e[i] <- b * x[i] + u[g[i]]; y[i] ~ dpois(exp(e[i]))",
      "  z[i] ~ dnorm(e[i], 1) }"
    ),
    list(n = n, x = x, g = g), list(y = y, z = x), list(b = 0.1, u = 1:50 / 50)
  )
  results <- lapply(1:2, function(threads) {
    density <- quietly(logDensity(model), threads = threads)
    c(density$fn(density$par), density$gr(density$par))
  })
  expect_identical(results[[1L]], results[[2L]])
  e <- 0.1 * x + g / 50
  slope <- y - exp(e) + x - e
  expect_equal(
    results[[2L]], c(model$calculate(), sum(slope * x), rowsum(slope, g)),
    ignore_attr = TRUE
  )
})

test_that("what has no gradient is refused by name", {
  model <- quiet_model(
    "k ~ dpois(2); p[1:3] ~ ddirch(c(1, 1, 1)); d <- k + 1",
    inits = list(k = 1, p = 1:3 / 6)
  )
  expect_refusal(logDensity(model, "k"), "derivative", "`k` is discrete")
  expect_refusal(logDensity(model, "p[1:2]"), "derivative", "taken whole")
  expect_refusal(logDensity(model, "d"), "argument", "stochastic")
  expect_refusal(logDensity(model)$fn(1), "argument", "2 numbers")
})
