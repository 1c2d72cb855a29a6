// The linear operations that derivative rules need. The adjoint of each is
// among them, so that rules can be differentiated again.
#include "vm/dense-family.h"

static bool shape_of_first(const Shape *arg, Shape *result) {
  *result = arg[0];
  return true;
}

static bool fit_shape(const Shape *arg, Shape *result) {
  const int from = shape_size(arg[0]), to = shape_size(arg[1]);
  *result = arg[1];
  return from == to || from == 1 || to == 1;
}

// (x, like): x reshaped, repeated or summed, to have the shape of `like`.
static void fit(const DenseCall *call) {
  const Dense x = call->arg[0];
  const int from = shape_size(x.shape), to = shape_size(call->shape);
  if (from == to) {
    copy_operand(call->out, x);
    return;
  }
  double total = 0;
  for (int e = 0; e < from; e++) total += x.at[e];
  for (int e = 0; e < to; e++) call->out[e] = total;
}

static void positions(const DenseCall *call) {
  for (int e = 0; e < shape_size(call->shape); e++) call->out[e] = e + 1;
}

static bool gather_shape(const Shape *arg, Shape *result) {
  *result = arg[1];
  return true;
}

// (x, positions). A position that x lacks gives 0.
static void gather(const DenseCall *call) {
  const int size = shape_size(call->arg[0].shape);
  for (int e = 0; e < shape_size(call->shape); e++) {
    const double position = call->arg[1].at[e];
    const bool valid = position >= 1 && position <= size;
    call->out[e] = valid ? call->arg[0].at[(int)position - 1] : 0;
  }
}

static bool scatter_shape(const Shape *arg, Shape *result) {
  *result = arg[2];
  return shape_size(arg[0]) == shape_size(arg[1]);
}

// (x, positions, like)
static void scatter(const DenseCall *call) {
  const int size = shape_size(call->shape);
  memset(call->out, 0, sizeof(double) * size);
  for (int e = 0; e < shape_size(call->arg[0].shape); e++) {
    const double position = call->arg[1].at[e];
    if (position >= 1 && position <= size)
      call->out[(int)position - 1] += call->arg[0].at[e];
  }
}

// (x, weight): the upper triangle, with its diagonal times the weight.
static void upper(const DenseCall *call) {
  const double *x = call->arg[0].at, weight = *call->arg[1].at;
  for (int j = 0, e = 0; j < call->shape.cols; j++)
    for (int i = 0; i < call->shape.rows; i++, e++)
      call->out[e] = i < j ? x[e] : i == j && weight != 0 ? weight * x[e] : 0;
}

// (factor, product): a factor as the matrix that the product took it for.
static bool left_factor_shape(const Shape *arg, Shape *result) {
  *result = matrix_shape(arg[1].rows, shape_size(arg[0]) / arg[1].rows);
  return true;
}

static bool right_factor_shape(const Shape *arg, Shape *result) {
  *result = matrix_shape(shape_size(arg[0]) / arg[1].cols, arg[1].cols);
  return true;
}

const DenseOp dense_adjoint_ops[] = {
    {"fit", 2, DENSE_PLAIN, fit_shape, NULL, fit},
    {"positions", 1, DENSE_PLAIN, shape_of_first, NULL, positions},
    {"gather", 2, DENSE_PLAIN, gather_shape, NULL, gather},
    {"scatter", 3, DENSE_PLAIN, scatter_shape, NULL, scatter},
    {"upper", 2, DENSE_PLAIN, shape_of_first, NULL, upper},
    {"left_factor", 2, DENSE_PLAIN, left_factor_shape, NULL, fit},
    {"right_factor", 2, DENSE_PLAIN, right_factor_shape, NULL, fit},
    {0}};
