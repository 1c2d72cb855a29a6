# Snippets to differentiate see a number, a vector and a 3 by 3 matrix.
derivs_formals <- alist(a = double(0), x = double(1), m = double(2))

derivs_point <- c(
  0.7, 0.3, 1.4, 0.9, 2.1, 0.2, 0.4, 0.35, 1.7, -0.3, 0.1, 0.25, 1.2
)

derivs_snippet <- function(code, env = parent.frame()) {
  typed_function(derivs_formals, quote(double(1)), call("c", code), env)
}

snippet_derivs <- function(f, p = derivs_point, ...) {
  nimDerivs(f(p[[1L]], p[2:4], matrix(p[5:13], 3L)), ...)
}

# Values as in R, and two derivatives as by differences, on both paths.
expect_derivs <- function(...) {
  codes <- eval(substitute(alist(...)))
  plain <- lapply(codes, derivs_snippet, parent.frame())
  paths <- lapply(c(FALSE, TRUE), function(native) c(compile_on(native, plain)))
  for (k in seq_along(codes)) {
    label <- deparse1(codes[[k]])
    f <- paths[[1L]][[k]]
    value <- function(p) {
      as.double(plain[[k]](p[[1L]], p[2:4], matrix(p[5:13], 3L)))
    }
    slopes <- function(p) t(snippet_derivs(f, p, order = 1)$jacobian)
    got <- as.list(snippet_derivs(f))
    expect_equal(got$value, value(derivs_point), label = label)
    expect_slopes(got$jacobian, differences(value, derivs_point), label)
    expect_slopes(
      c(aperm(got$hessian, c(1L, 3L, 2L))),
      c(differences(slopes, derivs_point)), paste(label, "(Hessian)")
    )
    expect_equal(
      as.list(snippet_derivs(paths[[2L]][[k]])), got,
      tolerance = 1e-13, label = label
    )
  }
}

expect_no_derivative <- function(code, words) {
  f <- derivs_snippet(substitute(code), parent.frame())
  expect_error(
    snippet_derivs(f), paste(words, "has no derivative"),
    fixed = TRUE, class = "lithe_error_derivative"
  )
}
