// Inner products. A regression's samplers move one coefficient at a time, so
// the product of fixed rows with shared weights is updated, not recomputed.
#include <math.h>
#include <string.h>

#include "vm/operations.h"

// Fewer columns are as quick to recompute.
enum { FEWEST_UPDATED_COLUMNS = 6 };

// A block's product, and the weights that it was last brought up to.
typedef struct {
  int first, n;
  uint64_t epoch;
  double *weight, *product;
} KeptProduct;

typedef struct {
  const VectorHelpers *vector;
  Pool *pool;
  KeptProduct *kept; // by the block's place; NULL if nothing is kept
  int lanes;         // that each place spans
} Inprod;

// False if a change is so large that undoing it would leave rounding behind.
static bool are_few_changes(const double *from, const double *to, int size) {
  int changes = 0;
  for (int e = 0; e < size; e++) {
    if (from[e] == to[e]) continue;
    const double smaller =
        fabs(from[e]) < fabs(to[e]) ? fabs(from[e]) : fabs(to[e]);
    if (!(fabs(to[e] - from[e]) <= 16 * (1 + smaller))) return false;
    changes++;
  }
  return 3 * changes <= size;
}

static const double *update_product(Instruction *self, const Block *block,
                                    uint64_t epoch, Value rows,
                                    const double *weight) {
  const Inprod *inprod = self->memory;
  const int size = shape_size(self->arg[0]->shape);
  const int n = block->n;
  KeptProduct *kept = &inprod->kept[block->first / inprod->lanes];
  if (!kept->product) {
    kept->weight = POOL_NEW(inprod->pool, double, size);
    kept->product = POOL_NEW(inprod->pool, double, inprod->lanes);
  }
  if (kept->first == block->first && kept->n == n && kept->epoch == epoch &&
      are_few_changes(kept->weight, weight, size)) {
    for (int e = 0; e < size; e++)
      if (weight[e] != kept->weight[e])
        inprod->vector->add_multiple(n, kept->product,
                                     weight[e] - kept->weight[e],
                                     rows.at + (ptrdiff_t)e * rows.stride);
  } else {
    inprod->vector->combine_columns(n, kept->product, rows.at, rows.stride,
                                    size, weight);
  }
  *kept = (KeptProduct){block->first, n, epoch, kept->weight, kept->product};
  memcpy(kept->weight, weight, (size_t)size * sizeof(double));
  return kept->product;
}

static void run(Instruction *self, const Block *block, Machine *machine) {
  const Inprod *inprod = self->memory;
  const bool swap = self->arg[0]->value.step == 0;
  const Value a = self->arg[swap]->value;
  const Value b = self->arg[!swap]->value;
  const int size = shape_size(self->arg[0]->shape);
  const int n = has_varying_operand(self) ? block->n : 1;
  double *out = self->out;
  publish(self, n);
  if (n == 1) {
    out[0] = inprod->vector->dot(size, a.at, b.at);
  } else if (b.step == 1) {
    memset(out, 0, (size_t)n * sizeof(double));
    for (int e = 0; e < size; e++)
      for (int l = 0; l < n; l++)
        out[l] += value_get(a, e, l) * value_get(b, e, l);
  } else if (inprod->kept && self->arg[swap]->is_fixed && !block->list) {
    self->value.at = update_product(self, block, machine->epoch, a, b.at);
  } else {
    inprod->vector->combine_columns(n, out, a.at, a.stride, size, b.at);
  }
}

static bool shape(Instruction *self, int instance) {
  (void)instance;
  self->shape = (Shape){0, 1, 1};
  return shape_size(self->arg[0]->shape) == shape_size(self->arg[1]->shape);
}

static void bind(Instruction *self, const Program *program, int instance) {
  (void)instance;
  if (self->memory) return;
  Pool *pool = program->workspace->pool;
  Inprod *inprod = POOL_NEW(pool, Inprod, 1);
  *inprod = (Inprod){vector_helpers(), pool, NULL, program->block_lanes};
  if (!program->ragged && !program->moves_at_once && !self->is_fixed &&
      (self->arg[0]->is_fixed || self->arg[1]->is_fixed) &&
      shape_size(self->arg[0]->shape) >= FEWEST_UPDATED_COLUMNS)
    inprod->kept =
        POOL_NEW(pool, KeptProduct, program->n_instances / inprod->lanes + 1);
  self->memory = inprod;
  self->run = run;
}

bool resolve_inprod(Instruction *instruction) {
  static const Operation operation = {OP_PURE, shape, bind};
  if (strcmp(instruction->name, "inprod") != 0 || instruction->arity != 2)
    return false;
  instruction->operation = &operation;
  return true;
}
