# Central differences with two steps of Richardson's extrapolation. The result
# has a column for each element of `x`.
differences <- function(f, x, h = 2e-3) {
  central <- function(k, h) {
    (f(replace(x, k, x[[k]] + h)) - f(replace(x, k, x[[k]] - h))) / (2 * h)
  }
  vapply(seq_along(x), function(k) {
    (64 * central(k, h / 4) - 20 * central(k, h / 2) + central(k, h)) / 45
  }, unname(f(x)))
}

expect_slopes <- function(got, wanted, label) {
  error <- max(abs(got - wanted) / (1 + abs(wanted)))
  expect_lt(error, 1e-7, label = paste("The error in", label))
}

expect_derivatives <- function(density, label, x = density$par,
                               hessian = TRUE) {
  expect_true(is.finite(density$fn(x)), label = paste("The value of", label))
  expect_slopes(density$gr(x), differences(density$fn, x), label)
  if (hessian) {
    expect_slopes(
      density$he(x), differences(density$gr, x), paste(label, "(Hessian)")
    )
  }
}
