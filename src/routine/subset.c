// `x[...]` and `x[...] <- value`, for indices that are not all single numbers.
#include <math.h>
#include <string.h>

#include "routine/library.h"

// The codes: whether single indices keep their dimensions, then one of these
// for each index. One index alone runs over all the elements.
typedef enum {
  INDEX_SINGLE, // a whole slot
  INDEX_RANGE,  // two whole slots
  INDEX_ALL,
  INDEX_LISTED // an array
} IndexKind;

typedef struct {
  ptrdiff_t count, stride;
  const double *listed; // NULL for a range, whose stride has its direction
} Pick;

typedef struct {
  int rank;
  Pick pick[MOST_DIMS];
  ptrdiff_t dim[MOST_DIMS];
  ptrdiff_t origin, size;
} Selection;

static bool check_index(Runtime *runtime, ptrdiff_t index, ptrdiff_t extent) {
  return (index >= 1 && index <= extent) ||
         fault(runtime, FAULT_INDEX, index, extent);
}

static bool check_listed(Runtime *runtime, const Array *list,
                         ptrdiff_t extent) {
  for (ptrdiff_t i = 0; i < list->size; i++) {
    const double index = list->at[i];
    if (index >= 1 && index < (double)extent + 1) continue;
    return runtime->raise(runtime,
                          isnan(index) ? FAULT_MISSING_INDEX : FAULT_INDEX,
                          index, (double)extent);
  }
  return true;
}

static bool select_cells(const Helper *helper, Runtime *runtime, const Array *x,
                         const Slot *slot, Selection *selection) {
  const int n_indices = helper->n_codes - 1;
  selection->rank = 0;
  selection->origin = 0;
  selection->size = 1;
  ptrdiff_t stride = 1;
  for (int k = 0; k < n_indices; k++) {
    const IndexKind kind = (IndexKind)helper->code[k + 1];
    const ptrdiff_t extent = n_indices == 1 ? x->size : x->dim[k];
    Pick pick = {extent, stride, NULL};
    if (kind == INDEX_LISTED) {
      const Array *list = slot++->array;
      if (!check_listed(runtime, list, extent)) return false;
      pick = (Pick){list->size, stride, list->at};
    } else if (kind != INDEX_ALL) {
      const ptrdiff_t from = slot++->whole;
      const ptrdiff_t to = kind == INDEX_RANGE ? slot++->whole : from;
      if (!check_index(runtime, from, extent) ||
          !check_index(runtime, to, extent))
        return false;
      selection->origin += (from - 1) * stride;
      pick = to < from ? (Pick){from - to + 1, -stride, NULL}
                       : (Pick){to - from + 1, stride, NULL};
    }
    stride *= extent;
    if (kind == INDEX_SINGLE && !helper->code[0]) continue;
    if ((double)selection->size * (double)pick.count > 0x1p53)
      return fault(runtime, FAULT_SIZE, selection->size, 0);
    selection->size *= pick.count;
    selection->dim[selection->rank] = pick.count;
    selection->pick[selection->rank++] = pick;
  }
  return true;
}

static inline ptrdiff_t offset_of(const Pick *pick, ptrdiff_t i) {
  return (pick->listed ? (ptrdiff_t)pick->listed[i] - 1 : i) * pick->stride;
}

// Where the next run along the first dimension starts; `place` counts the rest.
static inline ptrdiff_t next_run(const Selection *selection, ptrdiff_t *place) {
  ptrdiff_t start = selection->origin;
  for (int k = 1; k < selection->rank; k++)
    start += offset_of(&selection->pick[k], place[k]);
  for (int k = 1; k < selection->rank && ++place[k] == selection->dim[k]; k++)
    place[k] = 0;
  return start;
}

enum { SHORTEST_MEMCPY = 16 };

static bool is_long_run(const Pick *pick) {
  return !pick->listed && pick->stride == 1 && pick->count >= SHORTEST_MEMCPY;
}

// result, x, indices
static bool subset(Callee *self, Runtime *runtime, Slot *io) {
  const Array *x = io[1].array;
  Selection selection;
  if (!select_cells((Helper *)self, runtime, x, io + 2, &selection) ||
      !array_make(runtime, io[0].array, selection.rank, selection.dim))
    return false;
  const Pick inner = selection.pick[0];
  ptrdiff_t place[MOST_DIMS] = {0};
  for (ptrdiff_t done = 0; done < selection.size; done += inner.count) {
    const double *from = x->at + next_run(&selection, place);
    double *to = io[0].array->at + done;
    if (is_long_run(&inner))
      memcpy(to, from, (size_t)inner.count * sizeof(double));
    else
      for (ptrdiff_t i = 0; i < inner.count; i++)
        to[i] = from[offset_of(&inner, i)];
  }
  return true;
}

// x, value (an array that is no part of x), indices
static bool assign(Callee *self, Runtime *runtime, Slot *io) {
  const Array *x = io[0].array, *value = io[1].array;
  Selection selection;
  if (!select_cells((Helper *)self, runtime, x, io + 2, &selection))
    return false;
  const ptrdiff_t size = selection.size, period = value->size;
  if (size == 0) return true;
  if (period != size && (period == 0 || size % period != 0))
    return fault(runtime, FAULT_LENGTHS, size, period);
  const Pick inner = selection.pick[0];
  ptrdiff_t place[MOST_DIMS] = {0};
  for (ptrdiff_t done = 0, next = 0; done < size; done += inner.count) {
    double *to = x->at + next_run(&selection, place);
    if (period == size && is_long_run(&inner)) {
      memcpy(to, value->at + done, (size_t)inner.count * sizeof(double));
      continue;
    }
    for (ptrdiff_t i = 0; i < inner.count; i++) {
      to[offset_of(&inner, i)] = value->at[next];
      next = next + 1 == period ? 0 : next + 1;
    }
  }
  return spend(runtime, size);
}

const HelperEntry subset_helpers[] = {
    {"subset", subset}, {"assign", assign}, {NULL, NULL}};
