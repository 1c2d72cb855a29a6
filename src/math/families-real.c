// Distributions on the whole real line.
#include <Rmath.h>

#include "math/families.h"

static bool is_scale(double scale) {
  return scale >= 0 && scale < INFINITY;
}

// Normal: mean, sd.

static double normal_log_density(double x, const double *param) {
  return dnorm(x, param[0], param[1], true);
}

static double normal_cdf(double q, const double *param, bool lower_tail,
                         bool log_p) {
  return pnorm(q, param[0], param[1], lower_tail, log_p);
}

static double normal_quantile(double p, const double *param, bool lower_tail,
                              bool log_p) {
  return qnorm(p, param[0], param[1], lower_tail, log_p);
}

static double normal_draw(Rng *rng, const double *param) {
  const double mean = param[0], sd = param[1];
  if (rng->from_r) return rnorm(mean, sd);
  return is_scale(sd) ? mean + sd * rng_normal(rng) : NAN;
}

const Distribution normal_distribution = {
    "dnorm",         2,          false, normal_log_density, normal_cdf,
    normal_quantile, normal_draw};

// (x - location) / scale, where a scale of 0 puts all the mass at or below x.
static double standardise(double x, double location, double scale) {
  if (scale < 0) return NAN;
  return scale == 0 && x == location ? INFINITY : (x - location) / fabs(scale);
}

static double unstandardise(double z, double location, double scale) {
  if (scale < 0) return NAN;
  return scale == 0 && !isnan(z) ? location : location + scale * z;
}

// Student's t: df, mu, sigma.

static double t_log_density(double x, const double *param) {
  const double nu = param[0], mu = param[1], sigma = param[2];
  if (isnan(x) || isnan(nu) || isnan(mu) || isnan(sigma))
    return x + nu + mu + sigma;
  if (nu <= 0 || sigma < 0) return NAN;
  if (nu == INFINITY || sigma == 0 || sigma == INFINITY)
    return dnorm(x, mu, sigma, true);
  const double z = fabs(x - mu) / sigma / sqrt(nu);
  const double log_kernel = z > 1e100 ? 2 * log(z) : log1p(z * z);
  return -0.5 * ((nu + 1) * log_kernel + log(nu)) - log_beta(nu / 2, 0.5) -
         log(sigma);
}

static double t_cdf(double q, const double *param, bool lower_tail,
                    bool log_p) {
  return pt(standardise(q, param[1], param[2]), param[0], lower_tail, log_p);
}

static double t_quantile(double p, const double *param, bool lower_tail,
                         bool log_p) {
  // Rmath searches too below one degree of freedom, and can warn.
  const double z =
      param[0] < 1
          ? search_quantile(&t_distribution, (double[]){param[0], 0, 1},
                            (Probability){p, lower_tail, log_p}, -INFINITY,
                            INFINITY)
          : qt(p, param[0], lower_tail, log_p);
  return unstandardise(z, param[1], param[2]);
}

static double t_draw(Rng *rng, const double *param) {
  const double nu = param[0], mu = param[1], sigma = param[2];
  if (!(nu > 0) || !is_scale(sigma)) return NAN;
  double z = rng_normal(rng);
  if (nu < INFINITY) z /= sqrt(rng_gamma(rng, nu / 2, 2) / nu);
  return unstandardise(z, mu, sigma);
}

const Distribution t_distribution = {"dt",  3,          false, t_log_density,
                                     t_cdf, t_quantile, t_draw};

// Laplace: location, scale.

static double laplace_log_density(double x, const double *param) {
  const double location = param[0], scale = param[1];
  if (isnan(x) || isnan(location) || isnan(scale)) return x + location + scale;
  if (scale <= 0)
    return scale == 0 ? point_mass_log_density(x == location) : NAN;
  if (scale == INFINITY) return -INFINITY;
  return -fabs(x - location) / scale - log(scale) - log_two;
}

static double laplace_cdf(double q, const double *param, bool lower_tail,
                          bool log_p) {
  const double z = standardise(q, param[0], param[1]);
  return from_log_tail(-fabs(z) - log_two, (z < 0) == lower_tail, log_p);
}

static double laplace_quantile(double p, const double *param, bool lower_tail,
                               bool log_p) {
  if (log_p ? p > 0 : p < 0 || p > 1) return NAN;
  double z;
  if (log_p)
    z = p < -log_two ? p + log_two : -log(-2 * expm1(p));
  else
    z = p < 0.5 ? log(2 * p) : -log(2 * (1 - p));
  return unstandardise(lower_tail ? z : -z, param[0], param[1]);
}

static double laplace_draw(Rng *rng, const double *param) {
  if (!is_scale(param[1])) return NAN;
  const double scale = rng_uniform(rng) < 0.5 ? -param[1] : param[1];
  return param[0] + scale * rng_exponential(rng);
}

const Distribution laplace_distribution = {
    "ddexp",          2,           false, laplace_log_density, laplace_cdf,
    laplace_quantile, laplace_draw};

// Logistic: location, scale.

static double logistic_log_density(double x, const double *param) {
  return dlogis(x, param[0], param[1], true);
}

static double logistic_cdf(double q, const double *param, bool lower_tail,
                           bool log_p) {
  return plogis(q, param[0], param[1], lower_tail, log_p);
}

static double logistic_quantile(double p, const double *param, bool lower_tail,
                                bool log_p) {
  return qlogis(p, param[0], param[1], lower_tail, log_p);
}

static double logistic_draw(Rng *rng, const double *param) {
  if (!is_scale(param[1])) return NAN;
  if (rng->from_r) return rlogis(param[0], param[1]);
  const double u = rng_uniform(rng);
  return param[0] + param[1] * log(u / (1 - u));
}

const Distribution logistic_distribution = {"dlogis",     2,
                                            false,        logistic_log_density,
                                            logistic_cdf, logistic_quantile,
                                            logistic_draw};
