log_mass <- function(name, lower, upper, ...) {
  apply_distribution(name, "mass", list(lower, upper, ...), log_p = TRUE)
}

test_that("the mass of an interval is accurate far into either tail", {
  expect_close(
    log_mass("dnorm", c(11, -Inf, -1, -Inf), c(Inf, -42, 2, Inf), 0, 1),
    c(pnorm(c(-11, -42), log.p = TRUE), log(pnorm(2) - pnorm(-1)), 0), 1e-14
  )
  shape <- c(50, 5000)
  expect_close(log_mass("dbeta", 0.6, 1, 1, shape), shape * log(0.4), 1e-13)
  expect_close(log_mass("dexp", 800, 802, 1), -800 + log(-expm1(-2)), 1e-14)
})

test_that("bounds on counts are inclusive and need not be whole", {
  expect_close(
    log_mass("dpois", c(2, 1.5, -Inf, 3, 2.2, 90), c(5, 5.9, 0, 3, 2.8, 91), 3),
    log(vapply(list(2:5, 2:5, 0, 3, -1, 90:91), \(x) sum(dpois(x, 3)), 0)),
    1e-13
  )
  for (key in list(NULL, 1)) {
    set.seed(1)
    draw <- \(...) draw_distribution("dpois", 200, list(3), list(...), key)
    expect_setequal(draw(1.5, 4.5), 2:4)
    expect_setequal(draw(40, 40), 40)
    expect_true(all(is.nan(draw(2.2, 2.8))))
  }
})

test_that("truncated draws follow the truncated distribution", {
  set.seed(2)
  for (name in names(reference_families)) {
    family <- reference_families[[name]]
    params <- as.list(family$cases[[1]])
    discrete <- scalar_distributions[[name]]$discrete
    cdf <- function(q) do.call(family$p, c(list(q), params))
    for (p in list(c(0.1, 0.9), c(0, 0.15), c(0.97, 1))) {
      bounds <- apply_distribution(name, "quantile", c(list(p), params))
      ends <- cdf(bounds - c(discrete, 0))
      mass <- do.call(log_mass, c(name, as.list(bounds), params))
      expect_close(exp(mass), diff(ends), 1e-10, label = name)
      for (key in list(NULL, sample(1e6, 1))) {
        x <- draw_distribution(name, 1500, params, as.list(bounds), key)
        expect_true(all(x >= bounds[1] & x <= bounds[2]))
        truncated_cdf <- function(q) (cdf(q) - ends[1]) / diff(ends)
        expect_distributed(x, truncated_cdf, discrete, name)
      }
    }
  }
})

test_that("truncated draws are right far into either tail", {
  set.seed(3)
  cases <- list(
    list("dnorm", 11, Inf, 0, 1), list("dnorm", -Inf, -42, 0, 1),
    list("dnorm", 1000, Inf, 0, 1), list("dbeta", 0.6, 1, 1, 50),
    list("dbeta", 0, 0.01, 900, 30), list("dexp", 800, 802, 1),
    list("dgamma", 2000, Inf, 3, 1), list("dt", 1e4, Inf, 300, 0, 1),
    list("dpois", 400, Inf, 100), list("dbin", 0, 900, 5000, 0.6)
  )
  for (case in cases) {
    name <- case[[1]]
    whole <- do.call(log_mass, case)
    cdf <- \(q) exp(do.call(log_mass, replace(case, 3, list(q))) - whole)
    x <- expect_silent(draw_distribution(name, 500, case[-1:-3], case[2:3], 4))
    expect_true(all(is.finite(x) & x >= case[[2]] & x <= case[[3]]))
    expect_distributed(x, cdf, scalar_distributions[[name]]$discrete, name)
  }
})

test_that("a flat distribution is uniform between finite bounds", {
  lower <- c(-1, -Inf, 1)
  upper <- c(3, 3, Inf)
  expect_equal(log_mass("dflat", lower, upper), c(log(4), 0, 0))
  expect_equal(log_mass("dhalfflat", lower, upper), c(log(3), log(3), 0))
  x <- draw_distribution("dhalfflat", 1000, bounds = list(-Inf, 3), key = 1)
  expect_distributed(x, function(q) punif(q, 0, 3))
  expect_identical(draw_distribution("dflat", 1, bounds = list(1, Inf)), NaN)
})

test_that("invalid parameters and missing bounds give NaN", {
  expect_true(all(is.na(log_mass("dnorm", c(0, NA), 1, 0, c(-1, 1)))))
  bounds <- list(c(0, NA), 1)
  for (key in list(NULL, 1)) {
    x <- draw_distribution("dnorm", 2, list(0, c(-1, 1)), bounds, key)
    expect_true(all(is.na(x)))
  }
})
