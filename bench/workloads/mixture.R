# Three-component normal mixture: indices that are themselves random.
N <- 1000 * scale
component <- sample(3, N, replace = TRUE, prob = c(0.3, 0.45, 0.25))
y <- rnorm(N, c(-2.5, 0, 3)[component])
list(
  code = quote({
    w[1:3] ~ ddirch(one[1:3])
    tau ~ dgamma(1, 1)
    for (k in 1:3) {
      m[k] ~ dnorm(centre[k], 1)
    }
    for (i in 1:N) {
      z[i] ~ dcat(w[1:3])
      y[i] ~ dnorm(m[z[i]], tau)
    }
  }),
  constants = list(N = N, one = rep(1, 3), centre = c(-3, 0, 3)),
  data = list(y = y),
  inits = list(
    w = rep(1 / 3, 3), tau = 1, m = c(-3, 0, 3),
    z = findInterval(y, c(-1.5, 1.5)) + 1
  ),
  monitors = c("w", "m", "tau"),
  niter = 10000
)
