#ifndef LITHE_MATH_DIRICHLET_H
#define LITHE_MATH_DIRICHLET_H

#include "math/rng.h"

// A point of the simplex, however small the concentrations. `out` may be
// `alpha` itself.
void dirichlet_draw(Rng *rng, int n, const double *alpha, double *out);

#endif
