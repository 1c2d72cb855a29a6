// One transition of the No-U-Turn sampler (Hoffman and Gelman, 2014), with the
// multinomial draw of Betancourt (2017).
#ifndef LITHE_HMC_TRAJECTORY_H
#define LITHE_HMC_TRAJECTORY_H

#include "hmc/leapfrog.h"

enum { MAX_TREE_DEPTH = 20 };

typedef enum { END_NONE, END_TURNED, END_DIVERGED } Ending;

typedef struct {
  Ending ending; // END_NONE if the limit on depth stopped it
  int depth, n_steps;
  double acceptance; // the mean over its steps
} Transition;

typedef struct {
  int max_depth;
  double max_error; // in the energy, beyond which a trajectory has diverged
} Limits;

size_t trajectory_work_size(int size, int rank, int max_depth);
Transition trajectory_run(const Dynamics *dynamics, double step, Limits limits,
                          Site *site, Rng *rng, double *work);

#endif
