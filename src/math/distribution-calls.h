// The functions of a univariate distribution, by names such as "cdf:dnorm".
#ifndef LITHE_MATH_DISTRIBUTION_CALLS_H
#define LITHE_MATH_DISTRIBUTION_CALLS_H

#include "math/distributions.h"

typedef double DistributionFunction(const Distribution *distribution, Rng *rng,
                                    const double *arg);

typedef struct {
  const Distribution *distribution;
  DistributionFunction *function;
  bool random;
} DistributionCall;

// False if no function of that name takes `arity` operands.
bool distribution_call_find(const char *name, int arity,
                            DistributionCall *call);

#endif
