// What the samplers that propose and then accept or reject have in common.
#ifndef LITHE_MCMC_METROPOLIS_H
#define LITHE_MCMC_METROPOLIS_H

#include "mcmc/samplers.h"

// The tuning of one proposal scale, as R lays it out.
typedef enum {
  TUNING_SCALE,
  TUNING_TRIED,    // in this window
  TUNING_ACCEPTED, // in this window
  TUNING_ELAPSED,  // proposals before this window
  SCALE_TUNING_SIZE
} ScaleTuning;

// A quick start adapts after every proposal of the first interval.
static inline int quick_start_length(const Settings *settings) {
  return settings->quick_start ? settings->adapt_interval : 0;
}

// Counts a proposal. True if that ends a window.
static inline bool count_proposal(double *tuning, const Settings *settings,
                                  int quick_length, double accepted) {
  tuning[TUNING_ACCEPTED] += accepted;
  tuning[TUNING_TRIED] += 1;
  return tuning[TUNING_ELAPSED] < quick_length ||
         tuning[TUNING_TRIED] >= settings->adapt_interval;
}

// Moves the scale towards the best acceptance rate for the dimension, and
// starts a new window. Returns the weight that the window deserves in other
// running estimates: 0 during a quick start.
double adapt_scale(double *tuning, const Settings *settings, int dimension);

// Room that metropolis_step() needs, in doubles for each lane.
enum { METROPOLIS_ROOM = 2 };

// Accepts or rejects each lane's `proposal`, leaving the outcome in the targets
// and in `current`. `log_correction` is the Hastings term, or NULL. Returns 1
// for each lane that accepted and 0 for the others.
const double *metropolis_step(Chain *chain, Batch *batch, double *current,
                              const double *proposal,
                              const double *log_correction, double *room);

#endif
