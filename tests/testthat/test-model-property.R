check_random_model <- function(spec) {
  block <- function(lines) as.call(c(as.name("{"), lines))
  naive <- naive_model(block(spec$lines), spec$values, spec$constants)
  data <- list(x0 = replace(spec$values$x0, 2, NA))
  model <- quietly(nimbleModel(
    block(sample(spec$lines)), spec$constants, data, spec$values
  ))
  nodes <- names(naive$nodes)
  ordered <- model$getNodeNames()
  expect_identical(sort(ordered), sort(nodes))
  edge <- naive$edge[ordered, ordered]
  expect_false(any(edge[lower.tri(edge)]))

  before <- naive_calculate(naive, spec$values, spec$constants)
  expect_equal(model$calculate(), sum(before))
  expect_equal(sapply(names(before), model$getLogProb), before)

  chosen <- sample(nodes, 6L)
  compare <- function(ask, edge, through) {
    expect_identical(
      lapply(chosen, function(node) sort(ask(node))),
      lapply(chosen, function(node) sort(naive_reach(edge, node, through)))
    )
  }
  below <- function(...) function(x) model$getDependencies(x, self = FALSE, ...)
  above <- function(...) function(x) model$getParents(x, ...)
  compare(below(), naive$edge, !naive$stochastic)
  compare(below(downstream = TRUE), naive$edge, TRUE)
  compare(above(), t(naive$edge), !naive$stochastic)
  compare(above(upstream = TRUE), t(naive$edge), TRUE)

  # Recalculating the dependencies alone must bring the whole model up to date.
  model[["x0[2]"]] <- spec$values$x0[2] <- rnorm(1)
  model$k[1] <- spec$values$k[1] <- sample(spec$constants$n, 1L)
  after <- naive_calculate(naive, spec$values, spec$constants)
  change <- model$calculateDiff(model$getDependencies(c("x0[2]", "k[1]")))
  expect_equal(change, sum(after) - sum(before))
  expect_equal(model$getLogProb(), sum(after))
}

test_that("random models agree with a naive evaluator", {
  for (seed in 1:60) {
    set.seed(seed)
    check_random_model(random_model())
  }
})

test_that("plates longer than a block agree with R", {
  set.seed(1)
  n <- 700
  g <- sample(9, n, replace = TRUE)
  len <- sample(4, n, replace = TRUE)
  inits <- list(
    u = rnorm(9), k = sample(9, n, replace = TRUE), y = rnorm(n),
    p = matrix(runif(4 * n), n)
  )
  model <- model_of(
    for (i in 1:n) {
      m[i] <- u[g[i]] * u[k[i]] + sum(p[i, 1:len[i]])
      y[i] ~ dnorm(m[i], 1)
    },
    list(n = n, g = g, len = len),
    inits = inits
  )
  m <- with(inits, u[g] * u[k] + rowSums(p * (col(p) <= len)))
  expect_equal(model$m, m)
  expect_equal(model$calculate(), sum(dnorm(inits$y, m, log = TRUE)))
})
