one_term <- nimbleFunction(run = function(y = double(0), mu = double(0),
                                          sd = double(0, default = 2)) {
  returnType(double(0))
  return(dnorm(y, mu, sd, log = TRUE))
})

row_term <- nimbleFunction(run = function(row = double(1), b = double(1)) {
  returnType(double(0))
  return(exp(inprod(row, b)))
})

test_that("terms are mapped and summed in R and in run code", {
  expect_equal(map_each(one_term, 1:3, 1), dnorm(1:3, 1, 2, log = TRUE))
  expect_equal(reduce_sum(row_term, diag(2), b = 1:2), exp(1) + exp(2))
  expect_as_in_r(
    map_each(one_term, x, a), reduce_sum(one_term, x * 2, sd = n, mu = a + 1),
    map_each(row_term, m, x[1:3]), map_each(one_term, none, 1),
    reduce_sum(one_term, map_each(one_term, x, 0), 1),
    tolerance = 1e-14
  )
  expect_uncompilable(reduce_sum(exp, x), "code", "name of a nimbleFunction")
})

test_that("terms are mapped and summed in model code", {
  x <- matrix(1:6 / 10, 3)
  model <- quietly(nimbleModel(
    quote({
      total <- 1 + reduce_sum(one_term, y[1:3], sd = 3, mu = b[1])
      rate[1:3] <- map_each(row_term, x[1:3, 1:2], b[1:2])
    }),
    list(x = x, y = 4:6),
    inits = list(b = c(1, -1))
  ))
  expect_equal(model$total, 1 + sum(dnorm(4:6, 1, 3, log = TRUE)))
  expect_equal(model$rate, exp(x[, 1] - x[, 2]))
})
