// A routine: one nimbleFunction, or one method of one object, ready to call.
#ifndef LITHE_ROUTINE_ROUTINE_H
#define LITHE_ROUTINE_ROUTINE_H

#include "routine/runtime.h"
#include "vm/call.h"

// Five integers of R's table. A call's operands are its link, where its
// registers start in `call_registers`, their number, and how many are results.
typedef struct {
  int op;
  int operand[4];
} Command;

// The arrays of one activation. They keep their memory for the next.
struct Frame {
  Routine *routine;
  Frame *deeper, **place; // the routine's next frame, and what points to this
  Frame *caller;
  Array array[];
};

// A member of an object: a number or an array that R's copy follows.
typedef struct {
  Array array;
  double number;
  int type, rank;
  void *env, *symbol; // R's; `env` is R's NULL for a constant
} Member;

typedef struct Twin Twin;

struct Routine {
  Callee callee;
  Body *native; // NULL to use the evaluator
  const Command *code;
  const int *line; // by instruction, from 1
  const char **line_text;
  const int *call_registers;
  int n_registers, n_arrays;
  const Slot *initial; // by register
  void **link;
  Frame *frames, **next_frame;
  int n_written;
  Member **written;
  bool is_listed; // in the session's `wrote`
  Routine *next_listed;
  Array result; // for callers that have nowhere to keep an array
  Twin *twin;   // the form that records, made when it is first needed
  bool (*make_twin)(Routine *routine);
};

void routine_prepare(Routine *routine);
// Notes that R's copies of the routine's members are out of date.
void routine_note_writes(Routine *routine, Session *session);
// Ends the activations that began after `kept`.
void routine_unwind(Session *session, const Frame *kept);
// Frees the arrays of more than `size` elements in frames that are not in use.
void routine_trim(Routine *routine, ptrdiff_t size);
void routine_free(Routine *routine);

// The evaluator: a Body but for its first parameter.
int routine_evaluate(const Routine *routine, Runtime *runtime, Slot *io,
                     Array *frame);

// The names of the operations by number, the last being "call".
extern const char *const operation_names[];
extern const int n_operations;

// The routine as model code calls it. `ranks` are those of its result and then
// of its `n_arguments`.
UserFunction *routine_for_model(Routine *routine, Session *session,
                                const int *ranks, int n_arguments, Pool *pool);

#endif
