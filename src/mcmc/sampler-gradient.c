// Runs the samplers of hmc/ on a model's differentiable density. A batch has
// one lane, whose tuning is its position and then the sampler's own state.
#include <math.h>
#include <string.h>

#include "linalg/linalg.h"
#include "mcmc/samplers.h"

// What the last update left, which spares the next a gradient.
struct Foothold {
  Site site;
  double *values; // of the targets
  double *located;
  bool is_known;
};

Foothold *foothold_new(Pool *pool, const Density *density, int width) {
  Foothold *foothold = POOL_NEW(pool, Foothold, 1);
  *foothold = (Foothold){.site = {POOL_NEW(pool, double, density->size),
                                  POOL_NEW(pool, double, density->size), 0},
                         .values = POOL_NEW(pool, double, width),
                         .located = POOL_NEW(pool, double, density->size)};
  return foothold;
}

void start_gradient_sampler(Chain *chain, const Batch *batch) {
  density_start(batch->class->density, chain->machine.store);
  batch->class->foothold->is_known = false;
}

static double evaluate(void *context, const double *position,
                       double *gradient) {
  Density *density = context;
  if (density->machine.halted) return NAN;
  return density_gradient(density, position, gradient);
}

static Target target_of(const Batch *batch) {
  enum { COST_OF_A_CALL = 2000, COST_OF_A_NODE = 35 };
  Density *density = batch->class->density;
  return (Target){density->size,
                  COST_OF_A_CALL + (double)COST_OF_A_NODE * batch->n_positions,
                  evaluate, density};
}

static bool targets_are(const Chain *chain, const Batch *batch,
                        const double *values) {
  for (int c = 0; c < batch->class->width; c++)
    if (chain->machine.store[batch->cell[c]] != values[c]) return false;
  return true;
}

// Locating loses digits, and all of them at a bound. So the saved position
// stands for as long as it gives the values that the targets have.
static Site *arrive(Chain *chain, const Batch *batch) {
  Density *density = batch->class->density;
  Foothold *foothold = batch->class->foothold;
  Site *site = &foothold->site;
  const double *saved = lane_tuning(chain, batch, 0);
  const size_t bytes = (size_t)density->size * sizeof(double);
  density->machine.halted = false;
  if (!density_follow(density, chain->machine.store) && foothold->is_known &&
      memcmp(saved, site->position, bytes) == 0 &&
      targets_are(chain, batch, foothold->values))
    return site;

  targets_read(chain, batch, foothold->values);
  density_locate(density, foothold->located);
  density_publish(density, saved, chain->machine.store);
  const bool stands = targets_are(chain, batch, foothold->values);
  targets_write(chain, batch, foothold->values);
  memcpy(site->position, stands ? saved : foothold->located, bytes);
  site->log_density = evaluate(density, site->position, site->gradient);
  if (!linalg_all_finite(density->size, site->position) ||
      !linalg_all_finite(density->size, site->gradient))
    site->log_density = NAN;
  return site;
}

static void leave(Chain *chain, Batch *batch) {
  Density *density = batch->class->density;
  Foothold *foothold = batch->class->foothold;
  const Site *site = &foothold->site;
  chain->machine.halted |= density->machine.halted;
  foothold->is_known = !chain->machine.halted && isfinite(site->log_density);
  if (!foothold->is_known) return;
  memcpy(lane_tuning(chain, batch, 0), site->position,
         (size_t)density->size * sizeof(double));
  density_publish(density, site->position, chain->machine.store);
  targets_read(chain, batch, foothold->values);
  batch_conclude(chain, batch);
}

void update_nuts(Chain *chain, Batch *batch) {
  const NutsSettings *settings = &batch->class->settings.nuts;
  const Target target = target_of(batch);
  double *work = buffer_reserve(&chain->matrix_room, chain->pool,
                                nuts_work_size(settings, target.size));
  nuts_update(settings, &target,
              (NutsState *)(lane_tuning(chain, batch, 0) + target.size),
              arrive(chain, batch), &chain->machine.rng, work);
  leave(chain, batch);
}

void update_barker(Chain *chain, Batch *batch) {
  const BarkerSettings *settings = &batch->class->settings.barker;
  const Target target = target_of(batch);
  double *work = buffer_reserve(&chain->matrix_room, chain->pool,
                                barker_work_size(settings, target.size));
  barker_update(settings, &target,
                (BarkerState *)(lane_tuning(chain, batch, 0) + target.size),
                arrive(chain, batch), &chain->machine.rng, work);
  leave(chain, batch);
}
