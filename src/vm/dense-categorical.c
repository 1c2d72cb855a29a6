// The categorical, multinomial and Dirichlet distributions. A log density with
// a costly constant comes in two parts, so that the constant can be shared.
#include <Rmath.h>

#include "math/dirichlet.h"
#include "vm/dense-family.h"

// How far from 1 the elements of a point of the simplex may sum.
static const double simplex_tolerance = 1e-8;

static bool is_count(double x) {
  return x >= 0 && x < INFINITY && x == floor(x);
}

// NaN unless the weights can be normalised.
static double total_weight(Dense prob) {
  double total = 0;
  bool negative = false;
  for (int i = 0; i < shape_size(prob.shape); i++) {
    total += prob.at[i];
    negative |= prob.at[i] < 0;
  }
  return !negative && is_positive(total) ? total : NAN;
}

static bool all_positive(Dense x) {
  for (int i = 0; i < shape_size(x.shape); i++)
    if (!is_positive(x.at[i])) return false;
  return shape_size(x.shape) > 0;
}

static bool vector_to_scalar(const Shape *arg, Shape *result) {
  *result = scalar_shape();
  return is_vector(arg[0]);
}

static bool vector_to_vector(const Shape *arg, Shape *result) {
  *result = vector_shape(shape_size(arg[0]));
  return is_vector(arg[0]);
}

static bool two_vectors_to_scalar(const Shape *arg, Shape *result) {
  return vector_to_scalar(arg, result) &&
         is_vector_of(arg[1], shape_size(arg[0]));
}

static bool categorical_density_shape(const Shape *arg, Shape *result) {
  return is_scalar(arg[0]) && vector_to_scalar(arg + 1, result);
}

// (x, prob)
static void categorical_density(const DenseCall *call) {
  const double x = *call->arg[0].at;
  const Dense prob = call->arg[1];
  const double total = total_weight(prob);
  if (isnan(x) || isnan(total))
    *call->out = NAN;
  else if (x >= 1 && x <= shape_size(prob.shape) && x == (int)x)
    *call->out = log(prob.at[(int)x - 1] / total);
  else
    *call->out = -INFINITY;
}

// (prob)
static void categorical_draw(const DenseCall *call) {
  const Dense prob = call->arg[0];
  const double total = total_weight(prob);
  if (isnan(total)) {
    fail(call);
    return;
  }
  // The running sum repeats the additions of the total, so it reaches any
  // target, and first does so at a positive weight.
  const double target = rng_uniform(call->rng) * total;
  int category = 0;
  double sum = 0;
  do sum += prob.at[category++];
  while (sum < target || sum == 0);
  *call->out = category;
}

static double log_factorial(double count) {
  return count < 2 ? 0 : lgammafn(count + 1);
}

static bool coefficient_shape(const Shape *arg, Shape *result) {
  return vector_to_scalar(arg, result) && is_scalar(arg[1]);
}

// (x, size): -Inf unless `x` holds counts that sum to `size`.
static void log_multinomial_coefficient(const DenseCall *call) {
  const Dense x = call->arg[0];
  const double size = *call->arg[1].at;
  if (!is_count(size) || any_nan(x)) {
    fail(call);
    return;
  }
  double total = 0, result = log_factorial(size);
  for (int i = 0; i < shape_size(x.shape); i++) {
    total += is_count(x.at[i]) ? x.at[i] : INFINITY;
    if (total > size) break;
    result -= log_factorial(x.at[i]);
  }
  *call->out = total == size ? result : -INFINITY;
}

// (x, prob): the sum of x log(prob). It is never +Inf, so that it cannot undo
// the coefficient's verdict on `x`.
static void multinomial_kernel(const DenseCall *call) {
  const Dense x = call->arg[0], prob = call->arg[1];
  const double total = total_weight(prob);
  double sum = isnan(total) ? NAN : 0;
  for (int i = 0; i < shape_size(x.shape); i++)
    if (is_positive(x.at[i])) sum += x.at[i] * log(prob.at[i] / total);
  *call->out = sum;
}

static bool multinomial_draw_shape(const Shape *arg, Shape *result) {
  return vector_to_vector(arg, result) && is_scalar(arg[1]);
}

// (prob, size): each count is binomial, given those before it.
static void multinomial_draw(const DenseCall *call) {
  const Dense prob = call->arg[0];
  const int n = call->shape.rows;
  double *out = call->out, left = *call->arg[1].at;
  if (isnan(total_weight(prob)) || !is_count(left)) {
    fail(call);
    return;
  }
  // Summed from the end, the last positive weight is exactly all that remains.
  double remaining = 0;
  for (int i = n - 1; i >= 0; i--) out[i] = remaining += prob.at[i];
  for (int i = 0; i < n; i++) {
    if (left == 0 || prob.at[i] == 0)
      out[i] = 0;
    else if (prob.at[i] == out[i])
      out[i] = left;
    else
      out[i] = rng_binomial(call->rng, left, prob.at[i] / out[i]);
    left -= out[i];
  }
}

// (alpha)
static void log_multivariate_beta(const DenseCall *call) {
  const Dense alpha = call->arg[0];
  if (!all_positive(alpha)) {
    fail(call);
    return;
  }
  double total = 0, sum = 0;
  for (int i = 0; i < shape_size(alpha.shape); i++) {
    total += alpha.at[i];
    sum += lgammafn(alpha.at[i]);
  }
  *call->out = sum - lgammafn(total);
}

// (x, alpha): the sum of (alpha - 1) log(x), or -Inf off the simplex.
static void dirichlet_kernel(const DenseCall *call) {
  const Dense x = call->arg[0], alpha = call->arg[1];
  double total = 0, sum = 0;
  bool impossible = false;
  for (int i = 0; i < shape_size(x.shape); i++) {
    total += x.at[i];
    if (x.at[i] < 0 || (x.at[i] == 0 && alpha.at[i] > 1))
      impossible = true;
    else if (alpha.at[i] != 1)
      sum += (alpha.at[i] - 1) * log(x.at[i]);
  }
  if (!impossible && fabs(total - 1) <= simplex_tolerance)
    *call->out = sum;
  else
    *call->out = any_nan(x) ? NAN : -INFINITY;
}

// (alpha)
static void draw_from_dirichlet(const DenseCall *call) {
  if (all_positive(call->arg[0]))
    dirichlet_draw(call->rng, call->shape.rows, call->arg[0].at, call->out);
  else
    fail(call);
}

const DenseOp dense_categorical_ops[] = {
    {"categorical_density", 2, DENSE_PLAIN, categorical_density_shape, NULL,
     categorical_density},
    {"categorical_draw", 1, DENSE_RANDOM, vector_to_scalar, NULL,
     categorical_draw},
    {"log_multinomial_coefficient", 2, DENSE_PLAIN, coefficient_shape, NULL,
     log_multinomial_coefficient},
    {"multinomial_kernel", 2, DENSE_PLAIN, two_vectors_to_scalar, NULL,
     multinomial_kernel},
    {"multinomial_draw", 2, DENSE_RANDOM, multinomial_draw_shape, NULL,
     multinomial_draw},
    {"log_multivariate_beta", 1, DENSE_PLAIN, vector_to_scalar, NULL,
     log_multivariate_beta},
    {"dirichlet_kernel", 2, DENSE_PLAIN, two_vectors_to_scalar, NULL,
     dirichlet_kernel},
    {"dirichlet_draw", 1, DENSE_RANDOM, vector_to_vector, NULL,
     draw_from_dirichlet},
    {0}};
