// Where a density kernel's formula fails (at a boundary, for an invalid
// parameter, or by cancellation), its lane is redone by the distribution's own
// log density. These convert the kernel's leading operands for that.
#ifndef LITHE_MATH_DENSITY_FALLBACKS_H
#define LITHE_MATH_DENSITY_FALLBACKS_H

#include "math/families.h"
#include "math/scalar-functions.h"

#define LOG_DENSITY(family, x, ...)                                            \
  family##_distribution.log_density(x, (double[]){__VA_ARGS__})

// A rate of -Inf must not pass for a scale of 0.
static inline double scale_of(double rate) {
  return rate == -INFINITY ? NAN : 1 / rate;
}

static inline double bernoulli_density_fallback(double x, double prob) {
  return LOG_DENSITY(bernoulli, x, prob);
}

static inline double bernoulli_logit_density_fallback(double x, double eta) {
  if (isnan(x) || isnan(eta)) return x + eta;
  const double count = as_count(x);
  if (count < 0 || count > 1) return -INFINITY;
  return scalar_log_ilogit(count == 1 ? eta : -eta);
}

static inline double rarer_odds_fallback(double x, double eta) {
  return x == 0 || x == 1 ? exp(-fabs(eta)) : NAN;
}

static inline double binomial_density_fallback(double x, double prob,
                                               double size) {
  return LOG_DENSITY(binomial, x, size, prob);
}

// Through the rarer outcome, whose probability does not round to 1.
static inline double binomial_logit_density_fallback(double x, double eta,
                                                     double size) {
  return LOG_DENSITY(binomial, eta > 0 ? size - x : x, size,
                     scalar_ilogit(-fabs(eta)));
}

static inline double poisson_density_fallback(double x, double lambda) {
  return LOG_DENSITY(poisson, x, lambda);
}

static inline double negative_binomial_density_fallback(double x, double prob,
                                                        double size) {
  return LOG_DENSITY(negative_binomial, x, size, prob);
}

static inline double normal_density_fallback(double x, double mean,
                                             double tau) {
  return LOG_DENSITY(normal, x, mean, 1 / sqrt(tau));
}

static inline double lognormal_density_fallback(double x, double mean,
                                                double tau) {
  return LOG_DENSITY(lognormal, x, mean, 1 / sqrt(tau));
}

static inline double t_density_fallback(double x, double mu, double tau,
                                        double nu) {
  return LOG_DENSITY(t, x, nu, mu, 1 / sqrt(tau));
}

static inline double laplace_density_fallback(double x, double location,
                                              double rate) {
  return LOG_DENSITY(laplace, x, location, scale_of(rate));
}

static inline double logistic_density_fallback(double x, double location,
                                               double rate) {
  return LOG_DENSITY(logistic, x, location, scale_of(rate));
}

static inline double uniform_density_fallback(double x, double min,
                                              double max) {
  return LOG_DENSITY(uniform, x, min, max);
}

static inline double exponential_density_fallback(double x, double rate) {
  return LOG_DENSITY(exponential, x, rate);
}

static inline double gamma_density_fallback(double x, double shape,
                                            double rate) {
  return LOG_DENSITY(gamma, x, shape, scale_of(rate));
}

static inline double inverse_gamma_density_fallback(double x, double shape,
                                                    double scale) {
  return LOG_DENSITY(inverse_gamma, x, shape, scale);
}

static inline double sqrt_inverse_gamma_density_fallback(double x, double shape,
                                                         double scale) {
  return LOG_DENSITY(sqrt_inverse_gamma, x, shape, scale);
}

static inline double beta_density_fallback(double x, double a, double b) {
  return LOG_DENSITY(beta, x, a, b);
}

static inline double weibull_density_fallback(double x, double shape,
                                              double log_lambda) {
  return LOG_DENSITY(weibull, x, shape, exp(-log_lambda / shape));
}

#endif
