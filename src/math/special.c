#include "math/special.h"

#include <Rmath.h>

// Stirling's series below is good to rounding from here up.
enum { STIRLING_FROM = 10 };

// Counts below this give terms small enough to be added as they stand.
static const double modest_count = 1000;

double log_factorials[TABLED_FACTORIALS];

// log(gamma(x)) less (x - 1/2) log(x) - x + log(2 pi) / 2.
static double stirling_series(double x) {
  const double r = 1 / x, s = r * r, s2 = s * s;
  return r * ((1.0 / 12 - s * (1.0 / 360)) +
              s2 * ((1.0 / 1260 - s * (1.0 / 1680)) +
                    s2 * ((1.0 / 1188 - s * (691.0 / 360360)) + s2 / 156)));
}

static double stirling(double x) {
  return (x - 0.5) * (log(x) - 1) + (M_LN_SQRT_2PI - 0.5) + stirling_series(x);
}

static double stirling_error(double x) {
  if (x >= STIRLING_FROM) return stirling_series(x);
  return log_gamma(x) - (x - 0.5) * log(x) + x - M_LN_SQRT_2PI;
}

__attribute__((constructor)) static void tabulate_factorials(void) {
  double factorial = 1;
  for (int k = 1; k < TABLED_FACTORIALS; k++) {
    if (k <= 170) factorial *= k;
    log_factorials[k] = k <= 170 ? log(factorial) : stirling(k + 1);
  }
}

double log_gamma(double x) {
  if (x >= STIRLING_FROM) return x == INFINITY ? x : stirling(x);
  if (isnan(x)) return x;
  if (x <= 0) {
    if (x == floor(x)) return INFINITY;
    if (x > -1) return log_gamma(x + 1) - log(-x);
    const double sine = sin(M_PI * fabs(x - nearbyint(x)));
    return log(M_PI / sine) - log_gamma(1 - x);
  }
  if (x == (int)x) return log_factorials[(int)x - 1];
  double product = 1;
  for (int k = 0; k < STIRLING_FROM; k++) product *= x + k;
  return stirling(x + STIRLING_FROM) - log(product);
}

double log_beta(double a, double b) {
  if (isnan(a) || isnan(b)) return a + b;
  const double small = a < b ? a : b, large = a < b ? b : a, sum = a + b;
  if (small <= 0) return small == 0 ? INFINITY : NAN;
  if (large == INFINITY) return -INFINITY;
  if (large < STIRLING_FROM)
    return log_gamma(a) + log_gamma(b) - log_gamma(sum);
  // Stirling's formula, with the large terms cancelled by hand.
  const double shared = stirling_series(large) - stirling_series(sum) +
                        (large - 0.5) * log1p(-small / sum);
  if (small < STIRLING_FROM)
    return shared + log_gamma(small) + small * (1 - log(sum));
  return shared + stirling_series(small) + M_LN_SQRT_2PI +
         small * log(small / sum) - 0.5 * log(small);
}

// As R's, k is rounded and n may be any real number.
double log_choose(double n, double k) {
  if (isnan(n) || isnan(k)) return n + k;
  k = nearbyint(k);
  if (k < 2) return k < 0 ? -INFINITY : k == 0 ? 0 : log(fabs(n));
  if (n < 0) return log_choose(k - n - 1, k);
  if (fabs(n - nearbyint(n)) <= 1e-7 * fmax(1, n)) {
    n = nearbyint(n);
    if (n < k) return -INFINITY;
    if (n - k < 2) return log_choose(n, n - k);
  }
  if (n < k - 1)
    return log_gamma(n + 1) - log_gamma(k + 1) - log_gamma(n - k + 1);
  return -log1p(n) - log_beta(n - k + 1, k + 1);
}

// x log(x / mean) + mean - x, as in Loader (2000), "Fast and accurate
// computation of binomial probabilities".
static double half_deviance(double x, double mean) {
  const double gap = x - mean, v = gap / (x + mean);
  if (!(fabs(v) < 0.1)) {
    const double ratio = x / mean;
    return x * (isnormal(ratio) ? log(ratio) : log(x) - log(mean)) - gap;
  }
  double series = 0;
  for (int odd = 17; odd >= 3; odd -= 2) series = (series + 1.0 / odd) * v * v;
  return v * (gap + 2 * x * series);
}

double log_poisson_term(double x, double mean) {
  if (mean == INFINITY) return -INFINITY;
  if (x < modest_count) return times_log(x, mean) - mean - log_factorial(x);
  return -half_deviance(x, mean) - stirling_series(x) - 0.5 * log(x) -
         M_LN_SQRT_2PI;
}

double log_binomial_term(double successes, double failures, double prob) {
  if (failures == 0) return times_log(successes, prob);
  if (successes == 0) return failures * log1p(-prob);
  const double size = successes + failures;
  if (size < modest_count)
    return log_factorial(size) - log_factorial(successes) -
           log_factorial(failures) + successes * log(prob) +
           failures * log1p(-prob);
  return stirling_series(size) - stirling_error(successes) -
         stirling_error(failures) - half_deviance(successes, size * prob) -
         half_deviance(failures, size * (1 - prob)) - M_LN_SQRT_2PI -
         0.5 * log(successes * (failures / size));
}
