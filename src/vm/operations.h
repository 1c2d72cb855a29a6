// The kinds of operation that an instruction can have.
#ifndef LITHE_VM_OPERATIONS_H
#define LITHE_VM_OPERATIONS_H

#include "vm/cursor.h"

// Each is false unless it knows the instruction's name and arity.
bool resolve_memory(Instruction *instruction);
bool resolve_accumulate(Instruction *instruction);
bool resolve_call(Instruction *instruction);
bool resolve_inprod(Instruction *instruction);
bool resolve_categorical(Instruction *instruction);
bool resolve_reduction(Instruction *instruction);
bool resolve_elementwise(Instruction *instruction);
bool resolve_dense(Instruction *instruction);

// Subsetting and joining of computed arrays; NULL if the name is unknown.
const DenseOp *subset_find(const char *name);

// Equal shapes, or equally long vectors, rows and columns.
static inline bool shapes_conform(Shape a, Shape b) {
  const bool both_flat =
      (a.rows == 1 || a.cols == 1) && (b.rows == 1 || b.cols == 1);
  return shape_size(a) == shape_size(b) && (a.rows == b.rows || both_flat);
}

// True if some operand differs among the lanes.
static inline bool has_varying_operand(const Instruction *instruction) {
  int steps = 0;
  for (int k = 0; k < instruction->arity; k++)
    steps |= instruction->arg[k]->value.step;
  return steps != 0;
}

// Declares that `out` holds the result, for `n` lanes or for one that all
// share.
static inline void publish(Instruction *instruction, int n) {
  instruction->value = (Value){instruction->out, n > 1, n};
}

#endif
