// Operations that rearrange or summarise elements, in linear time.
#include "vm/dense-family.h"

static bool transpose_shape(const Shape *arg, Shape *result) {
  *result = matrix_shape(arg[0].cols, arg[0].rows);
  return is_matrix(arg[0]);
}

static void transpose(const DenseCall *call) {
  const Dense x = call->arg[0];
  linalg_transpose(x.shape.rows, x.shape.cols, x.at, call->out);
}

static bool row_shape(const Shape *arg, Shape *result) {
  *result = matrix_shape(1, shape_size(arg[0]));
  return is_vector(arg[0]);
}

static bool column_shape(const Shape *arg, Shape *result) {
  *result = matrix_shape(shape_size(arg[0]), 1);
  return is_vector(arg[0]);
}

static void copy(const DenseCall *call) {
  copy_operand(call->out, call->arg[0]);
}

// A scalar is a vector of one. R's `diag(n)` is not here, since its shape
// depends on a value.
static bool diag_shape(const Shape *arg, Shape *result) {
  const Shape x = arg[0];
  *result = x.rank < 2 ? matrix_shape(x.rows, x.rows)
                       : vector_shape(x.rows < x.cols ? x.rows : x.cols);
  return is_matrix(x);
}

static void diag(const DenseCall *call) {
  const Dense x = call->arg[0];
  const int n = call->shape.rows;
  if (x.shape.rank < 2) {
    memset(call->out, 0, sizeof(double) * n * n);
    for (int i = 0; i < n; i++) call->out[i + i * n] = x.at[i];
  } else {
    for (int i = 0; i < n; i++) call->out[i] = x.at[i + i * x.shape.rows];
  }
}

static bool cumsum_shape(const Shape *arg, Shape *result) {
  *result = vector_shape(shape_size(arg[0]));
  return true;
}

static void cumsum(const DenseCall *call) {
  double sum = 0;
  for (int i = 0; i < call->shape.rows; i++)
    call->out[i] = sum += call->arg[0].at[i];
}

static double variance_of(Dense x) {
  const int n = shape_size(x.shape);
  if (n < 2) return NAN;
  double mean = 0, squares = 0;
  for (int i = 0; i < n; i++) mean += x.at[i];
  mean /= n;
  for (int i = 0; i < n; i++) squares += (x.at[i] - mean) * (x.at[i] - mean);
  return squares / (n - 1);
}

// R's `var` of a matrix is a covariance matrix, whereas its `sd` pools.
static bool var_shape(const Shape *arg, Shape *result) {
  *result = scalar_shape();
  return is_vector(arg[0]);
}

static void var(const DenseCall *call) {
  *call->out = variance_of(call->arg[0]);
}

static bool sd_shape(const Shape *arg, Shape *result) {
  (void)arg;
  *result = scalar_shape();
  return true;
}

static void sd(const DenseCall *call) {
  *call->out = sqrt(variance_of(call->arg[0]));
}

const DenseOp dense_arrangement_ops[] = {
    {"t", 1, DENSE_PLAIN, transpose_shape, NULL, transpose},
    {"asRow", 1, DENSE_PLAIN, row_shape, NULL, copy},
    {"asCol", 1, DENSE_PLAIN, column_shape, NULL, copy},
    {"diag", 1, DENSE_PLAIN, diag_shape, NULL, diag},
    {"cumsum", 1, DENSE_PLAIN, cumsum_shape, NULL, cumsum},
    {"var", 1, DENSE_PLAIN, var_shape, NULL, var},
    {"sd", 1, DENSE_PLAIN, sd_shape, NULL, sd},
    {0}};
