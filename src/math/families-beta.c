// The beta distribution, whose cdf serves the binomial families as well.
#include <Rmath.h>
#include <float.h>

#include "math/families.h"

static bool is_degenerate(double a, double b) {
  return a == 0 || b == 0 || a == INFINITY || b == INFINITY;
}

static double beta_log_density(double x, const double *param) {
  const double a = param[0], b = param[1];
  if (isnan(x) || isnan(a) || isnan(b)) return x + a + b;
  if (a < 0 || b < 0) return NAN;
  if (x < 0 || x > 1) return -INFINITY;
  if (is_degenerate(a, b)) return dbeta(x, a, b, true);
  if (a > 2 && b > 2)
    return log(a + b - 1) + log_binomial_term(a - 1, b - 1, x);
  return times_log(a - 1, x) + (b == 1 ? 0 : (b - 1) * log1p(-x)) -
         log_beta(a, b);
}

// The lower tail over its leading term x^a (1 - x)^b / (a beta(a, b)), by the
// continued fraction of Abramowitz and Stegun 26.5.8 and Lentz's method. Far
// below the mean it takes a few steps.
static double tail_factor(double x, double a, double b) {
  enum { MOST_STEPS = 1000 };
  double value = 1, c = 1, d = 0;
  for (int step = 1; step < MOST_STEPS; step++) {
    const double m = floor(step / 2.0);
    const double term = x / (a + step) *
                        (step % 2 ? -(a + b + m) * ((a + m) / (a + step - 1))
                                  : (b - m) * (m / (a + step - 1)));
    d = 1 / (1 + term * d);
    c = 1 + term / c;
    value *= c * d;
    if (step % 2 && fabs(c * d - 1) <= DBL_EPSILON) break;
  }
  return 1 / value;
}

// In far tails Rmath's logarithm loses its accuracy, then underflows and warns.
// It warns for a tiny x too.
double incomplete_beta(double x, double a, double b, bool lower_tail,
                       bool log_p) {
  const double far_log_tail = -200, tiny = 1e-200;
  if (x > 0 && x < 1 && a > 0 && b > 0 && !is_degenerate(a, b)) {
    const bool below = x < (a + 1) / (a + b + 2);
    const double log_leading = beta_log_density(x, (double[]){a, b}) + log(x) +
                               log1p(-x) - log(below ? a : b);
    if (log_leading < far_log_tail || x < tiny) {
      const double factor =
          below ? tail_factor(x, a, b) : tail_factor(1 - x, b, a);
      if (factor > 0 && factor < INFINITY)
        return from_log_tail(log_leading + log(factor), below == lower_tail,
                             log_p);
    }
  }
  return pbeta(x, a, b, lower_tail, log_p);
}

static double beta_cdf(double q, const double *param, bool lower_tail,
                       bool log_p) {
  return incomplete_beta(q, param[0], param[1], lower_tail, log_p);
}

// Rmath's is quicker, but warns of lost precision outside this easy range.
static double beta_quantile(double p, const double *param, bool lower_tail,
                            bool log_p) {
  const double a = param[0], b = param[1], plain = log_p ? exp(p) : p;
  const bool easy =
      fmin(a, b) >= 1 && fmax(a, b) <= 1e4 && plain > 1e-6 && plain < 1 - 1e-6;
  if (easy || is_degenerate(a, b)) return qbeta(p, a, b, lower_tail, log_p);
  return search_quantile(&beta_distribution, param,
                         (Probability){p, lower_tail, log_p}, 0, 1);
}

static double beta_draw(Rng *rng, const double *param) {
  return rng_beta(rng, param[0], param[1]);
}

const Distribution beta_distribution = {
    "dbeta", 2, false, beta_log_density, beta_cdf, beta_quantile, beta_draw};
