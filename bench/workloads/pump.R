# Ten pumps' failure counts (Gaver and O'Muircheartaigh, 1987): tiny and mostly
# conjugate.
list(
  code = quote({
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
  inits = list(alpha = 1, beta = 1, theta = rep(0.1, 10)),
  monitors = c("alpha", "beta"),
  niter = 200000,
  stan_draws = 50000
)
