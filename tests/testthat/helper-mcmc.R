# `code` is quoted, or is statements as text.
quiet_model <- function(code, ...) {
  if (is.character(code)) {
    code <- str2lang(paste(c("{", code, "}"), collapse = "\n"))
  }
  quietly(nimbleModel(code, ...))
}

quiet_conf <- function(model, ...) quietly(configureMCMC(model, ...))

quiet_mcmc <- function(conf, batches = TRUE, ...) {
  quietly(buildMCMC(conf, ...), MCMCbatchSamplers = batches)
}

sampler_names <- function(conf, ...) {
  vapply(conf$getSamplers(...), `[[`, "", "name")
}

run_draws <- function(mcmc, niter, seed = 1, ...) {
  set.seed(seed)
  quietly(mcmc$run(niter, ...))
  as.matrix(mcmc$mvSamples)
}

# Draws after a burn-in, from a run that must leave the stored state whole.
posterior_draws <- function(conf, niter = 10000, batches = TRUE) {
  mcmc <- quiet_mcmc(conf, batches)
  draws <- run_draws(mcmc, niter + 1000, nburnin = 1000)
  expect_fresh_state(mcmc$model)
  draws
}

expect_fresh_state <- function(model) {
  names <- model$getVarNames(includeLogProb = TRUE)
  fresh <- compileNimble(model$newModel(replicate = TRUE))
  fresh$calculate()
  expect_equal(values(model, names), values(fresh, names), tolerance = 1e-12)
}

# Each column's mean is within five batch-means standard errors of the truth,
# and that error is small enough for this to say something. The true
# `variance` puts a floor under the error, for events too rare to be seen.
expect_means <- function(draws, truth, label = "draws", variance = 0) {
  draws <- as.matrix(draws) + 0
  batch <- rep(1:50, each = nrow(draws) / 50)
  error <- apply(rowsum(draws, batch) / (nrow(draws) / 50), 2L, sd) / sqrt(50)
  miss <- abs(colMeans(draws) - truth) /
    pmax(error, sqrt(variance / nrow(draws)), 1e-12)
  spread <- error / (apply(draws, 2L, sd) + 1e-12)
  expect_lt(max(miss), 5, label = paste("Standard errors missed by", label))
  expect_lt(max(spread), 0.1, label = paste("The relative error of", label))
}

expect_moments <- function(draws, mean, variance, ...) {
  expect_means(draws, mean, ...)
  expect_means(sweep(as.matrix(draws), 2L, mean)^2, variance, ...)
}

# `density` is given, up to a constant, at the midpoints of equal intervals.
expect_density <- function(draws, grid, density, ...) {
  cdf <- (cumsum(density) - density / 2) / sum(density)
  uniform <- stats::approx(grid, cdf, draws, rule = 2)$y
  expect_moments(matrix(uniform, NROW(draws)), 0.5, 1 / 12, ...)
}

midpoints <- function(lower, upper, n = 20000) {
  lower + (upper - lower) * (seq_len(n) - 0.5) / n
}

# The model's joint log density as a function of `cells`.
joint_density <- function(model, cells) {
  model <- model$newModel(replicate = TRUE)
  function(x) {
    values(model, cells) <- x
    model$calculate()
  }
}

# Differences give the exact gradient and Hessian of a quadratic.
gaussian_posterior <- function(model, cells) {
  f <- joint_density(model, cells)
  unit <- diag(length(cells))
  up <- apply(unit, 1L, f)
  pairs <- Vectorize(function(i, j) f(unit[i, ] + unit[j, ]))
  both <- outer(seq_along(cells), seq_along(cells), pairs)
  covariance <- solve(outer(up, up, `+`) - both - f(0 * up))
  gradient <- (up - apply(-unit, 1L, f)) / 2
  list(mean = drop(covariance %*% gradient), variance = diag(covariance))
}

# `support` lists each cell's values, by name.
enumerated_posterior <- function(model, support) {
  states <- as.matrix(expand.grid(support))
  weight <- exp(apply(states, 1L, joint_density(model, names(support))))
  list(states = states, weight = weight / sum(weight))
}

pump_model <- function() {
  quiet_model(
    quote({
      alpha ~ dexp(1.0)
      beta ~ dgamma(0.1, 1.0)
      for (i in 1:N) {
        theta[i] ~ dgamma(alpha, beta)
        lambda[i] <- theta[i] * t[i]
        x[i] ~ dpois(lambda[i])
      }
    }),
    constants = list(
      N = 10, t = c(94.3, 15.7, 62.9, 126, 5.24, 31.4, 1.05, 1.05, 2.1, 10.5)
    ),
    data = list(x = c(5, 1, 5, 14, 3, 19, 1, 1, 4, 22)),
    inits = list(alpha = 1, beta = 1, theta = rep(0.1, 10))
  )
}
