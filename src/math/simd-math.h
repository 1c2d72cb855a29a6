// Transcendental functions on vectors. Each gives NaN in the lanes that it
// cannot do well, and the kernel hands those to the scalar function.
#include "math/simd-coefficients.h"

// The high part has 32 bits, so that its product with an exponent is exact.
static const double ln2_high = 0x1.62e42feep-1, ln2_low = 0x1.a39ef35793c76p-33;

// Two interleaved Horner chains over pairs of terms, to shorten the latency.
// `terms` is even and at least 4.
INLINE Vec polynomial(Vec x, const double *c, int terms) {
  const Vec x2 = x * x, x4 = x2 * x2;
  Vec high = c[terms - 2] + c[terms - 1] * x;
  Vec low = c[terms - 4] + c[terms - 3] * x;
  UNROLLED for (int k = terms - 6; k >= 0; k -= 2) {
    const Vec next = high * x4 + (c[k] + c[k + 1] * x);
    high = low;
    low = next;
  }
  return high * x2 + low;
}
#define POLYNOMIAL(x, c) polynomial(x, c, sizeof c / sizeof *c)

// The leading 26 bits: the product of two such numbers is exact.
INLINE Vec high_half(Vec x) {
  return (Vec)((Bits)x & (UINT64_MAX << 27));
}

// exp(x) = 2^k (1 + excess); `exponent` is k in the place of a double's.
typedef struct {
  Vec excess;
  Bits exponent;
} ExpParts;

// Of x + extra, where `extra` is tiny. Adding -0 compiles to nothing.
INLINE ExpParts exp_parts(Vec x, Vec extra) {
  const Vec shifted = x * 1.4426950408889634 + 0x1.8p52, k = shifted - 0x1.8p52;
  const Vec r = (x - k * ln2_high) + extra - k * ln2_low;
  return (ExpParts){r + r * r * POLYNOMIAL(r, exp_tail), (Bits)shifted << 52};
}

INLINE Vec exp_of_sum(Vec x, Vec extra) {
  const ExpParts parts = exp_parts(x, extra);
  const Vec value = (Vec)((Bits)(1 + parts.excess) + parts.exponent);
  return zero_unless(~WHERE(x < -746),
                     nan_unless(WHERE(vec_abs(x) < 708), value));
}

INLINE Vec vec_exp(Vec x) {
  return exp_of_sum(x, splat(-0.0));
}

INLINE Vec vec_expm1(Vec x) {
  const ExpParts parts = exp_parts(x, splat(-0.0));
  const Vec scale = (Vec)((Bits)splat(1) + parts.exponent);
  const Vec value = scale * parts.excess + (scale - 1);
  return pick(WHERE(x < -40), splat(-1), nan_unless(WHERE(x < 708), value));
}

// x = 2^k (1 + f), where 1 + f is within a factor sqrt(2) of 1.
typedef struct {
  Vec k, f, inverse_scale;
} LogParts;

INLINE LogParts log_parts(Vec x) {
  const Bits one = (Bits)splat(1), root_half = (Bits)splat(0.7071067811865476);
  const Bits biased = ((Bits)x + (one - root_half)) >> 52;
  const Bits exponent = (biased << 52) - one;
  return (LogParts){(Vec)(biased | (Bits)splat(0x1p52)) - (0x1p52 + 1023),
                    (Vec)((Bits)x - exponent) - 1, (Vec)(one - exponent)};
}

// log(1 + f) = 2 atanh(s) for s = f / (2 + f), and 2 s = f - s f.
INLINE Vec log_from_parts(Vec k, Vec f) {
  const Vec s = f / (2 + f), z = s * s;
  const Vec tail = f - z * POLYNOMIAL(z, atanh_tail_narrow);
  return k * ln2_high + (f - (s * tail - k * ln2_low));
}

INLINE Mask where_normal(Vec x) {
  return WHERE(x >= DBL_MIN) & WHERE(x <= DBL_MAX);
}

INLINE Vec log_of_normal(Vec x) {
  const LogParts parts = log_parts(x);
  return log_from_parts(parts.k, parts.f);
}

INLINE Vec with_log_limits(Vec x, Vec log_x) {
  return minus_infinity_where(WHERE(x == 0),
                              nan_unless(where_normal(x), log_x));
}

INLINE Vec vec_log(Vec x) {
  return with_log_limits(x, log_of_normal(x));
}

// log(x + extra), where `extra` is what rounding took from x.
INLINE Vec log_of_sum(Vec x, Vec extra) {
  const LogParts parts = log_parts(x);
  return with_log_limits(
      x, log_from_parts(parts.k, parts.f + extra * parts.inverse_scale));
}

INLINE Vec vec_log1p(Vec x) {
  const Vec sum = 1 + x;
  return log_of_sum(sum, x - (sum - 1));
}

INLINE Vec vec_log1m(Vec x) {
  return vec_log1p(-x);
}

// For 0 <= x <= 1, which needs no range reduction.
INLINE Vec log1p_of_fraction(Vec x) {
  const Vec s = x / (2 + x), z = s * s;
  return x - s * (x - z * POLYNOMIAL(z, atanh_tail_wide));
}

// x^y for positive normal x. The logarithm is carried in two parts, because y
// magnifies its error; that keeps the result within 2 ulp for |y| below 64.
INLINE Vec positive_power(Vec x, Vec y) {
  const LogParts parts = log_parts(x);
  const Vec f = parts.f, f_high = high_half(f), whole = parts.k * ln2_high;
  const Vec s = f / (2 + f), s_high = high_half(s), z = s * s;
  const Vec residual =
      (f - 2 * s_high) - s_high * f_high - s_high * (f - f_high);
  const Vec tail = (residual * (1 - s) + parts.k * ln2_low) +
                   s * z * POLYNOMIAL(z, atanh_tail_narrow);
  const Vec log_high = high_half(whole + 2 * s_high + tail);
  const Vec log_low = (whole - log_high) + 2 * s_high + tail;
  const Vec y_high = high_half(y);
  return exp_of_sum(y_high * log_high, (y - y_high) * log_high + y * log_low);
}

INLINE Vec vec_pow(Vec x, Vec y) {
  const Vec base = vec_abs(x), size = positive_power(base, y);
  const Mask negative = WHERE(x < 0);
  // Whole results serve as counts and indices, so they must be exact.
  const Mask nearly_whole =
      WHERE(size > 1.5) & WHERE(size < 0x1p53) &
      WHERE(vec_abs(size - vec_round(size)) < size * 0x1p-50);
  const Mask regular = where_normal(base) & ~nearly_whole &
                       WHERE(vec_abs(y) < 64) & (~negative | where_whole(y));
  Vec power = negated_where(negative & ~where_whole(y * 0.5), size);
  power =
      zero_unless(~(WHERE(x == 0) & WHERE(y > 0)), nan_unless(regular, power));
  power = pick(WHERE(y == 0), splat(1), power);
  return pick(WHERE(y == 1), x, pick(WHERE(y == 2), x * x, power));
}

INLINE Vec vec_ilogit(Vec x) {
  const Vec odds = vec_exp(-vec_abs(x));
  return pick(WHERE(x < 0), odds, splat(1)) / (1 + odds);
}

INLINE Vec vec_log_ilogit(Vec x) {
  return zero_unless(WHERE(x < 0), x) - log1p_of_fraction(vec_exp(-vec_abs(x)));
}

// Through the rarer outcome, which keeps relative accuracy near one half.
INLINE Vec vec_logit(Vec p) {
  const Mask low = WHERE(p < 0.5);
  const Vec rarer = pick(low, p, 1 - p);
  return nan_unless(WHERE(rarer > 0),
                    negated_where(low, vec_log1p((1 - 2 * rarer) / rarer)));
}

INLINE Vec vec_cloglog(Vec p) {
  return vec_log(-vec_log1m(p));
}
INLINE Vec vec_icloglog(Vec x) {
  return -vec_expm1(-vec_exp(x));
}

INLINE Vec vec_phi(Vec x) {
  const Vec size = vec_abs(x), high = high_half(size), scale = 1 / (size + 5);
  const Vec gaussian =
      exp_of_sum(-0.5 * high * high, 0.5 * (high - size) * (high + size));
  const Vec ratio = POLYNOMIAL((size - 5) * scale, normal_tail) * scale;
  const Vec tail = pick(WHERE(x == 0), splat(0.5), gaussian * ratio);
  return pick(WHERE(x < 0), tail, 1 - tail);
}

// The method of log_gamma(), for positive x.
INLINE Vec vec_lgamma(Vec x) {
  const Mask small = WHERE(x < STIRLING_FROM);
  const Vec z = x + zero_unless(small, splat(STIRLING_FROM)), r = 1 / z;
  Vec value = (z - 0.5) * (log_of_normal(z) - 1) + (log_root_two_pi - 0.5) +
              STIRLING_SERIES(r, r * r);
  if (lane_flags(small)) {
    const Vec ends = x * (x + 9);
    value -= zero_unless(small, log_of_normal(RISING_PRODUCT(ends)));
  }
  return nan_unless(where_normal(x),
                    zero_unless(WHERE(x != 1) & WHERE(x != 2), value));
}

INLINE Vec vec_lfactorial(Vec x) {
  return vec_lgamma(x + 1);
}

// Larger arguments would cancel.
INLINE Vec vec_lbeta(Vec a, Vec b) {
  const Mask modest = WHERE(a + b < 200);
  if (!lane_flags(modest)) return splat(NAN);
  return nan_unless(modest, vec_lgamma(a) + vec_lgamma(b) - vec_lgamma(a + b));
}
