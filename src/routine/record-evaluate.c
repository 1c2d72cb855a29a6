// Records a routine's commands where there is no C compiler.
#include "lithe/record.h"
#include "routine/evaluator.h"
#include "routine/record.h"

int record_evaluate(const Routine *routine, Runtime *runtime, Slot *io,
                    Array *frame) {
  return evaluate(routine, runtime, io, frame, routine->twin->link);
}
