#include "vm/operations.h"

bool instruction_resolve(Instruction *instruction) {
  return resolve_call(instruction) || resolve_memory(instruction) ||
         resolve_inprod(instruction) || resolve_categorical(instruction) ||
         resolve_reduction(instruction) || resolve_elementwise(instruction) ||
         resolve_dense(instruction) || resolve_accumulate(instruction);
}
