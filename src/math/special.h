// Special functions of one value. All are reentrant, and none warns.
#ifndef LITHE_MATH_SPECIAL_H
#define LITHE_MATH_SPECIAL_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

static const double log_two = 0.6931471805599453;
static const double log_root_two_pi = 0.9189385332046728;

static inline bool is_whole(double x) {
  return fabs(x) < 0x1p52 ? x == (double)(int64_t)x : isfinite(x);
}

// R takes a count that is off by a rounding error for the whole number.
static inline bool is_nearly_whole(double x) {
  return is_whole(x) || fabs(x - nearbyint(x)) <= 1e-7 * fmax(1, fabs(x));
}

// The count that x stands for, or -1 if there is none.
static inline double as_count(double x) {
  if (is_whole(x)) return x < 0 ? -1 : x;
  return x > -0.5 && is_nearly_whole(x) ? fabs(nearbyint(x)) : -1;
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
  return x > -log_two ? log(-expm1(x)) : log1p(-exp(x));
}

// Macros, so that they serve vectors as well. The series is log(gamma(x)) less
// (x - 1/2) log(x) - x + log(2 pi) / 2, in r = 1 / x and s = r^2; it is good to
// rounding from STIRLING_FROM up. Smaller x get there by way of the product
// x (x + 1) ... (x + 9), here in t = x (x + 9).
enum { STIRLING_FROM = 10 };
#define STIRLING_SERIES(r, s)                                                  \
  ((r) * ((1.0 / 12 - (s) * (1.0 / 360)) +                                     \
          (s) * (s) *                                                          \
              ((1.0 / 1260 - (s) * (1.0 / 1680)) +                             \
               (s) * (s) *                                                     \
                   ((1.0 / 1188 - (s) * (691.0 / 360360)) +                    \
                    (s) * (s) * (1.0 / 156)))))
#define RISING_PRODUCT(t)                                                      \
  ((t) * ((t) + 8) * (((t) + 14) * ((t) + 18)) * ((t) + 20))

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

// For densities of counts. An x outside the support gives the infinity that
// makes the density 0; a size that is not a count gives NaN.
double log_count_factorial(double x);
double log_count_choose(double size, double x);

// The logs of mean^x exp(-mean) / x! and of the binomial probability of so many
// successes and failures. The counts are finite and not negative, but need not
// be whole. Large ones lose nothing to cancellation.
double log_poisson_term(double x, double mean);
double log_binomial_term(double successes, double failures, double prob);

#endif
