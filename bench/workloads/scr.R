# Spatial capture-recapture with data augmentation: vector nodes and a user-
# written distribution.
M <- 150 * scale
traps <- unname(as.matrix(expand.grid(3:10, 3:10)))
J <- nrow(traps)
s <- matrix(runif(2 * M, 0, 13), M)
d2 <- outer(s[, 1], traps[, 1], "-")^2 + outer(s[, 2], traps[, 2], "-")^2
z <- rbinom(M, 1, 0.5)
y <- matrix(rbinom(M * J, 5, z * 0.15 * exp(-d2 / (2 * 0.8^2))), M)
list(
  functions = quote({
    dtraps <- nimbleFunction(
      run = function(x = double(1), p = double(1), z = double(0),
                     log = integer(0, default = 0)) {
        returnType(double(0))
        total <- 0
        if (z == 1) {
          for (j in 1:length(x)) { # nolint: seq_linter.
            total <- total + dbinom(x[j], 5, p[j], log = TRUE)
          }
        } else if (sum(x) > 0) {
          total <- -Inf
        }
        if (log) return(total)
        return(exp(total))
      }
    )
    rtraps <- nimbleFunction(
      run = function(n = integer(0), p = double(1), z = double(0)) {
        returnType(double(1))
        return(rbinom(length(p), 5, p * z))
      }
    )
  }),
  code = quote({
    psi ~ dunif(0, 1)
    p0 ~ dunif(0, 1)
    sigma ~ dunif(0, 5)
    N <- sum(z[1:M])
    for (i in 1:M) {
      z[i] ~ dbern(psi)
      s[i, 1] ~ dunif(0, 13)
      s[i, 2] ~ dunif(0, 13)
      d2[i, 1:J] <- (s[i, 1] - traps[1:J, 1])^2 + (s[i, 2] - traps[1:J, 2])^2
      p[i, 1:J] <- p0 * exp(-d2[i, 1:J] / (2 * sigma^2))
      y[i, 1:J] ~ dtraps(p[i, 1:J], z[i])
    }
  }),
  constants = list(M = M, J = J, traps = traps),
  data = list(y = y),
  inits = list(psi = 0.5, p0 = 0.2, sigma = 1, z = rep(1, M), s = s),
  monitors = c("psi", "p0", "sigma", "N"),
  niter = 15000,
  skip = c("jags", "stan")
)
