// Distributions of constant density.
#include <Rmath.h>
#include <stddef.h>

#include "math/families.h"

// Uniform: min, max.

static double uniform_log_density(double x, const double *param) {
  return dunif(x, param[0], param[1], true);
}

static double uniform_cdf(double q, const double *param, bool lower_tail,
                          bool log_p) {
  return punif(q, param[0], param[1], lower_tail, log_p);
}

static double uniform_quantile(double p, const double *param, bool lower_tail,
                               bool log_p) {
  return qunif(p, param[0], param[1], lower_tail, log_p);
}

static double uniform_draw(Rng *rng, const double *param) {
  const double min = param[0], max = param[1];
  if (rng->from_r) return runif(min, max);
  if (!(isfinite(min) && isfinite(max) && min <= max)) return NAN;
  return min + (max - min) * rng_uniform(rng);
}

const Distribution uniform_distribution = {
    "dunif",          2,           false, uniform_log_density, uniform_cdf,
    uniform_quantile, uniform_draw};

// The improper ones, on the line and on the half line.

static double flat_log_density(double x, const double *param) {
  (void)param;
  return isnan(x) ? x : 0;
}

static double half_flat_log_density(double x, const double *param) {
  return x < 0 ? -INFINITY : flat_log_density(x, param);
}

static double improper_draw(Rng *rng, const double *param) {
  (void)rng;
  (void)param;
  return NAN;
}

const Distribution flat_distribution = {
    "dflat", 0, false, flat_log_density, NULL, NULL, improper_draw};

const Distribution half_flat_distribution = {
    "dhalfflat", 0, false, half_flat_log_density, NULL, NULL, improper_draw};
