# A user's random walk sampler on every node of a small Poisson model with
# random intercepts.
walk <- nimbleFunction(
  contains = sampler_BASE,
  setup = function(model, mvSaved, target, control) {
    nodes <- model$getDependencies(target)
    scale <- control$scale
  },
  run = function() {
    before <- model$getLogProb(nodes)
    model[[target]] <<- rnorm(1, model[[target]], scale)
    if (decide(model$calculate(nodes) - before)) {
      copy(from = model, to = mvSaved, row = 1, nodes = nodes, logProb = TRUE)
    } else {
      copy(from = mvSaved, to = model, row = 1, nodes = nodes, logProb = TRUE)
    }
  },
  methods = list(reset = function() return())
)
group <- rep(1:20, each = 25)
model <- nimbleModel(
  quote({
    b0 ~ dnorm(0, 0.04)
    for (j in 1:20) {
      u[j] ~ dnorm(0, 4)
    }
    for (i in 1:500) {
      log(mu[i]) <- b0 + u[group[i]]
      y[i] ~ dpois(mu[i])
    }
  }),
  constants = list(group = group), inits = list(b0 = 1, u = numeric(20)),
  data = list(y = rpois(500, exp(1 + rnorm(20, 0, 0.5)[group])))
)
conf <- configureMCMC(model, nodes = NULL, print = FALSE)
conf$addSampler("b0", "walk", list(scale = 0.06))
conf$addSampler("u", "walk", list(scale = 0.3), targetByNode = TRUE)
list(
  compile = function() compileNimble(model, mcmc = buildMCMC(conf))$mcmc,
  run = function(compiled) compiled$run(2000, progressBar = FALSE)
)
