test_that("draws from R's generator are R's own", {
  for_each_case(function(name, family, params, label) {
    set.seed(1)
    got <- c(draw_distribution(name, 30, params), runif(1))
    set.seed(1)
    want <- c(do.call(family$r, c(30, params)), runif(1))
    # The C code may fuse a multiplication and an addition.
    expect_close(got, want, if (name %in% c("dt", "ddexp")) 1e-14 else 0)
  })
})

test_that("every generator follows its distribution function", {
  set.seed(2)
  for_each_case(function(name, family, params, label) {
    cdf <- function(q) do.call(family$p, c(list(q), params))
    discrete <- scalar_distributions[[name]]$discrete
    from_stream <- draw_distribution(name, 4e4, params, key = sample(1e6, 1))
    expect_distributed(from_stream, cdf, discrete, label)
    from_r <- draw_distribution(name, 2000, params)
    expect_distributed(from_r, cdf, discrete, label)
  })
})

test_that("the ziggurats are right in their wedges and tails", {
  n <- 2e6
  expect_binned <- function(draws, quantile) {
    p <- c(0, 1e-5, 1e-4, 1e-3, 1:199 / 200, 1 - c(1e-3, 1e-4, 1e-5), 1)
    counts <- tabulate(findInterval(draws, quantile(p)), length(p) - 1)
    expect_gt(chisq.test(counts, p = diff(p))$p.value, 1e-4)
  }
  normal <- draw_distribution("dnorm", n, list(0, 1), key = 1)
  expect_binned(normal, qnorm)
  far <- abs(normal[abs(normal) > 3.6])
  expect_distributed(far, function(q) 1 - pnorm(-q) / pnorm(-3.6))
  exponential <- draw_distribution("dexp", n, list(1), key = 2)
  expect_binned(exponential, qexp)
  expect_distributed(exponential[exponential > 7.5] - 7.5, pexp)
})

test_that("a stream depends on its key alone and leaves R's seed as it was", {
  set.seed(3)
  seed <- .Random.seed
  first <- function(key) draw_distribution("dunif", 1, list(0, 1), key = key)
  expect_identical(first(7), first(7))
  u <- vapply(1:2000, first, 0)
  expect_distributed(u, punif)
  expect_lt(abs(cor(u[-1], u[-2000])), 4 / sqrt(2000))
  expect_identical(.Random.seed, seed)
})

test_that("tiny beta shapes put the right mass at each end", {
  for (size in c(1e-3, 1e-30, 1e-310)) {
    draws <- draw_distribution("dbeta", 1e4, list(size, 3 * size), key = 4)
    expect_lt(abs(mean(draws) - 0.25), 4 * sqrt(0.25 * 0.75 / 1e4))
  }
})

test_that("limits are drawn exactly and invalid parameters give NaN", {
  for (key in list(NULL, 5)) {
    draw <- function(name, ...) {
      expect_silent(draw_distribution(name, 3, list(...), key = key))
    }
    expect_identical(draw("dbin", c(5, 5, 0), c(0, 1, 0.5)), c(0, 5, 0))
    expect_identical(draw("dnegbin", c(2, 0), c(1, 0.5)), c(0, 0, 0))
    expect_identical(draw("dpois", 0), c(0, 0, 0))
    expect_identical(draw("dnorm", 2, 0), c(2, 2, 2))
    expect_true(all(is.nan(c(draw("dbin", 2.5, 0.5), draw("dbern", 1.5)))))
    for (name in names(reference_families)) {
      params <- as.list(reference_families[[name]]$cases[[1]])
      params[[length(params)]] <- c(-2, NA, NaN)
      expect_true(all(is.na(do.call(draw, c(name, params)))), label = name)
    }
  }
})
