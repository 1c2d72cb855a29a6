// Slice sampling by stepping out and shrinking (Neal, 2003). Each lane moves
// through these phases at its own pace; a round evaluates one point for each.
#include <math.h>

#include "mcmc/samplers.h"

// As R lays it out.
typedef enum {
  TUNING_WIDTH,
  TUNING_TRIED,
  TUNING_JUMPS,
  TUNING_ADAPTED
} SliceTuning;

typedef enum { PHASE_LEFT, PHASE_RIGHT, PHASE_SHRINK, PHASE_DONE } Phase;

// A discrete lane remembers this many values around its start.
enum { MEMORY = 64 };

typedef struct {
  double start, level, width;
  double left, right;
  double point; // the one being tested
  double value; // of the target at `point`: its floor, if discrete
  double lowest_remembered;
  uint64_t known, inside;
  int steps[2]; // left to take, by phase
  int contractions;
  Phase phase;
} Slice;

static void start_slice(Slice *slice, const Settings *settings, Rng *rng,
                        double value, double density, double width) {
  const double start = settings->discrete ? value + rng_uniform(rng) : value;
  const double left = start - width * rng_uniform(rng);
  const int left_steps = (int)(settings->max_steps * rng_uniform(rng));
  const uint64_t own_bit = (uint64_t)(density > -INFINITY) << MEMORY / 2;
  *slice = (Slice){.start = start,
                   .level = isnan(density) ? -INFINITY
                                           : density - rng_exponential(rng),
                   .width = width,
                   .left = left,
                   .right = left + width,
                   .lowest_remembered = value - MEMORY / 2.0,
                   .known = own_bit,
                   .inside = own_bit,
                   .steps = {left_steps, settings->max_steps - 1 - left_steps},
                   .contractions = settings->max_contractions};
}

static inline void choose_point(Slice *slice, Rng *rng) {
  while (slice->phase < PHASE_SHRINK && slice->steps[slice->phase] == 0)
    slice->phase++;
  if (slice->phase == PHASE_SHRINK)
    slice->point =
        slice->left + rng_uniform(rng) * (slice->right - slice->left);
  else
    slice->point = slice->phase == PHASE_LEFT ? slice->left : slice->right;
}

static inline void learn(Slice *slice, bool inside) {
  if (slice->phase != PHASE_SHRINK) {
    if (!inside) {
      slice->phase++;
      return;
    }
    slice->steps[slice->phase]--;
    if (slice->phase == PHASE_LEFT)
      slice->left -= slice->width;
    else
      slice->right += slice->width;
  } else if (inside) {
    slice->phase = PHASE_DONE;
  } else if (slice->contractions-- == 0) {
    slice->point = slice->start;
    slice->phase = PHASE_DONE;
  } else {
    *(slice->point < slice->start ? &slice->left : &slice->right) =
        slice->point;
  }
}

// 0 if the value is too far from the start to be remembered.
static inline uint64_t memory_bit(const Slice *slice) {
  const double place = slice->value - slice->lowest_remembered;
  return place >= 0 && place < MEMORY ? (uint64_t)1 << (int)place : 0;
}

// Moves on to the next value whose density is needed, or to the end.
static inline void advance(Slice *slice, bool discrete, Rng *rng) {
  for (;;) {
    if (slice->phase != PHASE_DONE) choose_point(slice, rng);
    slice->value = discrete ? floor(slice->point) : slice->point;
    if (!discrete || slice->phase == PHASE_DONE) return;
    const uint64_t bit = memory_bit(slice);
    if (!(slice->known & bit)) return;
    learn(slice, slice->inside & bit);
  }
}

static inline void take_density(Slice *slice, bool discrete, double density) {
  const bool inside = density > slice->level;
  if (discrete) {
    const uint64_t bit = memory_bit(slice);
    slice->known |= bit;
    slice->inside |= inside ? bit : 0;
  }
  learn(slice, inside);
}

// The width tends to twice the mean jump, by ever smaller moves.
static void adapt(double *tuning, const Settings *settings, double jump) {
  tuning[TUNING_JUMPS] += fabs(jump);
  if (++tuning[TUNING_TRIED] < settings->adapt_interval) return;
  const double wanted = 2 * tuning[TUNING_JUMPS] / tuning[TUNING_TRIED];
  if (wanted > 0 && isfinite(wanted))
    tuning[TUNING_WIDTH] +=
        (wanted - tuning[TUNING_WIDTH]) * pow(0.75, tuning[TUNING_ADAPTED]);
  tuning[TUNING_ADAPTED]++;
  tuning[TUNING_TRIED] = tuning[TUNING_JUMPS] = 0;
}

// Narrowing costs about as much as a round, so it waits for a real saving.
static bool is_worth_narrowing(int pending, int evaluated) {
  enum { FEWEST_SPARED = 8 };
  return 3 * pending <= 2 * evaluated && evaluated - pending >= FEWEST_SPARED;
}

void update_slice(Chain *chain, Batch *batch) {
  const Settings *settings = &batch->class->settings;
  const bool discrete = settings->discrete;
  const int n = batch->n;
  const size_t slice_size =
      (sizeof(Slice) + sizeof(double) - 1) / sizeof(double);
  double *room = lane_room(chain, batch, slice_size + 3);
  Slice *slice = (Slice *)take_room(&room, batch, slice_size);
  double *density = take_room(&room, batch, 1);
  int *pending = (int *)take_room(&room, batch, 1);
  bool *wanted = (bool *)take_room(&room, batch, 1);
  double *store = chain->machine.store;
  Rng *rng = &chain->machine.rng;

  batch_density(chain, batch, PASS_FIRST, density);
  for (int l = 0; l < n; l++) {
    start_slice(&slice[l], settings, rng, store[batch->cell[l]], density[l],
                lane_tuning(chain, batch, l)[TUNING_WIDTH]);
    pending[l] = l;
  }
  for (int n_pending = n, n_evaluated = n;;) {
    int kept = 0;
    for (int i = 0; i < n_pending; i++) {
      const int l = pending[i];
      advance(&slice[l], discrete, rng);
      store[batch->cell[l]] = slice[l].value;
      wanted[l] = slice[l].phase != PHASE_DONE;
      pending[kept] = l;
      kept += wanted[l];
    }
    n_pending = kept;
    if (n_pending == 0) break;
    if (is_worth_narrowing(n_pending, n_evaluated)) {
      batch_narrow(chain, batch, wanted);
      n_evaluated = n_pending;
    }
    batch_density(chain, batch, PASS_AGAIN, density);
    for (int i = 0; i < n_pending; i++)
      take_density(&slice[pending[i]], discrete, density[pending[i]]);
  }
  batch_conclude(chain, batch);
  for (int l = 0; l < n && settings->adaptive; l++)
    adapt(lane_tuning(chain, batch, l), settings,
          slice[l].point - slice[l].start);
}
