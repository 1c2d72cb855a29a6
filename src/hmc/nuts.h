// The No-U-Turn sampler with its warm-up.
#ifndef LITHE_HMC_NUTS_H
#define LITHE_HMC_NUTS_H

#include "hmc/step-size.h"
#include "hmc/trajectory.h"
#include "hmc/window.h"

typedef struct {
  bool adapts_step, adapts_metric, searches_step;
  bool has_step, has_metric; // the user gave one to start from
  Limits limits;
  AveragingSettings averaging;
  Timetable timetable;
  int max_rank, n_kept; // the room for directions, and for a window's draws
} NutsSettings;

// All that lasts, as R/hmc-nuts.R lays it out. `vectors` are the metric's
// variances, eigenvalues and directions, then a window's moments and sample.
typedef struct {
  double step, warmup, iterations, rank, n_gradients;
  double n_divergent, n_cut_short, n_by_depth[MAX_TREE_DEPTH]; // after warm-up
  Averaging averaging;
  double vectors[];
} NutsState;

size_t nuts_work_size(const NutsSettings *settings, int size);
// Leaves alone a site whose density is not finite, and counts a divergence.
void nuts_update(const NutsSettings *settings, const Target *target,
                 NutsState *state, Site *site, Rng *rng, double *work);

#endif
