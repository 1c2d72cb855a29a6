// Integer vectors, held as a range where they are one.
#ifndef LITHE_VM_INDEX_H
#define LITHE_VM_INDEX_H

#include <stdbool.h>

#include "vm/pool.h"

// For gathers and scatters, whose loops cost as much as their bodies.
#define UNROLL _Pragma("GCC unroll 4")

typedef struct {
  const int *at; // NULL for the range first, first + step, ...
  int first, step;
  // Optional: how many entries from each one on repeat, or rise by one.
  const int *run;
} Index;

// Keeps the pointer unless the entries form a range. One entry stands for any
// number of equal ones.
Index index_borrow(const int *entries, int count);
Index index_copy(Pool *pool, const int *entries, int count);

// Notes the runs of a listed index, if they are long enough to be of use.
void index_find_runs(Index *index, Pool *pool, int count);

static inline int index_get(const Index *index, int i) {
  return index->at ? index->at[i] : index->first + i * index->step;
}

static inline bool index_is_constant(const Index *index) {
  return !index->at && index->step == 0;
}

// The length, up to `limit`, of the run that starts at `i`, and its `step`.
static inline int index_run(const Index *index, int i, int limit, int *step) {
  if (!index->at) {
    *step = index->step == 1;
    return index->step == *step ? limit : 1;
  }
  const int length = index->run ? index->run[i] : 1;
  *step = length > 1 ? index->at[i + 1] - index->at[i] : 0;
  return length < limit ? length : limit;
}

// Some instances of a declaration.
typedef struct {
  const int *list; // NULL for first, first + 1, ...; rising unless `serial`
  int first, count;
  bool serial; // each may read the one before, so they run one at a time
} Span;

static inline int span_get(const Span *span, int i) {
  return span->list ? span->list[i] : span->first + i;
}

// The span of `count` numbers, each less `origin`.
Span span_copy(Pool *pool, const int *numbers, int count, int origin);

#endif
