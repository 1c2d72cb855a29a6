// Random variates from R's generator or from a chain's own stream.
#ifndef LITHE_MATH_RNG_H
#define LITHE_MATH_RNG_H

#include <stdbool.h>
#include <stdint.h>

// A stream is its four words and nothing else, so that it can be saved.
typedef struct {
  uint64_t state[4];
  bool from_r; // Rmath's generators; the caller holds R's RNG state
} Rng;

// Streams with different keys, or different counters, are independent.
Rng rng_stream(uint64_t key, uint64_t counter);

double rng_uniform(Rng *rng); // in the open interval (0, 1)
double rng_normal(Rng *rng);
double rng_exponential(Rng *rng);
double rng_gamma(Rng *rng, double shape, double scale);
// The log of a unit-scale gamma variate; finite however small the shape.
double rng_log_gamma(Rng *rng, double shape);
double rng_beta(Rng *rng, double a, double b);
double rng_poisson(Rng *rng, double mean);
double rng_binomial(Rng *rng, double size, double prob);

// As `n` single draws would give, but faster.
void rng_fill_uniform(Rng *rng, int n, double *out);
void rng_fill_normal(Rng *rng, int n, double *out);
void rng_fill_exponential(Rng *rng, int n, double *out);

#endif
