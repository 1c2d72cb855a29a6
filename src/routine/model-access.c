#include "routine/model-access.h"

#include <math.h>
#include <string.h>

#include "vm/cursor.h"

// The entries of the picked names. `room` is used if they are not in a row.
typedef struct {
  Groups groups;
  Buffer room;
  Pool *pool;
} Picker;

static bool check_name(Runtime *runtime, double index, int n_names) {
  return (index >= 1 && index < n_names + 1.0) ||
         runtime->raise(runtime,
                        isnan(index) ? FAULT_MISSING_INDEX : FAULT_INDEX, index,
                        n_names);
}

static Picked group_at(const Groups *groups, double index) {
  const int *start = groups->start + (int)index - 1;
  return (Picked){groups->entry + start[0], start[1] - start[0]};
}

static bool pick(Picker *picker, Runtime *runtime, const Slot *slot,
                 Picked *picked) {
  const Groups *groups = &picker->groups;
  *picked = (Picked){groups->entry, groups->start[groups->n_names]};
  if (groups->picking == PICK_ALL) return true;
  if (groups->picking == PICK_ONE) {
    if (!check_name(runtime, slot->real, groups->n_names)) return false;
    *picked = group_at(groups, slot->real);
    return true;
  }
  const Array *indices = slot->array;
  ptrdiff_t count = 0;
  for (ptrdiff_t i = 0; i < indices->size; i++) {
    if (!check_name(runtime, indices->at[i], groups->n_names)) return false;
    count += group_at(groups, indices->at[i]).count;
  }
  if (count > INT32_MAX) return fault(runtime, FAULT_SIZE, count, 0);
  int *room =
      (int *)buffer_reserve(&picker->room, picker->pool, (size_t)count / 2 + 1);
  *picked = (Picked){room, (int)count};
  for (ptrdiff_t i = 0; i < indices->size; i++) {
    const Picked group = group_at(groups, indices->at[i]);
    for (int k = 0; k < group.count; k++) *room++ = group.entry[k];
  }
  return true;
}

typedef struct {
  Callee callee;
  const Model *model;
  const Store *store;
  Task task;
  Picker picker;
  Plan whole;
  const double *skipped;
  Buffer kept;
} NodesCallee;

static Picked drop_skipped(NodesCallee *callee, Picked nodes) {
  int *kept = (int *)buffer_reserve(&callee->kept, callee->picker.pool,
                                    (size_t)nodes.count / 2 + 1);
  int count = 0;
  for (int i = 0; i < nodes.count; i++)
    if (callee->skipped[nodes.entry[i]] == 0) kept[count++] = nodes.entry[i];
  return (Picked){kept, count};
}

bool nodes_callee_pick(Callee *self, Runtime *runtime, const Slot *io,
                       Picked *nodes) {
  return pick(&((NodesCallee *)self)->picker, runtime, io + 1, nodes);
}

// A bad random index leaves NaN, by which a sampler rejects its proposal.
static bool run_nodes(Callee *self, Runtime *runtime, Slot *io) {
  NodesCallee *callee = (NodesCallee *)self;
  Session *session = session_of(runtime);
  Picked nodes;
  if (!pick(&callee->picker, runtime, io + 1, &nodes)) return false;
  Rng *rng =
      callee->task == TASK_SIMULATE ? session_rng(runtime) : session->rng;
  Machine machine = {.store = callee->store->values, .rng = *rng};
  double *log_prob = callee->store->log_prob;
  if (callee->skipped) nodes = drop_skipped(callee, nodes);
  io[0].real = callee->whole.part
                   ? plan_run(callee->model, &callee->whole, callee->task,
                              &machine, log_prob, NULL)
                   : run_unplanned(callee->model, nodes.entry, nodes.count,
                                   callee->task, &machine, log_prob);
  *rng = machine.rng;
  return !machine.halted && spend(runtime, nodes.count);
}

Callee *nodes_callee_new(const Model *model, const Store *store, Task task,
                         Groups nodes, const double *skipped, Pool *pool) {
  NodesCallee *callee = POOL_NEW(pool, NodesCallee, 1);
  *callee = (NodesCallee){
      {run_nodes},       model, store, task, .picker = {nodes, .pool = pool},
      .skipped = skipped};
  if (nodes.picking == PICK_ALL && !skipped)
    callee->whole =
        plan_make(model, nodes.entry, nodes.start[nodes.n_names], task, pool);
  return &callee->callee;
}

static bool check_row(const Store *store, Runtime *runtime, ptrdiff_t row) {
  return (row >= 1 && row <= store->n_rows) ||
         fault(runtime, FAULT_INDEX, row, store->n_rows);
}

typedef struct {
  Callee callee;
  const Store *store;
  Picker picker;
  Array shape;
} CellsCallee;

static bool read_cells(Callee *self, Runtime *runtime, Slot *io) {
  CellsCallee *callee = (CellsCallee *)self;
  const Array *shape = &callee->shape;
  Array *result = io[0].array;
  Picked cells;
  if (!pick(&callee->picker, runtime, io + 2, &cells) ||
      !check_row(callee->store, runtime, io[1].whole) ||
      !(shape->rank > 1 ? array_make(runtime, result, shape->rank, shape->dim)
                        : array_make_vector(runtime, result, cells.count)))
    return false;
  for (int i = 0; i < cells.count; i++)
    result->at[i] = *store_cell(callee->store, io[1].whole, cells.entry[i]);
  return true;
}

static bool write_cells(Callee *self, Runtime *runtime, Slot *io) {
  CellsCallee *callee = (CellsCallee *)self;
  const Array *value = io[0].array;
  Picked cells;
  if (!pick(&callee->picker, runtime, io + 2, &cells) ||
      !check_row(callee->store, runtime, io[1].whole))
    return false;
  if (value->size != cells.count && value->size != 1)
    return fault(runtime, FAULT_LENGTHS, cells.count, value->size);
  for (int i = 0; i < cells.count; i++)
    *store_cell(callee->store, io[1].whole, cells.entry[i]) =
        value->at[value->size == 1 ? 0 : i];
  return true;
}

static bool view_cells(Callee *self, Runtime *runtime, Slot *io) {
  const CellsCallee *callee = (CellsCallee *)self;
  if (!check_row(callee->store, runtime, io[1].whole)) return false;
  *io[0].array = callee->shape;
  io[0].array->at =
      store_cell(callee->store, io[1].whole, callee->picker.groups.entry[0]);
  return true;
}

Callee *cells_callee_new(const Store *store, CellsUse use, Groups cells,
                         Array shape, Pool *pool) {
  static const Callee uses[] = {{read_cells}, {write_cells}, {view_cells}};
  CellsCallee *callee = POOL_NEW(pool, CellsCallee, 1);
  *callee = (CellsCallee){uses[use], store, {cells, .pool = pool}, shape};
  return &callee->callee;
}

typedef struct {
  Callee callee;
  const Store *source, *target;
  Picker from, to;
  int *run; // when all is picked: how many cells from each on are in a row
} CopyCallee;

static bool copy_cells(Callee *self, Runtime *runtime, Slot *io) {
  CopyCallee *callee = (CopyCallee *)self;
  Picked from, to;
  if (!pick(&callee->from, runtime, io + 2, &from) ||
      !pick(&callee->to, runtime, io + 3, &to) ||
      !check_row(callee->source, runtime, io[0].whole) ||
      !check_row(callee->target, runtime, io[1].whole))
    return false;
  if (from.count != to.count)
    return fault(runtime, FAULT_LENGTHS, from.count, to.count);
  for (int i = 0, run = 1; i < from.count; i += run) {
    double *into = store_cell(callee->target, io[1].whole, to.entry[i]);
    const double *value =
        store_cell(callee->source, io[0].whole, from.entry[i]);
    if (callee->run) run = callee->run[i];
    if (run == 1)
      *into = *value;
    else
      memmove(into, value, (size_t)run * sizeof(double));
  }
  return true;
}

static bool is_followed(const int *cell) {
  return cell[1] == cell[0] + (cell[0] >= 0 ? 1 : -1);
}

// Values before log probabilities, so that more cells are in a row.
static const int *values_first(const int *cell, const int *kind, int count,
                               Pool *pool) {
  int *sorted = POOL_NEW(pool, int, count);
  int n = 0;
  for (int i = 0; i < count; i++)
    if (kind[i] >= 0) sorted[n++] = cell[i];
  for (int i = 0; i < count; i++)
    if (kind[i] < 0) sorted[n++] = cell[i];
  return sorted;
}

Callee *copy_callee_new(const Store *source, Groups from, const Store *target,
                        Groups to, Pool *pool) {
  CopyCallee *callee = POOL_NEW(pool, CopyCallee, 1);
  *callee =
      (CopyCallee){{copy_cells},       source, target, {from, .pool = pool},
                   {to, .pool = pool}, NULL};
  const int count = from.start[from.n_names];
  if (from.picking != PICK_ALL || to.picking != PICK_ALL ||
      count != to.start[to.n_names])
    return &callee->callee;
  const int *read = values_first(from.entry, to.entry, count, pool);
  const int *written = values_first(to.entry, to.entry, count, pool);
  callee->from.groups.entry = read;
  callee->to.groups.entry = written;
  int *run = callee->run = POOL_NEW(pool, int, count);
  for (int i = count - 1; i >= 0; i--) {
    const bool joins =
        i + 1 < count && is_followed(read + i) && is_followed(written + i);
    run[i] = joins ? run[i + 1] + 1 : 1;
  }
  return &callee->callee;
}

static bool count_rows(Callee *self, Runtime *runtime, Slot *io) {
  (void)runtime;
  io[0].real = (double)((CellsCallee *)self)->store->n_rows;
  return true;
}

Callee *rows_callee_new(const Store *store, Pool *pool) {
  CellsCallee *callee = POOL_NEW(pool, CellsCallee, 1);
  *callee = (CellsCallee){{count_rows}, .store = store};
  return &callee->callee;
}

typedef struct {
  Callee callee;
  const Store *store;
  Program **program;
  const int *instance;
  int n_names, rank;
} OutputCallee;

static bool run_output(Callee *self, Runtime *runtime, Slot *io) {
  const OutputCallee *callee = (OutputCallee *)self;
  if (!check_name(runtime, io[1].real, callee->n_names)) return false;
  const int k = (int)io[1].real - 1;
  Machine machine = {.store = callee->store->values,
                     .rng = *session_of(runtime)->rng};
  Cursor cursor = cursor_open(callee->program[k], &machine,
                              (Span){.first = callee->instance[k], .count = 1});
  cursor_evaluate(&cursor);
  const Shape shape = cursor.program->output[0]->shape;
  const double *value = cursor_output(&cursor, 0).at;
  const ptrdiff_t dim[] = {callee->rank == 1 ? shape_size(shape) : shape.rows,
                           shape.cols};
  if (callee->rank == 0)
    io[0].real = value[0];
  else if (array_make(runtime, io[0].array, callee->rank, dim))
    memcpy(io[0].array->at, value, (size_t)shape_size(shape) * sizeof(double));
  return !session_of(runtime)->failure.fault;
}

Callee *output_callee_new(const Store *store, Program **program,
                          const int *instance, int n_names, int rank,
                          Pool *pool) {
  OutputCallee *callee = POOL_NEW(pool, OutputCallee, 1);
  *callee =
      (OutputCallee){{run_output}, store, program, instance, n_names, rank};
  return &callee->callee;
}

typedef struct {
  Callee callee;
  Chain *chain;
  const Store *store;
  ptrdiff_t n_tuning;
} SweepCallee;

static bool run_sweep(Callee *self, Runtime *runtime, Slot *io) {
  const SweepCallee *callee = (SweepCallee *)self;
  Chain *chain = callee->chain;
  if (io[0].array->size != callee->n_tuning)
    return fault(runtime, FAULT_LENGTHS, callee->n_tuning, io[0].array->size);
  const uint64_t key = (uint64_t)(rng_uniform(session_rng(runtime)) * 0x1p53);
  const uint64_t counter =
      (uint64_t)(rng_uniform(session_rng(runtime)) * 0x1p53);
  chain->machine = (Machine){.store = callee->store->values,
                             .rng = rng_stream(key, counter)};
  chain->log_prob = callee->store->log_prob;
  chain->tuning = io[0].array->at;
  chain_run_once(chain);
  return !chain->machine.halted;
}

Callee *sweep_callee_new(Chain *chain, const Store *store, ptrdiff_t n_tuning,
                         Pool *pool) {
  SweepCallee *callee = POOL_NEW(pool, SweepCallee, 1);
  *callee = (SweepCallee){{run_sweep}, chain, store, n_tuning};
  return &callee->callee;
}
