test_that("variables and nodes are read and set by name", {
  model <- small_model()
  model$x[2] <- 7
  model[["x[ 3 ]"]] <- 8
  expect_identical(model$x, c(1, 7, 8))
  expect_identical(model[["x[2 : 3]"]], c(7, 8))
  expect_identical(model[["x[c(3, 1)]"]], c(8, 1))
  values(model, c("z", "mu")) <- 1:3
  expect_identical(values(model, c("mu", "z[2]", "mu")), c(3, 2, 3))
  expect_identical(model$prec, diag(2))
  expect_equal(model[["logProb_x[1]"]], dnorm(1, 0, 2, log = TRUE))
  expect_identical(model$origData, list(y = c(1, 2, NA)))
})

test_that("a value that was read does not change afterwards", {
  model <- small_model()
  before <- list(model$x, model$logProb_x, model[["x"]])
  copy <- unserialize(serialize(before, NULL))
  model$x <- c(9, 9, 9)
  model$calculate()
  expect_identical(before, copy)
})

test_that("stored log densities change only when calculated", {
  model <- small_model()
  model$mu <- 1
  expect_equal(getLogProb(model), small_log_density(0))
  expect_equal(
    calculateDiff(model, model$getDependencies("mu")),
    small_log_density(1) - small_log_density(0)
  )
  expect_equal(calculate(model), small_log_density(1))
  expect_identical(model$calculate(character()), 0)
})

test_that("data are per element, and safe from inits and simulation", {
  set.seed(1)
  model <- small_model()
  expect_identical(model$y, c(1, 2, 5))
  model$setData(y = c(NA, 4, NA))
  expect_identical(model$isData("y"), c(FALSE, TRUE, FALSE))
  model$setInits(list(y = c(7, 7, 7)))
  expect_identical(model$y, c(7, 4, 7))
  model$simulate("y")
  expect_identical(model$y == c(7, 4, 7), c(FALSE, TRUE, FALSE))
  model$simulate("y", includeData = TRUE)
  expect_false(model$y[2] == 4)
  model$resetData()
  model$setData("x")
  expect_identical(model$getNodeNames(dataOnly = TRUE), sprintf("x[%d]", 1:3))
})

test_that("copies have state of their own", {
  model <- small_model()
  copies <- list(compileNimble(model), model$newModel(replicate = TRUE))
  for (copy in copies) {
    copy$mu <- 1
    expect_equal(copy$calculate(), small_log_density(1))
    copy$resetData()
  }
  expect_equal(model$getLogProb(), small_log_density(0))
  expect_identical(model$mu, 0)
  expect_true(model$isData("y[1]"))
  expect_identical(vapply(copies, is.Cmodel, NA), c(TRUE, FALSE))
})

test_that("new models start from the original values unless given others", {
  model <- small_model()
  model$mu <- 3
  expect_equal(model$newModel()$getLogProb(), small_log_density(0))
  expect_identical(model$newModel(data = list(y = 4:6))$y, c(4, 5, 6))
  definition <- model_of(y ~ dpois(2), list(y = 1), returnDef = TRUE)
  expect_equal(definition$newModel()$calculate(), log(2) - 2)
})

test_that("a saved model carries on, here and in a fresh process", {
  model <- small_model()
  model$mu <- 1
  path <- tempfile()
  on.exit(unlink(path))
  saveRDS(model, path)
  restored <- readRDS(path)
  expect_equal(restored$getLogProb(), small_log_density(0))
  expect_equal(restored$calculate(), small_log_density(1))
  expect_identical(restored$isData("y"), c(TRUE, TRUE, FALSE))

  installed <- find.package("lithe")
  skip_if_not(dir.exists(file.path(installed, "Meta")), "not installed")
  script <- tempfile()
  on.exit(unlink(script), add = TRUE)
  writeLines(deparse(bquote({
    library(lithe, lib.loc = .(dirname(installed)), warn.conflicts = FALSE)
    saveRDS(readRDS(.(path))$calculate(), .(path))
  })), script)
  system2(file.path(R.home("bin"), "Rscript"), shQuote(script))
  expect_equal(readRDS(path), small_log_density(1))
})

test_that("`simulate()` still serves other objects", {
  fit <- lm(dist ~ speed, cars)
  want <- stats::simulate(fit, 2, seed = 1)
  expect_identical(simulate(fit, 2, seed = 1), want)
  expect_identical(simulate(object = fit, nsim = 2, seed = 1), want)
  model <- small_model()
  set.seed(1)
  stats::simulate(model, "mu")
  set.seed(1)
  expect_identical(model$mu, rnorm(1))
})

test_that("checks say what is missing or impossible", {
  model <- model_of(x ~ dexp(rate))
  withNimbleOptions(list(verbose = TRUE), {
    expect_message(model$initializeInfo(), "x, rate")
    expect_message(model$checkBasics(), "not fully initialized")
    model$setInits(list(x = -1, rate = 1))
    expect_message(model$check(), "infinite at: `x`")
  })
})

test_that("a model and its programs print", {
  model <- small_model()
  expect_output(print(model), "7 unobserved, 2 observed and 4 deterministic")
  expect_output(model$printProgram("total"), "sum")
})

test_that("options are restored even after an error", {
  before <- getNimbleOption("verbose")
  expect_error(withNimbleOptions(list(verbose = !before), stop("no")), "no")
  expect_identical(nimbleOptions("verbose"), before)
})
