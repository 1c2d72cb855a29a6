// Records summaries of arrays, and matrix algebra.
#include <math.h>
#include <string.h>

#include "routine/record.h"

// Up to this many multiplications, edges are quicker than a rule.
enum { LARGEST_DIRECT_PRODUCT = 512 };

static bool sum(Callee *self, Runtime *runtime, Slot *io) {
  (void)self;
  io[0].real = tape_sum(runtime->tape, io[1].array->size, io[1].array->at);
  return spend(runtime, io[1].array->size);
}

static bool mean(Callee *self, Runtime *runtime, Slot *io) {
  if (!sum(self, runtime, io)) return false;
  io[0].real = tape_div(runtime->tape, io[0].real, (double)io[1].array->size);
  return true;
}

static bool prod(Callee *self, Runtime *runtime, Slot *io) {
  (void)self;
  const Array *x = io[1].array;
  io[0].real = 1;
  for (ptrdiff_t i = 0; i < x->size; i++)
    io[0].real = tape_mul(runtime->tape, io[0].real, x->at[i]);
  return spend(runtime, x->size);
}

static bool inprod(Callee *self, Runtime *runtime, Slot *io) {
  (void)self;
  const Array *x = io[1].array, *y = io[2].array;
  if (x->size != y->size)
    return fault(runtime, FAULT_LENGTHS, x->size, y->size);
  io[0].real = tape_dot(runtime->tape, x->size, x->at, 1, y->at);
  return spend(runtime, x->size);
}

static bool extreme(Callee *self, Runtime *runtime, Slot *io) {
  const double sign = helper_code(self)[0];
  const Array *x = io[1].array;
  double best = -INFINITY;
  io[0].real = sign * best;
  for (ptrdiff_t i = 0; i < x->size && !isnan(best); i++) {
    const double signed_value = sign * tape_value(runtime->tape, x->at[i]);
    if (signed_value <= best) continue;
    best = signed_value;
    io[0].real = x->at[i];
  }
  return spend(runtime, x->size);
}

Callee *recorded_summary_new(const Callee *plain, const char *name,
                             Pool *pool) {
  static const HelperEntry table[] = {{"sum", sum},
                                      {"mean", mean},
                                      {"prod", prod},
                                      {"inprod", inprod},
                                      {"extreme", extreme}};
  for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
    if (strcmp(name, table[i].name) != 0) continue;
    Helper *helper = POOL_NEW(pool, Helper, 1);
    *helper = *(const Helper *)plain;
    helper->callee.run = table[i].run;
    return &helper->callee;
  }
  return NULL;
}

typedef struct {
  Callee callee;
  DenseCallee *plain;
  RuleBook *book;
  Buffer room[MAX_OPERANDS];
  Pool *pool;
} RecordedDense;

// The plain operation, on the operands' values.
static bool run_on_values(RecordedDense *dense, Runtime *runtime, Slot *io) {
  DenseCallee *plain = dense->plain;
  Slot value[MAX_OPERANDS + 2] = {io[0], io[1]};
  Array view[MAX_OPERANDS];
  for (int k = 0; k < plain->op->arity; k++) {
    if (plain->ranks[k + 1] == 0) {
      value[k + 2].real = tape_value(runtime->tape, io[k + 2].real);
      continue;
    }
    const Array *array = io[k + 2].array;
    view[k] = *array;
    view[k].at =
        buffer_reserve(&dense->room[k], dense->pool, (size_t)array->size + 1);
    for (ptrdiff_t i = 0; i < array->size; i++)
      view[k].at[i] = tape_value(runtime->tape, array->at[i]);
    value[k + 2].array = &view[k];
  }
  const bool done = plain->callee.run(&plain->callee, runtime, value);
  io[0] = value[0];
  return done;
}

static bool record_dense(Callee *self, Runtime *runtime, Slot *io) {
  RecordedDense *dense = (RecordedDense *)self;
  const DenseCallee *plain = dense->plain;
  if (!run_on_values(dense, runtime, io)) return false;
  RuleKey key = {.arity = plain->op->arity,
                 .order = 1 + runtime->tape->is_second_order};
  Dense arg[MAX_OPERANDS];
  for (int k = 0; k < key.arity; k++) {
    arg[k] = read_dense(&io[k + 2], plain->ranks[k + 1]);
    key.shape[k] = arg[k].shape;
    if (shape_size(arg[k].shape) == 0) return true;
    key.active |= any_active(arg[k].at, shape_size(arg[k].shape)) << k;
  }
  if (!key.active) return true;
  plain->op->shape(key.shape, &key.shape[key.arity]);
  const Rule *rule = rule_for(dense->book, &key);
  if (!rule || !rule->back) return rule != NULL;
  double *kept = entry_record(
      arena_of(runtime->tape), rule, 1, shape_size(key.shape[key.arity]),
      plain->ranks[0] > 0 ? io[0].array->at : &io[0].real);
  for (int k = 0; kept && k < key.arity; k++) {
    const int size = shape_size(arg[k].shape);
    memcpy(kept, arg[k].at, (size_t)size * sizeof(double));
    kept += size;
  }
  return kept != NULL;
}

static bool record_product(Callee *self, Runtime *runtime, Slot *io) {
  const DenseCallee *plain = ((RecordedDense *)self)->plain;
  const Dense a = read_dense(&io[2], plain->ranks[1]);
  const Dense b = read_dense(&io[3], plain->ranks[2]);
  Shape shape;
  if (shape_size(a.shape) == 0 ||
      !plain->op->shape((Shape[]){a.shape, b.shape}, &shape) ||
      (ptrdiff_t)shape_size(a.shape) * shape.cols > LARGEST_DIRECT_PRODUCT)
    return record_dense(self, runtime, io);
  if (!array_make(runtime, io[0].array, 2,
                  (ptrdiff_t[]){shape.rows, shape.cols}))
    return false;
  const ptrdiff_t inner = shape_size(a.shape) / shape.rows;
  double *out = io[0].array->at;
  for (int j = 0; j < shape.cols; j++)
    for (int i = 0; i < shape.rows; i++)
      *out++ = tape_dot(runtime->tape, inner, a.at + i, shape.rows,
                        b.at + j * inner);
  return true;
}

Callee *recorded_dense_new(Callee *plain, RuleBook *book, Pool *pool) {
  RecordedDense *dense = POOL_NEW(pool, RecordedDense, 1);
  *dense = (RecordedDense){.callee = {strcmp(book->name, "matmul") == 0
                                          ? record_product
                                          : record_dense},
                           .plain = (DenseCallee *)plain,
                           .book = book,
                           .pool = pool};
  return &dense->callee;
}
