// What the files that define dense operations have in common.
#ifndef LITHE_VM_DENSE_FAMILY_H
#define LITHE_VM_DENSE_FAMILY_H

#include <limits.h>
#include <math.h>
#include <string.h>

#include "linalg/linalg.h"
#include "vm/dense-ops.h"

// Each table ends with an entry that has no name.
extern const DenseOp dense_arrangement_ops[], dense_algebra_ops[],
    dense_spectral_ops[], dense_categorical_ops[], dense_censoring_ops[],
    dense_normal_ops[], dense_wishart_ops[], dense_lkj_ops[],
    dense_adjoint_ops[];

static inline Shape scalar_shape(void) {
  return (Shape){0, 1, 1};
}

static inline Shape vector_shape(int n) {
  return (Shape){1, n, 1};
}

static inline Shape matrix_shape(int rows, int cols) {
  return (Shape){2, rows, cols};
}

static inline bool is_scalar(Shape shape) {
  return shape.rows == 1 && shape.cols == 1;
}

static inline bool is_matrix(Shape shape) {
  return shape.rank <= 2;
}

static inline bool is_vector(Shape shape) {
  return is_matrix(shape) && (shape.rows == 1 || shape.cols == 1);
}

static inline bool is_vector_of(Shape shape, int n) {
  return is_vector(shape) && shape_size(shape) == n;
}

static inline bool is_square(Shape shape) {
  return is_matrix(shape) && shape.rows == shape.cols && shape.rows > 0;
}

static inline bool are_scalars(const Shape *shape, int count) {
  for (int i = 0; i < count; i++)
    if (!is_scalar(shape[i])) return false;
  return true;
}

// Shape and work-size rules that several families use.
bool dense_square_to_square(const Shape *arg, Shape *result);
bool dense_square_to_scalar(const Shape *arg, Shape *result);
bool dense_two_scalars_to_scalar(const Shape *arg, Shape *result);
size_t dense_size_of_first(const Shape *arg);

static inline double *copy_operand(double *to, Dense from) {
  return memcpy(to, from.at, sizeof(double) * shape_size(from.shape));
}

static inline void fill_nan(double *out, int size) {
  for (int i = 0; i < size; i++) out[i] = NAN;
}

static inline void fail(const DenseCall *call) {
  fill_nan(call->out, shape_size(call->shape));
}

static inline bool any_nan(Dense x) {
  for (int i = 0; i < shape_size(x.shape); i++)
    if (isnan(x.at[i])) return true;
  return false;
}

static inline bool is_positive(double x) {
  return x > 0 && x < INFINITY;
}

// Whether a square matrix can have this many rows.
static inline bool is_order(double x) {
  return x >= 1 && x * x <= INT_MAX && x == floor(x);
}

static inline double sum_of_squares(int n, const double *x) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += x[i] * x[i];
  return sum;
}

#endif
