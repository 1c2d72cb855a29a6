// Gamma, beta, Dirichlet and Wishart targets. Each dependant's first output is
// a multiple of a power of the target, so with the target at one it is the
// multiplier itself; its other outputs are its sufficient statistics.
#include <float.h>
#include <math.h>
#include <string.h>

#include "linalg/linalg.h"
#include "math/dirichlet.h"
#include "mcmc/samplers.h"
#include "vm/wishart.h"

// Adds a block's statistics to its lanes' posterior parameters. `selected`
// flags the instances that read the target, or is NULL if all do.
typedef void Accumulator(Chain *chain, const Batch *batch,
                         const Segment *segment, const Cursor *cursor,
                         const double *selected, double *const *posterior);

// Sets every `spacing`th element of each target to `value` and the rest to 0.
static void set_targets(Chain *chain, const Batch *batch, int spacing,
                        double value) {
  const int width = batch->class->width;
  for (int e = 0; e < width; e++) {
    const double element = e % spacing == 0 ? value : 0;
    for (int l = 0; l < batch->n; l++)
      chain->machine.store[batch->cell[l * width + e]] = element;
  }
}

static double *block_marks(const Chain *chain, const Segment *segment,
                           const Cursor *cursor) {
  return chain->position_room.at + segment->position + cursor->offset;
}

static void mark_links(Chain *chain, Batch *batch) {
  batch_compute(chain, batch, PASS_FIRST);
  for (int s = batch->n_computed; s < batch->n_segments; s++) {
    Cursor *cursor = segment_open(&batch->segment[s], PASS_FIRST);
    while (cursor_next(cursor)) {
      const Value link = cursor_output(cursor, 0);
      double *mark = block_marks(chain, &batch->segment[s], cursor);
      for (int l = 0; l < cursor->block.n; l++) mark[l] = value_get(link, 0, l);
    }
  }
}

// A link that moved with the target, by more than rounding, reads it.
static const double *compare_links(const Chain *chain, const Segment *segment,
                                   const Cursor *cursor) {
  const Value link = cursor_output(cursor, 0);
  double *mark = block_marks(chain, segment, cursor);
  for (int l = 0; l < cursor->block.n; l++)
    mark[l] = fabs(value_get(link, 0, l) - mark[l]) > 1e-9 * fabs(mark[l]);
  return mark;
}

// Fills `posterior` from the prior and the dependants. The targets are left at
// arbitrary values.
static void find_posterior(Chain *chain, Batch *batch, int spacing,
                           Accumulator *accumulate, double *const *posterior) {
  const Probe probe = batch->class->settings.probe;
  const Pass pass = probe == PROBE_SWITCHED ? PASS_AGAIN : PASS_FIRST;
  batch_own_outputs(chain, batch, posterior);
  if (probe == PROBE_SWITCHED) {
    set_targets(chain, batch, spacing, 2);
    mark_links(chain, batch);
  }
  set_targets(chain, batch, spacing, 1);
  batch_compute(chain, batch, pass);
  for (int s = batch->n_computed; s < batch->n_segments; s++) {
    Segment *segment = &batch->segment[s];
    Cursor *cursor = segment_open(segment, pass);
    while (cursor_next(cursor))
      accumulate(chain, batch, segment, cursor,
                 pass == PASS_AGAIN ? compare_links(chain, segment, cursor)
                                    : NULL,
                 posterior);
  }
}

static void add_two_statistics(Chain *chain, const Batch *batch,
                               const Segment *segment, const Cursor *cursor,
                               const double *selected,
                               double *const *posterior) {
  const int n = cursor->block.n;
  const Value link = cursor_output(cursor, 0);
  Value statistic[] = {cursor_output(cursor, 1), cursor_output(cursor, 2)};
  double scaled[BLOCK_LANES + LANE_PADDING];
  double spread[BLOCK_LANES + LANE_PADDING];
  double kept[BLOCK_LANES];
  if (batch->class->settings.probe != PROBE_NONE) {
    chain->multiply(
        n, scaled,
        (Lanes[]){{link.at, link.step}, {statistic[1].at, statistic[1].step}});
    statistic[1] = (Value){scaled, 1, 0};
  }
  for (int k = 0; k < 2; k++) {
    if (selected) {
      memset(kept, 0, (size_t)n * sizeof(double));
      chain->vector->copy_where(n, kept, value_lanes(statistic[k], n, spread),
                                selected);
      statistic[k] = (Value){kept, 1, 0};
    }
    add_by_lane(chain, &segment->lane, cursor, statistic[k], posterior[k]);
  }
}

// Draws that round to the edge of the support would have infinite densities.
static double clamp(double x, double lower, double upper) {
  return x < lower ? lower : x > upper ? upper : x;
}

typedef double ScalarDraw(Rng *rng, double first, double second, double power);

static double draw_gamma(Rng *rng, double shape, double rate, double power) {
  if (!(shape > 0 && rate > 0)) return NAN;
  const double x = clamp(rng_gamma(rng, shape, 1 / rate), DBL_MIN, DBL_MAX);
  return power == 1 ? x : power == -1 ? 1 / x : pow(x, 1 / power);
}

static double draw_beta(Rng *rng, double a, double b, double power) {
  (void)power;
  return clamp(rng_beta(rng, a, b), DBL_MIN, 1 - DBL_EPSILON / 2);
}

static void update_scalar(Chain *chain, Batch *batch, ScalarDraw *draw) {
  double *room = lane_room(chain, batch, 3);
  double *current = take_room(&room, batch, 1);
  double *first = take_room(&room, batch, 1);
  double *second = take_room(&room, batch, 1);
  targets_read(chain, batch, current);
  find_posterior(chain, batch, 1, add_two_statistics,
                 (double *[]){first, second});
  for (int l = 0; l < batch->n; l++) {
    const double x = draw(&chain->machine.rng, first[l], second[l],
                          batch->class->settings.power);
    target_write_draw(chain, batch, l, &x, &current[l]);
  }
  batch_conclude(chain, batch);
}

void update_conjugate_gamma(Chain *chain, Batch *batch) {
  update_scalar(chain, batch, draw_gamma);
}

void update_conjugate_beta(Chain *chain, Batch *batch) {
  update_scalar(chain, batch, draw_beta);
}

// A dependant's value is a category, or the counts of every category.
static void add_counts(Chain *chain, const Batch *batch, const Segment *segment,
                       const Cursor *cursor, const double *selected,
                       double *const *posterior) {
  (void)chain;
  const int width = batch->class->width;
  const Value x = cursor_output(cursor, 1);
  const bool is_category = cursor->program->output[1]->shape.rank == 0;
  for (int l = 0; l < cursor->block.n; l++) {
    if (selected && selected[l] == 0) continue;
    double *alpha =
        posterior[0] +
        (ptrdiff_t)width * index_get(&segment->lane, cursor->offset + l);
    const double category = value_get(x, 0, l);
    if (!is_category)
      for (int e = 0; e < width; e++) alpha[e] += value_get(x, e, l);
    else if (category >= 1 && category <= width)
      alpha[(int)category - 1] += 1;
  }
}

void update_conjugate_dirichlet(Chain *chain, Batch *batch) {
  const int width = batch->class->width;
  double *room = lane_room(chain, batch, 2 * (size_t)width);
  double *current = take_room(&room, batch, (size_t)width);
  double *alpha = take_room(&room, batch, (size_t)width);
  targets_read(chain, batch, current);
  find_posterior(chain, batch, 1, add_counts, (double *[]){alpha});
  for (int l = 0; l < batch->n; l++) {
    double *draw = alpha + (ptrdiff_t)l * width;
    dirichlet_draw(&chain->machine.rng, width, draw, draw);
    for (int e = 0; e < width; e++) draw[e] = clamp(draw[e], DBL_MIN, 1);
    target_write_draw(chain, batch, l, draw, current + (ptrdiff_t)l * width);
  }
  batch_conclude(chain, batch);
}

// A dependant's statistic is its residual.
static void add_scatter(Chain *chain, const Batch *batch,
                        const Segment *segment, const Cursor *cursor,
                        const double *selected, double *const *posterior) {
  (void)chain;
  const Value residual = cursor_output(cursor, 1);
  const int d = cursor_output_size(cursor, 1);
  for (int l = 0; l < cursor->block.n; l++) {
    if (selected && selected[l] == 0) continue;
    const int lane = index_get(&segment->lane, cursor->offset + l);
    const double multiplier = value_get(cursor_output(cursor, 0), 0, l);
    double *rate = posterior[0] + (ptrdiff_t)lane * batch->class->width;
    for (int j = 0; j < d; j++) {
      const double weighted = multiplier * value_get(residual, j, l);
      for (int i = 0; i <= j; i++)
        rate[i + j * d] += weighted * value_get(residual, i, l);
    }
    posterior[1][lane] += 1;
  }
}

void update_conjugate_wishart(Chain *chain, Batch *batch) {
  const size_t width = (size_t)batch->class->width;
  const int d = (int)lround(sqrt((double)width));
  double *room = lane_room(chain, batch, 2 * width + 1);
  double *current = take_room(&room, batch, width);
  double *rate = take_room(&room, batch, width);
  double *df = take_room(&room, batch, 1);
  double *draw = buffer_reserve(&chain->matrix_room, chain->pool, 2 * width);
  targets_read(chain, batch, current);
  find_posterior(chain, batch, d + 1, add_scatter, (double *[]){rate, df});
  for (int l = 0; l < batch->n; l++) {
    double *factor = rate + l * width;
    if (linalg_cholesky(d, factor))
      wishart_draw(&chain->machine.rng, d, factor, df[l],
                   (int)batch->class->settings.power, draw, draw + width);
    else
      draw[0] = NAN;
    target_write_draw(chain, batch, l, draw, current + l * width);
  }
  batch_conclude(chain, batch);
}
