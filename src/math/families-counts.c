// Distributions of counts.
#include <Rmath.h>

#include "lithe/zeros.h"
#include "math/families.h"

static bool is_probability(double p) {
  return p >= 0 && p <= 1;
}

// The largest count at or below q, forgiving a rounding error as R does.
static double count_below(double q) {
  return floor(q + 1e-7);
}

// Binomial: size, prob.

static double binomial_log_density(double x, const double *param) {
  double quick = 0;
  if (binomial_zero(&quick, x, param[0], param[1])) return quick;
  if (isnan(x) || isnan(param[0]) || isnan(param[1]))
    return x + param[0] + param[1];
  const double count = as_count(x), size = as_count(param[0]), prob = param[1];
  if (size < 0 || !is_probability(prob)) return NAN;
  if (count < 0 || count > size) return -INFINITY;
  return log_binomial_term(count, size - count, prob);
}

static double binomial_cdf(double q, const double *param, bool lower_tail,
                           bool log_p) {
  if (isnan(q) || isnan(param[0]) || isnan(param[1]))
    return q + param[0] + param[1];
  const double count = count_below(q), size = as_count(param[0]);
  if (size < 0 || !is_probability(param[1])) return NAN;
  if (count < 0 || count >= size)
    return certainty(count >= 0, lower_tail, log_p);
  return incomplete_beta(param[1], count + 1, size - count, !lower_tail, log_p);
}

static double binomial_quantile(double p, const double *param, bool lower_tail,
                                bool log_p) {
  return search_quantile(&binomial_distribution, param,
                         (Probability){p, lower_tail, log_p}, 0,
                         as_count(param[0]));
}

static double binomial_draw(Rng *rng, const double *param) {
  return rng_binomial(rng, as_count(param[0]), param[1]);
}

const Distribution binomial_distribution = {"dbin",       2,
                                            true,         binomial_log_density,
                                            binomial_cdf, binomial_quantile,
                                            binomial_draw};

// Bernoulli: prob.

static double bernoulli_log_density(double x, const double *param) {
  return binomial_log_density(x, (double[]){1, param[0]});
}

static double bernoulli_cdf(double q, const double *param, bool lower_tail,
                            bool log_p) {
  return binomial_cdf(q, (double[]){1, param[0]}, lower_tail, log_p);
}

static double bernoulli_quantile(double p, const double *param, bool lower_tail,
                                 bool log_p) {
  return binomial_quantile(p, (double[]){1, param[0]}, lower_tail, log_p);
}

static double bernoulli_draw(Rng *rng, const double *param) {
  return rng_binomial(rng, 1, param[0]);
}

const Distribution bernoulli_distribution = {
    "dbern",       1,
    true,          bernoulli_log_density,
    bernoulli_cdf, bernoulli_quantile,
    bernoulli_draw};

// Poisson: lambda.

static double poisson_log_density(double x, const double *param) {
  const double lambda = param[0];
  if (isnan(x) || isnan(lambda)) return x + lambda;
  if (lambda < 0) return NAN;
  const double count = as_count(x);
  return count < 0 ? -INFINITY : log_poisson_term(count, lambda);
}

static double poisson_cdf(double q, const double *param, bool lower_tail,
                          bool log_p) {
  return ppois(q, param[0], lower_tail, log_p);
}

static double poisson_quantile(double p, const double *param, bool lower_tail,
                               bool log_p) {
  if (param[0] == INFINITY) return NAN;
  return search_quantile(&poisson_distribution, param,
                         (Probability){p, lower_tail, log_p}, 0, INFINITY);
}

static double poisson_draw(Rng *rng, const double *param) {
  return rng_poisson(rng, param[0]);
}

const Distribution poisson_distribution = {
    "dpois",          1,           true, poisson_log_density, poisson_cdf,
    poisson_quantile, poisson_draw};

// Negative binomial: size, prob.

static bool is_negative_binomial(double size, double prob) {
  return size >= 0 && size < INFINITY && prob > 0 && prob <= 1;
}

static double negative_binomial_log_density(double x, const double *param) {
  const double size = param[0], prob = param[1];
  if (isnan(x) || isnan(size) || isnan(prob)) return x + size + prob;
  if (!is_negative_binomial(size, prob)) return NAN;
  const double count = as_count(x);
  if (count <= 0) return count == 0 ? size * log(prob) : -INFINITY;
  return log(size) - log(size + count) + log_binomial_term(size, count, prob);
}

static double negative_binomial_cdf(double q, const double *param,
                                    bool lower_tail, bool log_p) {
  const double size = param[0], prob = param[1], count = count_below(q);
  if (isnan(q) || isnan(size) || isnan(prob)) return q + size + prob;
  if (!is_negative_binomial(size, prob)) return NAN;
  if (count < 0 || count == INFINITY || size == 0)
    return certainty(count >= 0, lower_tail, log_p);
  return incomplete_beta(prob, size, count + 1, lower_tail, log_p);
}

static double negative_binomial_quantile(double p, const double *param,
                                         bool lower_tail, bool log_p) {
  return search_quantile(&negative_binomial_distribution, param,
                         (Probability){p, lower_tail, log_p}, 0, INFINITY);
}

static double negative_binomial_draw(Rng *rng, const double *param) {
  const double size = param[0], prob = param[1];
  if (!is_negative_binomial(size, prob)) return NAN;
  return rng_poisson(rng, rng_gamma(rng, size, (1 - prob) / prob));
}

const Distribution negative_binomial_distribution = {
    "dnegbin",
    2,
    true,
    negative_binomial_log_density,
    negative_binomial_cdf,
    negative_binomial_quantile,
    negative_binomial_draw};
