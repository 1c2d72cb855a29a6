// Groups a class of samplers into batches, and lays out what each evaluates.
#include <string.h>

#include "mcmc/batch.h"

// The colours taken by samplers that a density depends on: all those below
// `floor`, and those whose bit is set, counting from `floor`.
typedef struct {
  int floor;
  uint32_t above;
} Taken;

enum { WINDOW = 32 };

struct Planner {
  Chain *chain;
  Walk *walk;
  Pool *scratch, *brief;
  Taken *taken; // by node
  int *lane_of; // by node
  int *lane_by_cell;
  int *computed, *terms;
  Span *last_span; // by declaration, for batches to share
  int *claimed;    // by node: the last `attempt` at a batch that took it
  int attempt;
  int next_colour; // no class reuses another's, so `taken` is never cleared
};

Planner *planner_new(Chain *chain, Walk *walk, Pool *scratch, Pool *brief) {
  const Model *model = chain->model;
  Planner *planner = POOL_NEW(scratch, Planner, 1);
  *planner = (Planner){chain,
                       walk,
                       scratch,
                       brief,
                       POOL_NEW(scratch, Taken, model->n_nodes),
                       POOL_NEW(scratch, int, model->n_nodes),
                       POOL_NEW(scratch, int, model->n_cells),
                       POOL_NEW(scratch, int, model->n_nodes),
                       POOL_NEW(scratch, int, model->n_nodes),
                       POOL_NEW(scratch, Span, model->n_declarations),
                       POOL_NEW(scratch, int, model->n_nodes),
                       0,
                       0};
  return planner;
}

static void find_dependants(const Planner *planner, const SamplerClass *class,
                            int sampler, bool with_own) {
  const int *cells = class->cell + (ptrdiff_t)sampler * class->width;
  walk_begin(planner->walk, planner->chain->live);
  if (with_own) walk_include_owners(planner->walk, cells, class->width);
  walk_down(planner->walk, cells, class->width, REACH_STOCHASTIC);
}

static void raise_floor(Taken *taken, int floor) {
  if (floor <= taken->floor) return;
  const int rise = floor - taken->floor;
  *taken = (Taken){floor, rise < WINDOW ? taken->above >> rise : 0};
}

// The lowest colour that no sampler with a density in common has taken. To
// keep their order, it must also be above all of theirs.
static int take_colour(const Planner *planner, bool keep_order) {
  const Walk *walk = planner->walk;
  Taken all = {planner->next_colour, 0};
  for (int i = 0; i < walk->n_found; i++) {
    Taken taken = planner->taken[walk->node[i]];
    raise_floor(&all, taken.floor);
    raise_floor(&taken, all.floor);
    all.above |= taken.above;
  }
  int colour = all.floor;
  for (; all.above & 1; all.above >>= 1) colour++;
  for (int i = 0; i < walk->n_found; i++) {
    Taken *taken = &planner->taken[walk->node[i]];
    raise_floor(taken, keep_order ? colour + 1 : colour - WINDOW + 1);
    if (!keep_order) taken->above |= (uint32_t)1 << (colour - taken->floor);
  }
  return colour;
}

static Span keep_span(const Planner *planner, const PlanPart *part) {
  Span span = part->span;
  Span *last = &planner->last_span[part->declaration];
  const size_t bytes = (size_t)span.count * sizeof(int);
  if (!span.list) return span;
  if (last->count != span.count || memcmp(last->list, span.list, bytes) != 0) {
    int *list = POOL_NEW(planner->chain->pool, int, span.count);
    *last = (Span){.list = memcpy(list, span.list, bytes), .count = span.count};
  }
  span.list = last->list;
  return span;
}

static Segment make_segment(const Planner *planner, const SamplerClass *class,
                            const PlanPart *part) {
  Chain *chain = planner->chain;
  const int d = part->declaration;
  const Declaration *declaration = &chain->model->declaration[d];
  const int count = part->span.count;
  int *lane = POOL_NEW(planner->brief, int, count);
  for (int i = 0; i < count; i++)
    lane[i] =
        planner->lane_of[declaration->first_node + span_get(&part->span, i)];
  Segment segment = {.declaration = &chain->declaration[d],
                     .program = declaration->stochastic && class->terms
                                    ? class->terms[d]
                                    : chain->declaration[d].program,
                     .span = keep_span(planner, part),
                     .lane = index_copy(chain->pool, lane, count)};
  index_find_runs(&segment.lane, chain->pool, count);
  return segment;
}

static void list_written(const Planner *planner, Batch *batch, int n_computed) {
  Chain *chain = planner->chain;
  int *cells = planner->walk->cells;
  for (int i = 0; i < n_computed; i++)
    batch->n_written += node_cells(chain->model, planner->computed[i], cells);
  int *cell = POOL_NEW(planner->brief, int, batch->n_written);
  int *lane = POOL_NEW(planner->brief, int, batch->n_written);
  int *lane_by_cell = planner->lane_by_cell;
  for (int i = 0, next = 0; i < n_computed; i++) {
    const int node = planner->computed[i];
    const int end = next + node_cells(chain->model, node, cell + next);
    for (; next < end; next++)
      lane_by_cell[cell[next]] = planner->lane_of[node];
  }
  // In the order of the store, the cells of vector nodes often join up.
  sort_nodes(cell, batch->n_written, NULL, planner->brief);
  for (int i = 0; i < batch->n_written; i++) lane[i] = lane_by_cell[cell[i]];
  batch->written_cell = index_copy(chain->pool, cell, batch->n_written);
  batch->written_lane = index_copy(chain->pool, lane, batch->n_written);
  index_find_runs(&batch->written_lane, chain->pool, batch->n_written);
}

static void split_schedules(const Planner *planner, Batch *batch) {
  const Model *model = planner->chain->model;
  bool *changing = POOL_NEW(planner->brief, bool, model->n_variables);
  for (int c = 0; c < batch->class->width; c++)
    changing[declaration_of(model, model->owner[batch->cell[c]])
                 ->target->variable] = true;
  for (int s = 0; s < batch->n_computed; s++) {
    const ptrdiff_t d =
        batch->segment[s].declaration - planner->chain->declaration;
    changing[model->declaration[d].target->variable] = true;
  }
  for (int s = 0; s < batch->n_segments; s++) {
    Segment *segment = &batch->segment[s];
    program_split(segment->program, changing, &segment->first, &segment->again);
    segment->stash_start = batch->stash_size;
    batch->stash_size +=
        (size_t)segment->first.n_slots * (size_t)segment->span.count;
  }
}

static void add_segments(const Planner *planner, Batch *batch, int n_computed,
                         int n_terms) {
  Chain *chain = planner->chain;
  const Model *model = chain->model;
  Pool *brief = planner->brief;
  sort_nodes(planner->computed, n_computed, model->computed_depth, brief);
  sort_nodes(planner->terms, n_terms, NULL, brief);
  const Plan computed =
      plan_make(model, planner->computed, n_computed, TASK_CALCULATE, brief);
  const Plan terms =
      plan_make(model, planner->terms, n_terms, TASK_CALCULATE, brief);
  batch->n_computed = computed.n_parts;
  batch->n_segments = computed.n_parts + terms.n_parts;
  batch->segment = POOL_NEW(chain->pool, Segment, batch->n_segments);
  // The targets' own densities go first, as they rule out the most proposals.
  const int own = model->declaration_of[model->owner[batch->cell[0]]];
  for (int p = 1; p < terms.n_parts; p++) {
    const PlanPart part = terms.part[p];
    if (part.declaration != own) continue;
    terms.part[p] = terms.part[0];
    terms.part[0] = part;
  }
  for (int s = 0; s < batch->n_segments; s++) {
    const PlanPart *part = s < computed.n_parts
                               ? &computed.part[s]
                               : &terms.part[s - computed.n_parts];
    batch->segment[s] = make_segment(planner, batch->class, part);
    batch->segment[s].position = batch->n_positions;
    batch->n_positions += part->span.count;
  }
}

static void reserve_room(Chain *chain, const Batch *batch) {
  Pool *pool = chain->pool;
  buffer_reserve(&chain->position_room, pool, (size_t)batch->n_positions);
  buffer_reserve(&chain->saved_room, pool, (size_t)batch->n_written);
  buffer_reserve(&chain->stash_room, pool, batch->stash_size);
  if (batch->class->type->reading == READS_REPEATEDLY)
    buffer_reserve(&chain->narrowed_room, pool, 2 * (size_t)batch->n_positions);
}

// Lanes follow the order of their targets' nodes.
static Batch *start_batch(const Planner *planner, const SamplerClass *class,
                          int *members, int n) {
  const Model *model = planner->chain->model;
  Pool *pool = planner->chain->pool;
  const size_t width = (size_t) class->width;
  Batch *batch = POOL_NEW(pool, Batch, 1);
  *batch = (Batch){.class = class,
                   .n = n,
                   .sampler = POOL_NEW(pool, int, n),
                   .tuning = POOL_NEW(pool, int, n),
                   .cell = POOL_NEW(pool, int, width *n)};
  int *node = POOL_NEW(planner->brief, int, n);
  for (int l = 0; l < n; l++) {
    node[l] = model->owner[class->cell[members[l] * width]];
    planner->lane_of[node[l]] = members[l];
  }
  sort_nodes(node, n, NULL, planner->brief);
  for (int l = 0; l < n; l++) {
    members[l] = planner->lane_of[node[l]];
    batch->sampler[l] = class->sampler[members[l]];
    batch->tuning[l] = class->tuning[members[l]];
    memcpy(batch->cell + l * width, class->cell + members[l] * width,
           width * sizeof(int));
  }
  batch->own =
      span_copy(pool, node, n, declaration_of(model, node[0])->first_node);
  return batch;
}

// False if another lane of the batch has the node.
static bool claim(Planner *planner, int node, int lane) {
  int *claimed = &planner->claimed[node];
  if (*claimed == planner->attempt && planner->lane_of[node] != lane)
    return false;
  *claimed = planner->attempt;
  planner->lane_of[node] = lane;
  return true;
}

// Adds nothing, and returns false, if two of the members share a density.
static bool add_batch(Planner *planner, const SamplerClass *class, int *members,
                      int n) {
  Chain *chain = planner->chain;
  const Walk *walk = planner->walk;
  const Reading reading = class->type->reading;
  Batch *batch = start_batch(planner, class, members, n);
  int n_computed = 0;
  int n_terms = 0;
  planner->attempt++;
  for (int l = 0; l < n; l++) {
    const int own =
        chain->model->owner[batch->cell[(ptrdiff_t)l * class->width]];
    if (!claim(planner, own, l)) return false;
    find_dependants(planner, class, members[l], reading != READS_STATISTICS);
    for (int i = 0; i < walk->n_found; i++) {
      const int node = walk->node[i];
      const int d = chain->model->declaration_of[node];
      if (!claim(planner, node, l)) return false;
      if (chain->model->declaration[d].stochastic)
        planner->terms[n_terms++] = node;
      else if (chain->declaration[d].program)
        planner->computed[n_computed++] = node;
    }
  }
  add_segments(planner, batch, n_computed, n_terms);
  if (reading == READS_CHANGE)
    list_written(planner, batch, n_computed);
  else if (reading != READS_GRADIENT)
    split_schedules(planner, batch);
  reserve_room(chain, batch);
  chain->batch[chain->n_batches++] = batch;
  pool_release(planner->brief);
  return true;
}

static void add_guests(Chain *chain, const SamplerClass *class) {
  Batch *batch = POOL_NEW(chain->pool, Batch, class->n_samplers);
  for (int s = 0; s < class->n_samplers; s++) {
    batch[s] = (Batch){.class = class,
                       .n = 1,
                       .sampler = (int *)class->sampler + s,
                       .tuning = (int *)class->tuning + s};
    chain->batch[chain->n_batches++] = &batch[s];
  }
}

void planner_add_class(Planner *planner, const SamplerClass *class,
                       bool keep_order) {
  if (class->type->reading == READS_NOTHING) {
    add_guests(planner->chain, class);
    return;
  }
  const int n = class->n_samplers;
  int *colour = POOL_NEW(planner->scratch, int, n);
  int *members = POOL_NEW(planner->scratch, int, n);
  for (int s = 0; s < n; s++) members[s] = s;
  // Most large classes make one batch, and then need no colours.
  if (n <= class->max_lanes && add_batch(planner, class, members, n)) return;
  for (int s = 0; s < n; s++) members[s] = s;
  if (n > 1 && class->max_lanes > 1) {
    for (int s = 0; s < n; s++) {
      find_dependants(planner, class, s, true);
      colour[s] = take_colour(planner, keep_order);
    }
    sort_nodes(members, n, colour, planner->brief);
    planner->next_colour = colour[members[n - 1]] + 1;
  }
  for (int first = 0, count = 0; first < n; first += count) {
    for (count = 1; first + count < n && count < class->max_lanes; count++)
      if (colour[members[first + count]] != colour[members[first]]) break;
    add_batch(planner, class, members + first, count);
  }
}
