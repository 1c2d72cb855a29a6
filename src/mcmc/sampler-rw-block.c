// A multivariate random walk that learns its proposal covariance.
#include <math.h>
#include <string.h>

#include "linalg/linalg.h"
#include "mcmc/metropolis.h"

// What follows the scale's tuning, as R lays it out.
typedef struct {
  double *covariance, *factor;
  double *mean, *scatter; // of this window's draws
} BlockTuning;

static BlockTuning block_tuning(double *tuning, int d) {
  const ptrdiff_t square = (ptrdiff_t)d * d;
  double *covariance = tuning + SCALE_TUNING_SIZE;
  return (BlockTuning){covariance, covariance + square, covariance + 3 * square,
                       covariance + 2 * square};
}

// Welford's update, on the upper triangle.
static void add_draw(BlockTuning block, int d, double count, const double *x) {
  for (int j = 0; j < d; j++) {
    const double weighted = (x[j] - block.mean[j]) * (count - 1) / count;
    for (int i = 0; i <= j; i++)
      block.scatter[i + j * d] += (x[i] - block.mean[i]) * weighted;
  }
  for (int j = 0; j < d; j++) block.mean[j] += (x[j] - block.mean[j]) / count;
}

// The covariance becomes `kept` times itself plus `added` times the scatter,
// unless rounding has made that singular. Starts the next window.
static void mix_covariance(BlockTuning block, int d, double kept, double added,
                           double *room) {
  const size_t bytes = (size_t)d * (size_t)d * sizeof(double);
  double *mixed = block.scatter;
  for (int j = 0; j < d; j++)
    for (int i = 0; i <= j; i++)
      mixed[j + i * d] = mixed[i + j * d] =
          kept * block.covariance[i + j * d] + added * mixed[i + j * d];
  if (linalg_cholesky(d, memcpy(room, mixed, bytes))) {
    memcpy(block.covariance, mixed, bytes);
    memcpy(block.factor, room, bytes);
  }
  memset(block.scatter, 0, bytes);
  memset(block.mean, 0, (size_t)d * sizeof(double));
}

static void adapt(double *tuning, const Settings *settings, int d,
                  double accepted, const double *x, double *room) {
  const BlockTuning block = block_tuning(tuning, d);
  const int quick_length = quick_start_length(settings);
  const bool quick = tuning[TUNING_ELAPSED] < quick_length;
  const bool due = count_proposal(tuning, settings, quick_length, accepted);
  const double count = tuning[TUNING_TRIED];
  if (!quick && !settings->scale_only) add_draw(block, d, count, x);
  if (!due) return;
  const double weight = adapt_scale(tuning, settings, d);
  if (settings->scale_only) return;
  if (!quick && count > 1) {
    mix_covariance(block, d, 1 - weight, weight / (count - 1), room);
  } else if (tuning[TUNING_ELAPSED] == quick_length) {
    // Puts the covariance in the posterior's units before the two are mixed.
    const double best_scale = 2.38 / sqrt(d);
    const double ratio = tuning[TUNING_SCALE] / best_scale;
    mix_covariance(block, d, ratio * ratio, 0, room);
    tuning[TUNING_SCALE] = best_scale;
  }
}

void update_rw_block(Chain *chain, Batch *batch) {
  const Settings *settings = &batch->class->settings;
  const int d = batch->class->width;
  double *room = lane_room(chain, batch, 2 * (size_t)d + METROPOLIS_ROOM);
  double *current = take_room(&room, batch, (size_t)d);
  double *proposal = take_room(&room, batch, (size_t)d);
  double *matrix_room =
      buffer_reserve(&chain->matrix_room, chain->pool, (size_t)d * (size_t)d);
  targets_read(chain, batch, current);
  for (int attempt = 0; attempt < settings->tries; attempt++) {
    rng_fill_normal(&chain->machine.rng, batch->n * d, proposal);
    for (int l = 0; l < batch->n; l++) {
      double *tuning = lane_tuning(chain, batch, l);
      double *x = proposal + (ptrdiff_t)l * d;
      linalg_upper_multiply(d, block_tuning(tuning, d).factor, TRANSPOSED, 1,
                            x);
      for (int e = 0; e < d; e++)
        x[e] = current[l * d + e] + tuning[TUNING_SCALE] * x[e];
    }
    const double *accepted =
        metropolis_step(chain, batch, current, proposal, NULL, room);
    for (int l = 0; l < batch->n && settings->adaptive; l++)
      adapt(lane_tuning(chain, batch, l), settings, d, accepted[l],
            current + (ptrdiff_t)l * d, matrix_room);
  }
}
