// Dense operations, run one lane at a time.
#include <string.h>

#include "vm/operations.h"

// Two, so that a rejected proposal finds the former result still there.
enum { REMEMBERED = 2 };

typedef struct {
  Buffer operand, result;
  bool filled;
} Memo;

typedef struct {
  Buffer operand[MAX_OPERANDS], result, work;
  Memo memo[REMEMBERED];
  int newest;
} DenseRoom;

static size_t size_of(const Instruction *instruction) {
  return (size_t)shape_size(instruction->shape);
}

static bool is_remembered(const DenseOp *op) {
  return op->kind == DENSE_COSTLY && op->arity == 1;
}

static const double *recall_or_run(const DenseOp *op, DenseRoom *room,
                                   DenseCall call) {
  const size_t bytes = (size_t)shape_size(call.arg[0].shape) * sizeof(double);
  for (int m = 0; m < REMEMBERED; m++) {
    const Memo *memo = &room->memo[m];
    if (memo->filled && memcmp(memo->operand.at, call.arg[0].at, bytes) == 0) {
      room->newest = m;
      return memo->result.at;
    }
  }
  room->newest = (room->newest + 1) % REMEMBERED;
  Memo *memo = &room->memo[room->newest];
  memcpy(memo->operand.at, call.arg[0].at, bytes);
  memo->filled = true;
  call.out = memo->result.at;
  op->run(&call);
  return call.out;
}

static void run(Instruction *self, const Block *block, Machine *machine) {
  const DenseOp *op = self->detail;
  DenseRoom *room = self->memory;
  const bool by_lane = op->kind == DENSE_RANDOM || has_varying_operand(self);
  const int n = by_lane ? block->n : 1;
  const int size = shape_size(self->shape);
  const int arity = self->arity;
  Dense arg[MAX_OPERANDS];
  const DenseCall call = {n == 1 ? self->out : room->result.at, self->shape,
                          arg, room->work.at, &machine->rng};
  publish(self, n);
  for (int l = 0; l < n; l++) {
    for (int k = 0; k < arity; k++) {
      const Instruction *operand = self->arg[k];
      arg[k] = (Dense){value_of_lane(operand->value, shape_size(operand->shape),
                                     l, room->operand[k].at),
                       operand->shape};
    }
    const double *result = call.out;
    if (arity == 1 && is_remembered(op))
      result = recall_or_run(op, room, call);
    else
      op->run(&call);
    if (n == 1)
      self->value.at = result;
    else
      for (int e = 0; e < size; e++) self->out[e * n + l] = result[e];
  }
}

static void collect_shapes(const Instruction *self, Shape *shapes) {
  for (int k = 0; k < self->arity; k++) shapes[k] = self->arg[k]->shape;
}

static bool dense_shape(Instruction *self, int instance) {
  (void)instance;
  Shape shapes[MAX_OPERANDS];
  collect_shapes(self, shapes);
  return ((const DenseOp *)self->detail)->shape(shapes, &self->shape);
}

static void bind(Instruction *self, const Program *program, int instance) {
  (void)instance;
  const DenseOp *op = self->detail;
  // Shared operands keep their shapes, and their result may be in a memo.
  if (self->run && self->stage < STAGE_COLUMN) return;
  Pool *pool = program->workspace->pool;
  if (!self->memory) self->memory = POOL_NEW(pool, DenseRoom, 1);
  DenseRoom *room = self->memory;
  Shape shapes[MAX_OPERANDS];
  collect_shapes(self, shapes);
  buffer_reserve(&room->work, pool, op->work_size ? op->work_size(shapes) : 0);
  buffer_reserve(&room->result, pool, size_of(self));
  for (int k = 0; k < self->arity; k++)
    buffer_reserve(&room->operand[k], pool, size_of(self->arg[k]));
  for (int m = 0; m < REMEMBERED && is_remembered(op); m++) {
    room->memo[m].filled = false;
    buffer_reserve(&room->memo[m].operand, pool, size_of(self->arg[0]));
    buffer_reserve(&room->memo[m].result, pool, size_of(self));
  }
  self->run = run;
}

bool resolve_dense(Instruction *instruction) {
  static const Operation pure = {OP_PURE, dense_shape, bind};
  static const Operation random = {OP_RANDOM, dense_shape, bind};
  const DenseOp *op = dense_find(instruction->name);
  if (!op) op = subset_find(instruction->name);
  if (!op || op->arity != instruction->arity) return false;
  instruction->operation = op->kind == DENSE_RANDOM ? &random : &pure;
  instruction->detail = op;
  return true;
}
