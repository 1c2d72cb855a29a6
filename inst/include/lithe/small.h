// Short cuts that native code tries before it calls for work on arrays, where
// the call would cost more than the work. Each gives what the call would give,
// or else changes nothing and returns false: so only calls raise faults.
#ifndef LITHE_SMALL_H
#define LITHE_SMALL_H

#include "lithe/routine.h"
#include "lithe/zeros.h"

enum { SMALL_SIZE = 64, SMALL_MAP = 16 };

// A vector has one column.
static inline bool small_make(Array *result, int rank, ptrdiff_t rows,
                              ptrdiff_t cols) {
  const ptrdiff_t size = rows * cols;
  if (size > SMALL_SIZE || size == 0 || size >= result->capacity) return false;
  result->size = size;
  result->rank = rank;
  result->dim[0] = rows;
  result->dim[1] = cols;
  return true;
}

static inline ptrdiff_t small_cols(const Array *x, int rank) {
  return rank == 2 ? x->dim[1] : 1;
}

static inline bool small_same(const Array *x, const Array *y, int rank) {
  return x->size == y->size && (rank == 1 || x->dim[0] == y->dim[0]);
}

// Longer arrays gain from the vector kernels.
static inline bool small_like(Array *result, const Array *x, int rank) {
  return x->size <= SMALL_MAP &&
         small_make(result, rank, x->dim[0], small_cols(x, rank));
}

#define SMALL_SWAP(type, field)                                                \
  {                                                                            \
    type const former = to->field;                                             \
    to->field = from->field;                                                   \
    from->field = former;                                                      \
  }

// By fields, as a wider load would wait for the stores just made.
static inline bool small_move(Array *to, Array *from) {
  if (to->rank > 2 || from->rank > 2) return false;
  SMALL_SWAP(double *, at)
  SMALL_SWAP(ptrdiff_t, size)
  SMALL_SWAP(ptrdiff_t, capacity)
  SMALL_SWAP(ptrdiff_t, dim[0])
  SMALL_SWAP(ptrdiff_t, dim[1])
  SMALL_SWAP(int, rank)
  return true;
}

// Elements of an array at even steps; none if the indices need the call.
typedef struct {
  double *at;
  ptrdiff_t count, stride;
} Line;

// Elements `from:to` of the line at `index` across dimension `across`.
static inline Line matrix_line(const Array *x, int across, ptrdiff_t index,
                               ptrdiff_t from, ptrdiff_t to) {
  if (index < 1 || index > x->dim[across] || from < 1 || to < from ||
      to > x->dim[!across])
    return (Line){0};
  return across ? (Line){&CELL(x, from, index), to - from + 1, 1}
                : (Line){&CELL(x, index, from), to - from + 1, x->dim[0]};
}

static inline Line vector_line(const Array *x, ptrdiff_t from, ptrdiff_t to) {
  if (from < 1 || to < from || to > x->size) return (Line){0};
  return (Line){x->at + from - 1, to - from + 1, 1};
}

static inline bool small_read(Array *result, Line line) {
  if (!small_make(result, 1, line.count, 1)) return false;
  double *out = result->at;
  for (ptrdiff_t i = 0; i < line.count; i++) out[i] = line.at[i * line.stride];
  return true;
}

static inline bool small_write(const Array *value, Line line) {
  if (line.count != value->size || line.count == 0 || line.count > SMALL_SIZE)
    return false;
  const double *from = value->at;
  for (ptrdiff_t i = 0; i < line.count; i++) line.at[i * line.stride] = from[i];
  return true;
}

// R sums in long double, one element after another. For short arrays that costs
// little, and the result is R's to the last bit.
static inline bool sums_as_r(const Runtime *runtime, const Array *x) {
  return x->size <= (runtime->in_model ? 8 : 128);
}

static inline long double long_sum(const Array *x) {
  long double total = 0;
  for (ptrdiff_t i = 0; i < x->size; i++) total += x->at[i];
  return total;
}

static inline bool small_sum(const Runtime *runtime, double *result,
                             const Array *x) {
  if (!sums_as_r(runtime, x)) return false;
  *result = (double)long_sum(x);
  return true;
}

static inline bool small_transpose(Array *result, const Array *x) {
  const ptrdiff_t rows = x->dim[0], cols = x->dim[1];
  if (!small_make(result, 2, cols, rows)) return false;
  for (ptrdiff_t i = 0; i < rows; i++)
    for (ptrdiff_t j = 0; j < cols; j++)
      result->at[j + i * cols] = x->at[i + j * rows];
  return true;
}

// A vector is a row on the left and a column on the right.
static inline bool small_product(const Runtime *runtime, Array *result,
                                 const Array *a, int a_rank, const Array *b,
                                 int b_rank) {
  const ptrdiff_t rows = a_rank == 2 ? a->dim[0] : 1, inner = b->dim[0];
  const ptrdiff_t cols = small_cols(b, b_rank);
  if (a->dim[a_rank - 1] != inner || inner == 0 || inner > SMALL_SIZE ||
      !small_make(result, 2, rows, cols))
    return false;
  runtime->multiply((int)rows, (int)inner, (int)cols, a->at, b->at, result->at);
  return true;
}

#endif
