// The Barker proposal (Livingstone and Zanella, 2022): a random walk whose
// steps each take their sign from the gradient.
#ifndef LITHE_HMC_BARKER_H
#define LITHE_HMC_BARKER_H

#include <stdbool.h>

#include "hmc/target.h"
#include "math/rng.h"

typedef struct {
  bool adapts_scale, adapts_shape;
  bool is_dense; // the covariance is a matrix, not only its diagonal
  bool learns_correlation;
  int interval, delay; // between new factors, and before any correlation
  double exponent, acceptance;
  double spread; // of each mode of a step; 1 makes one standard normal
} BarkerSettings;

// All that lasts, as R/hmc-barker.R lays it out. `vectors` are the running
// mean and covariance, then the upper Cholesky factor that is in use.
typedef struct {
  double scale, iterations;
  double vectors[];
} BarkerState;

size_t barker_work_size(const BarkerSettings *settings, int size);
// Leaves alone a site whose density is not finite.
void barker_update(const BarkerSettings *settings, const Target *target,
                   BarkerState *state, Site *site, Rng *rng, double *work);

#endif
