// The callees that lithe supplies. Each constructor gives NULL for a name that
// it does not know, and borrows its `code`.
#ifndef LITHE_ROUTINE_LIBRARY_H
#define LITHE_ROUTINE_LIBRARY_H

#include "math/distribution-calls.h"
#include "math/elementwise.h"
#include "routine/runtime.h"
#include "vm/dense-ops.h"
#include "vm/pool.h"

// A callee that R specialises with a few integers.
typedef struct {
  Callee callee;
  const int *code;
  int n_codes;
  const VectorHelpers *vector;
} Helper;

typedef struct {
  const char *name;
  bool (*run)(Callee *self, Runtime *runtime, Slot *io);
} HelperEntry;

// Each ends with a NULL name.
extern const HelperEntry array_helpers[], sequence_helpers[], subset_helpers[],
    summary_helpers[];

Callee *helper_new(const char *name, const int *code, int n_codes, Pool *pool);

static inline const int *helper_code(const Callee *self) {
  return ((const Helper *)self)->code;
}

// A function of numbers: io is the result and then the operands.
typedef struct {
  Callee callee;
  int arity;
  Kernel *kernel; // NULL if vectors must go one element at a time
  double (*scalar)(const double *arg);
  DistributionCall distribution;
} ScalarFunction;

ScalarFunction *scalar_function_new(const char *name, int arity, Pool *pool);

enum { MAP_BLOCK = 256, MAP_ROOM = MAP_BLOCK + LANE_PADDING };

// The function of up to a block of numbers. `out` must allow for an overrun.
void run_step(ScalarFunction *step, Runtime *runtime, int n, double *out,
              const Lanes *arg);

// Elementwise steps over arrays: io is the result, the length wanted if the one
// step draws, and then the leaves. `code` has a flag for each leaf that is an
// array, and then each step's operands: a leaf's number or, after those, a
// step's.
Callee *map_new(ScalarFunction **step, int n_steps, int n_leaves,
                const int *code, Pool *pool);

typedef struct {
  Callee callee;
  const DenseOp *op;
  const int *ranks;
  bool takes_empty;
} DenseCallee;

Dense read_dense(const Slot *slot, int rank);

// `ranks` are those of the result and then of each operand.
Callee *dense_callee_new(const char *name, const int *ranks, int arity,
                         Pool *pool);

// Calls the callee whose number, from 1, is in the last of its `n_slots`.
Callee *dispatch_new(Callee **choice, int n_choices, int n_slots, Pool *pool);

// A size that a user gave, if it is one.
static inline bool read_size(Runtime *runtime, double value, ptrdiff_t *size) {
  if (!(value >= 0 && value < 0x1p53)) {
    runtime->raise(runtime, FAULT_SIZE, value, 0);
    return false;
  }
  *size = (ptrdiff_t)value;
  return true;
}

#endif
