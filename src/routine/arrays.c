// Making, moving and reshaping arrays. Comments give each helper's `io`.
#include <math.h>
#include <string.h>

#include "routine/library.h"

// to, from
static bool copy(Callee *self, Runtime *runtime, Slot *io) {
  (void)self;
  return array_copy(runtime, io[0].array, io[1].array);
}

// to, from; `from` is not read again
static bool move(Callee *self, Runtime *runtime, Slot *io) {
  (void)self, (void)runtime;
  const Array former = *io[0].array;
  *io[0].array = *io[1].array;
  *io[1].array = former;
  return true;
}

// A view, whose size is fixed; its new elements, or one for all.
static bool overwrite(Callee *self, Runtime *runtime, Slot *io) {
  (void)self;
  const Array *to = io[0].array, *from = io[1].array;
  if (from->size == to->size)
    memmove(to->at, from->at, (size_t)to->size * sizeof(double));
  else if (from->size == 1)
    for (ptrdiff_t i = 0; i < to->size; i++) to->at[i] = from->at[0];
  else
    return fault(runtime, FAULT_LENGTHS, to->size, from->size);
  return true;
}

// number, array
static bool unbox(Callee *self, Runtime *runtime, Slot *io) {
  (void)self;
  const Array *array = io[1].array;
  if (array->size != 1) return fault(runtime, FAULT_NOT_SCALAR, array->size, 0);
  io[0].real = array->at[0];
  return true;
}

// An array to give the coded rank, by adding or dropping extents of 1.
static bool rerank(Callee *self, Runtime *runtime, Slot *io) {
  Array *array = io[0].array;
  const int rank = helper_code(self)[0];
  int kept = 0;
  for (int k = 0, spare = array->rank - rank; k < array->rank; k++) {
    if (spare > 0 && array->dim[k] == 1)
      spare--;
    else
      array->dim[kept++] = array->dim[k];
  }
  array->rank = kept;
  if (kept > rank) return fault(runtime, FAULT_RANK, kept, rank);
  while (array->rank < rank) array->dim[array->rank++] = 1;
  return true;
}

static bool read_dims(Runtime *runtime, const Slot *slot, int rank,
                      ptrdiff_t *dim) {
  for (int k = 0; k < rank; k++)
    if (!read_size(runtime, slot[k].real, &dim[k])) return false;
  return true;
}

// result, value, extents. Codes: the rank, and whether the value is an array,
// which then repeats if the third is set and is otherwise followed by zeros. A
// matrix's missing extents follow from the value's length.
static bool fill(Callee *self, Runtime *runtime, Slot *io) {
  const int *code = helper_code(self);
  const double *value = code[1] ? io[1].array->at : &io[1].real;
  const ptrdiff_t period = code[1] ? io[1].array->size : 1;
  Slot *extent = io + 2;
  if (code[0] == 2 && isnan(extent[1].real))
    extent[1].real =
        isnan(extent[0].real) ? 1 : ceil((double)period / extent[0].real);
  if (code[0] == 2 && isnan(extent[0].real))
    extent[0].real = ceil((double)period / extent[1].real);
  ptrdiff_t dim[MOST_DIMS];
  Array *result = io[0].array;
  if (!read_dims(runtime, extent, code[0], dim) ||
      !array_make(runtime, result, code[0], dim))
    return false;
  double *out = result->at;
  const ptrdiff_t size = result->size;
  if (period == 1 && (value[0] != 0 || signbit(value[0]))) {
    for (ptrdiff_t i = 0; i < size; i++) out[i] = value[0];
    return true;
  }
  memset(out, 0, (size_t)size * sizeof(double));
  for (ptrdiff_t i = 0; period > 1 && i < size; i += code[2] ? period : size)
    memcpy(out + i, value,
           (size_t)(size - i < period ? size - i : period) * sizeof(double));
  return true;
}

// result, array, extents. Elements keep their order; new ones are 0.
static bool resize(Callee *self, Runtime *runtime, Slot *io) {
  const int rank = helper_code(self)[0];
  const Array *from = io[1].array;
  Array *to = io[0].array;
  ptrdiff_t dim[MOST_DIMS];
  if (!read_dims(runtime, io + 2, rank, dim) ||
      !array_make(runtime, to, rank, dim))
    return false;
  const ptrdiff_t kept = from->size < to->size ? from->size : to->size;
  if (kept > 0) memcpy(to->at, from->at, (size_t)kept * sizeof(double));
  memset(to->at + kept, 0, (size_t)(to->size - kept) * sizeof(double));
  return true;
}

// result, parts. A code for each says whether it is an array.
static bool concat(Callee *self, Runtime *runtime, Slot *io) {
  const Helper *helper = (Helper *)self;
  ptrdiff_t size = 0;
  for (int k = 0; k < helper->n_codes; k++)
    size += helper->code[k] ? io[k + 1].array->size : 1;
  if (!array_make_vector(runtime, io[0].array, size)) return false;
  double *out = io[0].array->at;
  for (int k = 0; k < helper->n_codes; k++) {
    const Array *part = helper->code[k] ? io[k + 1].array : NULL;
    if (!part) *out++ = io[k + 1].real;
    if (!part || part->size == 0) continue;
    memcpy(out, part->at, (size_t)part->size * sizeof(double));
    out += part->size;
  }
  return true;
}

// matrix, values
static bool set_diagonal(Callee *self, Runtime *runtime, Slot *io) {
  (void)self;
  const Array *matrix = io[0].array, *values = io[1].array;
  const ptrdiff_t rows = matrix->dim[0];
  const ptrdiff_t n = rows < matrix->dim[1] ? rows : matrix->dim[1];
  if (values->size != n && values->size != 1)
    return fault(runtime, FAULT_LENGTHS, n, values->size);
  for (ptrdiff_t i = 0; i < n; i++)
    matrix->at[i * (rows + 1)] = values->at[values->size == 1 ? 0 : i];
  return true;
}

// result, a square matrix whose lower triangle counts
static bool symmetrise(Callee *self, Runtime *runtime, Slot *io) {
  (void)self;
  Array *result = io[0].array;
  const ptrdiff_t n = io[1].array->dim[0];
  if (io[1].array->dim[1] != n) return fault(runtime, FAULT_SHAPES, 0, 0);
  if (!array_copy(runtime, result, io[1].array)) return false;
  for (ptrdiff_t j = 0; j < n; j++)
    for (ptrdiff_t i = 0; i < j; i++)
      result->at[i + j * n] = result->at[j + i * n];
  return true;
}

const HelperEntry array_helpers[] = {{"copy", copy},
                                     {"detach", copy},
                                     {"move", move},
                                     {"overwrite", overwrite},
                                     {"unbox", unbox},
                                     {"rerank", rerank},
                                     {"fill", fill},
                                     {"resize", resize},
                                     {"concat", concat},
                                     {"set_diagonal", set_diagonal},
                                     {"symmetrise", symmetrise},
                                     {NULL, NULL}};
