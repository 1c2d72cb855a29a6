// Continuous distributions of positive values.
#include <Rmath.h>

#include "math/families.h"

// Gamma: shape, scale.

// The log of y^shape exp(-y) / gamma(shape), the density of log(y) at unit
// scale. `log_y` stays finite where y underflows or overflows.
static double log_gamma_kernel(double shape, double y, double log_y) {
  if (y == INFINITY || shape == INFINITY) return -INFINITY;
  if (shape > 1000 && isnormal(y))
    return log_poisson_term(shape, y) + log(shape);
  return shape * log_y - y - log_gamma(shape);
}

static double gamma_log_density(double x, const double *param) {
  const double shape = param[0], scale = param[1];
  if (isnan(x) || isnan(shape) || isnan(scale)) return x + shape + scale;
  if (shape < 0 || scale <= 0) return NAN;
  if (x < 0 || x == INFINITY) return -INFINITY;
  if (shape == 0) return point_mass_log_density(x == 0);
  if (x == 0)
    return shape == 1 ? -log(scale) : point_mass_log_density(shape < 1);
  return log_gamma_kernel(shape, x / scale, log(x) - log(scale)) - log(x);
}

static double gamma_cdf(double q, const double *param, bool lower_tail,
                        bool log_p) {
  return pgamma(q, param[0], param[1], lower_tail, log_p);
}

static double gamma_quantile(double p, const double *param, bool lower_tail,
                             bool log_p) {
  return qgamma(p, param[0], param[1], lower_tail, log_p);
}

static double gamma_draw(Rng *rng, const double *param) {
  return rng_gamma(rng, param[0], param[1]);
}

const Distribution gamma_distribution = {
    "dgamma",       2,         false, gamma_log_density, gamma_cdf,
    gamma_quantile, gamma_draw};

// Chi-squared: df.

static double chi_squared_log_density(double x, const double *param) {
  return gamma_log_density(x, (double[]){param[0] / 2, 2});
}

static double chi_squared_cdf(double q, const double *param, bool lower_tail,
                              bool log_p) {
  return pgamma(q, param[0] / 2, 2, lower_tail, log_p);
}

static double chi_squared_quantile(double p, const double *param,
                                   bool lower_tail, bool log_p) {
  return qgamma(p, param[0] / 2, 2, lower_tail, log_p);
}

static double chi_squared_draw(Rng *rng, const double *param) {
  return isfinite(param[0]) ? rng_gamma(rng, param[0] / 2, 2) : NAN;
}

const Distribution chi_squared_distribution = {
    "dchisq",        1,
    false,           chi_squared_log_density,
    chi_squared_cdf, chi_squared_quantile,
    chi_squared_draw};

// Inverse gamma, and its square root: shape, scale. For `power` 1 or 2,
// scale / x^power is a gamma variate of unit scale.

static double inverse_power_log_density(int power, double x,
                                        const double *param) {
  const double shape = param[0], scale = param[1];
  if (isnan(x) || isnan(shape) || isnan(scale)) return x + shape + scale;
  if (shape < 0 || scale < 0 || scale == INFINITY) return NAN;
  if (x <= 0 || x == INFINITY || shape == 0) return -INFINITY;
  const double y = power == 1 ? scale / x : scale / x / x;
  return log_gamma_kernel(shape, y, log(scale) - power * log(x)) + log(power) -
         log(x);
}

static double inverse_gamma_log_density(double x, const double *param) {
  return inverse_power_log_density(1, x, param);
}

static double inverse_gamma_cdf(double q, const double *param, bool lower_tail,
                                bool log_p) {
  if (param[1] < 0) return NAN;
  return pgamma(q <= 0 ? INFINITY + param[1] : param[1] / q, param[0], 1,
                !lower_tail, log_p);
}

static double inverse_gamma_quantile(double p, const double *param,
                                     bool lower_tail, bool log_p) {
  if (param[0] < 0 || param[1] < 0) return NAN;
  return param[1] / qgamma(p, param[0], 1, !lower_tail, log_p);
}

static double inverse_gamma_draw(Rng *rng, const double *param) {
  return 1 / rng_gamma(rng, param[0], 1 / param[1]);
}

const Distribution inverse_gamma_distribution = {"dinvgamma",
                                                 2,
                                                 false,
                                                 inverse_gamma_log_density,
                                                 inverse_gamma_cdf,
                                                 inverse_gamma_quantile,
                                                 inverse_gamma_draw};

static double sqrt_inverse_gamma_log_density(double x, const double *param) {
  return inverse_power_log_density(2, x, param);
}

static double sqrt_inverse_gamma_cdf(double q, const double *param,
                                     bool lower_tail, bool log_p) {
  return inverse_gamma_cdf(q * fabs(q), param, lower_tail, log_p);
}

static double sqrt_inverse_gamma_quantile(double p, const double *param,
                                          bool lower_tail, bool log_p) {
  return sqrt(inverse_gamma_quantile(p, param, lower_tail, log_p));
}

static double sqrt_inverse_gamma_draw(Rng *rng, const double *param) {
  return sqrt(inverse_gamma_draw(rng, param));
}

const Distribution sqrt_inverse_gamma_distribution = {
    "dsqrtinvgamma",
    2,
    false,
    sqrt_inverse_gamma_log_density,
    sqrt_inverse_gamma_cdf,
    sqrt_inverse_gamma_quantile,
    sqrt_inverse_gamma_draw};

// Exponential: rate.

static double exponential_log_density(double x, const double *param) {
  return param[0] == 0 && !isnan(x) ? -INFINITY : dexp(x, 1 / param[0], true);
}

static double exponential_cdf(double q, const double *param, bool lower_tail,
                              bool log_p) {
  return pexp(q, 1 / param[0], lower_tail, log_p);
}

static double exponential_quantile(double p, const double *param,
                                   bool lower_tail, bool log_p) {
  return qexp(p, 1 / param[0], lower_tail, log_p);
}

static double exponential_draw(Rng *rng, const double *param) {
  const double scale = 1 / param[0];
  if (rng->from_r) return rexp(scale);
  return param[0] > 0 ? scale * rng_exponential(rng) : NAN;
}

const Distribution exponential_distribution = {
    "dexp",          1,
    false,           exponential_log_density,
    exponential_cdf, exponential_quantile,
    exponential_draw};

// Log-normal: meanlog, sdlog.

static double lognormal_log_density(double x, const double *param) {
  const double mean = param[0], sd = param[1];
  if (isnan(x) || isnan(mean) || isnan(sd)) return x + mean + sd;
  if (sd < 0) return NAN;
  return x <= 0 ? -INFINITY : dnorm(log(x), mean, sd, true) - log(x);
}

static double lognormal_cdf(double q, const double *param, bool lower_tail,
                            bool log_p) {
  return plnorm(q, param[0], param[1], lower_tail, log_p);
}

static double lognormal_quantile(double p, const double *param, bool lower_tail,
                                 bool log_p) {
  return qlnorm(p, param[0], param[1], lower_tail, log_p);
}

static double lognormal_draw(Rng *rng, const double *param) {
  return exp(normal_distribution.draw(rng, param));
}

const Distribution lognormal_distribution = {
    "dlnorm",      2,
    false,         lognormal_log_density,
    lognormal_cdf, lognormal_quantile,
    lognormal_draw};

// Weibull: shape, scale.

static double weibull_log_density(double x, const double *param) {
  const double shape = param[0], scale = param[1];
  if (isnan(x) || isnan(shape) || isnan(scale)) return x + shape + scale;
  if (shape <= 0 || scale <= 0) return NAN;
  if (x < 0 || x == INFINITY || scale == INFINITY) return -INFINITY;
  const double hazard = pow(x / scale, shape); // cumulative
  if (hazard == INFINITY) return -INFINITY;
  return log(shape / scale) + times_log(shape - 1, x / scale) - hazard;
}

static double weibull_cdf(double q, const double *param, bool lower_tail,
                          bool log_p) {
  return pweibull(q, param[0], param[1], lower_tail, log_p);
}

static double weibull_quantile(double p, const double *param, bool lower_tail,
                               bool log_p) {
  return qweibull(p, param[0], param[1], lower_tail, log_p);
}

static double weibull_draw(Rng *rng, const double *param) {
  const double shape = param[0], scale = param[1];
  if (rng->from_r) return rweibull(shape, scale);
  if (!(shape > 0 && scale >= 0 && isfinite(shape) && isfinite(scale)))
    return NAN;
  return scale * pow(rng_exponential(rng), 1 / shape);
}

const Distribution weibull_distribution = {
    "dweib",          2,           false, weibull_log_density, weibull_cdf,
    weibull_quantile, weibull_draw};
