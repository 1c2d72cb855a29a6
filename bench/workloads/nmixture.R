# N-mixture abundance: an unbounded latent count for each site, on a ridge with
# detection.
S <- 300 * scale
V <- 3
x <- rnorm(S)
w <- matrix(rnorm(S * V), S)
n <- rpois(S, exp(1.5 + 0.4 * x))
y <- matrix(rbinom(S * V, n, plogis(-0.4 + 0.5 * w)), S)
list(
  code = quote({
    for (k in 1:2) {
      a[k] ~ dnorm(0, 0.25)
      b[k] ~ dnorm(0, 0.25)
    }
    for (i in 1:S) {
      log(lambda[i]) <- b[1] + b[2] * x[i]
      n[i] ~ dpois(lambda[i])
      for (j in 1:V) {
        logit(p[i, j]) <- a[1] + a[2] * w[i, j]
        y[i, j] ~ dbin(p[i, j], n[i])
      }
    }
  }),
  constants = list(S = S, V = V, x = x, w = w),
  data = list(y = y),
  inits = list(a = c(0, 0), b = c(1, 0), n = apply(y, 1, max) + 1),
  monitors = c("a", "b"),
  niter = 20000
)
