// Adds a product to cells: the adjoint of a load. The operands are the random
// indices and then the two factors. One cell takes the sum of an array, and an
// array of cells each take a single number.
#include "math/scalar-functions.h"
#include "vm/cells.h"

typedef struct {
  Value a, b; // the stride of a single number is 0
  int size;
} Factors;

static Factors factors_of(const Instruction *self) {
  const Instruction *a = self->arg[self->arity - 2];
  const Instruction *b = self->arg[self->arity - 1];
  Factors factors = {a->value, b->value, shape_size(self->shape)};
  const int a_size = shape_size(a->shape), b_size = shape_size(b->shape);
  if (a_size == 1) factors.a.stride = 0;
  if (b_size == 1) factors.b.stride = 0;
  if (factors.size == 1) factors.size = a_size == 1 ? b_size : a_size;
  return factors;
}

static Lanes element_of(Value value, int element) {
  return (Lanes){value.at + (ptrdiff_t)element * value.stride, value.step};
}

static double sum_products(const VectorHelpers *vector, int n, Lanes a,
                           Lanes b) {
  double total = n * a.at[0] * b.at[0];
  if (a.step && b.step)
    total = vector->dot(n, a.at, b.at);
  else if (a.step || b.step)
    total = *(a.step ? b : a).at * vector->sum(n, (a.step ? a : b).at);
  if (!isnan(total)) return total;
  total = 0;
  for (int l = 0; l < n; l++)
    total += scalar_chain(a.at[l * a.step], b.at[l * b.step]);
  return total;
}

// `room` is used unless the first factor is the product already.
static const double *multiply_lanes(const Instruction *self, int n, Lanes a,
                                    Lanes b, double *room) {
  if (a.step && !b.step && *b.at == 1) return a.at;
  self->kernel(n, room, (Lanes[]){a, b});
  return room;
}

static void add_for_lane(const Instruction *self, const Factors *factors,
                         int lane, double *first) {
  const int *offset = ((const Layout *)self->memory)->offset;
  const int step = shape_size(self->shape) > 1;
  for (int e = 0; e < factors->size; e++)
    first[offset[e * step]] += scalar_chain(value_get(factors->a, e, lane),
                                            value_get(factors->b, e, lane));
}

static void run_general(Instruction *self, const Block *block,
                        Machine *machine) {
  const VectorHelpers *vector = self->detail;
  const Ref *ref = self->ref;
  const Factors factors = factors_of(self);
  const int n = block->n;
  const bool listed = lists_cells_by_instance(ref);
  int step = 0;
  const bool regular =
      ref->n_choices == 0 && !listed && is_regular(&ref->base, block, &step);
  int cell[BLOCK_LANES];
  cell[0] = index_get(&ref->base, block->first);
  if (!regular) find_bases(&ref->base, block, cell);
  if (!apply_choices(self, block, machine, cell) || listed || n == 1) {
    for (int l = 0; l < n; l++) {
      if (listed) lay_out(self, block_instance(block, l));
      if (cell[l] != NO_CELL)
        add_for_lane(self, &factors, l, machine->sums + cell[l]);
    }
    return;
  }
  const int *offset = ((const Layout *)self->memory)->offset;
  const int spread = shape_size(self->shape) > 1;
  double room[BLOCK_LANES + LANE_PADDING];
  for (int e = 0; e < factors.size; e++) {
    const Lanes a = element_of(factors.a, e), b = element_of(factors.b, e);
    double *element = machine->sums + offset[e * spread];
    if (regular && step == 0) {
      element[cell[0]] += sum_products(vector, n, a, b);
      continue;
    }
    const double *product = multiply_lanes(self, n, a, b, room);
    if (regular) {
      vector->add_to(n, element + cell[0], product);
    } else {
      UNROLL for (int l = 0; l < n; l++) element[cell[l]] += product[l];
    }
  }
}

// Small models are mostly single numbers for one known cell.
static void run_scalar(Instruction *self, const Block *block,
                       Machine *machine) {
  const Value a = self->arg[0]->value, b = self->arg[1]->value;
  const Index *base = &self->ref->base;
  if (block->n == 1)
    machine->sums[index_get(base, block->first)] += scalar_chain(*a.at, *b.at);
  else if (index_is_constant(base))
    machine->sums[base->first] += sum_products(
        self->detail, block->n, element_of(a, 0), element_of(b, 0));
  else
    run_general(self, block, machine);
}

static bool shape(Instruction *self, int instance) {
  self->shape = ref_shape(self->ref, instance);
  const int cells = shape_size(self->shape);
  const int a = shape_size(self->arg[self->arity - 2]->shape);
  const int b = shape_size(self->arg[self->arity - 1]->shape);
  const int size = a == 1 ? b : a;
  return (b == 1 || b == size) && (size == 1 || cells == 1 || size == cells);
}

static void bind(Instruction *self, const Program *program, int instance) {
  bind_layout(self, program, instance);
  const bool is_scalar = self->arity == 2 && self->ref->n_axes == 0 &&
                         shape_size(self->arg[0]->shape) == 1 &&
                         shape_size(self->arg[1]->shape) == 1;
  self->run = is_scalar ? run_scalar : run_general;
}

bool resolve_accumulate(Instruction *instruction) {
  static const Operation operation = {OP_STORE, shape, bind};
  if (!instruction->ref ||
      instruction->arity != instruction->ref->n_choices + 2)
    return false;
  instruction->operation = &operation;
  instruction->is_result = true;
  instruction->kernel = elementwise_find("chain")->kernel;
  instruction->detail = vector_helpers();
  return true;
}
