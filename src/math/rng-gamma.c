// Gamma and beta variates.
#include <Rmath.h>
#include <float.h>

#include "math/rng-bits.h"

// Marsaglia and Tsang (2000), for a shape of at least 1.
static double stream_gamma(Rng *rng, double shape) {
  const double d = shape - 1.0 / 3, c = 1 / sqrt(9 * d);
  for (;;) {
    const double z = rng_normal(rng), t = c * z;
    if (t <= -1) continue;
    const double excess = t * (3 + t * (3 + t)); // (1 + t)^3 - 1
    const double u = stream_uniform(rng), z2 = z * z;
    if (u < 1 - 0.0331 * z2 * z2 ||
        log(u) < z2 / 2 + d * (3 * log1p(t) - excess))
      return d * (1 + t) * (1 + t) * (1 + t);
  }
}

double rng_gamma(Rng *rng, double shape, double scale) {
  if (!(shape >= 0 && scale >= 0)) return NAN;
  if (rng->from_r) return rgamma(shape, scale);
  if (shape == 0 || scale == 0) return 0;
  if (isinf(shape) || isinf(scale)) return INFINITY;
  if (shape >= 1) return scale * stream_gamma(rng, shape);
  const double boosted = scale * stream_gamma(rng, shape + 1);
  return boosted * exp(-rng_exponential(rng) / shape);
}

// Gamma(a) is distributed as Gamma(a + 1) U^(1 / a).
double rng_log_gamma(Rng *rng, double shape) {
  if (!(shape > 0)) return shape == 0 ? -INFINITY : NAN;
  if (shape >= 1) return log(rng_gamma(rng, shape, 1));
  const double boosted = log(rng_gamma(rng, shape + 1, 1));
  return fmax(boosted - rng_exponential(rng) / shape, -DBL_MAX);
}

double rng_beta(Rng *rng, double a, double b) {
  if (!(a >= 0 && b >= 0)) return NAN;
  if (rng->from_r) return rbeta(a, b);
  if (isinf(a) || isinf(b)) return a == b ? 0.5 : a > b;
  if (a >= 1 && b >= 1) {
    const double x = stream_gamma(rng, a);
    return x / (x + stream_gamma(rng, b));
  }
  // Shapes this small put all the mass on 0 and 1.
  if (a + b < 1e-290) return stream_uniform(rng) < (a == b ? 0.5 : a / (a + b));
  const double log_x = rng_log_gamma(rng, a);
  const double log_odds = log_x - rng_log_gamma(rng, b);
  const double odds = exp(-fabs(log_odds)), smaller = odds / (1 + odds);
  return log_odds < 0 ? smaller : 1 - smaller;
}
