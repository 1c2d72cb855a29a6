// Operations that make one number of an array, run across the lanes.
#include <math.h>
#include <string.h>

#include "vm/operations.h"

typedef struct {
  const char *name;
  Runner *run;
} Reduction;

static int count_lanes(const Instruction *self, const Block *block) {
  return has_varying_operand(self) ? block->n : 1;
}

static const double *element_lanes(Value array, int element) {
  return array.at + (ptrdiff_t)element * array.stride;
}

static void run_sum(Instruction *self, const Block *block, Machine *machine) {
  (void)machine;
  const VectorHelpers *vector = self->memory;
  const Value array = self->arg[0]->value;
  const int size = shape_size(self->arg[0]->shape);
  const int n = count_lanes(self, block);
  publish(self, n);
  if (n == 1) {
    self->out[0] = vector->sum(size, array.at);
    return;
  }
  memset(self->out, 0, (size_t)n * sizeof(double));
  for (int e = 0; e < size; e++)
    vector->add_to(n, self->out, element_lanes(array, e));
}

static inline void fold(Instruction *self, const Block *block, double identity,
                        double (*combine)(double, double)) {
  const Value array = self->arg[0]->value;
  const int size = shape_size(self->arg[0]->shape);
  const int n = count_lanes(self, block);
  double *out = self->out;
  for (int l = 0; l < n; l++) out[l] = identity;
  for (int e = 0; e < size; e++) {
    const double *element = element_lanes(array, e);
    for (int l = 0; l < n; l++) out[l] = combine(out[l], element[l]);
  }
  publish(self, n);
}

static double product(double a, double b) {
  return a * b;
}
static double lesser(double a, double b) {
  return b < a || isnan(b) ? b : a;
}
static double greater(double a, double b) {
  return b > a || isnan(b) ? b : a;
}

static void run_prod(Instruction *self, const Block *block, Machine *machine) {
  (void)machine;
  fold(self, block, 1, product);
}

static void run_min(Instruction *self, const Block *block, Machine *machine) {
  (void)machine;
  fold(self, block, INFINITY, lesser);
}

static void run_max(Instruction *self, const Block *block, Machine *machine) {
  (void)machine;
  fold(self, block, -INFINITY, greater);
}

#define DEFINE_MEASURE(name, measure)                                          \
  static void name(Instruction *self, const Block *block, Machine *machine) {  \
    (void)block, (void)machine;                                                \
    const Shape shape = self->arg[0]->shape;                                   \
    self->out[0] = measure;                                                    \
    publish(self, 1);                                                          \
  }

DEFINE_MEASURE(run_length, shape_size(shape))
DEFINE_MEASURE(run_nrow, shape.rows)
DEFINE_MEASURE(run_ncol, shape.cols)

static const Reduction reductions[] = {
    {"sum", run_sum},  {"prod", run_prod},     {"min", run_min},
    {"max", run_max},  {"length", run_length}, {"nrow", run_nrow},
    {"ncol", run_ncol}};

static bool reduction_shape(Instruction *self, int instance) {
  (void)instance;
  self->shape = (Shape){0, 1, 1};
  return true;
}

static void bind(Instruction *self, const Program *program, int instance) {
  (void)program, (void)instance;
  if (!self->memory) self->memory = (void *)vector_helpers();
}

bool resolve_reduction(Instruction *instruction) {
  static const Operation operation = {OP_PURE, reduction_shape, bind};
  for (size_t r = 0; r < sizeof reductions / sizeof *reductions; r++) {
    if (strcmp(instruction->name, reductions[r].name) != 0 ||
        instruction->arity != 1)
      continue;
    instruction->operation = &operation;
    instruction->run = reductions[r].run;
    return true;
  }
  return false;
}
