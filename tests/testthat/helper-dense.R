# Either side of the order at which src/linalg turns to LAPACK.
dense_orders <- c(1, 2, 5, 12, 13, 40)

dense <- function(name, ...) apply_dense(name, list(...))

random_matrix <- function(rows, cols = rows) {
  matrix(rnorm(rows * cols), rows, cols)
}

random_covariance <- function(n) {
  crossprod(random_matrix(n + 3, n)) / n + diag(0.1, n)
}

# Every parameter of a distribution, from the form that takes those given.
array_parameters <- function(name, given) {
  form <- Find(
    function(form) setequal(form$given, names(given)),
    array_distributions[[name]]$forms
  )
  c(given, lapply(form[names(form) != "given"], evaluate_dense, given))
}

array_log_density <- function(name, x, ...) {
  values <- c(list(x = x), array_parameters(name, list(...)))
  evaluate_dense(array_distributions[[name]]$density, values)
}

# One draw in each column.
array_draws <- function(name, given, stream, x = NULL, times = 4000L) {
  values <- c(list(x = x), array_parameters(name, given))
  draw <- array_distributions[[name]]$draw
  args <- lapply(as.list(draw)[-1], evaluate_dense, values)
  draws <- apply_dense(as.character(draw[[1]]), args, times, stream = stream)
  matrix(draws, ncol = times)
}

expect_all_nan <- function(x) {
  expect_true(length(x) > 0 && all(is.nan(x)))
}
