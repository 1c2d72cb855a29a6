// A chain of elementwise steps over arrays, run a block at a time so that no
// step leaves a whole array behind.
#include "routine/record.h"

typedef struct {
  Callee callee;
  ScalarFunction **step;
  RecordedFunction **recorded; // by step; NULL unless this map records
  int n_steps, n_leaves;
  const int *is_array, *operands;
  bool draws, recycles_freely;
  // For each leaf and then each step.
  double *room;
  Lanes *lanes;
  ptrdiff_t *size;
} Map;

// The longer of two lengths, which for arithmetic must be a whole number of the
// shorter.
static bool combine_sizes(const Map *map, Runtime *runtime, ptrdiff_t *size,
                          ptrdiff_t other) {
  const ptrdiff_t shorter = *size < other ? *size : other;
  const ptrdiff_t longer = *size < other ? other : *size;
  if (shorter > 1 && shorter != longer && !map->recycles_freely &&
      longer % shorter != 0)
    return fault(runtime, FAULT_LENGTHS, *size, other);
  *size = shorter == 0 ? 0 : longer;
  return true;
}

static bool have_same_dims(const Array *a, const Array *b) {
  if (a->rank != b->rank) return false;
  for (int k = 0; k < a->rank; k++)
    if (a->dim[k] != b->dim[k]) return false;
  return true;
}

static bool shape_result(const Map *map, Runtime *runtime, Array *result,
                         const Slot *leaf) {
  const Array *widest = NULL;
  bool uneven = false;
  for (int k = 0; k < map->n_leaves; k++) {
    const Array *array = map->is_array[k] ? leaf[k].array : NULL;
    map->size[k] = array ? array->size : 1;
    if (!array) continue;
    uneven |= widest && widest->size != array->size;
    if (widest && widest->rank > 1 && array->rank > 1 &&
        !have_same_dims(widest, array))
      return fault(runtime, FAULT_SHAPES, 0, 0);
    if (!widest || array->rank > widest->rank) widest = array;
  }
  if (!widest) return fault(runtime, FAULT_SHAPES, 0, 0);
  ptrdiff_t size = widest->size;
  const int *operand = map->operands;
  for (int s = 0; s < map->n_steps && uneven; s++) {
    size = 1;
    for (int k = 0; k < map->step[s]->arity; k++)
      if (!combine_sizes(map, runtime, &size, map->size[*operand++]))
        return false;
    map->size[map->n_leaves + s] = size;
  }
  if (widest->rank <= 1) return array_make_vector(runtime, result, size);
  // A product that is 1 by 1 serves as a number, and the result is a column.
  if (widest->size == 1 && widest->rank == 2)
    return array_make(runtime, result, 2, (ptrdiff_t[]){size, 1});
  if (size != widest->size)
    return fault(runtime, FAULT_LENGTHS, size, widest->size);
  return array_make(runtime, result, widest->rank, widest->dim);
}

static Lanes leaf_lanes(const Array *array, ptrdiff_t first, int n,
                        double *room) {
  const ptrdiff_t size = array->size;
  if (size == 1) return (Lanes){array->at, 0};
  // Kernels overrun, which only the arrays that lithe allocates allow.
  const ptrdiff_t overrun = array->capacity > 0 ? 0 : LANE_PADDING;
  if (first + n + overrun <= size) return (Lanes){array->at + first, 1};
  for (ptrdiff_t l = 0, i = first < size ? first : first % size; l < n; l++) {
    room[l] = array->at[i];
    i = i + 1 == size ? 0 : i + 1;
  }
  return (Lanes){room, 1};
}

void run_step(ScalarFunction *step, Runtime *runtime, int n, double *out,
              const Lanes *arg) {
  if (step->kernel) {
    step->kernel(n, out, arg);
    return;
  }
  const int arity = step->arity;
  for (int l = 0; l < n; l++) {
    Slot io[MAX_OPERANDS + 1];
    for (int k = 0; k < arity; k++) io[k + 1].real = arg[k].at[l * arg[k].step];
    step->callee.run(&step->callee, runtime, io);
    out[l] = io[0].real;
  }
}

static bool run(Callee *self, Runtime *runtime, Slot *io) {
  const Map *map = (Map *)self;
  Array *result = io[0].array;
  const Slot *leaf = io + 1 + map->draws;
  ptrdiff_t size = 0;
  if (map->draws ? !read_size(runtime, io[1].real, &size) ||
                       !array_make_vector(runtime, result, size)
                 : !shape_result(map, runtime, result, leaf))
    return false;
  size = result->size;
  for (ptrdiff_t first = 0; first < size; first += MAP_BLOCK) {
    const int n = size - first < MAP_BLOCK ? (int)(size - first) : MAP_BLOCK;
    if (!spend(runtime, (ptrdiff_t)n * map->n_steps)) return false;
    double *room = map->room;
    for (int k = 0; k < map->n_leaves; k++, room += MAP_ROOM) {
      if (map->is_array[k] && leaf[k].array->size == 0)
        return fault(runtime, FAULT_LENGTHS, 0, size);
      map->lanes[k] = map->is_array[k]
                          ? leaf_lanes(leaf[k].array, first, n, room)
                          : (Lanes){&leaf[k].real, 0};
    }
    const int *operand = map->operands;
    for (int s = 0; s < map->n_steps; s++, room += MAP_ROOM) {
      Lanes arg[MAX_OPERANDS];
      for (int k = 0; k < map->step[s]->arity; k++)
        arg[k] = map->lanes[*operand++];
      double *out = s == map->n_steps - 1 ? result->at + first : room;
      if (!map->recorded)
        run_step(map->step[s], runtime, n, out, arg);
      else if (!record_step(map->recorded[s], runtime, n, out, arg))
        return false;
      map->lanes[map->n_leaves + s] = (Lanes){room, 1};
    }
  }
  return true;
}

Callee *map_new(ScalarFunction **step, int n_steps, int n_leaves,
                const int *code, Pool *pool) {
  const int n_values = n_leaves + n_steps;
  Map *map = POOL_NEW(pool, Map, 1);
  *map = (Map){.callee = {run},
               .step = step,
               .n_steps = n_steps,
               .n_leaves = n_leaves,
               .is_array = code,
               .operands = code + n_leaves,
               .draws = step[0]->distribution.random,
               .recycles_freely = step[0]->distribution.distribution != NULL,
               .room = POOL_NEW(pool, double, n_values *MAP_ROOM),
               .lanes = POOL_NEW(pool, Lanes, n_values),
               .size = POOL_NEW(pool, ptrdiff_t, n_values)};
  return &map->callee;
}

Callee *recorded_map_new(const Callee *plain, RuleBook *books, Pool *pool) {
  Map *map = POOL_NEW(pool, Map, 1);
  *map = *(const Map *)plain;
  map->recorded = POOL_NEW(pool, RecordedFunction *, map->n_steps);
  for (int s = 0; s < map->n_steps; s++)
    map->recorded[s] = recorded_function_new(map->step[s], &books[s], pool);
  return &map->callee;
}
