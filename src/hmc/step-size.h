// Finds and adapts the leapfrog's step, as Hoffman and Gelman (2014) do.
#ifndef LITHE_HMC_STEP_SIZE_H
#define LITHE_HMC_STEP_SIZE_H

#include "hmc/leapfrog.h"

typedef struct {
  double delta, gamma, t0, kappa;
} AveragingSettings;

// Dual averaging of the log of the step.
typedef struct {
  double count, centre, shortfall, average;
} Averaging;

Averaging averaging_start(double step);
// The step to try next.
double averaging_update(Averaging *averaging, const AveragingSettings *settings,
                        double acceptance);

// Doubles or halves `step` to about the longest that is likely to be accepted.
// `work` holds two points.
double step_search(const Dynamics *dynamics, double step, const Site *site,
                   Rng *rng, double *work);

#endif
