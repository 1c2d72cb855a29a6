// Slice sampling by stepping out and shrinking (Neal, 2003). Each lane moves
// through these phases at its own pace; a round evaluates one point for each.
#include <math.h>
#include <string.h>

#include "math/rng-bits.h"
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

// As floor(), which is a call on many processors.
static inline int64_t whole_part(double x) {
  if (!(fabs(x) < 0x1p62)) return 0;
  const int64_t truncated = (int64_t)x;
  return truncated - ((double)truncated > x);
}

typedef struct {
  double start, level;
  double edge[2];
  double stride[2]; // outwards from each edge
  double point;     // the one being tested
  double value;     // of the target at `point`: its floor, if discrete
  uint64_t bit;     // where `value` is remembered, or 0
  uint64_t known, inside;
  int64_t lowest_remembered;
  int left[PHASE_DONE]; // moves that each phase may still make
  int phase;
} Slice;

// Stepping out takes half of an update's evaluations. Once the width is tuned,
// a wider interval that only shrinks moves nearly as far, so with default
// settings just one update in several steps out.
enum { UPDATES_PER_STEPPING = 8, WIDTHS_WITHOUT_STEPPING = 4 };

static void start_slice(Slice *slice, const Settings *settings, Rng *rng,
                        double value, double level, const double *tuning,
                        bool may_skip_steps) {
  const bool steps =
      !may_skip_steps || tuning[TUNING_ADAPTED] < 2 || !(level > -INFINITY);
  const double width =
      tuning[TUNING_WIDTH] * (steps ? 1 : WIDTHS_WITHOUT_STEPPING);
  const double start = settings->discrete ? value + stream_uniform(rng) : value;
  const double left = start - width * stream_uniform(rng);
  const int left_steps =
      steps ? (int)(settings->max_steps * stream_uniform(rng)) : 0;
  slice->start = start;
  slice->level = isnan(level) ? -INFINITY : level;
  slice->edge[0] = left;
  slice->edge[1] = left + width;
  slice->stride[0] = -width;
  slice->stride[1] = width;
  slice->known = slice->inside = (uint64_t)(level > -INFINITY) << MEMORY / 2;
  slice->lowest_remembered = whole_part(value) - MEMORY / 2;
  slice->left[PHASE_LEFT] = left_steps;
  slice->left[PHASE_RIGHT] = settings->max_steps - 1 - left_steps;
  slice->left[PHASE_SHRINK] = settings->max_contractions;
  slice->phase = steps ? PHASE_LEFT : PHASE_SHRINK;
  if (level > -INFINITY) return;
  // From an impossible start, any possible value within reach will do.
  slice->edge[0] = start - width * settings->max_steps;
  slice->edge[1] = start + width * settings->max_steps;
  slice->phase = PHASE_SHRINK;
}

// Which way a lane goes next is a coin toss, so these two functions look their
// answers up instead of branching.
static inline void choose_point(Slice *slice, bool discrete, Rng *rng) {
  while (slice->left[slice->phase] == 0 && slice->phase < PHASE_SHRINK)
    slice->phase++;
  const double *edge = slice->edge;
  const double points[] = {edge[0], edge[1],
                           edge[0] + stream_uniform(rng) * (edge[1] - edge[0])};
  slice->value = slice->point = points[slice->phase];
  slice->bit = 0;
  if (!discrete) return;
  const int64_t whole = whole_part(slice->point);
  const uint64_t place = (uint64_t)(whole - slice->lowest_remembered);
  slice->value = (double)whole;
  slice->bit = (uint64_t)(place < MEMORY) << place % MEMORY;
}

// False once the lane is done.
static inline bool learn(Slice *slice, int inside) {
  const int phase = slice->phase;
  const int shrinking = phase == PHASE_SHRINK;
  const int side =
      (phase == PHASE_RIGHT) | (shrinking & (slice->point >= slice->start));
  slice->edge[side] = slice->point + inside * slice->stride[side];
  slice->phase += inside == shrinking;
  slice->known |= slice->bit;
  slice->inside |= slice->bit & -(uint64_t)inside;
  if (--slice->left[phase] < 0 && !inside) {
    slice->point = slice->start;
    slice->phase = PHASE_DONE;
  }
  return slice->phase != PHASE_DONE;
}

// Moves the `n` lanes of `moving` on to values whose densities are needed, and
// lists in `waiting` those that do not finish first.
static int advance(Slice *slices, int *moving, int n, int *waiting,
                   bool discrete, Rng *stream) {
  Rng rng = *stream;
  int n_waiting = 0;
  while (n > 0) {
    int n_known = 0;
    for (int i = 0; i < n; i++) {
      const int l = moving[i];
      choose_point(&slices[l], discrete, &rng);
      const int known = (slices[l].known & slices[l].bit) != 0;
      moving[n_known] = waiting[n_waiting] = l;
      n_known += known;
      n_waiting += !known;
    }
    n = 0;
    for (int i = 0; i < n_known; i++) {
      Slice *slice = &slices[moving[i]];
      moving[n] = moving[i];
      n += learn(slice, (slice->inside & slice->bit) != 0);
    }
  }
  *stream = rng;
  return n_waiting;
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
  double *room = lane_room(chain, batch, slice_size + 5);
  Slice *slice = (Slice *)take_room(&room, batch, slice_size);
  double *density = take_room(&room, batch, 1);
  double *drop = take_room(&room, batch, 1);
  int *moving = (int *)take_room(&room, batch, 1);
  int *waiting = (int *)take_room(&room, batch, 1);
  bool *wanted = (bool *)take_room(&room, batch, 1);
  double *store = chain->machine.store;
  Rng *rng = &chain->machine.rng;

  batch_density(chain, batch, PASS_FIRST, density);
  rng_fill_exponential(rng, n, drop);
  const bool may_skip_steps =
      settings->quick_start && rng_uniform(rng) * UPDATES_PER_STEPPING > 1;
  for (int l = 0; l < n; l++) {
    start_slice(&slice[l], settings, rng, store[batch->cell[l]],
                density[l] - drop[l], lane_tuning(chain, batch, l),
                may_skip_steps);
    moving[l] = l;
  }
  for (int n_moving = n, n_evaluated = n;;) {
    const int n_waiting =
        advance(slice, moving, n_moving, waiting, discrete, rng);
    if (n_waiting == 0) break;
    for (int i = 0; i < n_waiting; i++)
      store[batch->cell[waiting[i]]] = slice[waiting[i]].value;
    if (is_worth_narrowing(n_waiting, n_evaluated)) {
      memset(wanted, false, (size_t)n * sizeof(bool));
      for (int i = 0; i < n_waiting; i++) wanted[waiting[i]] = true;
      batch_narrow(chain, batch, wanted);
      n_evaluated = n_waiting;
    }
    batch_density(chain, batch, PASS_AGAIN, density);
    n_moving = 0;
    for (int i = 0; i < n_waiting; i++) {
      const int l = moving[n_moving] = waiting[i];
      n_moving += learn(&slice[l], density[l] > slice[l].level);
    }
  }
  for (int l = 0; l < n; l++) {
    const double point = slice[l].point;
    store[batch->cell[l]] = discrete ? (double)whole_part(point) : point;
    if (settings->adaptive)
      adapt(lane_tuning(chain, batch, l), settings, point - slice[l].start);
  }
  batch_conclude(chain, batch);
}
