// Calls to users' functions, and their derivatives. After the function's own
// operands comes one that only lends the result its shape, and then these:
//
//   call, call_random  none
//   call_taped         none; it keeps the gradient of its one number
//   call_back          weights; it keeps the gradient of the weighted sum
//   call_curve         weights, and a direction for one operand; it gives the
//                      result's rate of change, and keeps the gradient's
//   call_part          weights, and one of those three calls; it gives one
//                      operand's part of what that call has kept
//
// The literal has a bit for each active operand, and above those the number of
// the one operand.
#include <string.h>

#include "vm/call.h"
#include "vm/operations.h"

typedef struct {
  UserOperand operand[MOST_USER_OPERANDS];
  Buffer room[MOST_USER_OPERANDS], result, weight, direction;
  Buffer kept; // `n_inputs` for each of `n_lanes`
  int n_inputs, n_lanes;
} CallRoom;

typedef enum { CALL_PLAIN, CALL_TAPED, CALL_BACK, CALL_CURVE } CallKind;

typedef struct {
  Operation operation;
  const char *prefix;
  CallKind kind;
  int n_extras; // operands after the function's own
} CallOperation;

static CallKind kind_of(const Instruction *call) {
  return ((const CallOperation *)call->operation)->kind;
}

static int count_operands(const Instruction *call) {
  return call->arity - ((const CallOperation *)call->operation)->n_extras;
}

static uint32_t active_operands(const Instruction *call) {
  return (uint32_t)(uint64_t)call->literal;
}

static int chosen_operand(const Instruction *call) {
  return (int)((uint64_t)call->literal >> MOST_USER_OPERANDS);
}

static int count_inputs_before(const Instruction *call, int operand) {
  int count = 0;
  for (int k = 0; k < operand; k++)
    if (active_operands(call) >> k & 1)
      count += shape_size(call->arg[k]->shape);
  return count;
}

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

static UserDerivative derivative_of_lane(const Instruction *self, int lane) {
  static const double one = 1;
  const CallRoom *room = self->memory;
  Instruction *const *extra = self->arg + count_operands(self);
  UserDerivative derivative = {.active = active_operands(self),
                               .weight = &one,
                               .out = room->kept.at +
                                      (ptrdiff_t)lane * room->n_inputs,
                               .size = room->n_inputs};
  if (kind_of(self) >= CALL_BACK)
    derivative.weight = value_of_lane(extra[1]->value, shape_size(self->shape),
                                      lane, room->weight.at);
  if (kind_of(self) == CALL_CURVE) {
    const int size = shape_size(extra[2]->shape);
    derivative.along = (Direction){
        value_of_lane(extra[2]->value, size, lane, room->direction.at),
        count_inputs_before(self, chosen_operand(self)), size};
  }
  return derivative;
}

static void run(Instruction *self, const Block *block, Machine *machine) {
  const UserFunction *function = self->detail;
  CallRoom *room = self->memory;
  const int n_operands = count_operands(self);
  bool by_lane = self->operation->kind == OP_RANDOM;
  for (int k = 0; k < self->arity; k++)
    by_lane |= k != n_operands && self->arg[k]->value.step;
  const int n = room->n_lanes = by_lane ? block->n : 1;
  UserDerivative derivative;
  const UserCall call = {room->operand, room->result.at,
                         shape_size(self->shape), &machine->rng,
                         kind_of(self) == CALL_PLAIN ? NULL : &derivative};
  publish(self, n);
  for (int l = 0; l < n; l++) {
    for (int k = 0; k < n_operands; k++)
      room->operand[k].at = value_of_lane(
          self->arg[k]->value, room->operand[k].size, l, room->room[k].at);
    if (call.derivative) derivative = derivative_of_lane(self, l);
    machine->halted |= !function->call(function, &call);
    for (int e = 0; e < call.size; e++) self->out[e * n + l] = call.out[e];
  }
}

static bool shape(Instruction *self, int instance) {
  const UserFunction *function = self->detail;
  const int n_operands = count_operands(self);
  int extent[MOST_USER_DIMS];
  self->shape = self->arg[n_operands]->shape;
  for (int k = 0; k < n_operands; k++)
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
  for (int k = 0; k < count_operands(self); k++) {
    UserOperand *operand = &room->operand[k];
    operand->size = shape_size(self->arg[k]->shape);
    fit_extents(self->arg[k], function->ranks[k + 1], instance,
                operand->extent);
    buffer_reserve(&room->room[k], pool, (size_t)operand->size);
  }
  self->run = run;
  if (kind_of(self) == CALL_PLAIN) return;
  room->n_inputs = count_inputs_before(self, count_operands(self));
  buffer_reserve(&room->weight, pool, (size_t)shape_size(self->shape));
  buffer_reserve(&room->direction, pool, (size_t)room->n_inputs);
  buffer_reserve(&room->kept, pool,
                 (size_t)room->n_inputs * (size_t)program->block_lanes);
}

static void run_part(Instruction *self, const Block *block, Machine *machine) {
  (void)block, (void)machine;
  const CallRoom *room = self->arg[self->arity - 1]->memory;
  const double *kept =
      room->kept.at + count_inputs_before(self, chosen_operand(self));
  const int n = room->n_lanes, size = shape_size(self->shape);
  publish(self, n);
  for (int l = 0; l < n; l++, kept += room->n_inputs)
    for (int e = 0; e < size; e++) self->out[e * n + l] = kept[e];
}

static bool shape_part(Instruction *self, int instance) {
  (void)instance;
  self->shape = self->arg[chosen_operand(self)]->shape;
  return true;
}

static void bind_part(Instruction *self, const Program *program, int instance) {
  (void)program, (void)instance;
  self->run = run_part;
}

// The reader of the program has put the function in `detail`.
bool resolve_call(Instruction *instruction) {
  static const CallOperation calls[] = {
      {{OP_PURE, shape, bind}, "call:", CALL_PLAIN, 1},
      {{OP_RANDOM, shape, bind}, "call_random:", CALL_PLAIN, 1},
      {{OP_PURE, shape, bind}, "call_taped:", CALL_TAPED, 1},
      {{OP_PURE, shape, bind}, "call_back:", CALL_BACK, 2},
      {{OP_PURE, shape, bind}, "call_curve:", CALL_CURVE, 3},
      {{OP_PURE, shape_part, bind_part}, "call_part:", CALL_PLAIN, 3}};
  if (!instruction->detail) return false;
  for (size_t k = 0; k < sizeof calls / sizeof *calls; k++) {
    if (strncmp(instruction->name, calls[k].prefix, strlen(calls[k].prefix)) !=
        0)
      continue;
    instruction->operation = &calls[k].operation;
    return count_operands(instruction) <= MOST_USER_OPERANDS;
  }
  return false;
}
