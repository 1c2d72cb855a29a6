test_that("products, factors and solves agree with R", {
  set.seed(1)
  for (n in dense_orders) {
    a <- random_matrix(n)
    s <- random_covariance(n)
    u <- chol(s)
    expect_equal(dense("chol", s * upper.tri(s, diag = TRUE)), u)
    expect_equal(dense("chol2inv", u + lower.tri(u)), chol2inv(u))
    expect_equal(dense("from_cholesky", u + lower.tri(u), 0), s)
    expect_equal(dense("from_cholesky", u, 1), solve(s))
    expect_equal(dense("log_diagonal_sum", u), sum(log(diag(u))))
    expect_equal(inverse(a), solve(a))
    expect_equal(inverse(s), solve(s))
    expect_equal(inverse(-s), solve(-s))
    expect_identical(inverse(solve(s)), t(inverse(solve(s))))
    expect_equal(dense("det", a), det(a))
    expect_equal(logdet(s), log(det(s)))
    a[, 1] <- a[, 1] * sign(det(a))
    expect_equal(logdet(a), log(det(a)))
    expect_equal(
      PDinverse_logdet(s),
      c(solve(s) * upper.tri(s, diag = TRUE), log(det(s)))
    )
    for (b in list(rnorm(n), random_matrix(n, 3))) {
      expect_equal(dense("matmul", a, b), a %*% b)
      expect_equal(dense("matmul", t(b), a), t(b) %*% a)
      expect_equal(dense("crossprod", b), crossprod(b))
      expect_equal(dense("solve", a, b), solve(a, b))
      expect_equal(dense("forwardsolve", s, b), forwardsolve(s, b))
      expect_equal(dense("backsolve", s, b), backsolve(s, b))
    }
  }
})

test_that("vectors in a product act as in R", {
  operands <- list(
    2, 1:2, 1:3, matrix(2), matrix(1:3), t(1:3), matrix(1:6, 2), matrix(1:6, 3)
  )
  for (a in operands) {
    for (b in operands) {
      # R refuses a vector times a scalar, but here a scalar is also 1 by 1.
      right <- if (length(b) == 1) matrix(b) else b
      expected <- tryCatch(a %*% right, error = function(e) NULL)
      if (is.null(expected)) {
        expect_error(dense("matmul", a, b), class = "lithe_error_size")
      } else {
        expect_equal(dense("matmul", a, b), expected)
      }
    }
  }
})

test_that("rearrangements and summaries agree with R", {
  x <- c(3, 1, 4, 1.5) + 1e9
  m <- matrix(1:6, 2)
  for (name in c("t", "diag", "cumsum", "sd")) {
    expect_equal(dense(name, x), match.fun(name)(x))
    expect_equal(dense(name, m), match.fun(name)(m))
  }
  expect_equal(dense("var", t(x)), var(x))
  expect_all_nan(dense("var", 1))
  expect_equal(dense("diag", 3), matrix(3))
  expect_equal(asRow(matrix(x)), t(x))
  expect_equal(asCol(t(x)), matrix(x))
  expect_equal(dense("solve", diag(2, 4), t(x)), x / 2)
  expect_equal(inprod(t(1:3), matrix(4:6)), 32)
  expect_equal(identityMatrix(3), diag(3))
})

test_that("determinants survive extreme scales", {
  scales <- rep(c(1e200, 1e-200), each = 3)
  expect_equal(dense("det", diag(scales)), 1)
  expect_equal(logdet(diag(1e-200, 6)), 6 * log(1e-200))
  expect_equal(logdet(diag(-1e200, 6)), 6 * log(1e200))
  expect_equal(logdet(matrix(0, 2, 2)), -Inf)
  expect_all_nan(logdet(diag(c(-1, 2))))
})

test_that("eigendecompositions agree with R", {
  set.seed(2)
  up_to_sign <- function(v) sweep(v, 2, sign(v[1, ]), "*")
  for (n in dense_orders) {
    basis <- random_matrix(n)
    general <- basis %*% diag(seq_len(n) * (-1)^seq_len(n), n) %*% solve(basis)
    for (x in list(basis + t(basis), general)) {
      expect_equal(nimEigen(x)$values, eigen(x)$values)
      expect_equal(
        up_to_sign(nimEigen(x)$vectors), up_to_sign(eigen(x)$vectors)
      )
    }
    expect_equal(
      nimEigen(basis, symmetric = TRUE, only.values = TRUE),
      list(values = eigen(basis, TRUE)$values, vectors = matrix(0, 0, 0))
    )
  }
})

test_that("a growth rate is found beside complex eigenvalues", {
  leslie <- rbind(c(0, 1, 3), c(0.5, 0, 0), c(0, 0.7, 0))
  got <- nimEigen(leslie)
  expect_equal(got$values, c(Re(eigen(leslie)$values[1]), NaN, NaN))
  expect_equal(c(leslie %*% got$vectors[, 1]), got$values[1] * got$vectors[, 1])
  expect_all_nan(got$vectors[, 2:3])
})

test_that("singular value decompositions rebuild the matrix", {
  set.seed(3)
  for (size in list(c(1, 1), c(5, 2), c(2, 5), c(90, 30), c(30, 90), 40:41)) {
    x <- random_matrix(size[1], size[2])
    thin <- nimSvd(x, "thin")
    full <- nimSvd(x)
    expect_equal(nimSvd(x, "none")$d, svd(x)$d)
    expect_equal(thin$u %*% (thin$d * t(thin$v)), x)
    expect_equal(full$u %*% diag(full$d, size[1], size[2]) %*% t(full$v), x)
    expect_equal(crossprod(full$u), diag(size[1]))
    expect_equal(crossprod(full$v), diag(size[2]))
  }
})

test_that("exponentials agree with the spectral formula", {
  set.seed(4)
  for (n in dense_orders) {
    for (scale in c(0, 0.05, 3)) {
      a <- scale * random_matrix(n)
      v <- rnorm(n)
      e <- eigen(a)
      expected <- Re(e$vectors %*% (exp(e$values) * solve(e$vectors)))
      expect_equal(expm(a), expected, tolerance = 1e-10)
      expect_equal(expAv(a, v), c(expected %*% v), tolerance = 1e-10)
    }
  }
})

test_that("transition probabilities keep their zeros and small values", {
  for (rate in c(1e-9, 2, 300)) {
    births <- diag(c(rep(-rate, 4), 0))
    births[cbind(1:4, 2:5)] <- rate
    p <- expm(births)
    expect_identical(p[lower.tri(p)], numeric(10))
    expect_equal(log(p[1, 1:4]), dpois(0:3, rate, log = TRUE))
    expect_equal(rowSums(p), rep(1, 5), tolerance = 1e-12)
  }
})

test_that("numerical failure gives NaN, silently", {
  unary <- c(
    "chol", "inverse", "det", "logdet", "eigen_values", "eigen_vectors",
    "svd_d", "svd_u", "svd_v", "expm", "PDinverse_logdet"
  )
  for (n in c(3, 20)) {
    for (bad in c(NA, Inf)) {
      x <- diag(n)
      x[1, 2] <- x[2, 1] <- bad
      results <- expect_silent(lapply(unary, dense, x))
      expect_all_nan(unlist(results))
      expect_all_nan(expAv(x, numeric(n)))
    }
    expect_all_nan(dense("chol", diag(c(rep(1, n - 1), -1))))
    singular <- diag(c(0, rep(1, n - 1)))
    expect_all_nan(inverse(singular))
    expect_all_nan(dense("chol2inv", singular))
    for (name in c("solve", "forwardsolve", "backsolve")) {
      expect_all_nan(dense(name, singular, seq_len(n)))
    }
  }
})

test_that("operands that do not fit are refused", {
  wide <- matrix(1:6, 2)
  unary <- c(
    "chol", "chol2inv", "inverse", "det", "logdet", "eigen_values",
    "eigen_vectors", "expm", "asRow", "asCol", "var"
  )
  for (name in unary) {
    expect_error(dense(name, wide), class = "lithe_error_size")
  }
  for (name in c("solve", "forwardsolve", "backsolve", "expAv")) {
    expect_error(dense(name, diag(2), 1:3), class = "lithe_error_size")
    expect_error(dense(name, wide, 1:2), class = "lithe_error_size")
  }
  expect_error(dense("t", array(0, c(2, 2, 2))), class = "lithe_error_size")
  expect_error(inverse(matrix(0, 0, 0)), class = "lithe_error_size")
  expect_error(inprod(1:2, 1:4), class = "lithe_error_size")
  expect_error(inverse("a"), "`x` must be", class = "lithe_error_argument")
  expect_error(nimSvd(wide, "some"), class = "lithe_error_argument")
})
