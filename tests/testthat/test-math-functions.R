test_that("links and inverses keep dimensions and names", {
  p <- matrix(c(0.1, 0.4, 0.6, 0.9), 2, dimnames = list(c("a", "b"), NULL))
  expect_equal(logit(p), qlogis(p))
  expect_equal(probit(p), qnorm(p))
  expect_equal(cloglog(p), log(-log(1 - p)))
  for (inverse in list(ilogit, expit)) expect_equal(inverse(logit(p)), p)
  for (inverse in list(iprobit, phi)) expect_equal(inverse(probit(p)), p)
  expect_equal(icloglog(cloglog(p)), p)
  expect_error(logit("a"), "`x` must be", class = "lithe_error_argument")
})

test_that("the model language's functions work in R", {
  x <- c(a = -1.5, b = 0, c = 2.5)
  expect_identical(cube(x), x^3)
  expect_identical(pow(2, x), 2^x)
  expect_identical(pow_int(-2, c(2.6, -1)), c(-8, -0.5))
  expect_equal(logfact(x), lfactorial(x))
  expect_equal(loggam(x + 2), lgamma(x + 2))
  expect_identical(nimRound(x), c(a = -2, b = 0, c = 2))
  expect_identical(nimStep(x), c(a = 0, b = 1, c = 1))
  expect_identical(nimEquals(x, 0), c(a = 0, b = 1, c = 0))
})

test_that("any_nan tells NaN from NA and any_na does not", {
  values <- list(1, c(1, NA), c(1, NaN))
  expect_identical(vapply(values, any_na, NA), c(FALSE, TRUE, TRUE))
  expect_identical(vapply(values, any_nan, NA), c(FALSE, FALSE, TRUE))
})
