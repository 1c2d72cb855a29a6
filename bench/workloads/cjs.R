# Cormack-Jolly-Seber survival: a ragged chain of latent alive states for each
# animal.
N <- 500 * scale
K <- 10
first <- sample(K - 1, N, replace = TRUE)
survival <- plogis(rnorm(K - 1, 1, 0.4))
y <- matrix(0, N, K)
z <- matrix(NA, N, K)
for (i in seq_len(N)) {
  later <- (first[i] + 1):K
  y[i, first[i]] <- 1
  y[i, later] <- cumprod(rbinom(length(later), 1, survival[later - 1])) *
    rbinom(length(later), 1, 0.45)
  z[i, later] <- 1
}
list(
  code = quote({
    p ~ dunif(0, 1)
    for (t in 1:(K - 1)) {
      phi[t] ~ dunif(0, 1)
    }
    for (i in 1:N) {
      z[i, first[i]] <- 1
      for (t in (first[i] + 1):K) {
        z[i, t] ~ dbern(phi[t - 1] * z[i, t - 1])
        y[i, t] ~ dbern(p * z[i, t])
      }
    }
  }),
  constants = list(N = N, K = K, first = first),
  data = list(y = y),
  inits = list(p = 0.5, phi = rep(0.5, K - 1), z = z),
  monitors = c("p", "phi"),
  niter = 15000,
  stan_draws = 40000
)
