// Evaluates the densities that depend on a batch's targets.
#include "mcmc/batch.h"

#include <math.h>
#include <string.h>

enum { SHORTEST_VECTOR = 8 };

// The next piece of a block: a run of one lane (step 0) or of consecutive lanes
// (step 1), or else some scattered entries (step -1).
static int next_piece(const Index *lane, int position, int limit, int *step) {
  const int run = index_run(lane, position, limit, step);
  if (run >= SHORTEST_VECTOR || run == limit) return run;
  *step = -1;
  return lane->run && limit > SHORTEST_VECTOR ? SHORTEST_VECTOR : limit;
}

void add_by_lane(const Chain *chain, const Index *lane, const Cursor *cursor,
                 Value value, double *total) {
  const int n = cursor->block.n;
  if (n == 1) {
    total[index_get(lane, cursor->offset)] += value.at[0];
    return;
  }
  for (int i = 0, count = 0; i < n; i += count) {
    const int position = cursor->offset + i;
    const double *x = value.at + i * value.step;
    double *first = total + index_get(lane, position);
    int step = 0;
    count = next_piece(lane, position, n - i, &step);
    if (step == 0)
      *first += value.step ? chain->vector->sum(count, x) : count * x[0];
    else if (step == 1 && value.step)
      chain->vector->add_to(count, first, x);
    else if (lane->at)
      for (int k = 0; k < count; k++)
        total[lane->at[position + k]] += x[k * value.step];
    else
      for (int k = 0; k < count; k++)
        first[k * lane->step] += x[k * value.step];
  }
}

// Whether a proposal is accepted is a coin toss, so a branch would be slow.
static inline void copy_if(double *to, const double *from, const double *flag) {
  uint64_t kept = 0, offered = 0, chosen = 0;
  memcpy(&kept, to, sizeof kept);
  memcpy(&offered, from, sizeof offered);
  memcpy(&chosen, flag, sizeof chosen);
  kept ^= (kept ^ offered) & -(uint64_t)(chosen != 0);
  memcpy(to, &kept, sizeof kept);
}

static void copy_scattered(double *to, Index place, const double *from,
                           Index lane, int first, int end, const double *flag) {
  if (place.at && lane.at)
    for (int k = first; k < end; k++)
      copy_if(to + place.at[k], from + k, flag + lane.at[k]);
  else if (lane.at)
    for (int k = first, p = index_get(&place, k); k < end; k++, p += place.step)
      copy_if(to + p, from + k, flag + lane.at[k]);
  else
    for (int k = first, l = index_get(&lane, k); k < end; k++, l += lane.step)
      copy_if(to + index_get(&place, k), from + k, flag + l);
}

// to[place[i]] = from[i] wherever the flag of i's lane is set.
static void copy_flagged(const Chain *chain, double *to, const Index *place,
                         const double *from, const Index *lane, int n,
                         const double *flag) {
  const bool in_a_row = !place->at && (place->step == 1 || n == 1);
  for (int i = 0, count = 0; i < n; i += count) {
    const double *first_flag = flag + index_get(lane, i);
    int step = 0;
    count = next_piece(lane, i, n - i, &step);
    if (step == 0 && *first_flag == 0) continue;
    if (step == 0 && in_a_row)
      memcpy(to + place->first + i, from + i, (size_t)count * sizeof(double));
    else if (step == 1 && in_a_row)
      chain->vector->copy_where(count, to + place->first + i, from + i,
                                first_flag);
    else
      copy_scattered(to, *place, from, *lane, i, i + count, flag);
  }
}

static void refresh(Chain *chain, ChainDeclaration *declaration, Span span) {
  Cursor cursor = cursor_open(declaration->program, &chain->machine, span);
  while (cursor_next(&cursor)) {
    const Block *block = &cursor.block;
    const Value density = cursor_output(&cursor, 0);
    if (!block->list && density.step)
      memcpy(declaration->log_density + block->first, density.at,
             (size_t)block->n * sizeof(double));
    else
      for (int l = 0; l < block->n; l++)
        declaration->log_density[block_instance(block, l)] =
            value_get(density, 0, l);
  }
}

void batch_save(Chain *chain, Batch *batch) {
  // Refreshing a whole declaration spares later batches, if it is not much
  // more.
  enum { WORTH_THE_WHOLE = 4 };
  for (int s = batch->n_computed; s < batch->n_segments; s++) {
    const Segment *segment = &batch->segment[s];
    ChainDeclaration *declaration = segment->declaration;
    if (!declaration->stale) continue;
    declaration->stale =
        segment->span.count < declaration->live.count / WORTH_THE_WHOLE;
    refresh(chain, declaration,
            declaration->stale ? segment->span : declaration->live);
  }
  const double *store = chain->machine.store;
  const Index *cell = &batch->written_cell;
  double *saved = chain->saved_room.at;
  if (!cell->at && cell->step == 1)
    memcpy(saved, store + cell->first,
           (size_t)batch->n_written * sizeof(double));
  else
    for (int i = 0; i < batch->n_written; i++)
      saved[i] = store[index_get(cell, i)];
}

static void widen(Chain *chain, Batch *batch) {
  for (int s = 0; s < batch->n_segments; s++) {
    Segment *segment = &batch->segment[s];
    if (segment->whole) continue;
    segment->active =
        cursor_open(segment->program, &chain->machine, segment->span);
    segment->active.stash = (Stash){chain->stash_room.at + segment->stash_start,
                                    segment->span.count, NULL};
    segment->active_lane = segment->lane;
    segment->whole = true;
  }
}

static Cursor *open_plain(Segment *segment) {
  return cursor_rewind(&segment->active, &segment->program->schedule);
}

static void compute_all(Chain *chain, Batch *batch) {
  widen(chain, batch);
  for (int s = 0; s < batch->n_computed; s++)
    cursor_finish(open_plain(&batch->segment[s]));
}

static void add_change(Chain *chain, const Segment *segment,
                       const Cursor *cursor, double *change) {
  const Block *block = &cursor->block;
  const int n = block->n;
  const double *stored = segment->declaration->log_density;
  const Value density = cursor_output(cursor, 0);
  double *proposed =
      chain->position_room.at + segment->position + cursor->offset;
  if (n == 1) {
    proposed[0] = density.at[0];
    change[index_get(&segment->lane, cursor->offset)] +=
        proposed[0] - stored[block->first];
    return;
  }
  if (value_lanes(density, n, proposed) != proposed)
    memcpy(proposed, density.at, (size_t)n * sizeof(double));
  if (!block->list && index_is_constant(&segment->lane)) {
    change[segment->lane.first] +=
        chain->vector->sum_difference(n, proposed, stored + block->first);
    return;
  }
  double difference[BLOCK_LANES + LANE_PADDING];
  if (block->list)
    for (int l = 0; l < n; l++)
      difference[l] = proposed[l] - stored[block->list[l]];
  else
    chain->subtract(n, difference,
                    (Lanes[]){{proposed, 1}, {stored + block->first, 1}});
  add_by_lane(chain, &segment->lane, cursor, (Value){difference, 1, 0}, change);
}

// A lone lane that is already impossible needs no more terms.
static bool is_hopeless(const Batch *batch, const double *total) {
  return batch->n == 1 && !(total[0] > -INFINITY);
}

void batch_change(Chain *chain, Batch *batch, double *change) {
  memset(change, 0, (size_t)batch->n * sizeof(double));
  compute_all(chain, batch);
  for (int s = batch->n_computed; s < batch->n_segments; s++) {
    Cursor *cursor = open_plain(&batch->segment[s]);
    while (!is_hopeless(batch, change) && cursor_next(cursor))
      add_change(chain, &batch->segment[s], cursor, change);
  }
}

void batch_settle(Chain *chain, Batch *batch, const double *accepted) {
  for (int s = batch->n_computed; s < batch->n_segments; s++) {
    const Segment *segment = &batch->segment[s];
    const Index instance = {segment->span.list, segment->span.first, 1, NULL};
    copy_flagged(chain, segment->declaration->log_density, &instance,
                 chain->position_room.at + segment->position, &segment->lane,
                 segment->span.count, accepted);
  }
  if (batch->n_written == 0) return;
  double *rejected = chain->position_room.at;
  for (int l = 0; l < batch->n; l++) rejected[l] = 1 - accepted[l];
  copy_flagged(chain, chain->machine.store, &batch->written_cell,
               chain->saved_room.at, &batch->written_lane, batch->n_written,
               rejected);
}

void batch_compute(Chain *chain, Batch *batch, Pass pass) {
  if (pass == PASS_FIRST) widen(chain, batch);
  for (int s = 0; s < batch->n_computed; s++) {
    Cursor *cursor = segment_open(&batch->segment[s], pass);
    cursor_finish(cursor);
  }
}

void batch_density(Chain *chain, Batch *batch, Pass pass, double *density) {
  memset(density, 0, (size_t)batch->n * sizeof(double));
  batch_compute(chain, batch, pass);
  for (int s = batch->n_computed; s < batch->n_segments; s++) {
    Segment *segment = &batch->segment[s];
    Cursor *cursor = segment_open(segment, pass);
    while ((pass == PASS_FIRST || !is_hopeless(batch, density)) &&
           cursor_next(cursor))
      add_by_lane(chain, &segment->active_lane, cursor,
                  cursor_output(cursor, 0), density);
  }
}

void batch_narrow(Chain *chain, Batch *batch, const bool *wanted) {
  int *room = (int *)chain->narrowed_room.at;
  for (int s = 0; s < batch->n_segments; s++) {
    Segment *segment = &batch->segment[s];
    int *instance = room + segment->position;
    int *lane = instance + batch->n_positions;
    int *position = lane + batch->n_positions;
    const Span before = segment->active.span;
    const Index lane_before = segment->active_lane;
    const int *position_before = segment->active.stash.position;
    int kept = 0;
    for (int i = 0; i < before.count; i++) {
      const int owner = index_get(&lane_before, i);
      instance[kept] = span_get(&before, i);
      position[kept] = position_before ? position_before[i] : i;
      lane[kept] = owner;
      kept += wanted[owner];
    }
    segment->active.span = (Span){instance, 0, kept, before.serial};
    segment->active_lane = (Index){.at = lane};
    segment->active.stash.position = position;
    segment->whole = false;
  }
}

void batch_conclude(Chain *chain, Batch *batch) {
  compute_all(chain, batch);
  for (int s = batch->n_computed; s < batch->n_segments; s++)
    batch->segment[s].declaration->stale = true;
  const int node = chain->model->owner[batch->cell[0]];
  chain->declaration[chain->model->declaration_of[node]].stale = true;
}

void batch_own_outputs(Chain *chain, const Batch *batch, double *const *out) {
  Program *program = batch->class->own;
  Cursor cursor = cursor_open(program, &chain->machine, batch->own);
  while (cursor_next(&cursor)) {
    for (int k = 0; k < program->n_outputs; k++) {
      const Value value = cursor_output(&cursor, k);
      const int size = cursor_output_size(&cursor, k);
      double *to = out[k] + (ptrdiff_t)cursor.offset * size;
      for (int e = 0; e < size; e++)
        for (int l = 0; l < cursor.block.n; l++)
          to[l * size + e] = value_get(value, e, l);
    }
  }
}
