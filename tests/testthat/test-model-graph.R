each <- function(name, index = 1:3) sprintf("%s[%d]", name, index)

test_that("nodes are listed in order, and filtered", {
  nodes <- small_model()$getNodeNames
  expect_identical(
    nodes(), c("mu", "s", each("x"), each("e"), "z[1:2]", each("y"), "total")
  )
  expect_identical(nodes(topOnly = TRUE), c("mu", "s"))
  expect_identical(nodes(latentOnly = TRUE), c(each("x"), each("e")))
  expect_identical(nodes(endOnly = TRUE), c("z[1:2]", each("y"), "total"))
  expect_identical(nodes(determOnly = TRUE), c(each("e"), "total"))
  expect_identical(nodes(predictiveOnly = TRUE), c("x[3]", "z[1:2]", "y[3]"))
  expect_identical(setdiff(nodes(includeRHSonly = TRUE), nodes()), each("w"))
})

test_that("dependencies honour their options", {
  model <- small_model()
  below <- model$getDependencies
  expect_identical(below("x[1]"), c("x[1]", "e[1]", "z[1:2]", "y[1]"))
  expect_identical(below("w[1]"), c("e[1]", "y[1]"))
  expect_identical(below("mu", omit = "x[1]", self = FALSE), each("x", 2:3))
  expect_identical(below("x", dataOnly = TRUE), each("y", 1:2))
  expect_identical(
    below("z[1]", returnScalarComponents = TRUE), each("z", 1:2)
  )
  expect_identical(model$getDownstream("e[3]"), c("e[3]", "y[3]", "total"))
  expect_equal(
    model$calculate(below("mu", returnType = "ids")),
    model$calculate(below("mu"))
  )
  expect_identical(model$getDependenciesList()$mu, each("x"))
})

test_that("parents honour their options", {
  model <- small_model()
  expect_identical(model$getParents("y[1]"), c("x[1]", "e[1]"))
  expect_identical(model$getParents("y[1]", immediateOnly = TRUE), "e[1]")
  expect_identical(model$getParentsList()[["e[1]"]], c("w[1]", "x[1]"))
})

test_that("names expand to the nodes that the model has", {
  model <- small_model()
  expand <- model$expandNodeNames
  expect_identical(expand(c("z[2]", "nothing", "mu")), c("z[1:2]", "mu"))
  expect_identical(expand("x[2:7]"), each("x", 2:3))
  expect_identical(expand("x[c(1, 7)]"), "x[1]")
  expect_identical(expand("x[1:1e9]"), each("x"))
  j <- 2
  expect_identical(model$expandNodeNames("x[j + 1]"), "x[3]")
  expect_identical(expand(c("mu", "mu"), unique = FALSE), c("mu", "mu"))
  sorted <- model$topologicallySortNodes(c("total", "s"))
  expect_identical(sorted, c("s", "total"))
})

test_that("answers line up with the names asked about", {
  model <- small_model()
  asked <- c("y[1]", "total", "y[1]", "z[1]", "z[2]")
  ask <- function(method) unname(method(asked))
  expect_identical(ask(model$isData), c(TRUE, FALSE, TRUE, FALSE, FALSE))
  expect_identical(ask(model$isStoch), !ask(model$isDeterm))
  expect_identical(ask(model$isMultivariate), c(FALSE, NA, FALSE, TRUE, TRUE))
  expect_identical(ask(model$isUnivariate), c(TRUE, NA, TRUE, FALSE, FALSE))
  expect_identical(
    ask(model$getDistribution), c("dnorm", NA, "dnorm", "dmnorm", "dmnorm")
  )
  expect_identical(model$isEndNode(c("s", "total")), c(s = FALSE, total = TRUE))
  expect_identical(model$getDimension("z"), c(value = 1))
})

test_that("binary and truncated nodes are recognised", {
  model <- model_of({
    for (i in 1:2) k[i] ~ dbin(0.5, i)
    q ~ T(dpois(1), 1, 4)
  })
  expect_identical(unname(model$isBinary(c("k", "q"))), c(TRUE, FALSE, FALSE))
  expect_identical(model$isTruncated("q"), c(q = TRUE))
})

test_that("variables are described", {
  model <- small_model()
  expect_identical(
    model$getVarNames(), c("mu", "s", "x", "e", "y", "z", "total", "w")
  )
  expect_identical(model$getVarNames(TRUE, "x[2]"), c("x", "logProb_x"))
  expect_identical(model$getVarInfo("z")$maxs, 2L)
  expect_identical(model$getConstants(), list(prec = diag(2)))
})

test_that("conditionally independent sets share no density", {
  sets <- small_model()$getConditionallyIndependentSets
  expect_identical(sets(), list(each("x", 1:2)))
  expect_identical(
    sets("x", givenNodes = c("mu", "s", "y")), list(each("x", 1:2), "x[3]")
  )
})
