# A model from code written in place.
model_of <- function(code, ...) quietly(nimbleModel(substitute(code), ...))

expect_refusal <- function(expr, kind, ...) {
  error <- expect_error(expr, class = paste0("lithe_error_", kind))
  for (text in c(...)) expect_match(conditionMessage(error), text, fixed = TRUE)
}

# A small hierarchy with a covariate, a missing response and a total.
small_model <- function() {
  model_of(
    {
      mu ~ dnorm(0, 1)
      s ~ dunif(0, 5)
      for (i in 1:3) {
        x[i] ~ dnorm(mu, sd = s)
        e[i] <- x[i] * w[i]
        y[i] ~ dnorm(e[i], 1)
      }
      z[1:2] ~ dmnorm(x[1:2], prec[1:2, 1:2])
      total <- sum(y[1:3])
    },
    constants = list(prec = diag(2)), data = list(y = c(1, 2, NA)),
    inits = list(mu = 0, s = 2, x = 1:3, w = 3:1, y = c(0, 0, 5), z = c(0, 0))
  )
}

small_log_density <- function(mu = 0) {
  dnorm(mu, log = TRUE) - log(5) + sum(
    dnorm(1:3, mu, 2, log = TRUE), dnorm(c(1, 2, 5), c(3, 4, 3), log = TRUE),
    dnorm(0, 1:2, log = TRUE)
  )
}

# `name[1:n, 1:m]`, to hold `value`.
slice_for <- function(name, value) {
  if (length(value) == 1L) {
    return(as.name(name))
  }
  ranges <- lapply(extents_of(value), function(n) call(":", 1, n))
  as.call(c(as.name("["), as.name(name), ranges))
}
