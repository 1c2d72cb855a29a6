// The list of distributions, and quantiles by search.
#include <float.h>
#include <string.h>

#include "math/families.h"

static const Distribution *const distributions[] = {
    &bernoulli_distribution,
    &beta_distribution,
    &binomial_distribution,
    &chi_squared_distribution,
    &exponential_distribution,
    &flat_distribution,
    &gamma_distribution,
    &half_flat_distribution,
    &inverse_gamma_distribution,
    &laplace_distribution,
    &logistic_distribution,
    &lognormal_distribution,
    &negative_binomial_distribution,
    &normal_distribution,
    &poisson_distribution,
    &sqrt_inverse_gamma_distribution,
    &t_distribution,
    &uniform_distribution,
    &weibull_distribution};

const Distribution *distribution_find(const char *name) {
  for (size_t i = 0; i < sizeof distributions / sizeof *distributions; i++)
    if (strcmp(distributions[i]->name, name) == 0) return distributions[i];
  return NULL;
}

// Ranks number the doubles in order, so 64 halvings single one out.
static int64_t rank_of(double x) {
  const double size = fabs(x);
  int64_t rank;
  memcpy(&rank, &size, sizeof rank);
  return x < 0 ? -rank : rank;
}

static double halfway_by_rank(double low, double high) {
  const uint64_t width = (uint64_t)rank_of(high) - (uint64_t)rank_of(low);
  const int64_t rank = rank_of(low) + (int64_t)(width / 2);
  const int64_t size = rank < 0 ? -rank : rank;
  double x;
  memcpy(&x, &size, sizeof x);
  return rank < 0 ? -x : x;
}

// Counts are mostly small, so the search gallops up before it halves.
static double halfway_by_count(double low, double high) {
  const double middle = floor(fmin(low + (high - low) / 2, 2 * low + 4));
  return middle < high ? middle : low;
}

double search_quantile(const Distribution *distribution, const double *param,
                       Probability target, double low, double high) {
  const bool lower_tail = target.lower_tail, log_p = target.log_p;
  const double p = target.p,
               at_low = distribution->cdf(low, param, lower_tail, log_p);
  if (isnan(p) || isnan(at_low)) return p + at_low;
  if (log_p ? p > 0 : p < 0 || p > 1) return NAN;
  if (p == certainty(false, lower_tail, log_p)) return low;
  if (p == certainty(true, lower_tail, log_p)) {
    const bool point_mass =
        distribution->cdf(low, param, false, true) == -INFINITY;
    return point_mass ? low : high;
  }

  // A step of the cdf that misses the target by rounding still reaches it.
  const double slack = distribution->discrete ? 8 * DBL_EPSILON * fabs(p) : 0;
  const double direction = lower_tail ? 1 : -1;
  if (direction * (at_low - p) >= -slack) return low;
  for (;;) {
    const double middle = distribution->discrete ? halfway_by_count(low, high)
                                                 : halfway_by_rank(low, high);
    if (middle == low) return high;
    const double value = distribution->cdf(middle, param, lower_tail, log_p);
    if (direction * (value - p) >= -slack)
      high = middle;
    else
      low = middle;
  }
}
