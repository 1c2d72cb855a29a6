#include "mcmc/samplers.h"

#include <math.h>
#include <string.h>

static void update_guest(Chain *chain, Batch *batch) {
  if (!chain->run_guest(chain->guest[batch->tuning[0]], &chain->machine.rng))
    chain->machine.halted = true;
}

const SamplerType *sampler_type_find(const char *name) {
  static const SamplerType types[] = {
      {"guest", READS_NOTHING, update_guest},
      {"RW", READS_CHANGE, update_rw},
      {"RW_block", READS_CHANGE, update_rw_block},
      {"RW_dirichlet", READS_CHANGE, update_rw_dirichlet},
      {"binary", READS_CHANGE, update_binary},
      {"slice", READS_REPEATEDLY, update_slice},
      {"categorical", READS_REPEATEDLY, update_categorical},
      {"NUTS", READS_GRADIENT, update_nuts},
      {"barker", READS_GRADIENT, update_barker},
      {"normal", READS_STATISTICS, update_conjugate_normal},
      {"mnormal", READS_STATISTICS, update_conjugate_mnormal},
      {"gamma", READS_STATISTICS, update_conjugate_gamma},
      {"beta", READS_STATISTICS, update_conjugate_beta},
      {"dirichlet", READS_STATISTICS, update_conjugate_dirichlet},
      {"wishart", READS_STATISTICS, update_conjugate_wishart}};
  for (size_t t = 0; t < sizeof types / sizeof *types; t++)
    if (strcmp(name, types[t].name) == 0) return &types[t];
  return NULL;
}

void targets_read(const Chain *chain, const Batch *batch, double *values) {
  const double *store = chain->machine.store;
  const int count = batch->n * batch->class->width;
  const int *cell = batch->cell;
  UNROLL for (int c = 0; c < count; c++) values[c] = store[cell[c]];
}

void targets_write(Chain *chain, const Batch *batch, const double *values) {
  double *store = chain->machine.store;
  const int count = batch->n * batch->class->width;
  const int *cell = batch->cell;
  UNROLL for (int c = 0; c < count; c++) store[cell[c]] = values[c];
}

void target_write_draw(Chain *chain, const Batch *batch, int lane,
                       const double *draw, const double *former) {
  const int width = batch->class->width;
  const int *cell = batch->cell + (ptrdiff_t)lane * width;
  bool failed = false;
  for (int e = 0; e < width; e++) failed |= !isfinite(draw[e]);
  if (failed) chain->failed_sampler = batch->sampler[lane];
  for (int e = 0; e < width; e++)
    chain->machine.store[cell[e]] = failed ? former[e] : draw[e];
}
