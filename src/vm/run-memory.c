// Literals, loads and stores.
#include <math.h>
#include <string.h>

#include "vm/cells.h"

static void load_shared_scalar(Instruction *self, const Block *block,
                               Machine *machine) {
  (void)block;
  self->value = (Value){machine->store + self->ref->base.first, 0, 1};
}

static void load_scalar(Instruction *self, const Block *block,
                        Machine *machine) {
  const Index *base = &self->ref->base;
  const double *store = machine->store;
  int step = 0;
  if (block->n == 1 || is_regular(base, block, &step)) {
    self->value = (Value){store + index_get(base, block->first), step, 1};
    return;
  }
  const int n = block->n;
  const int *list = block->list;
  const int *at = base->at;
  const double *origin = store + base->first;
  const ptrdiff_t spacing = base->step;
  double *out = self->out;
  if (at && list) {
    UNROLL for (int l = 0; l < n; l++) out[l] = store[at[list[l]]];
  } else if (at) {
    at += block->first;
    UNROLL for (int l = 0; l < n; l++) out[l] = store[at[l]];
  } else if (list) {
    UNROLL for (int l = 0; l < n; l++) out[l] = origin[list[l] * spacing];
  } else {
    origin += block->first * spacing;
    UNROLL for (int l = 0; l < n; l++) out[l] = origin[l * spacing];
  }
  publish(self, n);
}

// Points at the store instead of copying, where the layout allows it.
static bool view_slice(Instruction *self, const Block *block,
                       const double *store) {
  const Layout *layout = self->memory;
  const Index *base = &self->ref->base;
  int step = 0;
  if (layout->spacing == 0 || !is_regular(base, block, &step)) return false;
  if (step == 0 && layout->spacing != 1) return false;
  self->value =
      (Value){store + index_get(base, block->first), step, layout->spacing};
  return true;
}

static void load_general(Instruction *self, const Block *block,
                         Machine *machine) {
  const Ref *ref = self->ref;
  const double *store = machine->store;
  const bool listed = lists_cells_by_instance(ref);
  if (!listed && self->arity == 0 && view_slice(self, block, store)) return;

  int step = 0;
  const bool same = !listed && !has_varying_operand(self) &&
                    is_regular(&ref->base, block, &step) && step == 0;
  const Block lanes = same ? (Block){1, block->first, NULL} : *block;
  int cell[BLOCK_LANES];
  find_bases(&ref->base, &lanes, cell);
  const bool all_chosen = apply_choices(self, &lanes, machine, cell);

  const int n = lanes.n;
  const int size = shape_size(self->shape);
  const int *offset = ((const Layout *)self->memory)->offset;
  double *out = self->out;
  if (listed || n == 1) {
    for (int l = 0; l < n; l++) {
      if (listed) lay_out(self, block_instance(block, l));
      for (int e = 0; e < size; e++)
        out[e * n + l] = cell[l] == NO_CELL ? NAN : store[cell[l] + offset[e]];
    }
  } else if (all_chosen) {
    for (int e = 0; e < size; e++, out += n) {
      const double *element = store + offset[e];
      UNROLL for (int l = 0; l < n; l++) out[l] = element[cell[l]];
    }
  } else {
    for (int e = 0; e < size; e++, out += n)
      for (int l = 0; l < n; l++)
        out[l] = cell[l] == NO_CELL ? NAN : store[cell[l] + offset[e]];
  }
  publish(self, n);
}

// `x[k]`, where only the one random index differs among instances.
static void load_chosen(Instruction *self, const Block *block,
                        Machine *machine) {
  const VectorHelpers *vector = self->detail;
  const Value index = self->arg[0]->value;
  const Axis *choice = self->ref->choice;
  const int n = index.step ? block->n : 1;
  publish(self, n);
  if (!vector->select(n, self->out, machine->store + self->ref->base.first,
                      choice->stride, choice->extent.first, index.at))
    load_general(self, block, machine);
}

static void store_scalar(Instruction *self, const Block *block,
                         Machine *machine) {
  const Value value = self->arg[0]->value;
  const Index *base = &self->ref->base;
  int step = 0;
  if (block->n == 1) {
    machine->store[index_get(base, block->first)] = value.at[0];
  } else if (value.step == 1 && is_regular(base, block, &step)) {
    memmove(machine->store + index_get(base, block->first), value.at,
            (size_t)block->n * sizeof(double));
  } else {
    int cell[BLOCK_LANES];
    find_bases(base, block, cell);
    for (int l = 0; l < block->n; l++)
      machine->store[cell[l]] = value.at[l * value.step];
  }
}

static void store_slice(Instruction *self, const Block *block,
                        Machine *machine) {
  const Value value = self->arg[0]->value;
  const Layout *layout = self->memory;
  const int size = shape_size(self->arg[0]->shape);
  const int n = block->n;
  int cell[BLOCK_LANES];
  int step = 0;
  find_bases(&self->ref->base, block, cell);
  double *first =
      machine->store + index_get(&self->ref->base, block_instance(block, 0));
  if (n == 1 && layout->spacing == 1) {
    memmove(first, value.at, (size_t)size * sizeof(double));
  } else if (value.step == 1 && is_regular(&self->ref->base, block, &step)) {
    for (int e = 0; e < size; e++)
      memmove(first + layout->offset[e], value.at + (ptrdiff_t)e * value.stride,
              (size_t)n * sizeof(double));
  } else {
    for (int e = 0; e < size; e++)
      for (int l = 0; l < n; l++)
        machine->store[cell[l] + layout->offset[e]] = value_get(value, e, l);
  }
}

static void bind_load(Instruction *self, const Program *program, int instance) {
  const Ref *ref = self->ref;
  if (ref->n_axes + ref->n_choices == 0) {
    self->run = ref->shared ? load_shared_scalar : load_scalar;
    return;
  }
  bind_layout(self, program, instance);
  if (!self->detail) self->detail = vector_helpers();
  const bool is_choice = ref->shared && ref->n_axes == 0 && ref->n_choices == 1;
  self->run = is_choice ? load_chosen : load_general;
}

static void bind_store(Instruction *self, const Program *program,
                       int instance) {
  if (self->ref->n_axes > 0) bind_layout(self, program, instance);
  self->run = self->ref->n_axes > 0 ? store_slice : store_scalar;
}

static void run_nothing(Instruction *self, const Block *block,
                        Machine *machine) {
  (void)self, (void)block, (void)machine;
}

static void bind_literal(Instruction *self, const Program *program,
                         int instance) {
  (void)program, (void)instance;
  self->out[0] = self->literal;
  publish(self, 1);
  self->run = run_nothing;
}

static bool literal_shape(Instruction *self, int instance) {
  (void)instance;
  self->shape = (Shape){0, 1, 1};
  return true;
}

static bool load_shape(Instruction *self, int instance) {
  self->shape = ref_shape(self->ref, instance);
  for (int k = 0; k < self->arity; k++)
    if (shape_size(self->arg[k]->shape) != 1) return false;
  return true;
}

static bool store_shape(Instruction *self, int instance) {
  self->shape = (Shape){0, 1, 1};
  return shapes_conform(ref_shape(self->ref, instance), self->arg[0]->shape);
}

bool resolve_memory(Instruction *instruction) {
  static const Operation literal = {OP_LITERAL, literal_shape, bind_literal};
  static const Operation load = {OP_LOAD, load_shape, bind_load};
  static const Operation store = {OP_STORE, store_shape, bind_store};
  const char *name = instruction->name;
  const Ref *ref = instruction->ref;
  if (strcmp(name, "literal") == 0) instruction->operation = &literal;
  if (ref && strcmp(name, "load") == 0 && instruction->arity == ref->n_choices)
    instruction->operation = &load;
  if (ref && strcmp(name, "store") == 0 && instruction->arity == 1) {
    instruction->operation = &store;
    instruction->is_result = true;
  }
  return instruction->operation != NULL;
}
