// Runs a routine's commands where there is no C compiler.
#include "routine/evaluator.h"

#define NAME_OPERATION(name, a, b, c, d) #name,

const char *const operation_names[] = {
    ROUTINE_OPERATIONS(NAME_OPERATION) "call"};
const int n_operations = OPERATION_call + 1;

int routine_evaluate(const Routine *routine, Runtime *runtime, Slot *io,
                     Array *frame) {
  return evaluate(routine, runtime, io, frame, routine->link);
}
