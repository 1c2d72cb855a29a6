#include "routine/library.h"

#include <math.h>
#include <string.h>

Callee *helper_new(const char *name, const int *code, int n_codes, Pool *pool) {
  const HelperEntry *const tables[] = {array_helpers, sequence_helpers,
                                       subset_helpers, summary_helpers};
  for (size_t t = 0; t < sizeof tables / sizeof tables[0]; t++) {
    for (const HelperEntry *entry = tables[t]; entry->name; entry++) {
      if (strcmp(entry->name, name) != 0) continue;
      Helper *helper = POOL_NEW(pool, Helper, 1);
      *helper = (Helper){{entry->run}, code, n_codes, vector_helpers()};
      return &helper->callee;
    }
  }
  return NULL;
}

Dense read_dense(const Slot *slot, int rank) {
  if (rank == 0) return (Dense){&slot->real, {0, 1, 1}};
  const Array *array = slot->array;
  const int rows = (int)array->dim[0];
  int cols = rank == 2 ? (int)array->dim[1] : 1;
  if (rank > 2 && rows > 0) cols = (int)array->size / rows;
  return (Dense){array->at, {rank, rows, cols}};
}

// io is the result, an array to work in, and then the operands.
static bool run_dense(Callee *self, Runtime *runtime, Slot *io) {
  const DenseCallee *callee = (DenseCallee *)self;
  const DenseOp *op = callee->op;
  Dense arg[MAX_OPERANDS];
  Shape shapes[MAX_OPERANDS];
  bool has_empty = false;
  for (int k = 0; k < op->arity; k++) {
    arg[k] = read_dense(&io[k + 2], callee->ranks[k + 1]);
    shapes[k] = arg[k].shape;
    has_empty |= callee->ranks[k + 1] > 0 && io[k + 2].array->size == 0;
  }
  DenseCall call = {.out = &io[0].real, .arg = arg};
  if ((has_empty && !callee->takes_empty) || !op->shape(shapes, &call.shape))
    return fault(runtime, FAULT_SHAPES, 0, 0);
  const int rank = callee->ranks[0];
  const ptrdiff_t size = (ptrdiff_t)call.shape.rows * call.shape.cols;
  const ptrdiff_t dim[] = {rank == 1 ? size : call.shape.rows, call.shape.cols};
  if (rank == 0 && size != 1) return fault(runtime, FAULT_NOT_SCALAR, size, 0);
  if (rank > 0 && !array_make(runtime, io[0].array, rank, dim)) return false;
  if (rank > 0) call.out = io[0].array->at;
  if (has_empty) {
    // An empty sum of products is 0, and an empty variance is missing.
    for (ptrdiff_t i = 0; i < size; i++) call.out[i] = rank > 0 ? 0 : NAN;
    return true;
  }
  if (op->work_size && !array_make_vector(runtime, io[1].array,
                                          (ptrdiff_t)op->work_size(shapes)))
    return false;
  call.work = io[1].array->at;
  if (op->kind == DENSE_RANDOM) call.rng = session_rng(runtime);
  op->run(&call);
  return true;
}

static bool takes_empty(const char *name) {
  static const char *const names[] = {"matmul", "t",      "asRow", "asCol",
                                      "diag",   "cumsum", "var",   "sd"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (strcmp(name, names[i]) == 0) return true;
  return false;
}

Callee *dense_callee_new(const char *name, const int *ranks, int arity,
                         Pool *pool) {
  const DenseOp *op = dense_find(name);
  if (!op || op->arity != arity) return NULL;
  DenseCallee *callee = POOL_NEW(pool, DenseCallee, 1);
  *callee = (DenseCallee){{run_dense}, op, ranks, takes_empty(name)};
  return &callee->callee;
}

typedef struct {
  Callee callee;
  Callee **choice;
  int n_choices, n_slots;
} Dispatch;

static bool run_dispatch(Callee *self, Runtime *runtime, Slot *io) {
  const Dispatch *dispatch = (Dispatch *)self;
  const ptrdiff_t chosen = io[dispatch->n_slots - 1].whole;
  if (chosen < 1 || chosen > dispatch->n_choices)
    return fault(runtime, FAULT_INDEX, chosen, dispatch->n_choices);
  Callee *callee = dispatch->choice[chosen - 1];
  return callee->run(callee, runtime, io);
}

Callee *dispatch_new(Callee **choice, int n_choices, int n_slots, Pool *pool) {
  Dispatch *dispatch = POOL_NEW(pool, Dispatch, 1);
  *dispatch = (Dispatch){{run_dispatch}, choice, n_choices, n_slots};
  return &dispatch->callee;
}
