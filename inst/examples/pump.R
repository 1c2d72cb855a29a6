# Failures of ten pumps at a nuclear power plant (Gaver and O'Muircheartaigh,
# 1987). Pump i failed x[i] times in t[i] thousand hours, at a rate theta[i]
# that is drawn from a gamma distribution common to all ten.

library(lithe)

code <- nimbleCode({
  alpha ~ dexp(1)
  beta ~ dgamma(0.1, 1)
  for (i in 1:N) {
    theta[i] ~ dgamma(alpha, beta)
    lambda[i] <- theta[i] * t[i]
    x[i] ~ dpois(lambda[i])
  }
})
hours <- c(94.3, 15.7, 62.9, 126, 5.24, 31.4, 1.05, 1.05, 2.1, 10.5)
failures <- c(5, 1, 5, 14, 3, 19, 1, 1, 4, 22)

pump <- nimbleModel(
  code,
  constants = list(N = 10, t = hours),
  data = list(x = failures),
  inits = list(alpha = 1, beta = 1, theta = rep(0.1, 10))
)
conf <- configureMCMC(pump, monitors = c("alpha", "beta", "theta"))
mcmc <- compileNimble(buildMCMC(conf), project = pump)
fit <- runMCMC(
  mcmc,
  niter = 20000, nburnin = 2000, nchains = 2, setSeed = TRUE, summary = TRUE
)
print(round(fit$summary$all.chains, 3))
