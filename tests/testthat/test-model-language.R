test_that("a loop whose start is past its end declares nothing", {
  model <- model_of(
    {
      for (i in 1:3) for (t in (first[i] + 1):3) y[i, t] ~ dbern(0.3)
      for (k in 1:extra) bonus[k] ~ dnorm(0, 1)
    },
    list(first = c(1, 3, 2), extra = 0),
    list(y = rbind(c(NA, 1, 0), NA, c(NA, NA, 1)))
  )
  expect_identical(model$getNodeNames(), c("y[1, 2]", "y[1, 3]", "y[3, 3]"))
  expect_equal(model$calculate(), 2 * log(0.3) + log(0.7))
})

test_that("a model may be empty", {
  model <- model_of(for (i in 1:0) x[i] ~ dnorm(0, 1))
  expect_identical(model$calculate(), 0)
  expect_identical(model$getNodeNames(), character())
  expect_identical(model$getVarNames(), character())
  expect_null(compileNimble(model)$simulate())
  expect_identical(unserialize(serialize(model, NULL))$calculate(), 0)
})

test_that("the colon binds as in R in brackets, and last in a loop header", {
  model <- model_of(
    for (q in 1:n + 1) total[q] <- sum(rain[(q - 1) * 3 + 1:3]), list(n = 2),
    inits = list(rain = c(2, 3, 5, 7, 11, 13, 17, 19, 23))
  )
  expect_identical(model$total, c(10, 31, 59))
  expect_identical(model$getDependencies("rain[6]"), "total[2]")
})

test_that("one expression in two loops keeps its own dependencies", {
  wait <- c(0.7, 2.1, 0.2, 1.4, 3.3)
  model <- model_of(
    {
      for (j in 1:2) wait[j] ~ dgamma(2, sqrt(pace[j]) + 1)
      for (j in 3:5) wait[j] ~ dgamma(2, sqrt(pace[j]) + 1)
    },
    data = list(wait = wait),
    inits = list(pace = rep(1, 5))
  )
  for (j in 1:5) {
    model$pace[j] <- j / 2
    nodes <- model$getDependencies(sprintf("pace[%d]", j))
    expect_identical(nodes, sprintf("wait[%d]", j))
    want <- dgamma(wait[j], 2, sqrt(j / 2) + 1, log = TRUE)
    expect_equal(model$calculate(nodes), want)
  }
})

test_that("links stand on the left of either arrow", {
  model <- model_of(
    {
      logit(p) ~ dnorm(0, 1)
      log(a) <- p
      probit(b) <- p
      cloglog(c) <- p
    },
    inits = list(logit_p = 0)
  )
  expect_equal(
    values(model, c("p", "a", "b", "c")),
    c(0.5, exp(0.5), pnorm(0.5), 1 - exp(-exp(0.5)))
  )
})

test_that("`if` reads constants, the caller's variables and loop indices", {
  wide <- FALSE
  code <- nimbleCode({
    if (wide) s <- 10 else s <- 1
    for (i in 1:3) if (i < cut) x[i] <- s else x[i] <- -s
  })
  expect_identical(nimbleModel(code, list(cut = 3))$x, c(1, 1, -1))
  expect_identical(nimbleModel(code, list(cut = 1, wide = TRUE))$s, 10)
})

test_that("loops may run over listed values, and code may come in pieces", {
  piece <- nimbleCode(for (i in c(3, 1)) x[i] <- i)
  expect_identical(nimbleModel(nimbleCode(piece, x[2] <- 0))$x, c(1, 0, 3))
})

test_that("slices may be ragged, down to one element", {
  model <- model_of(
    for (i in 1:2) {
      q[i, 1:n[i]] <- p[i, 1:n[i]] * 2
      y[i] ~ dcat(q[i, 1:n[i]])
      z[i, 1:n[i]] ~ dmnorm(q[i, 1:n[i]], prec[1:n[i], 1:n[i]])
    },
    list(n = 1:2, p = matrix(1, 2, 2), prec = diag(2)),
    list(y = 1:2, z = matrix(2, 2, 2))
  )
  expect_identical(model$expandNodeNames("q"), c("q[1, 1:1]", "q[2, 1:2]"))
  expect_equal(model$calculate(), log(0.5) + 3 * dnorm(0, log = TRUE))
})

test_that("a logical index may differ by instance", {
  model <- model_of(
    for (j in 1:2) total[j] <- sum(x[g[1:3] == j]), list(g = c(2, 1, 2)),
    inits = list(x = c(1, 10, 100))
  )
  expect_identical(model$total, c(10, 101))
})

test_that("values may come as factors, data frames and one-column matrices", {
  model <- model_of(
    for (i in 1:2) y[i] ~ dnorm(u[g[i]] + x[i, 2], 1),
    list(
      g = factor(c("b", "a")), x = data.frame(a = 0, b = 1:2), y = matrix(3:4)
    ),
    inits = list(u = c(1, 2))
  )
  expect_identical(model$isData("y"), c(TRUE, TRUE))
  expect_equal(model$calculate(), sum(dnorm(3:4, 3, log = TRUE)))
})

test_that("`dimensions` sizes a variable that nothing else does", {
  model <- model_of(y <- sum(x[, 1]), dimensions = list(x = c(3, 2)))
  expect_identical(model$x, matrix(NA_real_, 3, 2))
})

test_that("densities at the edge of their support are never NaN", {
  model <- model_of(
    {
      x[1] ~ dbin(one, 6)
      x[2] ~ dbin(nil, 6)
      x[3] ~ dbin(one, nil)
      x[4] ~ dpois(nil)
      x[5] ~ dbern(one)
      x[6] ~ dnegbin(one, 3)
      x[7] ~ dbeta(one, 4)
      x[8] ~ dgamma(one, 2.5)
      x[9] ~ dweib(one, 2)
      x[10] ~ dbin(one, 6)
      x[11] ~ dpois(nil)
      x[12] ~ dlnorm(nil, one)
      x[13] ~ dcat(p[1:3])
      tally[1:3] ~ dmulti(p[1:3], 4)
      mix[1:3] ~ ddirch(c(1, 2, 2))
    },
    inits = list(one = 1, nil = 0, p = c(0.25, 0, 0.75)),
    data = list(
      x = c(6, 0, 0, 0, 1, 0, 0, 0, 0, 5, 2, 0, 2), tally = c(1, 0, 3),
      mix = c(0, 0.4, 0.6)
    )
  )
  expect_equal(model$logProb_x, log(c(rep(1, 6), 4, 2.5, 2, rep(0, 4))))
  expect_equal(model$logProb_tally, log(0.75^3))
  expect_equal(model$logProb_mix, log(24 * 0.4 * 0.6))
})

draws_of <- function(model, nodes, count) {
  replicate(count, {
    model$simulate(nodes)
    values(model, nodes)
  })
}

test_that("tiny Dirichlet concentrations give points of the simplex", {
  set.seed(119)
  p <- c(1, 3, 4) / 8
  model <- model_of(x[1:3] ~ ddirch(alpha[1:3]), list(alpha = p * 8e-4))
  draws <- draws_of(model, "x", 2000)
  expect_equal(colSums(draws), rep(1, 2000), tolerance = 1e-12)
  expect_gte(min(draws), 0)
  expect_lt(max(abs(rowMeans(draws) - p) / sqrt(p * (1 - p) / 2000)), 5)
})

test_that("truncation works far into the tails", {
  set.seed(109)
  model <- model_of(
    {
      x[1] ~ T(dnorm(0, sd = 1), 11, Inf)
      x[2] ~ T(dnorm(0, sd = 1), -Inf, -42)
      x[3] ~ T(dbeta(1, 50), 0.6, 1)
      x[4] ~ T(dexp(1), 800, 802)
    },
    inits = list(x = c(11.1, -42.01, 0.61, 800.5))
  )
  log_tail <- pnorm(c(-11, -42), log.p = TRUE)
  expect_equal(model$logProb_x, c(
    dnorm(c(11.1, 42.01), log = TRUE) - log_tail,
    log(50) + 49 * log(0.39) - 50 * log(0.4), -0.5 - log(1 - exp(-2))
  ))
  draws <- draws_of(model, "x", 1000)
  expect_true(all(draws >= c(11, -Inf, 0.6, 800)))
  expect_true(all(draws <= c(Inf, -42, 1, 802)))
  mills <- exp(dnorm(c(11, 42), log = TRUE) - log_tail)
  means <- c(mills * c(1, -1), 0.6 + 0.4 / 51, 801 - 2 / (exp(2) - 1))
  errors <- c(0.089, 0.024, 0.0077, 0.53) / sqrt(1000)
  expect_lt(max(abs(rowMeans(draws) - means) / errors), 5)
})
