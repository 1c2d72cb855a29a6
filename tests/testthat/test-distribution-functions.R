test_that("each family's functions match R's relatives", {
  x <- c(0.3, 1, 4)
  p <- c(0.1, 0.5, 0.8)
  expect_equal(ddexp(x, 1, 2), dexp(abs(x - 1), 0.5) / 2)
  expect_equal(
    pdexp(4, 1, rate = 2, lower.tail = FALSE, log.p = TRUE), -6 - log(2)
  )
  expect_equal(qdexp(pdexp(x, 1, 2), 1, 2), x)
  expect_equal(dexp_nimble(x, 2, log = TRUE), dexp(x, 2, log = TRUE))
  expect_equal(pexp_nimble(x, scale = 2), pexp(x, 0.5))
  expect_equal(qexp_nimble(p), qexp(p))
  expect_equal(dinvgamma(x, 3, 2), dgamma(1 / x, 3, 2) / x^2)
  expect_equal(pinvgamma(x, 3, rate = 2), 1 - pgamma(1 / x, 3, 0.5))
  expect_equal(qinvgamma(p, 3, 2), 1 / qgamma(1 - p, 3, 2))
  expect_equal(dsqrtinvgamma(x, 3, 2), 2 * x * dinvgamma(x^2, 3, 2))
  expect_equal(dt_nonstandard(x, 3, 1, 2), dt((x - 1) / 2, 3) / 2)
  expect_equal(pt_nonstandard(x), pcauchy(x))
  expect_equal(qt_nonstandard(p, 3, 1, 2), 1 + 2 * qt(p, 3))
  expect_identical(dflat(c(-1, NA)), c(1, NA))
  expect_identical(dhalfflat(-1:1, log = TRUE), c(-Inf, 0, 0))
})

test_that("generators use R's seed and recycle their parameters", {
  seeded <- function(draws) {
    set.seed(1)
    draws
  }
  expect_equal(seeded(rexp_nimble(4, scale = 1:2)), seeded(rexp(4, 1 / 1:2)))
  expect_equal(seeded(rinvgamma(4, 1:4, 2)), seeded(1 / rgamma(4, 1:4, 2)))
  expect_equal(seeded(rsqrtinvgamma(2, 3)), seeded(sqrt(rinvgamma(2, 3))))
  expect_equal(seeded(rt_nonstandard(3, 4, 1, 2)), seeded(1 + 2 * rt(3, 4)))
  expect_equal(seeded(rdexp(3, 1, rate = 0.5)), seeded(1 + 2 * rdexp(3)))
  expect_identical(c(rflat(), rhalfflat(2)), rep(NaN, 3))
  expect_length(rdexp(c(9, 9)), 2)
  expect_length(rdexp(0), 0)
})

test_that("bad arguments raise classed conditions", {
  bad <- "lithe_error_argument"
  expect_error(ddexp(1, scale = 2, rate = 2), "not both", class = bad)
  expect_warning(
    ddexp(1, scale = 2, rate = 0.5),
    class = "lithe_warning_argument"
  )
  expect_error(dinvgamma(1, "2"), "`shape` must be numeric", class = bad)
  expect_error(dinvgamma(1, 2, rate = "2"), "must be numeric", class = bad)
  expect_error(dflat(1, log = NA), "`log`", class = bad)
  expect_error(pdexp(1, lower.tail = c(TRUE, FALSE)), "lower.tail", class = bad)
  expect_error(rdexp(-1), "`n`", class = bad)
  expect_error(
    draw_distribution("dnorm", 1, list(0)),
    class = "lithe_error_unknown_distribution"
  )
})
