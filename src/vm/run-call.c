// Calls to users' functions. The last operand only lends the result its shape.
#include <string.h>

#include "vm/call.h"
#include "vm/operations.h"

typedef struct {
  UserOperand operand[MOST_USER_OPERANDS];
  Buffer room[MOST_USER_OPERANDS], result;
} CallRoom;

// A Shape folds the later extents together, but the slice that an array came
// from still has them.
static const Ref *source_slice(const Instruction *instruction) {
  if (instruction->operation->kind == OP_LOAD) return instruction->ref;
  for (int k = instruction->arity - 1; k >= 0; k--)
    if (instruction->arg[k]->shape.rank == instruction->shape.rank)
      return source_slice(instruction->arg[k]);
  return NULL;
}

// Adds or drops extents of 1 to reach `rank`; false if that cannot be done.
static bool fit_extents(const Instruction *operand, int rank, int instance,
                        int *extent) {
  const Shape shape = operand->shape;
  const Ref *slice = shape.rank > 2 ? source_slice(operand) : NULL;
  if (shape.rank > 2 && !slice) return false;
  int kept = 0;
  for (int k = 0, spare = shape.rank - rank; k < shape.rank; k++) {
    const int size = slice    ? index_get(&slice->axis[k].extent, instance)
                     : k == 0 ? shape.rows
                              : shape.cols;
    if (spare > 0 && size == 1)
      spare--;
    else if (kept == rank)
      return false;
    else
      extent[kept++] = size;
  }
  while (kept < rank) extent[kept++] = 1;
  return true;
}

static void run(Instruction *self, const Block *block, Machine *machine) {
  const UserFunction *function = self->detail;
  CallRoom *room = self->memory;
  const int n_operands = self->arity - 1;
  bool by_lane = self->operation->kind == OP_RANDOM;
  for (int k = 0; k < n_operands; k++) by_lane |= self->arg[k]->value.step;
  const int n = by_lane ? block->n : 1;
  UserCall call = {room->operand, room->result.at, shape_size(self->shape),
                   &machine->rng};
  publish(self, n);
  for (int l = 0; l < n; l++) {
    for (int k = 0; k < n_operands; k++)
      room->operand[k].at = value_of_lane(
          self->arg[k]->value, room->operand[k].size, l, room->room[k].at);
    machine->halted |= !function->call(function, &call);
    for (int e = 0; e < call.size; e++) self->out[e * n + l] = call.out[e];
  }
}

static bool shape(Instruction *self, int instance) {
  const UserFunction *function = self->detail;
  int extent[MOST_USER_DIMS];
  self->shape = self->arg[self->arity - 1]->shape;
  for (int k = 0; k < self->arity - 1; k++)
    if (!fit_extents(self->arg[k], function->ranks[k + 1], instance, extent))
      return false;
  return true;
}

static void bind(Instruction *self, const Program *program, int instance) {
  const UserFunction *function = self->detail;
  Pool *pool = program->workspace->pool;
  if (!self->memory) self->memory = POOL_NEW(pool, CallRoom, 1);
  CallRoom *room = self->memory;
  buffer_reserve(&room->result, pool, (size_t)shape_size(self->shape));
  for (int k = 0; k < self->arity - 1; k++) {
    UserOperand *operand = &room->operand[k];
    operand->size = shape_size(self->arg[k]->shape);
    fit_extents(self->arg[k], function->ranks[k + 1], instance,
                operand->extent);
    buffer_reserve(&room->room[k], pool, (size_t)operand->size);
  }
  self->run = run;
}

// The reader of the program has put the function in `detail`.
bool resolve_call(Instruction *instruction) {
  static const Operation pure = {OP_PURE, shape, bind};
  static const Operation random = {OP_RANDOM, shape, bind};
  if (!instruction->detail || instruction->arity > MOST_USER_OPERANDS + 1)
    return false;
  instruction->operation =
      strncmp(instruction->name, "call_random:", 12) == 0 ? &random : &pure;
  return true;
}
