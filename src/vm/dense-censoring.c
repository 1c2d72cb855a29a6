// The distributions that put all their mass on one value, and so express
// censoring and constraints.
#include "vm/dense-family.h"

static double point_mass_log_density(double x, double point) {
  if (isnan(x) || isnan(point)) return NAN;
  return x == point ? 0 : -INFINITY;
}

// Intervals are closed on the right and counted from 0.
static double interval_of(double t, Dense cuts) {
  if (isnan(t) || any_nan(cuts)) return NAN;
  int interval = 0;
  while (interval < shape_size(cuts.shape) && t > cuts.at[interval]) interval++;
  return interval;
}

static bool interval_draw_shape(const Shape *arg, Shape *result) {
  *result = scalar_shape();
  return is_scalar(arg[0]) && is_vector(arg[1]);
}

// (t, c)
static void interval_draw(const DenseCall *call) {
  *call->out = interval_of(*call->arg[0].at, call->arg[1]);
}

static bool interval_density_shape(const Shape *arg, Shape *result) {
  return is_scalar(arg[0]) && interval_draw_shape(arg + 1, result);
}

// (x, t, c)
static void interval_density(const DenseCall *call) {
  const Dense *arg = call->arg;
  *call->out =
      point_mass_log_density(*arg[0].at, interval_of(*arg[1].at, arg[2]));
}

// (x, cond)
static void constraint_density(const DenseCall *call) {
  *call->out = point_mass_log_density(*call->arg[0].at, *call->arg[1].at);
}

static bool constraint_draw_shape(const Shape *arg, Shape *result) {
  *result = scalar_shape();
  return is_scalar(arg[0]);
}

// (cond)
static void constraint_draw(const DenseCall *call) {
  *call->out = *call->arg[0].at;
}

const DenseOp dense_censoring_ops[] = {
    {"interval_density", 3, DENSE_PLAIN, interval_density_shape, NULL,
     interval_density},
    {"interval_draw", 2, DENSE_RANDOM, interval_draw_shape, NULL,
     interval_draw},
    {"constraint_density", 2, DENSE_PLAIN, dense_two_scalars_to_scalar, NULL,
     constraint_density},
    {"constraint_draw", 1, DENSE_RANDOM, constraint_draw_shape, NULL,
     constraint_draw},
    {0}};
