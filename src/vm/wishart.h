#ifndef LITHE_VM_WISHART_H
#define LITHE_VM_WISHART_H

#include "math/rng.h"

// Draws an exactly symmetric X such that X^power is Wishart with the rate
// matrix U'U. `power` is 1 or -1, `rate_factor` is U, and `work` holds n * n
// doubles. Invalid parameters fill `out` with NaN.
void wishart_draw(Rng *rng, int n, const double *rate_factor, double degrees,
                  int power, double *out, double *work);

#endif
