#include "vm/dense-family.h"

const DenseOp *dense_find(const char *name) {
  static const DenseOp *const families[] = {
      dense_arrangement_ops, dense_algebra_ops,   dense_spectral_ops,
      dense_categorical_ops, dense_censoring_ops, dense_normal_ops,
      dense_wishart_ops,     dense_lkj_ops,       dense_adjoint_ops};
  for (size_t i = 0; i < sizeof families / sizeof *families; i++)
    for (const DenseOp *op = families[i]; op->name; op++)
      if (strcmp(op->name, name) == 0) return op;
  return NULL;
}

bool dense_square_to_square(const Shape *arg, Shape *result) {
  *result = matrix_shape(arg[0].rows, arg[0].rows);
  return is_square(arg[0]);
}

bool dense_square_to_scalar(const Shape *arg, Shape *result) {
  *result = scalar_shape();
  return is_square(arg[0]);
}

bool dense_two_scalars_to_scalar(const Shape *arg, Shape *result) {
  *result = scalar_shape();
  return are_scalars(arg, 2);
}

size_t dense_size_of_first(const Shape *arg) {
  return shape_size(arg[0]);
}
