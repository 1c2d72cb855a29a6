# Counts driven by a latent AR(1) process: sequential, so nodes cannot be
# updated all at once.
N <- 300 * scale
x <- as.numeric(arima.sim(list(ar = 0.9), N, sd = 0.25))
y <- rpois(N, exp(1.5 + x))
list(
  code = quote({
    m ~ dnorm(0, 0.04)
    rho ~ dunif(-1, 1)
    sigma ~ dunif(0, 3)
    tau <- 1 / (sigma * sigma)
    x[1] ~ dnorm(m, 1)
    for (t in 2:N) {
      x[t] ~ dnorm(m + rho * (x[t - 1] - m), tau)
    }
    for (t in 1:N) {
      y[t] ~ dpois(exp(x[t]))
    }
  }),
  constants = list(N = N),
  data = list(y = y),
  inits = list(m = 1, rho = 0.5, sigma = 0.5, x = log(y + 0.5)),
  monitors = c("m", "rho", "sigma"),
  niter = 40000,
  stan_draws = 10000,
  skip = "standense"
)
