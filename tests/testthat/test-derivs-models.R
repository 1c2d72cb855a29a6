expect_model_derivatives <- function(code, ..., env = parent.frame()) {
  for (native in c(FALSE, TRUE)) {
    quietly(native = native, {
      model <- nimbleModel(code, ..., userEnv = env)
      expect_derivatives(logDensity(model), paste("native =", native))
    })
  }
}

test_that("users' functions in models have exact derivatives", {
  bent <- nimbleFunction(run = function(x = double(0), k = double(0)) {
    returnType(double(0))
    if (x > 0) k * x^2 else sin(x * k)
  })
  softmax <- nimbleFunction(run = function(x = double(1), heat = double(0)) {
    returnType(double(1))
    exp(x / heat) / sum(exp(x / heat))
  })
  set.seed(1)
  expect_model_derivatives(
    quote({
      k ~ dgamma(2, 1)
      for (i in 1:9) {
        for (j in 1:3) x[i, j] ~ dnorm(0, 1)
        p[i, 1:3] <- softmax(x[i, 1:3], k)
        z[i] ~ dcat(p[i, 1:3])
        mu[i] <- bent(x[i, 1], k) * bent(k, 2)
        y[i] ~ dnorm(mu[i], exp(bent(p[i, 2], w[i])))
      }
    }),
    constants = list(w = runif(9L)),
    data = list(y = rnorm(9L), z = rep(1:3, 3L)),
    inits = list(k = 1.3, x = matrix(rnorm(27L), 9L))
  )
})

test_that("a user's hidden Markov density has exact derivatives", {
  dhidden <- nimbleFunction(run = function(x = double(1), mean = double(1),
                                           move = double(2),
                                           log = integer(0, default = 0)) {
    returnType(double(0))
    belief <- c(0.5, 0.5)
    total <- 0
    for (t in seq_along(x)) {
      joint <- belief * dnorm(x[t], mean, 1)
      total <- total + log(sum(joint))
      belief <- (joint %*% move)[1, ] / sum(joint)
    }
    if (log) total else exp(total)
  })
  set.seed(2)
  expect_model_derivatives(
    quote({
      for (k in 1:2) {
        mean[k] ~ dnorm(0, 1)
        move[k, 1:2] ~ ddirch(ones[1:2])
      }
      for (i in 1:5) y[i, 1:n[i]] ~ dhidden(mean[1:2], move[1:2, 1:2])
    }),
    constants = list(ones = c(1, 1), n = c(6, 6, 6, 6, 4)),
    data = list(y = matrix(rnorm(30L), 5L)),
    inits = list(mean = c(-1, 1), move = rbind(c(0.7, 0.3), c(0.4, 0.6)))
  )
})

test_that("a model names a user's function that has no derivative", {
  middle <- nimbleRcall(function(x = double(1)) NULL, double(0), "median")
  model <- quietly(nimbleModel(quote({
    for (i in 1:3) x[i] ~ dnorm(0, 1)
    y ~ dnorm(middle(x[1:3]), 1)
  }), data = list(y = 1), inits = list(x = 1:3)))
  expect_error(
    logDensity(model)$gr(1:3), "`median`",
    class = "lithe_error_derivative"
  )
})

# Its log density is -(a^2 + b[1]^2 + b[2]^2 + (1 - a * b[1])^2) / 2 + constant.
product_model <- function() {
  times <- nimbleFunction(run = function(a = double(0), b = double(0)) {
    returnType(double(0))
    a * b
  })
  quietly(nimbleModel(quote({
    a ~ dnorm(0, 1)
    for (i in 1:2) b[i] ~ dnorm(0, 1)
    mu <- times(a, b[1])
    y ~ dnorm(mu, 1)
  }), data = list(y = 1), inits = list(a = 2, b = c(3, 4))))
}

test_that("`calculate` is differentiated from R and from run code", {
  model <- product_model()
  generator <- nimbleFunction(
    setup = function(model, wrt) nodes <- model$getNodeNames(),
    run = function(k = integer(0)) {
      returnType(ADNimbleList())
      nimDerivs(model$calculate(nodes), wrt = wrt[1:k])
    }
  )
  object <- generator(model, c("b", "a"))
  results <- list(
    nimDerivs(model$calculate(), wrt = c("b", "a")),
    derivs(calculate(model, model$getNodeNames()), c("b[1]", "b[2]", "a")),
    object$run(2), compile_on(FALSE, object)$run(2)
  )
  for (found in results) {
    expect_equal(found$value, model$calculate())
    expect_equal(found$jacobian, cbind(-13, -4, -17))
    expect_equal(
      found$hessian, array(-c(5, 0, 11, 0, 1, 0, 11, 0, 10), c(3, 3, 1))
    )
  }
  expect_error(derivs(model$calculate()), class = "lithe_error_argument")
})

setter <- nimbleFunction(
  setup = function(model) {
    wrt <- c("a", "b[1]")
    nodes <- model$getDependencies(wrt)
  },
  run = function(x = double(1)) {
    returnType(double(0))
    values(model, wrt) <<- exp(x)
    2 * model$calculate(nodes) + model$a
  },
  methods = list(
    in_parts = function(x = double(1)) {
      returnType(double(0))
      model$a <<- exp(x[1])
      model$b[1] <<- exp(x[2])
      2 * (model$calculate(wrt) + model$calculate(c("mu", "y"))) + model$a
    },
    reads = function(x = double(1), what = double(0)) {
      returnType(double(0))
      run(x)
      if (what == 1) return(model$mu)
      if (what == 2) return(model$logProb_y)
      if (what == 3) return(model$calculate("y"))
      model$getLogProb(nodes)
    },
    gradient = function(x = double(1)) {
      returnType(double(1))
      derivs(run(x), order = 1)$jacobian[1, ]
    },
    slopes = function(x = double(1), order = double(1)) {
      returnType(ADNimbleList())
      derivs(run(x), wrt = 1:2, order = order, model = model)
    }
  )
)

test_that("a method may set a model's nodes and calculate", {
  x <- c(0.2, -0.3)
  for (native in c(NA, FALSE, TRUE)) {
    object <- setter(product_model())
    if (!is.na(native)) object <- compile_on(native, object)
    object$slopes(x, 1:2)
    expect_identical(object$model$a, 2)
    found <- object$slopes(x, 0:2)
    expect_equal(object$model$mu, exp(-0.1))
    expect_equal(object$model$getLogProb(), object$model$calculate())
    expect_equal(found$value, object$run(x))
    expect_slopes(found$jacobian, differences(object$run, x), "the Jacobian")
    hessian <- found$hessian[, , 1]
    expect_slopes(hessian, differences(object$gradient, x), "the Hessian")
    expect_equal(derivs(object$gradient(x), order = 1)$jacobian, hessian)
    expect_equal(as.list(derivs(object$in_parts(x))), as.list(found))
  }
})

test_that("what `calculate` leaves in a model does not pass for a constant", {
  object <- compile_on(FALSE, setter(product_model()))
  for (what in 1:4) {
    expect_error(
      derivs(object$reads(c(0.2, 0.3), what), wrt = "x"),
      class = "lithe_error_derivative"
    )
    expect_equal(object$model$mu, exp(0.5))
  }
})

test_that("makeModelDerivsInfo() lists the other nodes that are read", {
  model <- product_model()
  nodes <- model$getDependencies("a")
  expect_identical(
    makeModelDerivsInfo(model, "a", nodes),
    list(updateNodes = "b[1]", constantNodes = "y")
  )
  expect_setequal(
    makeModelDerivsInfo(model, "a", nodes, FALSE)$updateNodes, c("b[1]", "y")
  )
})
