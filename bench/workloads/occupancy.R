# Site occupancy with imperfect detection: one latent binary state for each
# site.
S <- 1000 * scale
V <- 4
x <- rnorm(S)
w <- matrix(rnorm(S * V), S)
z <- rbinom(S, 1, plogis(0.2 + 0.8 * x))
y <- matrix(rbinom(S * V, 1, z * plogis(-0.8 + 0.5 * w)), S)
list(
  code = quote({
    for (k in 1:2) {
      a[k] ~ dnorm(0, 0.25)
      b[k] ~ dnorm(0, 0.25)
    }
    for (i in 1:S) {
      logit(psi[i]) <- b[1] + b[2] * x[i]
      z[i] ~ dbern(psi[i])
      for (j in 1:V) {
        logit(p[i, j]) <- a[1] + a[2] * w[i, j]
        y[i, j] ~ dbern(z[i] * p[i, j])
      }
    }
  }),
  constants = list(S = S, V = V, x = x, w = w),
  data = list(y = y),
  inits = list(a = c(0, 0), b = c(0, 0), z = rep(1, S)),
  monitors = c("a", "b"),
  niter = 8000
)
