// The categorical log density, run across the lanes. Its operands are the
// category and the weights; it agrees with the dense operation of its name.
#include <math.h>
#include <string.h>

#include "vm/operations.h"

typedef struct {
  const VectorHelpers *vector;
  Kernel *log, *divide;
} Categorical;

// NaN where a weight is negative.
static void total_weights(const Categorical *categorical, Value weight,
                          int size, int n, double *total) {
  memset(total, 0, (size_t)n * sizeof(double));
  for (int e = 0; e < size; e++)
    categorical->vector->add_weights(n, total,
                                     weight.at + (ptrdiff_t)e * weight.stride);
}

// With few weights, shared by all lanes, each log is taken once.
static bool look_up_logs(const Instruction *self, int n, double total) {
  const Categorical *categorical = self->memory;
  const int size = shape_size(self->arg[1]->shape);
  double share[BLOCK_LANES + LANE_PADDING];
  double table[BLOCK_LANES + LANE_PADDING];
  for (int e = 0; e < size; e++) share[e] = self->arg[1]->value.at[e] / total;
  categorical->log(size, table, (Lanes[]){{share, 1}});
  return categorical->vector->select(n, self->out, table, 1, size,
                                     self->arg[0]->value.at);
}

static void run(Instruction *self, const Block *block, Machine *machine) {
  (void)machine;
  const Categorical *categorical = self->memory;
  const Value category = self->arg[0]->value;
  const Value weight = self->arg[1]->value;
  const int size = shape_size(self->arg[1]->shape);
  const int n = has_varying_operand(self) ? block->n : 1;
  double total[BLOCK_LANES + LANE_PADDING];
  double share[BLOCK_LANES + LANE_PADDING];
  publish(self, n);
  total_weights(categorical, weight, size, weight.step ? n : 1, total);
  if (!weight.step && size < n && look_up_logs(self, n, total[0])) return;
  for (int l = 0; l < n; l++) {
    const double x = value_get(category, 0, l);
    double chosen = isnan(x) ? x : 0;
    if (x >= 1 && x <= size && x == (int)x)
      chosen = value_get(weight, (int)x - 1, l);
    self->out[l] = chosen;
  }
  categorical->divide(n, share,
                      (Lanes[]){{self->out, 1}, {total, weight.step}});
  categorical->log(n, self->out, (Lanes[]){{share, 1}});
}

static bool shape(Instruction *self, int instance) {
  (void)instance;
  const Shape weights = self->arg[1]->shape;
  self->shape = (Shape){0, 1, 1};
  return shape_size(self->arg[0]->shape) == 1 &&
         (weights.rows == 1 || weights.cols == 1);
}

static void bind(Instruction *self, const Program *program, int instance) {
  (void)instance;
  if (self->memory) return;
  Categorical *categorical = POOL_NEW(program->workspace->pool, Categorical, 1);
  *categorical =
      (Categorical){vector_helpers(), elementwise_find("log")->kernel,
                    elementwise_find("div")->kernel};
  self->memory = categorical;
  self->run = run;
}

bool resolve_categorical(Instruction *instruction) {
  static const Operation operation = {OP_PURE, shape, bind};
  if (strcmp(instruction->name, "categorical_density") != 0 ||
      instruction->arity != 2)
    return false;
  instruction->operation = &operation;
  return true;
}
