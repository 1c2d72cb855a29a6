// Detection histories are nearly all zeros, most of them against long odds.
#ifndef LITHE_ZEROS_H
#define LITHE_ZEROS_H

#include <stdbool.h>
#include <stdint.h>

// log(1 - p) for p up to 1/4, as -2 atanh(s). It has no branch to mispredict,
// and the 1e-40 keeps the powers from becoming subnormal, which is slow.
static inline double log1m_of_small(double p) {
  const double s = p / (2 - p), t = s * s + 1e-40, t2 = t * t;
  const double low = (1.0 / 3 + t * (1.0 / 5)) + t2 * (1.0 / 7 + t * (1.0 / 9));
  const double high =
      (1.0 / 11 + t * (1.0 / 13)) + t2 * (1.0 / 15 + t * (1.0 / 17));
  return -2 * s * (1 + t * (low + t2 * t2 * high));
}

// The binomial log density; false unless it is of such a zero.
static inline bool binomial_zero(double *result, double x, double size,
                                 double prob) {
  if (!(x == 0 && prob >= 0 && prob <= 0.25 && size >= 0 && size < 0x1p52 &&
        size == (double)(int64_t)size))
    return false;
  *result = size * log1m_of_small(prob);
  return true;
}

#endif
