#include "mcmc/metropolis.h"

#include <math.h>

// Shaby and Wells (2011), with the rates of Gelman, Roberts and Gilks (1996).
double adapt_scale(double *tuning, const Settings *settings, int dimension) {
  static const double best_rates[] = {0.44, 0.35, 0.32, 0.25, 0.234};
  const double miss = tuning[TUNING_ACCEPTED] / tuning[TUNING_TRIED] -
                      best_rates[dimension < 5 ? dimension - 1 : 4];
  const bool quick = tuning[TUNING_ELAPSED] < quick_start_length(settings);
  const double elapsed = tuning[TUNING_ELAPSED] + tuning[TUNING_TRIED];
  const double windows = elapsed / tuning[TUNING_TRIED];
  const double weight = quick ? 0 : pow(windows + 3, -settings->adapt_exponent);
  tuning[TUNING_SCALE] *=
      exp(miss *
          (quick ? 3 / sqrt(windows + windows * windows / 100) : 10 * weight));
  tuning[TUNING_ELAPSED] = elapsed;
  tuning[TUNING_TRIED] = tuning[TUNING_ACCEPTED] = 0;
  return weight;
}

static void try_proposal(Chain *chain, Batch *batch, const double *proposal,
                         double *change) {
  batch_save(chain, batch);
  targets_write(chain, batch, proposal);
  batch_change(chain, batch, change);
}

static void settle(Chain *chain, Batch *batch, double *current,
                   const double *proposal, const double *accepted) {
  const int width = batch->class->width;
  if (width == 1)
    chain->vector->copy_where(batch->n, current, proposal, accepted);
  for (int l = 0; l < batch->n && width > 1; l++)
    for (int e = l * width; e < (l + 1) * width && accepted[l] != 0; e++)
      current[e] = proposal[e];
  targets_write(chain, batch, current);
  batch_settle(chain, batch, accepted);
}

const double *metropolis_step(Chain *chain, Batch *batch, double *current,
                              const double *proposal,
                              const double *log_correction, double *room) {
  const int n = batch->n;
  double *change = take_room(&room, batch, 1);
  double *accepted = take_room(&room, batch, 1);
  try_proposal(chain, batch, proposal, change);
  if (log_correction) chain->vector->add_to(n, change, log_correction);
  rng_fill_exponential(&chain->machine.rng, n, accepted);
  for (int l = 0; l < n; l++) accepted[l] = -accepted[l];
  chain->vector->flag_less(n, accepted, accepted, change);
  settle(chain, batch, current, proposal, accepted);
  return accepted;
}

// Proposing the other value, and accepting with its conditional probability, is
// a Gibbs draw that needs only one evaluation.
void update_binary(Chain *chain, Batch *batch) {
  const int n = batch->n;
  double *room = lane_room(chain, batch, 5);
  double *current = take_room(&room, batch, 1);
  double *other = take_room(&room, batch, 1);
  double *change = take_room(&room, batch, 1);
  double *probability = take_room(&room, batch, 1);
  double *accepted = take_room(&room, batch, 1);
  targets_read(chain, batch, current);
  // An impossible value, neither 0 nor 1, is offered one that is.
  for (int l = 0; l < n; l++) change[l] = 0.5;
  chain->vector->flag_less(n, other, current, change);
  try_proposal(chain, batch, other, change);
  chain->ilogit(n, probability, (Lanes[]){{change, 1}});
  rng_fill_uniform(&chain->machine.rng, n, change);
  chain->vector->flag_less(n, accepted, change, probability);
  settle(chain, batch, current, other, accepted);
}
