// The Wishart and inverse Wishart distributions. Operands come in the order
// ([x,] cholesky, df, scale_param, ...). X^power is Wishart.
#include <Rmath.h>

#include "vm/dense-family.h"
#include "vm/spread.h"
#include "vm/wishart.h"

// Loose enough for a matrix that was inverted without regard to symmetry.
static const double symmetry_tolerance = 1e-6;

enum { CHOLESKY, DEGREES, SCALE_PARAM };

static Spread scale_of(const Dense *param) {
  return (Spread){param[CHOLESKY].shape.rows, param[CHOLESKY].at,
                  *param[SCALE_PARAM].at == 0};
}

static bool are_valid(Spread scale, double degrees) {
  return is_positive(degrees - (scale.n - 1)) && spread_is_valid(scale);
}

// The upper factor of a Wishart draw with the identity for its scale.
static void draw_bartlett_factor(Rng *rng, int n, double degrees, double *out) {
  memset(out, 0, sizeof(double) * n * n);
  for (int j = 0; j < n; j++) {
    out[j + j * n] = sqrt(rng_gamma(rng, (degrees - j) / 2, 2));
    rng_fill_normal(rng, j, out + j * n);
  }
}

static void draw(Rng *rng, Spread scale, double degrees, int power, double *out,
                 double *root) {
  const int n = scale.n;
  if (!are_valid(scale, degrees)) {
    fill_nan(out, n * n);
    return;
  }
  draw_bartlett_factor(rng, n, degrees, out);
  if (power > 0) {
    linalg_transpose(n, n, out, root);
  } else {
    linalg_identity(n, root);
    linalg_upper_solve(n, out, AS_IS, n, root);
  }
  spread_colour(scale, n, root);
  linalg_gram(n, n, root, AS_IS, out);
}

// The rate matrix of X^-1 is the scale matrix of X.
void wishart_draw(Rng *rng, int n, const double *rate_factor, double degrees,
                  int power, double *out, double *work) {
  draw(rng, (Spread){n, rate_factor, power > 0}, degrees, power, out, work);
}

static bool draw_shape(const Shape *arg, Shape *result) {
  return dense_square_to_square(arg, result) && are_scalars(arg + DEGREES, 2);
}

static void draw_with_power(const DenseCall *call, int power) {
  if (isnan(*call->arg[SCALE_PARAM].at))
    fail(call);
  else
    draw(call->rng, scale_of(call->arg), *call->arg[DEGREES].at, power,
         call->out, call->work);
}

static void wish_draw(const DenseCall *call) {
  draw_with_power(call, 1);
}

static void invwish_draw(const DenseCall *call) {
  draw_with_power(call, -1);
}

// The trace of (S^-1 X)^power, where S is the scale and X = V'V.
static double relative_trace(Spread scale, const double *v, int power,
                             double *root) {
  const int n = scale.n;
  if (power > 0) {
    linalg_transpose(n, n, v, root);
    spread_whiten(scale, n, root);
  } else {
    linalg_identity(n, root);
    spread_colour(scale, n, root);
    linalg_upper_solve(n, v, TRANSPOSED, n, root);
  }
  return sum_of_squares(n * n, root);
}

static bool density_shape(const Shape *arg, Shape *result) {
  return dense_square_to_scalar(arg, result) && is_square(arg[1]) &&
         arg[0].rows == arg[1].rows && are_scalars(arg + 2, 4);
}

static size_t density_work_size(const Shape *arg) {
  return 2 * (size_t)shape_size(arg[0]);
}

// (x, cholesky, df, scale_param, log_diagonal_sum(cholesky),
//  log_multivariate_gamma(df / 2, order))
static double log_density(const DenseCall *call, int power) {
  const Dense x = call->arg[0], *param = call->arg + 1;
  const Spread scale = scale_of(param);
  const int n = scale.n;
  const double degrees = *param[DEGREES].at;
  if (!are_valid(scale, degrees) || isnan(*param[SCALE_PARAM].at) || any_nan(x))
    return NAN;
  double *v = copy_operand(call->work, x);
  if (!linalg_is_symmetric(n, x.at, symmetry_tolerance) ||
      !linalg_cholesky(n, v))
    return -INFINITY;
  const double constant =
      power * degrees * spread_log_volume(scale, *call->arg[4].at) +
      degrees * n * M_LN2 / 2 + *call->arg[5].at;
  return (power * degrees - n - 1) * linalg_log_diagonal_sum(n, v) -
         relative_trace(scale, v, power, v + n * n) / 2 - constant;
}

static void wish_density(const DenseCall *call) {
  *call->out = log_density(call, 1);
}

static void invwish_density(const DenseCall *call) {
  *call->out = log_density(call, -1);
}

// (a, order)
static void log_multivariate_gamma(const DenseCall *call) {
  const double a = *call->arg[0].at, order = *call->arg[1].at;
  if (!is_order(order) || !is_positive(a - (order - 1) / 2)) {
    fail(call);
    return;
  }
  double sum = order * (order - 1) / 2 * M_LN_SQRT_PI;
  for (int j = 0; j < order; j++) sum += lgammafn(a - j / 2.0);
  *call->out = sum;
}

const DenseOp dense_wishart_ops[] = {
    {"wish_density", 6, DENSE_PLAIN, density_shape, density_work_size,
     wish_density},
    {"invwish_density", 6, DENSE_PLAIN, density_shape, density_work_size,
     invwish_density},
    {"wish_draw", 3, DENSE_RANDOM, draw_shape, dense_size_of_first, wish_draw},
    {"invwish_draw", 3, DENSE_RANDOM, draw_shape, dense_size_of_first,
     invwish_draw},
    {"log_multivariate_gamma", 2, DENSE_PLAIN, dense_two_scalars_to_scalar,
     NULL, log_multivariate_gamma},
    {0}};
