tally <- nimbleFunction(
  setup = function(count) NULL,
  run = function() count <<- count + 1
)

tally_twice <- nimbleFunction(
  setup = function(inner) NULL,
  run = function() {
    returnType(double(0))
    inner$run()
    inner$count <<- inner$count + 1
    return(inner$count)
  }
)

test_that("a list of objects dispatches on their base", {
  base <- nimbleFunctionVirtual(run = function(x = double(0)) {
    returnType(double(0))
  })
  plus <- nimbleFunction(function(k) NULL, function(x = double(0)) {
    returnType(double(0))
    return(x + k)
  }, contains = base)
  times <- nimbleFunction(function(k) NULL, function(x = double(0)) {
    returnType(double(0))
    return(x * sum(k))
  }, contains = base)
  pipeline <- nimbleFunction(
    setup = function() {
      steps <- nimbleFunctionList(base)
      steps[[1]] <- plus(1)
      steps[[2]] <- times(c(1, 2))
      steps[[3]] <- plus(5)
    },
    run = function(x = double(0)) {
      returnType(double(0))
      for (i in seq_along(steps)) x <- steps[[i]]$run(x)
      return(x)
    }
  )
  in_each_mode(function(make) {
    object <- make(pipeline())
    expect_equal(object$run(1), 11)
    object$steps[[3]]$k <- 0
    expect_equal(object$run(1), 6)
  })
})

test_that("R reads and sets members, those in a nimbleList too", {
  record <- nimbleList(n = double(0), seen = double(1))
  keeper <- nimbleFunction(
    setup = function() {
      log <- record$new(n = 0)
      weights <- c(1, 2)
    },
    run = function(x = double(0)) {
      log$n <<- log$n + sum(weights)
      log$seen <<- c(log$seen, x)
    }
  )
  in_each_mode(function(make) {
    object <- make(keeper())
    object$run(5)
    object$weights <- c(1, 2, 3)
    object$log$n <- object$log$n + 100
    object$run(6)
    expect_equal(as.list(object$log), list(n = 109, seen = c(5, 6)))
    expect_true(is.nl(object$log))
  })
  expect_true(is.nfGenerator(keeper))
})

test_that("node names cannot be changed once they are compiled in", {
  object <- compileNimble(calcNodes(doubled_model(), "mu"))
  expect_refusal(object$nodes <- "y", "argument", "cannot be replaced")
})

test_that("compiled copies share as the originals do, but not with them", {
  inner <- tally(0)
  both <- compileNimble(tally_twice(inner), tally_twice(inner))
  expect_equal(c(both[[1]]$run(), both[[2]]$run(), inner$count), c(2, 4, 0))
  third <- compileNimble(tally_twice(inner), project = both[[1]])
  expect_equal(third$run(), 6)
  expect_equal(compileNimble(inner, project = third)$count, 6)
  apart <- compileNimble(
    tally_twice(inner),
    project = third, resetFunctions = TRUE
  )
  expect_equal(apart$run(), 2)
})

test_that("members that only another object uses are copied too", {
  model <- doubled_model()
  holder <- nimbleFunction(function(mv) NULL)(modelValues(model))
  writer <- nimbleFunction(function(holder) NULL, function() {
    holder$mv["mu", 1] <<- 3
  })
  object <- compileNimble(writer(holder))
  object$run()
  expect_equal(c(object$holder$mv["mu", 1], holder$mv["mu", 1]), c(3, NA))
})

test_that("two models from one definition stay two", {
  model <- doubled_model()
  first <- compileNimble(model)
  second <- compileNimble(model)
  setter <- nimbleFunction(function(one, other) NULL, function() {
    one$mu <<- 1
    other$mu <<- 2
  })
  object <- setter(model, model$newModel(replicate = TRUE))
  compileNimble(object, project = first)$run()
  expect_equal(c(first$mu, second$mu, model$mu), c(1, 0.5, 0.5))
})

test_that("a saved object carries on, with its sharing", {
  inner <- tally(0)
  both <- compileNimble(tally_twice(inner), tally_twice(inner))
  both[[1]]$run()
  restored <- unserialize(serialize(both, NULL))
  expect_equal(c(restored[[2]]$run(), restored[[1]]$run()), c(4, 6))
  expect_equal(both[[1]]$run(), 4)
})

test_that("many objects from one generator are compiled once", {
  model <- quiet_model("for (i in 1:20) { x[i] ~ dnorm(0, 1) }")
  getter <- nimbleFunction(function(model, node) NULL, function() {
    model[[node]] <<- 1
    model$calculate(node)
  })
  objects <- compileNimble(lapply(model$getNodeNames(), getter, model = model))
  source <- state_of(objects[[1]])$sources$run
  expect_length(cache_of(source)$variants, 1L)
})
