// Elementwise operations, and the functions of univariate distributions, on
// scalars and on arrays.
#include <string.h>

#include "math/distribution-calls.h"
#include "math/scalar-functions.h"
#include "vm/operations.h"

static void apply(const Instruction *self, Rng *rng, int n, double *out,
                  const Lanes *arg) {
  if (self->kernel) {
    self->kernel(n, out, arg);
    return;
  }
  const DistributionCall *call = self->memory;
  for (int l = 0; l < n; l++) {
    double operand[MAX_OPERANDS];
    for (int k = 0; k < self->arity; k++)
      operand[k] = arg[k].at[l * arg[k].step];
    out[l] = call->function(call->distribution, rng, operand);
  }
}

// Any operation on any shapes.
static void run_general(Instruction *self, const Block *block,
                        Machine *machine) {
  const bool by_lane =
      self->operation->kind == OP_RANDOM || has_varying_operand(self);
  const int n = by_lane ? block->n : 1;
  const int size = shape_size(self->shape);
  Lanes arg[MAX_OPERANDS];
  int stride[MAX_OPERANDS] = {0};
  bool flat = true; // elements and lanes together make one run
  for (int k = 0; k < self->arity; k++) {
    const Value value = self->arg[k]->value;
    const bool is_array = shape_size(self->arg[k]->shape) > 1;
    arg[k] = (Lanes){value.at, n == 1 ? is_array : value.step};
    stride[k] = is_array ? value.stride : 0;
    if (n > 1) flat &= stride[k] == value.step * n;
  }
  if (flat) apply(self, &machine->rng, n * size, self->out, arg);
  for (int e = 0; e < size && !flat; e++) {
    apply(self, &machine->rng, n, self->out + (ptrdiff_t)e * n, arg);
    for (int k = 0; k < self->arity; k++) arg[k].at += stride[k];
  }
  publish(self, n);
}

static void run_kernel(Instruction *self, const Block *block,
                       Machine *machine) {
  (void)machine;
  const ElementwiseOp *op = self->detail;
  Lanes arg[MAX_OPERANDS];
  int steps = 0;
  for (int k = 0; k < self->arity; k++) {
    const Value *value = &self->arg[k]->value;
    arg[k] = (Lanes){value->at, value->step};
    steps |= value->step;
  }
  const int n = steps ? block->n : 1;
  publish(self, n);
  if (steps || !op->scalar) {
    self->kernel(n, self->out, arg);
    return;
  }
  double operand[MAX_OPERANDS];
  for (int k = 0; k < self->arity; k++) operand[k] = arg[k].at[0];
  self->out[0] = op->scalar(operand);
}

// Small models and recursions are mostly arithmetic on single numbers, which a
// call would cost several times over.
#define DEFINE_ARITHMETIC(name, formula)                                       \
  static void name(Instruction *self, const Block *block, Machine *machine) {  \
    (void)machine;                                                             \
    const Value *a = &self->arg[0]->value;                                     \
    const Value *b = &self->arg[1]->value;                                     \
    if (a->step | b->step) {                                                   \
      const Lanes arg[] = {{a->at, a->step}, {b->at, b->step}};                \
      publish(self, block->n);                                                 \
      self->kernel(block->n, self->out, arg);                                  \
    } else {                                                                   \
      const double x = a->at[0], y = b->at[0];                                 \
      self->out[0] = formula;                                                  \
      publish(self, 1);                                                        \
    }                                                                          \
  }

DEFINE_ARITHMETIC(run_add, (x + y))
DEFINE_ARITHMETIC(run_sub, (x - y))
DEFINE_ARITHMETIC(run_mul, (x * y))
DEFINE_ARITHMETIC(run_div, (x / y))
DEFINE_ARITHMETIC(run_chain, scalar_chain(x, y))

static void run_square(Instruction *self, const Block *block,
                       Machine *machine) {
  const Value *a = &self->arg[0]->value;
  if (a->step) {
    run_kernel(self, block, machine);
    return;
  }
  self->out[0] = a->at[0] * a->at[0];
  publish(self, 1);
}

static void run_muladd(Instruction *self, const Block *block,
                       Machine *machine) {
  (void)machine;
  const Value *a = &self->arg[0]->value;
  const Value *b = &self->arg[1]->value;
  const Value *c = &self->arg[2]->value;
  if (a->step | b->step | c->step) {
    const Lanes arg[] = {{a->at, a->step}, {b->at, b->step}, {c->at, c->step}};
    publish(self, block->n);
    self->kernel(block->n, self->out, arg);
    return;
  }
  // Kept apart, so that no processor fuses the two.
  const volatile double product = a->at[0] * b->at[0];
  self->out[0] = product + c->at[0];
  publish(self, 1);
}

static Runner *scalar_runner(const char *name) {
  if (strcmp(name, "square") == 0) return run_square;
  if (strcmp(name, "muladd") == 0) return run_muladd;
  if (strcmp(name, "add") == 0) return run_add;
  if (strcmp(name, "sub") == 0) return run_sub;
  if (strcmp(name, "mul") == 0) return run_mul;
  if (strcmp(name, "div") == 0) return run_div;
  if (strcmp(name, "chain") == 0) return run_chain;
  return run_kernel;
}

static void bind(Instruction *self, const Program *program, int instance) {
  (void)instance;
  if (self->run) return;
  if (!self->kernel) {
    self->memory = POOL_NEW(program->workspace->pool, DistributionCall, 1);
    distribution_call_find(self->name, self->arity, self->memory);
  }
  self->run = self->kernel && self->shape.rank == 0 ? scalar_runner(self->name)
                                                    : run_general;
}

// Single numbers combine with anything; arrays must conform.
static bool broadcast_shape(Instruction *self, int instance) {
  (void)instance;
  Shape shape = {0, 1, 1};
  for (int k = 0; k < self->arity; k++) {
    const Shape operand = self->arg[k]->shape;
    const bool has_array = shape_size(shape) != 1;
    if (has_array && shape_size(operand) == 1) continue;
    if (has_array && !shapes_conform(shape, operand)) return false;
    if (operand.rank > shape.rank || (!has_array && shape_size(operand) != 1))
      shape = operand;
  }
  self->shape = shape;
  return true;
}

bool resolve_elementwise(Instruction *instruction) {
  static const Operation pure = {OP_PURE, broadcast_shape, bind};
  static const Operation random = {OP_RANDOM, broadcast_shape, bind};
  const ElementwiseOp *op = elementwise_find(instruction->name);
  if (op && op->arity == instruction->arity) {
    instruction->operation = &pure;
    instruction->kernel = op->kernel;
    instruction->detail = op;
    return true;
  }
  DistributionCall call;
  if (!distribution_call_find(instruction->name, instruction->arity, &call))
    return false;
  instruction->operation = call.random ? &random : &pure;
  return true;
}
