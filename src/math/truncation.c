// Distributions restricted to an interval.
#include <float.h>

#include "math/families.h"

// The log probabilities beyond the two ends of an interval, in whichever tail
// is the smaller there, since only that one keeps its precision.
typedef struct {
  bool lower_tail;
  double larger, smaller;
} Tails;

static Tails tails_at(const Distribution *distribution, double lower,
                      double upper, const double *param) {
  const double before = distribution->discrete ? lower - 1 : lower;
  const double below = distribution->cdf(before, param, true, true);
  if (below < -log_two)
    return (Tails){true, distribution->cdf(upper, param, true, true), below};
  return (Tails){false, distribution->cdf(before, param, false, true),
                 distribution->cdf(upper, param, false, true)};
}

static double log_mass_between(Tails tails) {
  if (tails.larger <= tails.smaller) return -INFINITY;
  if (tails.smaller == -INFINITY) return tails.larger;
  return tails.larger + log_complement(tails.smaller - tails.larger);
}

// Moves the bounds in to values that the distribution can take. False if that
// leaves none.
static bool tighten(const Distribution *distribution, double *lower,
                    double *upper) {
  if ((distribution->discrete || distribution == &half_flat_distribution) &&
      *lower < 0)
    *lower = 0;
  if (distribution->discrete) {
    *lower = fabs(ceil(*lower));
    *upper = floor(*upper);
  }
  return *lower <= *upper;
}

double truncated_log_mass(const Distribution *distribution, double lower,
                          double upper, const double *param) {
  if (isnan(lower) || isnan(upper)) return lower + upper;
  if (!tighten(distribution, &lower, &upper)) return -INFINITY;
  if (!distribution->cdf)
    return isfinite(lower) && isfinite(upper) ? log(upper - lower) : 0;
  return log_mass_between(tails_at(distribution, lower, upper, param));
}

// Rmath's quantiles lose accuracy in far tails, so there one is only a guess.
static bool is_accurate(const Distribution *distribution, double x,
                        Probability target, const double *param) {
  const double far_log_tail = -20;
  if (target.p > far_log_tail) return true;
  const double reached = distribution->cdf(x, param, target.lower_tail, true);
  return fabs(reached - target.p) <= 1e-8 - 4 * DBL_EPSILON * target.p;
}

static double draw_by_inversion(const Distribution *distribution, Rng *rng,
                                double lower, double upper,
                                const double *param) {
  const Tails tails = tails_at(distribution, lower, upper, param);
  if (!(tails.larger > tails.smaller)) return NAN;
  // The draw rises with the uniform, whichever tail is in use.
  const double u = rng_uniform(rng), share = tails.lower_tail ? 1 - u : u;
  const Probability target = {
      tails.larger + log1p(share * expm1(tails.smaller - tails.larger)),
      tails.lower_tail, true};
  if (!distribution->discrete) {
    const double x =
        distribution->quantile(target.p, param, target.lower_tail, true);
    if (x >= lower && x <= upper && is_accurate(distribution, x, target, param))
      return x;
  }
  return search_quantile(distribution, param, target, lower, upper);
}

double truncated_draw(const Distribution *distribution, Rng *rng, double lower,
                      double upper, const double *param) {
  if (!tighten(distribution, &lower, &upper)) return NAN;
  if (!distribution->cdf)
    return uniform_distribution.draw(rng, (double[]){lower, upper});
  // Plain draws are far cheaper than inversion. R's generator goes straight to
  // inversion, which takes one uniform as the usual R idiom does.
  enum { PLAIN_TRIES = 8 };
  for (int i = 0; !rng->from_r && i < PLAIN_TRIES; i++) {
    const double x = distribution->draw(rng, param);
    if (x >= lower && x <= upper) return x;
  }
  return draw_by_inversion(distribution, rng, lower, upper, param);
}
