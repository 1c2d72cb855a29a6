// What the files that define distributions share.
#ifndef LITHE_MATH_FAMILIES_H
#define LITHE_MATH_FAMILIES_H

#include "math/distributions.h"
#include "math/special.h"

extern const Distribution bernoulli_distribution, binomial_distribution,
    negative_binomial_distribution, poisson_distribution;
extern const Distribution normal_distribution, t_distribution,
    laplace_distribution, logistic_distribution, flat_distribution;
extern const Distribution gamma_distribution, chi_squared_distribution,
    inverse_gamma_distribution, sqrt_inverse_gamma_distribution,
    exponential_distribution, lognormal_distribution, weibull_distribution,
    half_flat_distribution;
extern const Distribution beta_distribution, uniform_distribution;

// A probability in the form that the caller of a cdf or quantile chose.
typedef struct {
  double p;
  bool lower_tail, log_p;
} Probability;

// The lower-tail probability 0 or 1, in the given form.
static inline double certainty(bool one, bool lower_tail, bool log_p) {
  if (one == lower_tail) return log_p ? 0 : 1;
  return log_p ? -INFINITY : 0;
}

// The log probability of one tail, as that of the same tail or of the other.
static inline double from_log_tail(double log_tail, bool same, bool log_p) {
  if (same) return log_p ? log_tail : exp(log_tail);
  return log_p ? log_complement(log_tail) : -expm1(log_tail);
}

static inline double point_mass_log_density(bool at_point) {
  return at_point ? INFINITY : -INFINITY;
}

// The regularised incomplete beta function.
double incomplete_beta(double x, double a, double b, bool lower_tail,
                       bool log_p);

// The least value from `low` to `high` at which the cdf reaches the target,
// found by bisection. For a discrete distribution the bounds are whole.
double search_quantile(const Distribution *distribution, const double *param,
                       Probability target, double low, double high);

#endif
