# Integrated population model: chained integer counts, few nodes, so per-update
# overhead shows.
K <- 25 * scale
young <- adults <- rep(40, K)
for (t in 2:K) {
  young[t] <- rpois(1, 1.5 * 0.3 * (young[t - 1] + adults[t - 1]))
  adults[t] <- rbinom(1, young[t - 1] + adults[t - 1], 0.56)
}
list(
  code = quote({
    s_young ~ dunif(0, 1)
    s_adult ~ dunif(0, 1)
    fecundity ~ dunif(0, 5)
    sigma ~ dunif(1, 30)
    young[1] ~ dpois(40)
    adults[1] ~ dpois(40)
    for (t in 2:K) {
      young[t] ~ dpois(fecundity * s_young * (young[t - 1] + adults[t - 1]))
      adults[t] ~ dbin(s_adult, young[t - 1] + adults[t - 1])
    }
    for (t in 1:K) {
      count[t] ~ dnorm(young[t] + adults[t], 1 / (sigma * sigma))
      chicks[t] ~ dpois(10 * fecundity)
      back_young[t] ~ dbin(s_young, 12)
      back_adult[t] ~ dbin(s_adult, 12)
    }
  }),
  constants = list(K = K),
  data = list(
    count = round(rnorm(K, young + adults, 8)), chicks = rpois(K, 15),
    back_young = rbinom(K, 12, 0.3), back_adult = rbinom(K, 12, 0.56)
  ),
  inits = list(
    s_young = 0.4, s_adult = 0.5, fecundity = 1, sigma = 10,
    young = young, adults = adults
  ),
  monitors = c("s_young", "s_adult", "fecundity", "sigma"),
  niter = 60000,
  skip = "stan"
)
