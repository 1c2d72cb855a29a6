// Elementwise operations on one value, where C's library has no function that
// behaves as R's does. None warns.
#ifndef LITHE_MATH_SCALAR_FUNCTIONS_H
#define LITHE_MATH_SCALAR_FUNCTIONS_H

#include <math.h>

// The library reports a domain error or a pole slowly, and samplers meet both.
static inline double scalar_log(double x) {
  return x <= 0 ? (x == 0 ? -INFINITY : NAN) : log(x);
}

static inline double scalar_log1p(double x) {
  return x <= -1 ? (x == -1 ? -INFINITY : NAN) : log1p(x);
}

static inline double scalar_log1m(double x) {
  return scalar_log1p(-x);
}

static inline double scalar_ilogit(double x) {
  const double odds = exp(-fabs(x));
  return (x < 0 ? odds : 1) / (1 + odds);
}

static inline double scalar_log_ilogit(double x) {
  return (x < 0 ? x : 0) - log1p(exp(-fabs(x)));
}

static inline double scalar_logit(double p) {
  if (p > 0.25 && p < 0.75) return log1p((2 * p - 1) / (1 - p));
  return scalar_log(p / (1 - p));
}

static inline double scalar_cloglog(double p) {
  return scalar_log(-scalar_log1m(p));
}

static inline double scalar_icloglog(double x) {
  return -expm1(-exp(x));
}

// As vec_chain().
static inline double scalar_chain(double a, double b) {
  const double product = a * b;
  return isnan(product) && (a == 0 || b == 0) ? 0 : product;
}

double scalar_pow(double x, double y);
double scalar_mod(double x, double y);
double scalar_idiv(double x, double y);
double scalar_phi(double x);
double scalar_probit(double p);
double scalar_gamma(double x);
double scalar_factorial(double x);
double scalar_digamma(double x);
double scalar_trigamma(double x);
// The sum of `terms` derivatives of digamma, at x, x - 1/2, x - 1 and so on.
double scalar_polygamma(double x, double order, double terms);
double scalar_choose(double n, double k);
double scalar_bessel_k(double x, double nu, double scaled);

#endif
