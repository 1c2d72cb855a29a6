# Poisson regression with a random intercept for each group.
G <- 500 * scale
N <- 10 * G
g <- sample(rep(seq_len(G), 10))
X <- matrix(rnorm(N * 3), N)
y <- rpois(N, exp(0.5 + X %*% c(0.3, -0.2, 0.1) + rnorm(G, 0, 0.6)[g]))
list(
  code = quote({
    b0 ~ dnorm(0, 0.04)
    for (k in 1:3) {
      b[k] ~ dnorm(0, 0.04)
    }
    sigma ~ dunif(0, 5)
    tau <- 1 / (sigma * sigma)
    for (j in 1:G) {
      u[j] ~ dnorm(0, tau)
    }
    for (i in 1:N) {
      log(mu[i]) <- b0 + b[1] * X[i, 1] + b[2] * X[i, 2] + b[3] * X[i, 3] +
        u[g[i]]
      y[i] ~ dpois(mu[i])
    }
  }),
  constants = list(N = N, G = G, g = g, X = X),
  data = list(y = y),
  inits = list(b0 = 0, b = rep(0, 3), sigma = 1, u = rep(0, G)),
  monitors = c("b0", "b", "sigma"),
  niter = 5000,
  skip = "standense"
)
