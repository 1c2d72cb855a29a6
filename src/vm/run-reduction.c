// Operations that make one number of an array, run across the lanes.
#include <math.h>
#include <string.h>

#include "vm/operations.h"

typedef struct {
  const char *name;
  int arity;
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

static void run_inprod(Instruction *self, const Block *block,
                       Machine *machine) {
  (void)machine;
  const VectorHelpers *vector = self->memory;
  const bool swap = self->arg[0]->value.step == 0;
  const Value a = self->arg[swap]->value;
  const Value b = self->arg[!swap]->value;
  const int size = shape_size(self->arg[0]->shape);
  const int n = count_lanes(self, block);
  double *out = self->out;
  publish(self, n);
  if (n == 1) {
    out[0] = vector->dot(size, a.at, b.at);
  } else if (b.step == 0) {
    vector->combine_columns(n, out, a.at, a.stride, size, b.at);
  } else {
    memset(out, 0, (size_t)n * sizeof(double));
    for (int e = 0; e < size; e++) {
      const double *left = element_lanes(a, e);
      const double *right = element_lanes(b, e);
      for (int l = 0; l < n; l++) out[l] += left[l] * right[l];
    }
  }
}

static double add_weight(double total, double weight) {
  return weight >= 0 ? total + weight : NAN;
}

static void run_total_weight(Instruction *self, const Block *block,
                             Machine *machine) {
  (void)machine;
  fold(self, block, 0, add_weight);
}

// Operands: the weights, then a category. One that is none of them has weight
// 0.
static void run_weight_of(Instruction *self, const Block *block,
                          Machine *machine) {
  (void)machine;
  const Value weights = self->arg[0]->value;
  const Value category = self->arg[1]->value;
  const double size = shape_size(self->arg[0]->shape);
  const int n = count_lanes(self, block);
  double *out = self->out;
  for (int l = 0; l < n; l++) {
    const double x = category.at[l * category.step];
    if (x >= 1 && x <= size && x == (int)x)
      out[l] = value_get(weights, (int)x - 1, l);
    else
      out[l] = isnan(x) ? x : 0;
  }
  publish(self, n);
}

static const Reduction reductions[] = {{"sum", 1, run_sum},
                                       {"prod", 1, run_prod},
                                       {"min", 1, run_min},
                                       {"max", 1, run_max},
                                       {"length", 1, run_length},
                                       {"nrow", 1, run_nrow},
                                       {"ncol", 1, run_ncol},
                                       {"inprod", 2, run_inprod},
                                       {"total_weight", 1, run_total_weight},
                                       {"weight_of", 2, run_weight_of}};

static bool reduction_shape(Instruction *self, int instance) {
  (void)instance;
  self->shape = (Shape){0, 1, 1};
  if (self->arity == 1) return true;
  const int wanted =
      self->run == run_inprod ? shape_size(self->arg[0]->shape) : 1;
  return shape_size(self->arg[1]->shape) == wanted;
}

static void bind(Instruction *self, Pool *pool, int instance) {
  (void)pool, (void)instance;
  if (!self->memory) self->memory = (void *)vector_helpers();
}

bool resolve_reduction(Instruction *instruction) {
  static const Operation operation = {OP_PURE, reduction_shape, bind};
  for (size_t r = 0; r < sizeof reductions / sizeof *reductions; r++) {
    if (strcmp(instruction->name, reductions[r].name) != 0 ||
        instruction->arity != reductions[r].arity)
      continue;
    instruction->operation = &operation;
    instruction->run = reductions[r].run;
    return true;
  }
  return false;
}
