#' Matrix functions of model code
#'
#' These work in R as they do in a model. Base R's `%*%`, `t()`, `chol()`,
#' `chol2inv()`, `crossprod()`, `solve()`, `forwardsolve()`, `backsolve()`,
#' `det()` and `diag()` can be used in a model too.
#'
#' @param v1,v2 Numeric vectors of one length.
#' @param x Numeric: a square matrix for `inverse()`, otherwise a vector.
#' @param m Numeric square matrix.
#' @param d Whole number of rows.
#' @return
#' * `inprod()`: the sum of the products of the elements.
#' * `inverse()`: the inverse, or a matrix of `NaN` if there is none. It is
#'   exactly symmetric if `x` is symmetric and positive definite.
#' * `logdet()`: the log of the determinant, or `NaN` if that is negative.
#' * `asRow()`, `asCol()`: a matrix with one row, or with one column.
#' * `identityMatrix()`: the identity matrix.
#' @examples
#' m <- matrix(c(2, 1, 1, 3), 2)
#' inverse(m) %*% m
#' logdet(m)
#' inprod(1:2, m[, 1])
#' asCol(1:2) %*% asRow(1:3)
#' @name matrix-functions
NULL

#' @rdname matrix-functions
#' @export
inprod <- function(v1, v2) {
  if (length(v1) != length(v2)) {
    abort_dense_sizes(list(v1 = v1, v2 = v2))
  }
  sum(c(as_dense_operand(v1, "`v1`")) * c(as_dense_operand(v2, "`v2`")))
}

#' @rdname matrix-functions
#' @export
inverse <- function(x) {
  apply_dense("inverse", list(x = x))
}

#' @rdname matrix-functions
#' @export
logdet <- function(m) {
  apply_dense("logdet", list(m = m))
}

#' @rdname matrix-functions
#' @export
asRow <- function(x) {
  apply_dense("asRow", list(x = x))
}

#' @rdname matrix-functions
#' @export
asCol <- function(x) {
  apply_dense("asCol", list(x = x))
}

#' @rdname matrix-functions
#' @export
identityMatrix <- function(d) {
  diag(as_count(d, 0L, "d"))
}

#' Eigenvalues and singular values
#'
#' The decompositions that `eigen()` and `svd()` stand for in model code.
#'
#' @param x Numeric matrix, square for `nimEigen()`.
#' @param symmetric Logical: read only the lower triangle, and take `x` to be
#'   symmetric? Otherwise symmetry is detected.
#' @param only.values Logical: leave out the eigenvectors?
#' @param vectors String. `"full"` gives square matrices of singular vectors,
#'   `"thin"` gives one column for each singular value, and `"none"` gives none.
#' @return `nimEigen()` returns a list of `values` and `vectors`. As in
#'   [eigen()], the values decrease if `x` is symmetric, and otherwise their
#'   moduli do. A complex eigenvalue and its vector are `NaN`.
#'
#'   `nimSvd()` returns a list of the decreasing singular values `d`, the left
#'   vectors `u` and the right vectors `v`.
#'
#'   Vectors that are left out are a matrix with no rows or columns.
#' @examples
#' nimEigen(matrix(c(2, 1, 1, 3), 2))
#' nimSvd(matrix(1:6, 3), vectors = "thin")
#' @name decompositions
NULL

# NIMBLE's argument names are kept, whatever their style.
# nolint start: object_name_linter.

#' @rdname decompositions
#' @export
nimEigen <- function(x, symmetric = FALSE, only.values = FALSE) {
  if (symmetric && is.matrix(x) && nrow(x) == ncol(x)) {
    x[upper.tri(x)] <- t(x)[upper.tri(x)]
  }
  list(
    values = apply_dense("eigen_values", list(x = x)),
    vectors = vectors_if_wanted(if (!only.values) "eigen_vectors", x)
  )
}

#' @rdname decompositions
#' @export
nimSvd <- function(x, vectors = "full") {
  ops <- list(
    full = c("svd_u", "svd_v"), thin = c("svd_u_thin", "svd_v_thin"),
    none = NULL
  )
  if (length(vectors) != 1 || !tolower(vectors) %in% names(ops)) {
    abort("argument", '`vectors` must be "full", "thin" or "none".')
  }
  op <- ops[[tolower(vectors)]]
  list(
    d = apply_dense("svd_d", list(x = x)),
    u = vectors_if_wanted(op[1], x),
    v = vectors_if_wanted(op[2], x)
  )
}

vectors_if_wanted <- function(op, x) {
  if (is.null(op)) matrix(0, 0, 0) else apply_dense(op, list(x = x))
}

#' Matrix exponential
#'
#' `expm()` is the exponential of a matrix. `expAv()` is its product with a
#' vector, which is quicker to find when the matrix is large. For the rate
#' matrix of a Markov chain, no probability comes out negative, and those of
#' impossible transitions are exactly 0.
#'
#' @param A Numeric square matrix.
#' @param v Numeric vector with an element for each column of `A`.
#' @param tol,rescaleFreq,Nmax,sparse Accepted as in NIMBLE, and not read: the
#'   series is always summed to double precision.
#' @return A matrix from `expm()` and a vector from `expAv()`.
#' @examples
#' rates <- rbind(c(-0.3, 0.3), c(0.1, -0.1))
#' expm(2 * rates)
#' expAv(t(2 * rates), c(1, 0))
#' @export
expm <- function(A, tol = 1e-8) {
  apply_dense("expm", list(A = A))
}

#' @rdname expm
#' @export
expAv <- function(A, v, tol = 1e-8, rescaleFreq = 10, Nmax = 10000,
                  sparse = TRUE) {
  apply_dense("expAv", list(A = A, v = v))
}

# nolint end
