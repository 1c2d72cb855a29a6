// The LKJ distribution of the upper Cholesky factor of a correlation matrix,
// as a density over the elements above the diagonal. Column j, counted from 0,
// is a unit vector, independent of the others, and the squared length of its
// part above the diagonal is Beta(j / 2, eta + (p - 1 - j) / 2).
#include <Rmath.h>
#include <float.h>

#include "vm/dense-family.h"

// How far from 1 the squared length of a column may be.
static const double length_tolerance = 1e-6;

static double diagonal_shape(double eta, int p, int column) {
  return eta + (p - 1 - column) / 2.0;
}

static bool has_valid_parameters(const Dense *arg) {
  return is_positive(*arg[1].at) && *arg[2].at == arg[0].shape.rows;
}

static bool is_correlation_factor(int p, const double *u) {
  for (int j = 0; j < p; j++, u += p) {
    if (!(u[j] > 0 && fabs(sum_of_squares(j + 1, u) - 1) <= length_tolerance))
      return false;
    for (int i = j + 1; i < p; i++)
      if (u[i] != 0) return false;
  }
  return true;
}

static bool kernel_shape(const Shape *arg, Shape *result) {
  return dense_square_to_scalar(arg, result) && are_scalars(arg + 1, 2);
}

// (x, eta, p)
static void lkj_kernel(const DenseCall *call) {
  const Dense x = call->arg[0];
  const int p = x.shape.rows;
  const double eta = *call->arg[1].at;
  if (!has_valid_parameters(call->arg) || any_nan(x)) {
    fail(call);
  } else if (!is_correlation_factor(p, x.at)) {
    *call->out = -INFINITY;
  } else {
    double sum = 0;
    for (int j = 1; j < p; j++)
      sum += 2 * (diagonal_shape(eta, p, j) - 1) * log(x.at[j + j * p]);
    *call->out = sum;
  }
}

// (eta, p): the log of the integral of the kernel.
static void lkj_log_integral(const DenseCall *call) {
  const double eta = *call->arg[0].at, p = *call->arg[1].at;
  if (!is_positive(eta) || !is_order(p)) {
    fail(call);
    return;
  }
  double sum = -(p - 1) * lgammafn(eta + (p - 1) / 2);
  for (int j = 1; j < p; j++)
    sum += j * M_LN_SQRT_PI + lgammafn(diagonal_shape(eta, (int)p, j));
  *call->out = sum;
}

static bool draw_shape(const Shape *arg, Shape *result) {
  return dense_square_to_square(arg, result) && are_scalars(arg + 1, 2);
}

// (x, eta, p), where `x` gives only the shape: the onion method.
static void lkj_draw(const DenseCall *call) {
  if (!has_valid_parameters(call->arg)) {
    fail(call);
    return;
  }
  const int p = call->shape.rows;
  linalg_identity(p, call->out);
  for (int j = 1; j < p; j++) {
    double *column = call->out + j * p;
    const double shape = diagonal_shape(*call->arg[1].at, p, j);
    double remainder;
    if (j == 1) {
      const double share = rng_beta(call->rng, shape, shape);
      column[0] = 2 * share - 1;
      remainder = 4 * share * (1 - share);
    } else {
      const double share = rng_beta(call->rng, j / 2.0, shape);
      rng_fill_normal(call->rng, j, column);
      const double scale = sqrt(share / sum_of_squares(j, column));
      for (int i = 0; i < j; i++) column[i] *= scale;
      remainder = 1 - share;
    }
    // With a small `eta` the share can round to 1, which is off the support.
    column[j] = sqrt(fmax(remainder, DBL_MIN));
  }
}

const DenseOp dense_lkj_ops[] = {
    {"lkj_kernel", 3, DENSE_PLAIN, kernel_shape, NULL, lkj_kernel},
    {"lkj_log_integral", 2, DENSE_PLAIN, dense_two_scalars_to_scalar, NULL,
     lkj_log_integral},
    {"lkj_draw", 3, DENSE_RANDOM, draw_shape, NULL, lkj_draw},
    {0}};
