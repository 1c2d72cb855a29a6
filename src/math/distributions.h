// Univariate distributions, one value at a time. Parameters come in the order
// of `params` in R's table. Invalid ones give NaN; nothing warns or jumps.
#ifndef LITHE_MATH_DISTRIBUTIONS_H
#define LITHE_MATH_DISTRIBUTIONS_H

#include "math/rng.h"

typedef struct {
  const char *name;
  int n_params;
  bool discrete;
  double (*log_density)(double x, const double *param);
  // NULL for improper distributions.
  double (*cdf)(double q, const double *param, bool lower_tail, bool log_p);
  double (*quantile)(double p, const double *param, bool lower_tail,
                     bool log_p);
  double (*draw)(Rng *rng, const double *param);
} Distribution;

// NULL if the name is unknown.
const Distribution *distribution_find(const char *name);

// Both bounds belong to the interval. Accurate far into either tail.
double truncated_log_mass(const Distribution *distribution, double lower,
                          double upper, const double *param);
double truncated_draw(const Distribution *distribution, Rng *rng, double lower,
                      double upper, const double *param);

#endif
