// Routines while they are differentiated. A routine then runs as its twin, in
// which every link that could compute on an active number is replaced.
#ifndef LITHE_ROUTINE_RECORD_H
#define LITHE_ROUTINE_RECORD_H

#include "ad/tape-rule.h"
#include "ad/tape-sweep.h"
#include "routine/library.h"
#include "routine/model-access.h"
#include "routine/routine.h"

struct Twin {
  Body *native; // NULL to use the evaluator
  void **link;
  int n_stores;
  const Store **store; // those that it may write to
};

// Routines record from one of these until the other, which is false after a
// fault. No active number is left in a member or a model.
Arena *recording_open(Session *session, bool is_second_order);
bool recording_close(Session *session);

// Each is a Body but for its first parameter.
int record_routine(Routine *routine, Runtime *runtime, Slot *io, Array *frame);
int record_evaluate(const Routine *routine, Runtime *runtime, Slot *io,
                    Array *frame);

// Whether a member or a model holds an active number.
bool has_active_state(const Arena *arena);

// Notes that `subject` has no derivative, and returns false.
bool refuse_derivative(Runtime *runtime, const char *subject);

static inline bool any_active(const double *x, ptrdiff_t size) {
  for (ptrdiff_t i = 0; i < size; i++)
    if (tape_node(x[i])) return true;
  return false;
}

// The rules of one operation, made as they are needed.
typedef struct RuleBook RuleBook;
struct RuleBook {
  const char *name;
  Rule *rules;
  Rule *(*make)(const RuleBook *book, const RuleKey *key); // NULL on a fault
  void *owner;
};

const Rule *rule_for(RuleBook *book, const RuleKey *key);

// It starts with a Callee.
typedef struct RecordedFunction RecordedFunction;
RecordedFunction *recorded_function_new(ScalarFunction *plain, RuleBook *book,
                                        Pool *pool);
bool record_step(RecordedFunction *step, Runtime *runtime, int n, double *out,
                 const Lanes *arg);

// There is a book for each step.
Callee *recorded_map_new(const Callee *plain, RuleBook *books, Pool *pool);
Callee *recorded_dense_new(Callee *plain, RuleBook *book, Pool *pool);
Callee *recorded_summary_new(const Callee *plain, const char *name, Pool *pool);

// What a guard does with an active number in a slot.
typedef enum {
  GUARD_PASS,
  GUARD_DETACH_REAL,
  GUARD_DETACH_ARRAY,
  GUARD_REFUSE_REAL,
  GUARD_REFUSE_ARRAY
} GuardRole;

// Runs a callee that knows nothing of the tape. One that `reads_state` is also
// refused while that is active.
Callee *guard_new(Callee *plain, const char *subject, const int *role,
                  int n_slots, bool reads_state, Pool *pool);

#endif
