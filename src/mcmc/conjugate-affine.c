// Normal targets whose dependants' means are affine in them. A dependant's
// outputs are its mean, its value and its precision. Slopes are found by moving
// the targets, and the posterior is worked out as a shift from where they are.
#include <math.h>
#include <string.h>

#include "linalg/linalg.h"
#include "mcmc/samplers.h"

enum { OUTPUT_MEAN, OUTPUT_VALUE, OUTPUT_PRECISION };

// Large enough that the change in a mean is not lost to rounding.
static double probe_step(double value) {
  return fabs(value) > 1 ? fabs(value) : 1;
}

// The room that one pass's means take up, each dependant's together.
static size_t means_size(const Chain *chain, const Batch *batch, int *largest) {
  size_t size = 0;
  *largest = 1;
  for (int s = batch->n_computed; s < batch->n_segments; s++) {
    const Segment *segment = &batch->segment[s];
    const int each =
        chain->model->declaration[segment->declaration - chain->declaration]
            .target->max_size;
    size += (size_t)segment->span.count * (size_t)each;
    if (each > *largest) *largest = each;
  }
  return size;
}

static void record_means(Chain *chain, Batch *batch, Pass pass, double *means) {
  batch_compute(chain, batch, pass);
  for (int s = batch->n_computed; s < batch->n_segments; s++) {
    Cursor *cursor = segment_open(&batch->segment[s], pass);
    while (cursor_next(cursor)) {
      const Value mean = cursor_output(cursor, OUTPUT_MEAN);
      const int size = cursor_output_size(cursor, OUTPUT_MEAN);
      const int n = cursor->block.n;
      if (size == 1 && mean.step == 1)
        memcpy(means, mean.at, (size_t)n * sizeof(double));
      else
        for (int l = 0; l < n; l++)
          for (int e = 0; e < size; e++)
            means[l * size + e] = value_get(mean, e, l);
      means += (ptrdiff_t)n * size;
    }
  }
}

static Lanes lanes_of(Value value) {
  return (Lanes){value.at, value.step};
}

// With `means` from before the targets moved, adds precision times the squared
// change in the mean, and precision times that change times the residual.
// Without, the change counts as 1.
static void add_scalar_terms(Chain *chain, const Segment *segment,
                             const Cursor *cursor, const double *means,
                             double *information, double *score) {
  const int n = cursor->block.n;
  const Lanes mean = lanes_of(cursor_output(cursor, OUTPUT_MEAN));
  const Lanes value = lanes_of(cursor_output(cursor, OUTPUT_VALUE));
  Value weight = cursor_output(cursor, OUTPUT_PRECISION);
  Value squared = weight;
  double change[BLOCK_LANES + LANE_PADDING];
  double weighted[BLOCK_LANES + LANE_PADDING];
  double product[BLOCK_LANES + LANE_PADDING];
  if (means) {
    chain->subtract(n, change, (Lanes[]){mean, {means, 1}});
    chain->multiply(n, weighted, (Lanes[]){lanes_of(weight), {change, 1}});
    chain->multiply(n, product, (Lanes[]){{weighted, 1}, {change, 1}});
    weight = (Value){weighted, 1, 0};
    squared = (Value){product, 1, 0};
  }
  add_by_lane(chain, &segment->lane, cursor, squared, information);
  chain->subtract(n, change,
                  (Lanes[]){value, means ? (Lanes){means, 1} : mean});
  chain->multiply(n, product, (Lanes[]){lanes_of(weight), {change, 1}});
  add_by_lane(chain, &segment->lane, cursor, (Value){product, 1, 0}, score);
}

void update_conjugate_normal(Chain *chain, Batch *batch) {
  const int n = batch->n;
  const bool probes = batch->class->settings.probe != PROBE_NONE;
  double *room = lane_room(chain, batch, 6);
  double *information = take_room(&room, batch, 1);
  double *score = take_room(&room, batch, 1);
  double *current = take_room(&room, batch, 1);
  double *prior_mean = take_room(&room, batch, 1);
  double *prior_precision = take_room(&room, batch, 1);
  double *noise = take_room(&room, batch, 1);
  memset(information, 0, (size_t)(current - information) * sizeof(double));
  targets_read(chain, batch, current);
  batch_own_outputs(chain, batch, (double *[]){prior_mean, prior_precision});

  const double *means = probes ? chain->position_room.at : NULL;
  if (probes) record_means(chain, batch, PASS_FIRST, chain->position_room.at);
  for (int l = 0; l < n && probes; l++)
    chain->machine.store[batch->cell[l]] += probe_step(current[l]);
  const Pass pass = probes ? PASS_AGAIN : PASS_FIRST;
  batch_compute(chain, batch, pass);
  for (int s = batch->n_computed; s < batch->n_segments; s++) {
    Cursor *cursor = segment_open(&batch->segment[s], pass);
    while (cursor_next(cursor)) {
      add_scalar_terms(chain, &batch->segment[s], cursor, means, information,
                       score);
      if (means) means += cursor->block.n;
    }
  }
  rng_fill_normal(&chain->machine.rng, n, noise);
  for (int l = 0; l < n; l++) {
    const double per_step = probes ? 1 / probe_step(current[l]) : 1;
    const double variance =
        1 / (prior_precision[l] + information[l] * per_step * per_step);
    const double pull =
        prior_precision[l] * (prior_mean[l] - current[l]) + score[l] * per_step;
    const double draw =
        current[l] + pull * variance + noise[l] * sqrt(variance);
    target_write_draw(chain, batch, l, &draw, &current[l]);
  }
  batch_conclude(chain, batch);
}

// The sums over dependants for vector targets of `d` elements.
typedef struct {
  int d;
  const double *current;
  double *information, *score; // by lane
  // One set of means for each moved element, or NULL if the slope is the
  // identity.
  const double *moved_means;
  size_t set_size;
  double *precision, *residual, *slope, *weighted, *product;
} VectorSums;

static void add_vector_term(const Chain *chain, VectorSums *sums,
                            const Cursor *cursor, int at, int lane) {
  const int d = sums->d;
  const int m = cursor_output_size(cursor, OUTPUT_MEAN);
  const Value mean = cursor_output(cursor, OUTPUT_MEAN);
  const double *precision = value_of_lane(
      cursor_output(cursor, OUTPUT_PRECISION), m * m, at, sums->precision);
  const double *weighted = precision;
  const double *gained = precision;
  for (int e = 0; e < m; e++)
    sums->residual[e] = value_get(cursor_output(cursor, OUTPUT_VALUE), e, at) -
                        value_get(mean, e, at);
  if (sums->moved_means) {
    bool moves = false;
    for (int k = 0; k < d; k++) {
      const double *moved = sums->moved_means + k * sums->set_size;
      const double step = probe_step(sums->current[lane * d + k]);
      for (int e = 0; e < m; e++) {
        sums->slope[e + k * m] = (moved[e] - value_get(mean, e, at)) / step;
        moves |= sums->slope[e + k * m] != 0;
      }
    }
    sums->moved_means += m;
    if (!moves) return;
    linalg_multiply(m, m, d, precision, AS_IS, sums->slope, AS_IS,
                    sums->weighted);
    linalg_multiply(d, m, d, sums->slope, TRANSPOSED, sums->weighted, AS_IS,
                    sums->product);
    weighted = sums->weighted;
    gained = sums->product;
  }
  chain->vector->add_to(d * d, sums->information + (ptrdiff_t)lane * d * d,
                        gained);
  for (int k = 0; k < d; k++)
    sums->score[lane * d + k] +=
        chain->vector->dot(m, weighted + (ptrdiff_t)k * m, sums->residual);
}

static void record_moved_means(Chain *chain, Batch *batch,
                               const VectorSums *sums, double *means) {
  const int d = sums->d;
  for (int k = 0; k < d; k++) {
    for (int c = k; c < batch->n * d; c += d)
      chain->machine.store[batch->cell[c]] += probe_step(sums->current[c]);
    record_means(chain, batch, k == 0 ? PASS_FIRST : PASS_AGAIN,
                 means + k * sums->set_size);
    targets_write(chain, batch, sums->current);
  }
}

static void add_vector_terms(Chain *chain, Batch *batch, VectorSums *sums) {
  const bool probes = batch->class->settings.probe != PROBE_NONE;
  const size_t d = (size_t)sums->d;
  int largest = 0;
  sums->set_size = probes ? means_size(chain, batch, &largest) : 0;
  const size_t m = probes ? (size_t)largest : d;
  sums->precision =
      buffer_reserve(&chain->matrix_room, chain->pool,
                     m * m + m + 2 * m * d + d * d + d * sums->set_size);
  sums->residual = sums->precision + m * m;
  sums->slope = sums->residual + m;
  sums->weighted = sums->slope + m * d;
  sums->product = sums->weighted + m * d;
  if (probes) {
    record_moved_means(chain, batch, sums, sums->product + d * d);
    sums->moved_means = sums->product + d * d;
  }
  const Pass pass = probes ? PASS_AGAIN : PASS_FIRST;
  batch_compute(chain, batch, pass);
  for (int s = batch->n_computed; s < batch->n_segments; s++) {
    Segment *segment = &batch->segment[s];
    Cursor *cursor = segment_open(segment, pass);
    while (cursor_next(cursor))
      for (int at = 0; at < cursor->block.n; at++)
        add_vector_term(chain, sums, cursor, at,
                        index_get(&segment->lane, cursor->offset + at));
  }
}

void update_conjugate_mnormal(Chain *chain, Batch *batch) {
  const int d = batch->class->width;
  const size_t size = (size_t)d;
  double *room = lane_room(chain, batch, size * size + 3 * size);
  double *current = take_room(&room, batch, size);
  double *offset = take_room(&room, batch, size);
  VectorSums sums = {.d = d, .current = current};
  sums.score = take_room(&room, batch, size);
  sums.information = take_room(&room, batch, size * size);
  targets_read(chain, batch, current);
  batch_own_outputs(chain, batch, (double *[]){offset, sums.information});
  for (size_t c = 0; c < size * batch->n; c++) offset[c] -= current[c];
  for (size_t l = 0; l < (size_t)batch->n; l++)
    linalg_multiply(d, d, 1, sums.information + l * size * size, AS_IS,
                    offset + l * size, AS_IS, sums.score + l * size);
  add_vector_terms(chain, batch, &sums);

  for (int l = 0; l < batch->n; l++) {
    double *factor = sums.information + l * size * size;
    double *draw = sums.score + l * size;
    const double *former = current + l * size;
    if (linalg_cholesky(d, factor)) {
      linalg_upper_solve(d, factor, TRANSPOSED, 1, draw);
      for (int e = 0; e < d; e++) draw[e] += rng_normal(&chain->machine.rng);
      linalg_upper_solve(d, factor, AS_IS, 1, draw);
      chain->vector->add_to(d, draw, former);
    } else {
      draw[0] = NAN;
    }
    target_write_draw(chain, batch, l, draw, former);
  }
  batch_conclude(chain, batch);
}
