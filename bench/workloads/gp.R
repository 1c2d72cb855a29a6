# Gaussian process regression, the function integrated out: a Cholesky factor
# for each density.
N <- 300 * scale
x <- runif(N, -10, 10)
y <- as.numeric(base::scale(x + x^2 - x^3 + 100 * sin(2 * x))) +
  rnorm(N, 0, sqrt(0.1))
list(
  code = quote({
    amp ~ dlnorm(0, 1)
    len ~ dlnorm(0, 1)
    noise ~ dlnorm(-1, 1)
    K[1:N, 1:N] <- amp^2 * exp(-0.5 * D2[1:N, 1:N] / len^2) +
      noise^2 * I[1:N, 1:N]
    y[1:N] ~ dmnorm(zero[1:N], cov = K[1:N, 1:N])
  }),
  constants = list(
    N = N, D2 = outer(x, x, "-")^2, I = diag(N), zero = rep(0, N)
  ),
  data = list(y = y),
  inits = list(amp = 1, len = 1, noise = 0.3),
  monitors = c("amp", "len", "noise"),
  niter = 2500,
  stan_data = list(N = N, x = x, y = y),
  skip = "jags"
)
