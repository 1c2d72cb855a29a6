#include "routine/runtime.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "linalg/linalg.h"
#include "math/elementwise.h"

enum { WORK_BETWEEN_POLLS = 1 << 20 };

static bool note_fault(Runtime *runtime, Fault kind, double one, double other) {
  Failure *failure = &session_of(runtime)->failure;
  if (!failure->fault) *failure = (Failure){kind, one, other, NULL, NULL};
  return false;
}

static bool poll_host(Runtime *runtime) {
  runtime->fuel = WORK_BETWEEN_POLLS;
  return !session_of(runtime)->is_interrupted() ||
         fault(runtime, FAULT_UNWINDING, 0, 0);
}

static void multiply(int rows, int inner, int cols, const double *a,
                     const double *b, double *out) {
  linalg_multiply(rows, inner, cols, a, AS_IS, b, AS_IS, out);
}

Session session_new(bool (*is_interrupted)(void), void (*open_r_rng)(void)) {
  return (Session){.runtime = {WORK_BETWEEN_POLLS, false, poll_host, note_fault,
                               multiply, NULL},
                   .is_interrupted = is_interrupted,
                   .open_r_rng = open_r_rng};
}

void array_free(Array *array) {
  if (array->capacity > 0) free(array->at);
  *array = (Array){0};
}

// The capacity always exceeds the size, so an owner's is never 0.
bool array_grow(Runtime *runtime, Array *array, ptrdiff_t size) {
  if (size > INT_MAX) return fault(runtime, FAULT_SIZE, size, 0);
  const ptrdiff_t capacity = size + array->capacity / 2 + 1;
  array_free(array);
  array->at = malloc((size_t)(capacity + LANE_PADDING) * sizeof(double));
  if (!array->at) return fault(runtime, FAULT_MEMORY, size, 0);
  array->capacity = capacity;
  return true;
}

bool array_make(Runtime *runtime, Array *array, int rank,
                const ptrdiff_t *dim) {
  ptrdiff_t size = 1;
  for (int k = 0; k < rank; k++) {
    if (dim[k] < 0 || dim[k] > INT_MAX || size > INT_MAX)
      return fault(runtime, FAULT_SIZE, size > INT_MAX ? size : dim[k], 0);
    size *= dim[k];
  }
  if (!array_make_vector(runtime, array, size)) return false;
  array->rank = rank;
  for (int k = 0; k < rank; k++) array->dim[k] = dim[k];
  return true;
}

bool array_copy(Runtime *runtime, Array *to, const Array *from) {
  if (to == from) return true;
  const ptrdiff_t size = from->size;
  if (!array_make_vector(runtime, to, size)) return false;
  to->rank = from->rank;
  memcpy(to->dim, from->dim, sizeof to->dim);
  if (size > 0) memcpy(to->at, from->at, (size_t)size * sizeof(double));
  return true;
}
