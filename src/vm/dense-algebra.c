// Products, factors, inverses, solves and determinants.
#include <float.h>

#include "vm/dense-family.h"

// As in R, a vector is a row or a column, whichever fits, and two vectors of
// one length give their inner product.
static bool matmul_shape(const Shape *arg, Shape *result) {
  Shape a = arg[0], b = arg[1];
  if (a.rank < 2 && a.rows == b.rows)
    a = matrix_shape(1, a.rows);
  else if (b.rank < 2 && a.cols != b.rows && (a.rank == 2 || a.rows == 1))
    b = matrix_shape(1, b.rows);
  *result = matrix_shape(a.rows, b.cols);
  return is_matrix(a) && is_matrix(b) && a.cols == b.rows;
}

static void matmul(const DenseCall *call) {
  const int rows = call->shape.rows;
  if (rows == 0) return;
  linalg_multiply(rows, shape_size(call->arg[0].shape) / rows, call->shape.cols,
                  call->arg[0].at, AS_IS, call->arg[1].at, AS_IS, call->out);
}

static bool crossprod_shape(const Shape *arg, Shape *result) {
  *result = matrix_shape(arg[0].cols, arg[0].cols);
  return is_matrix(arg[0]);
}

static void crossprod(const DenseCall *call) {
  const Dense x = call->arg[0];
  linalg_gram(x.shape.cols, x.shape.rows, x.at, TRANSPOSED, call->out);
}

static void chol(const DenseCall *call) {
  if (!linalg_cholesky(call->shape.rows, copy_operand(call->out, call->arg[0])))
    fail(call);
}

static bool has_invertible_diagonal(Dense a) {
  const int n = a.shape.rows;
  for (int i = 0; i < n; i++)
    if (!is_positive(fabs(a.at[i + i * n]))) return false;
  return true;
}

static void chol2inv(const DenseCall *call) {
  if (has_invertible_diagonal(call->arg[0]))
    linalg_cholesky_inverse(call->shape.rows,
                            copy_operand(call->out, call->arg[0]));
  else
    fail(call);
}

static bool from_cholesky_shape(const Shape *arg, Shape *result) {
  return dense_square_to_square(arg, result) && is_scalar(arg[1]);
}

// (U, invert): U'U, or its inverse.
static void from_cholesky(const DenseCall *call) {
  const int n = call->shape.rows;
  const double invert = *call->arg[1].at;
  if (isnan(invert)) {
    fail(call);
  } else if (invert != 0) {
    chol2inv(call);
  } else {
    double *u = copy_operand(call->work, call->arg[0]);
    for (int j = 0; j < n; j++)
      for (int i = j + 1; i < n; i++) u[i + j * n] = 0;
    linalg_gram(n, n, u, TRANSPOSED, call->out);
  }
}

static void log_diagonal_sum(const DenseCall *call) {
  const Dense a = call->arg[0];
  *call->out = linalg_log_diagonal_sum(a.shape.rows, a.at);
}

// False unless `a` is positive definite and symmetric up to rounding.
static bool try_cholesky(Dense a, double *u) {
  const int n = a.shape.rows;
  return linalg_is_symmetric(n, a.at, 100 * DBL_EPSILON) &&
         linalg_cholesky(n, copy_operand(u, a));
}

typedef struct {
  enum { LU_REGULAR, LU_SINGULAR, LU_NOT_FINITE } status;
  double *factors;
  int *pivot;
} Lu;

static size_t lu_work_size(const Shape *arg) {
  return (size_t)shape_size(arg[0]) + arg[0].rows;
}

static Lu factor_first_operand(const DenseCall *call) {
  const Dense a = call->arg[0];
  const int size = shape_size(a.shape);
  Lu lu = {LU_REGULAR, copy_operand(call->work, a), (int *)(call->work + size)};
  if (!linalg_all_finite(size, a.at))
    lu.status = LU_NOT_FINITE;
  else if (!linalg_lu(a.shape.rows, lu.factors, lu.pivot))
    lu.status = LU_SINGULAR;
  return lu;
}

// out = solve(the first operand, out)
static void solve_in_place(const DenseCall *call) {
  const Lu lu = factor_first_operand(call);
  if (lu.status == LU_REGULAR)
    linalg_lu_solve(call->shape.rows, lu.factors, lu.pivot, call->shape.cols,
                    call->out);
  else
    fail(call);
}

static void inverse(const DenseCall *call) {
  const int n = call->shape.rows;
  if (try_cholesky(call->arg[0], call->out)) {
    linalg_cholesky_inverse(n, call->out);
  } else {
    linalg_identity(n, call->out);
    solve_in_place(call);
  }
}

static bool solve_shape(const Shape *arg, Shape *result) {
  const int n = arg[0].rows;
  const Shape b = arg[1];
  const bool by_columns = b.rank == 2 && b.rows == n;
  *result = by_columns ? b : vector_shape(n);
  return is_square(arg[0]) && (by_columns || is_vector_of(b, n));
}

static void solve(const DenseCall *call) {
  copy_operand(call->out, call->arg[1]);
  solve_in_place(call);
}

static void forwardsolve(const DenseCall *call) {
  if (has_invertible_diagonal(call->arg[0]))
    linalg_lower_solve(call->shape.rows, call->arg[0].at, call->shape.cols,
                       copy_operand(call->out, call->arg[1]));
  else
    fail(call);
}

static void backsolve(const DenseCall *call) {
  if (has_invertible_diagonal(call->arg[0]))
    linalg_upper_solve(call->shape.rows, call->arg[0].at, AS_IS,
                       call->shape.cols, copy_operand(call->out, call->arg[1]));
  else
    fail(call);
}

// fraction * 2^exponent, which cannot overflow on the way.
typedef struct {
  double fraction;
  int exponent;
} Determinant;

static Determinant determinant(const DenseCall *call) {
  const int n = call->arg[0].shape.rows;
  const Lu lu = factor_first_operand(call);
  if (lu.status != LU_REGULAR)
    return (Determinant){lu.status == LU_SINGULAR ? 0 : NAN, 0};
  Determinant result = {1, 0};
  for (int i = 0; i < n; i++) {
    const double sign = lu.pivot[i] == i + 1 ? 1 : -1;
    int exponent = 0;
    result.fraction =
        frexp(result.fraction * sign * lu.factors[i + i * n], &exponent);
    result.exponent += exponent;
  }
  return result;
}

static void det(const DenseCall *call) {
  const Determinant value = determinant(call);
  *call->out = ldexp(value.fraction, value.exponent);
}

static void logdet(const DenseCall *call) {
  const Dense a = call->arg[0];
  if (try_cholesky(a, call->work)) {
    *call->out = 2 * linalg_log_diagonal_sum(a.shape.rows, call->work);
  } else {
    const Determinant value = determinant(call);
    *call->out = log(value.fraction) + value.exponent * log(2);
  }
}

static bool inverse_logdet_shape(const Shape *arg, Shape *result) {
  *result = vector_shape(shape_size(arg[0]) + 1);
  return is_square(arg[0]);
}

// The upper triangle of the inverse, then the log determinant of the operand.
static void inverse_logdet(const DenseCall *call) {
  const int n = call->arg[0].shape.rows;
  double *out = copy_operand(call->out, call->arg[0]);
  if (!linalg_cholesky(n, out)) {
    fail(call);
    return;
  }
  out[n * n] = 2 * linalg_log_diagonal_sum(n, out);
  linalg_cholesky_inverse(n, out);
  for (int j = 0; j < n; j++)
    for (int i = j + 1; i < n; i++) out[i + j * n] = 0;
}

const DenseOp dense_algebra_ops[] = {
    {"matmul", 2, DENSE_PLAIN, matmul_shape, NULL, matmul},
    {"crossprod", 1, DENSE_COSTLY, crossprod_shape, NULL, crossprod},
    {"chol", 1, DENSE_COSTLY, dense_square_to_square, NULL, chol},
    {"chol2inv", 1, DENSE_COSTLY, dense_square_to_square, NULL, chol2inv},
    {"from_cholesky", 2, DENSE_COSTLY, from_cholesky_shape, dense_size_of_first,
     from_cholesky},
    {"log_diagonal_sum", 1, DENSE_PLAIN, dense_square_to_scalar, NULL,
     log_diagonal_sum},
    {"inverse", 1, DENSE_COSTLY, dense_square_to_square, lu_work_size, inverse},
    {"solve", 2, DENSE_COSTLY, solve_shape, lu_work_size, solve},
    {"forwardsolve", 2, DENSE_PLAIN, solve_shape, NULL, forwardsolve},
    {"backsolve", 2, DENSE_PLAIN, solve_shape, NULL, backsolve},
    {"det", 1, DENSE_COSTLY, dense_square_to_scalar, lu_work_size, det},
    {"logdet", 1, DENSE_COSTLY, dense_square_to_scalar, lu_work_size, logdet},
    {"PDinverse_logdet", 1, DENSE_COSTLY, inverse_logdet_shape, NULL,
     inverse_logdet},
    {0}};
