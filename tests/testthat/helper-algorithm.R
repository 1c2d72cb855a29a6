# Calls `check(make)` for each way that an object can run. `make(x, ...)` gives
# the object, or the list of them, ready to run in that way.
in_each_mode <- function(check) {
  check(function(...) if (...length() == 1L) ..1 else list(...))
  for (native in c(FALSE, TRUE)) {
    quietly(check(function(...) compileNimble(...)), native = native)
  }
}

# y[1:3] ~ N(2 mu, 1) with a prediction: mu is N(12 / 13, 1 / 13) a posteriori.
doubled_model <- function() {
  model_of(
    {
      mu ~ dnorm(0, 1)
      twice <- 2 * mu
      for (i in 1:4) y[i] ~ dnorm(twice, 1)
      total <- sum(y[1:4])
    },
    data = list(y = c(1, 2, 3, NA)),
    inits = list(mu = 0.5, y = c(1, 2, 3, 0))
  )
}

# A Gaussian chain with a deterministic link, a prediction and a total.
linked_model <- function() {
  model_of(
    {
      a ~ dnorm(0, 1)
      for (i in 1:2) {
        b[i] ~ dnorm(a, 1)
        m[i] <- b[i] + a
        y[i] ~ dnorm(m[i], 1)
      }
      shifted <- m[1] + 1
      ahead ~ dnorm(shifted, 1)
      total <- sum(b[1:2])
    },
    data = list(y = c(1, 3)),
    inits = list(a = 0, b = c(0, 0), ahead = 0)
  )
}

expect_linked_posterior <- function(draws) {
  design <- rbind(c(1, 0, 0), c(-1, 1, 0), c(-1, 0, 1), c(1, 1, 0), c(1, 0, 1))
  covariance <- solve(crossprod(design))
  mean <- covariance %*% crossprod(design, c(0, 0, 0, 1, 3))
  map <- rbind(diag(3), c(0, 1, 1), c(1, 1, 0))
  expect_moments(
    draws[, c("a", "b[1]", "b[2]", "total", "ahead")],
    c(map %*% mean) + c(0, 0, 0, 0, 1),
    diag(map %*% covariance %*% t(map)) + c(0, 0, 0, 0, 1)
  )
}

linked_conf <- function(model = linked_model()) {
  quiet_conf(model, monitors = c("a", "b", "total", "ahead"))
}

# A random walk that stops the run when `fuse` reaches 0, in mid-proposal.
user_walk <- nimbleFunction(
  contains = sampler_BASE,
  setup = function(model, mvSaved, target, control) {
    nodes <- model$getDependencies(target)
    scale <- extractControlElement(control, "scale", 1)
    fuse <- Inf
    calls <- 0
  },
  run = function() {
    calls <<- calls + 1
    fuse <<- fuse - 1
    before <- model$getLogProb(nodes)
    model[[target]] <<- rnorm(1, model[[target]], scale)
    if (fuse == 0) stop("The fuse blew.")
    if (decide(model$calculate(nodes) - before)) {
      copy(from = model, to = mvSaved, row = 1, nodes = nodes, logProb = TRUE)
    } else {
      copy(from = mvSaved, to = model, row = 1, nodes = nodes, logProb = TRUE)
    }
  },
  methods = list(reset = function() calls <<- 0)
)

with_sampler <- function(conf, targets, type, ...) {
  conf$removeSamplers(targets)
  for (target in targets) conf$addSampler(target, type, ...)
  conf
}

compiled_mcmc <- function(conf) {
  quietly(compileNimble(buildMCMC(conf), project = conf$model))
}

user_exponential <- nimbleFunction(
  run = function(x = double(0), rate = double(0, default = 2),
                 log = integer(0, default = 0)) {
    returnType(double(0))
    if (rate > 1e6) stop("The rate is absurd.")
    return(dexp(x, rate, log = log))
  }
)

# A model whose code can call the functions in `...`.
model_calling <- function(code, functions, ...) {
  env <- list2env(functions, parent = globalenv())
  quietly(nimbleModel(substitute(code), ..., userEnv = env))
}
