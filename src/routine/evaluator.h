// The evaluator's loop, with whichever operations its includer has defined.
#ifndef LITHE_ROUTINE_EVALUATOR_H
#define LITHE_ROUTINE_EVALUATOR_H

#include <string.h>

#include "routine/routine.h"

#define NUMBER_OPERATION(name, a, b, c, d) OPERATION_##name,

typedef enum { ROUTINE_OPERATIONS(NUMBER_OPERATION) OPERATION_call } Opcode;

#define REAL(k) slot[command->operand[k]].real
#define WHOLE(k) slot[command->operand[k]].whole
#define ARRAY(k) slot[command->operand[k]].array
#define NUMBER(k) command->operand[k]
#define LABEL(k) command->operand[k]
#define NONE(k) 0
#define FAIL return routine->line[command - code]
#define GO(label)                                                              \
  {                                                                            \
    command = code + (label);                                                  \
    continue;                                                                  \
  }
#define RUN_OPERATION(name, a, b, c, d)                                        \
  case OPERATION_##name: {                                                     \
    OP_##name(a(0), b(1), c(2), d(3)) command++;                               \
    continue;                                                                  \
  }

static inline int evaluate(const Routine *routine, Runtime *runtime, Slot *io,
                           Array *frame, void *const *link) {
  // The second half holds the operands of one call at a time.
  Slot slot[2 * routine->n_registers];
  Slot *passed = slot + routine->n_registers;
  memcpy(slot, routine->initial, (size_t)routine->n_registers * sizeof(Slot));
  const Command *code = routine->code;
  ptrdiff_t fuel = LOOPS_BETWEEN_POLLS;
  for (const Command *command = code;;) {
    switch ((Opcode)command->op) {
      ROUTINE_OPERATIONS(RUN_OPERATION)
    case OPERATION_call: {
      const int *from = routine->call_registers + NUMBER(1);
      for (int k = 0; k < NUMBER(2); k++) passed[k] = slot[from[k]];
      CALL(NUMBER(0), passed)
      for (int k = 0; k < NUMBER(3); k++) slot[from[k]] = passed[k];
      command++;
      continue;
    }
    }
  }
}

#endif
