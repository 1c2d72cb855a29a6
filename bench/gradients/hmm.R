# Fifty series of thirty symbols from three hidden states. The density is the
# forward pass, and the weights are free, so that no change of scale is timed.
dforward <- nimbleFunction(
  run = function(x = double(1), move = double(2), emit = double(2),
                 log = integer(0, default = 0)) {
    returnType(double(0))
    belief <- numeric(3, value = 1 / 3)
    ahead <- numeric(3)
    total <- 0
    for (t in 1:length(x)) { # nolint: seq_linter.
      symbol <- ADbreak(x[t])
      for (j in 1:3) {
        reach <- 0
        for (i in 1:3) reach <- reach + belief[i] * move[i, j]
        ahead[j] <- reach * emit[j, symbol]
      }
      mass <- sum(ahead)
      belief <- ahead / mass
      total <- total + log(mass)
    }
    if (log) return(total)
    return(exp(total))
  },
  buildDerivs = list(run = list(ignore = c("t", "i", "j", "symbol")))
)
model <- nimbleModel(
  quote({
    for (i in 1:3) {
      for (j in 1:3) {
        a[i, j] ~ dnorm(0, 1)
        b[i, j] ~ dnorm(0, 1)
      }
      move[i, 1:3] <- exp(a[i, 1:3]) / sum(exp(a[i, 1:3]))
      emit[i, 1:3] <- exp(b[i, 1:3]) / sum(exp(b[i, 1:3]))
    }
    for (n in 1:50) {
      y[n, 1:30] ~ dforward(move[1:3, 1:3], emit[1:3, 1:3])
    }
  }),
  data = list(y = matrix(sample(3, 1500, replace = TRUE), 50)),
  inits = list(a = matrix(rnorm(9), 3), b = matrix(rnorm(9), 3)),
  buildDerivs = TRUE
)
repeated <- nimbleFunction(
  setup = function(model) {
    wrt <- model$expandNodeNames(c("a", "b"))
    nodes <- model$getDependencies(wrt)
  },
  run = function(calls = integer(0)) {
    returnType(double(1))
    for (i in 1:calls) {
      found <- nimDerivs(model$calculate(nodes), wrt = wrt, order = 1)
    }
    return(found$jacobian[1, ])
  }
)
list(
  model = model,
  peer = function() compileNimble(model, loop = repeated(model))$loop$run
)
