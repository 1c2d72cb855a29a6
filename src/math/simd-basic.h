// Arithmetic, comparisons and logic on vectors, with R's treatment of NA.

INLINE Vec vec_add(Vec a, Vec b) {
  return a + b;
}
INLINE Vec vec_sub(Vec a, Vec b) {
  return a - b;
}
INLINE Vec vec_mul(Vec a, Vec b) {
  return a * b;
}
INLINE Vec vec_div(Vec a, Vec b) {
  return a / b;
}
INLINE Vec vec_muladd(Vec a, Vec b, Vec c) {
  return rounded(a * b) + c;
}
// The product in the chain rule: what has no effect passes on none, even from
// a slope that is infinite or undefined.
INLINE Vec vec_chain(Vec a, Vec b) {
  return zero_unless(WHERE(a != 0) & WHERE(b != 0), a * b);
}
INLINE Vec vec_neg(Vec x) {
  return -x;
}
INLINE Vec vec_square(Vec x) {
  return x * x;
}

INLINE Vec vec_inverse_square(Vec x) {
  return pick(WHERE(x < 0), splat(NAN), 1 / (x * x));
}

INLINE Vec indicator(Mask mask) {
  return zero_unless(mask, splat(1));
}

INLINE Vec na_where(Mask mask, Vec x) {
  return pick(mask, (Vec)((Bits){0} | na_bits), x);
}

#define COMPARISON(name, relation)                                             \
  INLINE Vec vec_##name(Vec a, Vec b) {                                        \
    return na_where(where_nan(a) | where_nan(b),                               \
                    indicator(WHERE(a relation b)));                           \
  }
COMPARISON(lt, <)
COMPARISON(le, <=)
COMPARISON(gt, >)
COMPARISON(ge, >=)
COMPARISON(eq, ==)
COMPARISON(ne, !=)

INLINE Vec vec_and(Vec a, Vec b) {
  return zero_unless(WHERE(a != 0) & WHERE(b != 0),
                     na_where(where_nan(a) | where_nan(b), splat(1)));
}

INLINE Vec vec_or(Vec a, Vec b) {
  return pick(WHERE(vec_abs(a) > 0) | WHERE(vec_abs(b) > 0), splat(1),
              na_where(where_nan(a) | where_nan(b), splat(0)));
}

INLINE Vec vec_not(Vec x) {
  return vec_eq(x, splat(0));
}
INLINE Vec vec_step(Vec x) {
  return vec_ge(x, splat(0));
}

INLINE Vec vec_ifelse(Vec test, Vec yes, Vec no) {
  return na_where(where_nan(test), pick(WHERE(test == 0), no, yes));
}

INLINE Vec vec_is_na(Vec x) {
  return indicator(where_nan(x));
}

INLINE Vec vec_is_nan(Vec x) {
  const Vec low_word = (Vec)(((Bits)x & UINT32_MAX) | (Bits)splat(0x1p52));
  return indicator(where_nan(x) &
                   WHERE(low_word != 0x1p52 + (uint32_t)na_bits));
}

INLINE Vec vec_pmin(Vec a, Vec b) {
  return pick(WHERE(b < a) | where_nan(b), b, a);
}
INLINE Vec vec_pmax(Vec a, Vec b) {
  return pick(WHERE(b > a) | where_nan(b), b, a);
}

INLINE Vec vec_sign(Vec x) {
  return pick(where_nan(x), x,
              indicator(WHERE(x > 0)) - indicator(WHERE(x < 0)));
}

INLINE Vec vec_floor(Vec x) {
  const Vec nearest = vec_round(x);
  return nearest - indicator(WHERE(nearest > x));
}

INLINE Vec vec_ceiling(Vec x) {
  return -vec_floor(-x);
}

INLINE Vec vec_trunc(Vec x) {
  return (Vec)((Bits)vec_floor(vec_abs(x)) | ((Bits)x & sign_bit));
}

// An impossible value stays impossible even where the interval has no mass.
INLINE Vec vec_truncate(Vec log_density, Vec x, Vec lower, Vec upper,
                        Vec log_mass) {
  const Mask impossible =
      WHERE(x < lower) | WHERE(x > upper) |
      (WHERE(log_density == -INFINITY) & WHERE(log_mass == -INFINITY));
  Vec result = minus_infinity_where(impossible, log_density - log_mass);
  result = pick(where_nan(lower), lower, result);
  result = pick(where_nan(upper), upper, result);
  return pick(where_nan(x), x, result);
}
