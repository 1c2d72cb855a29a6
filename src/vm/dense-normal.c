// The multivariate normal and t distributions. Operands come in the order
// ([x,] mean, cholesky, prec_param, ...).
#include <Rmath.h>

#include "vm/dense-family.h"
#include "vm/spread.h"

// From here up a t distribution is normal to the last digit.
static const double normal_degrees = 1e100;

enum { MEAN, CHOLESKY, PREC_PARAM };

static Spread spread_of(const Dense *param) {
  return (Spread){param[CHOLESKY].shape.rows, param[CHOLESKY].at,
                  *param[PREC_PARAM].at != 0};
}

static bool parameters_fit(const Shape *param, int n_scalars) {
  return is_square(param[CHOLESKY]) &&
         is_vector_of(param[MEAN], param[CHOLESKY].rows) &&
         are_scalars(param + PREC_PARAM, n_scalars);
}

static bool density_shape(const Shape *arg, int n_scalars, Shape *result) {
  *result = scalar_shape();
  return parameters_fit(arg + 1, n_scalars) &&
         is_vector_of(arg[0], shape_size(arg[1 + MEAN]));
}

// The squared Mahalanobis distance of the first operand from the mean.
static double squared_distance(const DenseCall *call) {
  const Dense x = call->arg[0], *param = call->arg + 1;
  if (isnan(*param[PREC_PARAM].at)) return NAN;
  const Spread spread = spread_of(param);
  double *z = call->work;
  for (int i = 0; i < spread.n; i++) z[i] = x.at[i] - param[MEAN].at[i];
  spread_whiten(spread, 1, z);
  const double distance = sum_of_squares(spread.n, z);
  if (!isnan(distance)) return distance;
  // Infinite coordinates can cancel, or meet a zero of the factor.
  const bool missing =
      any_nan(x) || any_nan(param[MEAN]) || any_nan(param[CHOLESKY]);
  return missing ? NAN : INFINITY;
}

// Leaves a normal draw with mean zero in `out`; false if it cannot.
static bool draw_deviation(const DenseCall *call) {
  const Spread spread = spread_of(call->arg);
  if (isnan(*call->arg[PREC_PARAM].at) || !spread_is_valid(spread))
    return false;
  rng_fill_normal(call->rng, spread.n, call->out);
  spread_colour(spread, 1, call->out);
  return true;
}

static void scale_and_centre(const DenseCall *call, double scale) {
  for (int i = 0; i < call->shape.rows; i++)
    call->out[i] = call->arg[MEAN].at[i] + scale * call->out[i];
}

static bool mnorm_density_shape(const Shape *arg, Shape *result) {
  return density_shape(arg, 2, result);
}

// (x, mean, cholesky, prec_param, log_diagonal_sum(cholesky))
static void mnorm_density(const DenseCall *call) {
  const Spread spread = spread_of(call->arg + 1);
  *call->out = -0.5 * squared_distance(call) - spread.n * M_LN_SQRT_2PI -
               spread_log_volume(spread, *call->arg[4].at);
}

static bool mnorm_draw_shape(const Shape *arg, Shape *result) {
  *result = vector_shape(arg[CHOLESKY].rows);
  return parameters_fit(arg, 1);
}

// (mean, cholesky, prec_param)
static void mnorm_draw(const DenseCall *call) {
  if (draw_deviation(call))
    scale_and_centre(call, 1);
  else
    fail(call);
}

// (df, dimension): lbeta keeps the digits that a difference of log gammas
// would lose when `df` is large.
static void mvt_log_constant(const DenseCall *call) {
  const double degrees = *call->arg[0].at, half_n = *call->arg[1].at / 2;
  if (!(degrees > 0 && is_positive(half_n)))
    fail(call);
  else if (degrees >= normal_degrees)
    *call->out = -half_n * M_LN_2PI;
  else
    *call->out = lgammafn(half_n) - lbeta(degrees / 2, half_n) -
                 half_n * log(degrees * M_PI);
}

static bool mvt_density_shape(const Shape *arg, Shape *result) {
  return density_shape(arg, 4, result);
}

// (x, mu, cholesky, prec_param, df, log_diagonal_sum(cholesky), constant)
static void mvt_density(const DenseCall *call) {
  const Spread spread = spread_of(call->arg + 1);
  const double degrees = *call->arg[4].at, distance = squared_distance(call);
  const double decay = degrees >= normal_degrees
                           ? distance
                           : (degrees + spread.n) * log1p(distance / degrees);
  *call->out = *call->arg[6].at - 0.5 * decay -
               spread_log_volume(spread, *call->arg[5].at);
}

static bool mvt_draw_shape(const Shape *arg, Shape *result) {
  *result = vector_shape(arg[CHOLESKY].rows);
  return parameters_fit(arg, 2);
}

// (mu, cholesky, prec_param, df)
static void mvt_draw(const DenseCall *call) {
  const double degrees = *call->arg[3].at;
  if (!(degrees > 0) || !draw_deviation(call))
    fail(call);
  else if (degrees >= normal_degrees)
    scale_and_centre(call, 1);
  else
    scale_and_centre(call,
                     sqrt(degrees / rng_gamma(call->rng, degrees / 2, 2)));
}

const DenseOp dense_normal_ops[] = {
    {"mnorm_density", 5, DENSE_PLAIN, mnorm_density_shape, dense_size_of_first,
     mnorm_density},
    {"mnorm_draw", 3, DENSE_RANDOM, mnorm_draw_shape, NULL, mnorm_draw},
    {"mvt_log_constant", 2, DENSE_PLAIN, dense_two_scalars_to_scalar, NULL,
     mvt_log_constant},
    {"mvt_density", 7, DENSE_PLAIN, mvt_density_shape, dense_size_of_first,
     mvt_density},
    {"mvt_draw", 4, DENSE_RANDOM, mvt_draw_shape, NULL, mvt_draw},
    {0}};
