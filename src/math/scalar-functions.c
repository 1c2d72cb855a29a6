#include "math/scalar-functions.h"

#include <Rmath.h>
#include <limits.h>

#include "math/special.h"

double scalar_pow(double x, double y) {
  if (y == 2) return x * x;
  if (x == 1 || y == 0) return 1;
  if (isnan(x) || isnan(y)) return x + y;
  if (x == 0) return y > 0 ? 0 : INFINITY;
  if (x == -INFINITY && isfinite(y) && y < 0 && is_whole(y)) return 0;
  if (x < 0 && !is_whole(y)) return NAN;
  return pow(x, y);
}

// The result takes the sign of y.
double scalar_mod(double x, double y) {
  if (isnan(x) || isnan(y)) return x + y;
  if (y == 0) return NAN;
  const bool integers =
      fabs(x) <= INT_MAX && fabs(y) <= INT_MAX && x == (int)x && y == (int)y;
  const double rest = integers ? (int)x % (int)y : fmod(x, y);
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

// Agrees with scalar_mod() even where x / y rounds up to a whole number.
double scalar_idiv(double x, double y) {
  const double quotient = x / y;
  if (!(fabs(quotient) < 0x1p52)) return quotient;
  if (fabs(x) < fabs(y)) return x != 0 && (x < 0) != (y < 0) ? -1 : 0;
  const double whole = floor(quotient);
  if (whole != quotient) return whole;
  const double rest = fma(-whole, y, x);
  return rest != 0 && (rest < 0) != (y < 0) ? whole - 1 : whole;
}

double scalar_phi(double x) {
  return pnorm(x, 0, 1, true, false);
}

double scalar_probit(double p) {
  return qnorm(p, 0, 1, true, false);
}

double scalar_gamma(double x) {
  if (!is_whole(x) || x > 171) return tgamma(x);
  if (x <= 0) return NAN;
  double product = 1;
  for (int k = 2; k < x; k++) product *= k;
  return product;
}

double scalar_factorial(double x) {
  return scalar_gamma(x + 1);
}

// The polygamma functions reflect, step up to here, and sum their asymptotic
// series (Abramowitz and Stegun 6.3.18 and 6.4.12).
enum { ASYMPTOTIC_FROM = 15 };

double scalar_digamma(double x) {
  if (x <= 0) {
    if (x == floor(x)) return NAN;
    return scalar_digamma(1 - x) - M_PI / tan(M_PI * (x - nearbyint(x)));
  }
  double steps = 0;
  for (; x < ASYMPTOTIC_FROM; x++) steps += 1 / x;
  const double s = 1 / (x * x);
  const double series =
      1.0 / 12 -
      s * (1.0 / 120 -
           s * (1.0 / 252 -
                s * (1.0 / 240 - s * (1.0 / 132 - s * (691.0 / 32760)))));
  return log(x) - 0.5 / x - s * series - steps;
}

double scalar_trigamma(double x) {
  if (x <= 0) {
    if (x == floor(x)) return INFINITY;
    const double pole = M_PI / sin(M_PI * (x - nearbyint(x)));
    return pole * pole - scalar_trigamma(1 - x);
  }
  double steps = 0;
  for (; x < ASYMPTOTIC_FROM; x++) steps += 1 / (x * x);
  const double s = 1 / (x * x);
  const double series =
      1.0 / 6 -
      s * (1.0 / 30 -
           s * (1.0 / 42 -
                s * (1.0 / 30 - s * (5.0 / 66 - s * (691.0 / 2730)))));
  return steps + (1 + 0.5 / x + s * series) / x;
}

double scalar_polygamma(double x, double order, double terms) {
  double total = 0;
  for (int j = 0; j < terms; j++) {
    const double at = x - j / 2.0;
    total += order == 0   ? scalar_digamma(at)
             : order == 1 ? scalar_trigamma(at)
                          : psigamma(at, order);
  }
  return total;
}

// As R's, k is rounded and n may be any real number.
double scalar_choose(double n, double k) {
  enum { LONGEST_PRODUCT = 30 };
  if (isnan(n) || isnan(k)) return n + k;
  k = nearbyint(k);
  const bool whole = is_nearly_whole(n);
  if (whole) n = nearbyint(n);
  if (whole && n >= 0 && n - k < k) k = n - k;
  if (k < 0) return 0;
  double value = 1;
  if (k < LONGEST_PRODUCT) {
    for (int j = 1; j <= k; j++) value *= (n - j + 1) / j;
  } else {
    const double negative_factors = n < 0 ? k : fmax(0, k - 1 - floor(n));
    value = exp(log_choose(n, k)) * (fmod(negative_factors, 2) == 1 ? -1 : 1);
  }
  return whole ? nearbyint(value) : value;
}

// The leading terms at 0 (Abramowitz and Stegun 9.6.8 and 9.6.9).
static double bessel_k_near_zero(double x, double nu) {
  const double euler = 0.5772156649015329;
  if (nu < 1e-9) return log_two - log(x) - euler;
  const double power = pow(x, nu) * exp2(-nu);
  return 0.5 * (tgamma(nu) / power + (nu < 0.5 ? tgamma(-nu) * power : 0));
}

// Rmath allocates for high orders and warns when they overflow, so it supplies
// only the two lowest, and the recurrence runs here.
double scalar_bessel_k(double x, double nu, double scaled) {
  if (isnan(x) || isnan(nu) || isnan(scaled)) return x + nu + scaled;
  nu = fabs(nu);
  if (x < 0 || nu > INT_MAX) return NAN;
  if (x == INFINITY) return 0;
  if (x < 1e-100) return bessel_k_near_zero(x, nu);

  const int steps = (int)nu;
  const double fraction = nu - steps, large = 1e150;
  double order[2], log_factor = scaled != 0 ? 0 : -x;
  bessel_k_ex(x, fraction + 1, 2, order);
  for (int k = 1; k < steps; k++) {
    const double next = order[0] + 2 * (fraction + k) / x * order[1];
    order[0] = order[1];
    order[1] = next;
    if (next < large) continue;
    order[0] /= next;
    order[1] = 1;
    log_factor += log(next);
    if (log_factor > 710) return INFINITY;
  }
  const double half_factor = exp(log_factor / 2);
  return order[steps > 0] * half_factor * half_factor;
}
