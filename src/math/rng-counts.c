// Poisson and binomial variates.
#include <Rmath.h>

#include "math/rng-bits.h"
#include "math/special.h"

// The rejection methods hold from this mean up; below it inversion is quick.
static const double rejection_mean = 10;

// Rounding can leave the uniform above the sum of the terms, so a search that
// gets this far starts again.
enum { LONGEST_SEARCH = 100 };

static double poisson_by_inversion(Rng *rng, double mean) {
  const double first = exp(-mean);
  for (;;) {
    double u = stream_uniform(rng), term = first;
    for (int k = 0; k < LONGEST_SEARCH; k++) {
      if (u <= term) return k;
      u -= term;
      term *= mean / (k + 1);
    }
  }
}

// PTRS: Hoermann (1993), "The transformed rejection method for generating
// Poisson random variables".
static double poisson_by_rejection(Rng *rng, double mean) {
  const double b = 0.931 + 2.53 * sqrt(mean), a = -0.059 + 0.02483 * b;
  const double squeeze = 0.9277 - 3.6224 / (b - 2);
  for (;;) {
    const double u = stream_uniform(rng) - 0.5, v = stream_uniform(rng);
    const double margin = 0.5 - fabs(u);
    const double k = floor((2 * a / margin + b) * u + mean + 0.43);
    if (margin >= 0.07 && v <= squeeze) return k;
    if (k < 0 || (margin < 0.013 && v > margin)) continue;
    const double hat =
        (1.1239 + 1.1328 / (b - 3.4)) / (a / (margin * margin) + b);
    if (log(v * hat) <= log_poisson_term(k, mean)) return k;
  }
}

double rng_poisson(Rng *rng, double mean) {
  if (!(mean >= 0 && mean < INFINITY)) return NAN;
  if (rng->from_r) return rpois(mean);
  return mean < rejection_mean ? poisson_by_inversion(rng, mean)
                               : poisson_by_rejection(rng, mean);
}

static double binomial_by_inversion(Rng *rng, double size, double prob) {
  const double odds = prob / (1 - prob);
  const double first = size <= 64 ? whole_power(1 - prob, (unsigned)size)
                                  : exp(size * log1p(-prob));
  for (;;) {
    double u = stream_uniform(rng), term = first;
    for (int k = 0; k < LONGEST_SEARCH; k++) {
      if (u <= term) return k;
      u -= term;
      term *= odds * (size - k) / (k + 1);
    }
  }
}

// BTRS: Hoermann (1993), "The generation of binomial random variates".
static double binomial_by_rejection(Rng *rng, double size, double prob) {
  const double sd = sqrt(size * prob * (1 - prob));
  const double b = 1.15 + 2.53 * sd, a = -0.0873 + 0.0248 * b + 0.01 * prob;
  const double squeeze = 0.92 - 4.2 / b;
  for (;;) {
    const double u = stream_uniform(rng) - 0.5, v = stream_uniform(rng);
    const double margin = 0.5 - fabs(u);
    const double k = floor((2 * a / margin + b) * u + size * prob + 0.5);
    if (k < 0 || k > size) continue;
    if (margin >= 0.07 && v <= squeeze) return k;
    const double hat = (2.83 + 5.1 / b) * sd / (a / (margin * margin) + b);
    const double mode = floor((size + 1) * prob);
    if (log(v * hat) <= log_binomial_term(k, size - k, prob) -
                            log_binomial_term(mode, size - mode, prob))
      return k;
  }
}

double rng_binomial(Rng *rng, double size, double prob) {
  if (!(size >= 0 && is_whole(size) && prob >= 0 && prob <= 1)) return NAN;
  if (rng->from_r) return rbinom(size, prob);
  if (size == 1) return stream_uniform(rng) < prob;
  const double rarer = prob > 0.5 ? 1 - prob : prob;
  const double count = size * rarer < rejection_mean
                           ? binomial_by_inversion(rng, size, rarer)
                           : binomial_by_rejection(rng, size, rarer);
  return prob > 0.5 ? size - count : count;
}
