// Special functions of one value. All are reentrant, and none warns.
#ifndef LITHE_MATH_SPECIAL_H
#define LITHE_MATH_SPECIAL_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

static inline bool is_whole(double x) {
  return fabs(x) < 0x1p52 ? x == (double)(int64_t)x : isfinite(x);
}

static inline double whole_power(double x, unsigned exponent) {
  double result = 1;
  for (; exponent; exponent >>= 1, x *= x)
    if (exponent & 1) result *= x;
  return result;
}

// x log(y), where 0 log(0) counts as 0.
static inline double times_log(double x, double y) {
  return x == 0 ? 0 : x * log(y);
}

// log(1 - exp(x)) for x <= 0.
static inline double log_complement(double x) {
  return x > -0.6931471805599453 ? log(-expm1(x)) : log1p(-exp(x));
}

enum { TABLED_FACTORIALS = 4096 };
extern double log_factorials[TABLED_FACTORIALS];

double log_gamma(double x); // of the absolute value

static inline double log_factorial(double x) {
  if (x >= 0 && x < TABLED_FACTORIALS && x == (int)x)
    return log_factorials[(int)x];
  return log_gamma(x + 1);
}

double log_beta(double a, double b);
double log_choose(double n, double k);

// The logs of mean^x exp(-mean) / x! and of the binomial probability of so many
// successes and failures. The counts are finite and not negative, but need not
// be whole. Large ones lose nothing to cancellation.
double log_poisson_term(double x, double mean);
double log_binomial_term(double successes, double failures, double prob);

#endif
