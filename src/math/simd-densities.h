// Log densities on vectors. The operands are the value, the parameters, and
// then functions of those which the caller can share, cache or simplify. Each
// formula gives NaN wherever it is not to be trusted: see density-fallbacks.h.

// Terms below this size leave an error of under 1e-9 when they cancel.
static const double modest_term = 5e5;
static const double modest_count = 5e4; // log(count!) is a modest term

INLINE Vec density_where(Mask regular, Mask outside, Vec log_density) {
  return nan_unless(regular, minus_infinity_where(outside, log_density));
}

INLINE Mask where_positive(Vec x) {
  return WHERE(x > 0) & WHERE(x <= DBL_MAX);
}
INLINE Mask where_probability(Vec p) {
  return WHERE(p >= 0) & WHERE(p <= 1);
}

// A count of 0 contributes nothing, even when the log is infinite.
INLINE Vec count_times(Vec count, Vec log_value) {
  return zero_unless(WHERE(count > 0.5), count * log_value);
}

INLINE Mask where_tabled(Vec x) {
  return WHERE(x >= 0) & WHERE(x < TABLED_FACTORIALS) &
         WHERE((x + 0x1p52) - 0x1p52 == x);
}

// Reads within the table whatever x holds.
INLINE Vec tabled_log_factorial(Vec x) {
  return look_up(log_factorials, (Bits)(x + 0x1p52) % TABLED_FACTORIALS);
}

INLINE Vec vec_log_count_factorial(Vec x) {
  return pick(WHERE(x <= -1), splat(INFINITY),
              nan_unless(where_tabled(x), tabled_log_factorial(x)));
}

INLINE Vec vec_log_count_choose(Vec size, Vec x) {
  const Vec value = tabled_log_factorial(size) - tabled_log_factorial(x) -
                    tabled_log_factorial(size - x);
  return density_where(where_tabled(size),
                       WHERE(x <= -1) | WHERE(x >= size + 1),
                       nan_unless(where_tabled(x), value));
}

// The probability of x.
INLINE Vec vec_bernoulli_density_start(Vec x, Vec prob) {
  const Vec distance = vec_abs(x - 0.5);
  const Vec chance =
      nan_unless(WHERE(distance == 0.5), pick(WHERE(x > 0.5), prob, 1 - prob));
  return nan_unless(where_probability(prob),
                    zero_unless(~WHERE(distance > 1), chance));
}

INLINE Vec vec_bernoulli_density_finish(Vec x, Vec prob, Vec chance) {
  return log_of_sum(chance, zero_unless(WHERE(x < 0.5), (1 - chance) - prob));
}

// The odds of the rarer outcome.
INLINE Vec vec_bernoulli_logit_density_start(Vec x, Vec eta) {
  return nan_unless(WHERE(vec_abs(x - 0.5) == 0.5), vec_exp(-vec_abs(eta)));
}

INLINE Vec vec_bernoulli_logit_density_finish(Vec x, Vec eta, Vec odds) {
  const Vec log_odds = negated_where(WHERE(x < 0.5), eta);
  return zero_unless(WHERE(log_odds < 0), log_odds) - log1p_of_fraction(odds);
}

// The same in two operations, so that the slope in `eta` can share the odds.
#define vec_rarer_odds vec_bernoulli_logit_density_start
#define vec_odds_density vec_bernoulli_logit_density_finish

INLINE Vec vec_odds_slope(Vec x, Vec eta, Vec odds) {
  const Mask is_zero = WHERE(x < 0.5);
  const Mask is_rarer = WHERE(negated_where(is_zero, eta) < 0);
  return negated_where(is_zero, pick(is_rarer, splat(1), odds) / (1 + odds));
}

INLINE Vec vec_binomial_density(Vec x, Vec prob, Vec size, Vec log_prob,
                                Vec log1m_prob, Vec log_ways) {
  return nan_unless(where_probability(prob) & WHERE(log_ways < modest_term),
                    log_ways + count_times(x, log_prob) +
                        count_times(size - x, log1m_prob));
}

INLINE Vec vec_binomial_logit_density(Vec x, Vec eta, Vec size, Vec log_prob,
                                      Vec log_ways) {
  return nan_unless(WHERE(log_ways < modest_term) & WHERE(size < modest_count),
                    log_ways + x * log_prob + (size - x) * (log_prob - eta));
}

INLINE Vec vec_poisson_density(Vec x, Vec lambda, Vec log_lambda,
                               Vec log_x_factorial) {
  return nan_unless(WHERE(lambda >= 0) & WHERE(x < modest_count),
                    count_times(x, log_lambda) - lambda - log_x_factorial);
}

INLINE Vec vec_negative_binomial_density(Vec x, Vec prob, Vec size,
                                         Vec log_prob, Vec log1m_prob,
                                         Vec lgamma_sum, Vec lgamma_size,
                                         Vec log_x_factorial) {
  const Mask regular = WHERE(prob > 0) & WHERE(prob <= 1) & WHERE(size >= 0) &
                       WHERE(x + size < modest_count);
  // At 0 the gamma functions cancel, even the infinite ones of a size of 0.
  const Vec log_ways =
      zero_unless(WHERE(x > 0.5), lgamma_sum - lgamma_size - log_x_factorial);
  const Mask outside = WHERE(log_x_factorial == INFINITY);
  return density_where(regular, outside,
                       log_ways + size * log_prob + count_times(x, log1m_prob));
}

INLINE Vec vec_normal_density(Vec x, Vec mean, Vec tau, Vec log_tau) {
  const Vec gap = x - mean;
  return 0.5 * (log_tau - tau * gap * gap) - log_root_two_pi;
}

INLINE Vec vec_lognormal_density(Vec x, Vec mean, Vec tau, Vec log_x,
                                 Vec log_tau) {
  return density_where(where_positive(tau) & ~where_nan(mean), WHERE(x <= 0),
                       vec_normal_density(log_x, mean, tau, log_tau) - log_x);
}

// `log_scale` is log(sqrt(df) beta(df / 2, 1 / 2)).
INLINE Vec vec_t_density(Vec x, Vec mu, Vec tau, Vec df, Vec log_tau,
                         Vec log_scale) {
  const Vec gap = x - mu;
  return 0.5 * (log_tau - (df + 1) * vec_log1p(tau * gap * gap / df)) -
         log_scale;
}

INLINE Vec vec_laplace_density(Vec x, Vec location, Vec rate, Vec log_rate) {
  return log_rate - log_two - rate * vec_abs(x - location);
}

INLINE Vec vec_logistic_density(Vec x, Vec location, Vec rate, Vec log_rate) {
  const Vec z = rate * vec_abs(x - location);
  return log_rate - z - 2 * log1p_of_fraction(vec_exp(-z));
}

INLINE Vec vec_uniform_density(Vec x, Vec min, Vec max, Vec log_width) {
  return density_where(WHERE(min < max) & ~where_nan(x),
                       WHERE(x < min) | WHERE(x > max), -log_width);
}

INLINE Vec vec_flat_density(Vec x) {
  return zero_unless(where_nan(x), x);
}

INLINE Vec vec_half_flat_density(Vec x) {
  return minus_infinity_where(WHERE(x < 0), vec_flat_density(x));
}

INLINE Vec vec_exponential_density(Vec x, Vec rate, Vec log_rate) {
  return density_where(WHERE(rate >= 0) & WHERE(rate <= DBL_MAX), WHERE(x < 0),
                       log_rate - rate * x);
}

// `rest` holds the terms in x of a density with the gamma's normalising factor.
INLINE Vec gamma_family(Mask outside, Vec shape, Vec rate, Vec log_rate,
                        Vec lgamma_shape, Vec rest) {
  const Vec log_power = shape * log_rate;
  const Mask regular = WHERE(shape > 0) & where_positive(rate) &
                       WHERE(vec_abs(log_power) + lgamma_shape < modest_term);
  return density_where(regular, outside, log_power - lgamma_shape + rest);
}

INLINE Vec vec_gamma_density(Vec x, Vec shape, Vec rate, Vec log_x,
                             Vec log_rate, Vec lgamma_shape) {
  return gamma_family(WHERE(x < 0), shape, rate, log_rate, lgamma_shape,
                      (shape - 1) * log_x - rate * x);
}

INLINE Vec vec_inverse_gamma_density(Vec x, Vec shape, Vec scale, Vec log_x,
                                     Vec log_scale, Vec lgamma_shape) {
  return gamma_family(WHERE(x <= 0), shape, scale, log_scale, lgamma_shape,
                      -(shape + 1) * log_x - scale / x);
}

INLINE Vec vec_sqrt_inverse_gamma_density(Vec x, Vec shape, Vec scale,
                                          Vec log_x, Vec log_scale,
                                          Vec lgamma_shape) {
  return gamma_family(WHERE(x <= 0), shape, scale, log_scale, lgamma_shape,
                      log_two - (2 * shape + 1) * log_x - scale / x / x);
}

INLINE Vec vec_beta_density(Vec x, Vec a, Vec b, Vec log_x, Vec log1m_x,
                            Vec lbeta_ab) {
  const Mask regular =
      WHERE(a > 0) & WHERE(b > 0) & WHERE(lbeta_ab > -modest_term);
  return density_where(regular, WHERE(x < 0) | WHERE(x > 1),
                       (a - 1) * log_x + (b - 1) * log1m_x - lbeta_ab);
}

// Takes lambda only as its log, since scale^-shape overflows easily.
INLINE Vec vec_weibull_density(Vec x, Vec shape, Vec log_lambda, Vec log_x,
                               Vec log_shape) {
  const Vec log_hazard = log_lambda + shape * log_x; // cumulative
  return density_where(where_positive(shape) & WHERE(log_lambda <= DBL_MAX),
                       WHERE(x < 0),
                       log_shape + log_hazard - log_x - vec_exp(log_hazard));
}
