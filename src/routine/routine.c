#include "routine/routine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Bytes of C stack. The cost of a call is the evaluator's, which is the larger,
// so a recursion goes equally deep with or without native code.
enum { STACK_BUDGET = 1 << 22, STACK_BETWEEN_POLLS = 1 << 16, CALL_COST = 512 };

static int stack_cost(const Routine *routine) {
  return CALL_COST + 2 * routine->n_registers * (int)sizeof(Slot);
}

// The host's poll also checks how much stack is really left.
static bool has_stack_for(Session *session, int cost) {
  const int depth = session->depth + cost;
  if (depth > STACK_BUDGET)
    return fault(&session->runtime, FAULT_RECURSION, 0, 0);
  return depth / STACK_BETWEEN_POLLS == session->depth / STACK_BETWEEN_POLLS ||
         session->runtime.poll(&session->runtime);
}

static Frame *enter(Routine *routine, Session *session) {
  Frame **place = routine->next_frame;
  if (!*place) {
    *place =
        calloc(1, sizeof(Frame) + (size_t)routine->n_arrays * sizeof(Array));
    if (!*place) return NULL;
    (*place)->routine = routine;
    (*place)->place = place;
  }
  if (routine->n_written > 0 && !routine->is_listed) {
    routine->is_listed = true;
    routine->next_listed = session->wrote;
    session->wrote = routine;
  }
  Frame *frame = *place;
  frame->caller = session->running;
  session->running = frame;
  session->depth += stack_cost(routine);
  routine->next_frame = &frame->deeper;
  return frame;
}

void routine_unwind(Session *session, const Frame *kept) {
  for (; session->running != kept;
       session->running = session->running->caller) {
    Routine *routine = session->running->routine;
    routine->next_frame = session->running->place;
    session->depth -= stack_cost(routine);
  }
}

static bool run(Callee *self, Runtime *runtime, Slot *io) {
  Routine *routine = (Routine *)self;
  Session *session = session_of(runtime);
  if (!spend(runtime, 8) || !has_stack_for(session, stack_cost(routine)))
    return false;
  Frame *frame = enter(routine, session);
  if (!frame) return fault(runtime, FAULT_MEMORY, routine->n_arrays, 0);
  const int line =
      routine->native
          ? routine->native(runtime, io, frame->array, routine->link)
          : routine_evaluate(routine, runtime, io, frame->array);
  routine_unwind(session, frame->caller);
  if (line > 0 && !session->failure.line)
    session->failure.line = routine->line_text[line - 1];
  return line == 0;
}

void routine_prepare(Routine *routine) {
  routine->callee.run = run;
  routine->next_frame = &routine->frames;
}

void routine_trim(Routine *routine, ptrdiff_t size) {
  for (Frame *frame = *routine->next_frame; frame; frame = frame->deeper)
    for (int k = 0; k < routine->n_arrays; k++)
      if (frame->array[k].capacity > size) array_free(&frame->array[k]);
  if (routine->result.capacity > size) array_free(&routine->result);
}

void routine_free(Routine *routine) {
  routine->next_frame = &routine->frames;
  routine_trim(routine, 0);
  while (routine->frames) {
    Frame *deeper = routine->frames->deeper;
    free(routine->frames);
    routine->frames = deeper;
  }
}

typedef struct {
  UserFunction function;
  Routine *routine;
  Session *session;
  const int *ranks;
  int n_arguments;
} ModelFunction;

// A model is calculated before it has values, and samplers propose nonsense.
static bool is_due_to_missing_value(const Failure *failure) {
  return failure->fault == FAULT_MISSING_CONDITION ||
         ((failure->fault == FAULT_MISSING_INDEX ||
           failure->fault == FAULT_RANGE) &&
          isnan(failure->one + failure->other));
}

static bool call_with(const ModelFunction *function, const UserCall *call) {
  Array view[MOST_USER_OPERANDS];
  Slot io[MOST_USER_OPERANDS + 1];
  Routine *routine = function->routine;
  Runtime *runtime = &function->session->runtime;
  io[0].array = &routine->result;
  for (int k = 0; k < function->n_arguments; k++) {
    const UserOperand *operand = &call->operand[k];
    const int rank = function->ranks[k + 1];
    if (rank == 0) {
      io[k + 1].real = operand->at[0];
      continue;
    }
    io[k + 1].array = &view[k];
    view[k] = (Array){(double *)operand->at, operand->size, .rank = rank};
    for (int d = 0; d < rank; d++) view[k].dim[d] = operand->extent[d];
  }
  if (!run(&routine->callee, runtime, io)) return false;
  const bool is_scalar = function->ranks[0] == 0;
  const ptrdiff_t size = is_scalar ? 1 : routine->result.size;
  if (size != call->size) {
    fault(runtime, FAULT_RESULT_SIZE, size, call->size);
    function->session->failure.line = routine->line_text[0];
    return false;
  }
  memcpy(call->out, is_scalar ? &io[0].real : routine->result.at,
         (size_t)size * sizeof(double));
  return true;
}

static bool call_from_model(const UserFunction *self, const UserCall *call) {
  const ModelFunction *function = (const ModelFunction *)self;
  Session *session = function->session;
  Rng *const rng = session->rng;
  const bool in_model = session->runtime.in_model;
  session->rng = call->rng;
  session->runtime.in_model = true;
  const bool done = !session->failure.fault && call_with(function, call);
  session->rng = rng;
  session->runtime.in_model = in_model;
  if (done) return true;
  for (int e = 0; e < call->size; e++) call->out[e] = NAN;
  if (is_due_to_missing_value(&session->failure))
    session->failure = (Failure){0};
  return !session->failure.fault;
}

UserFunction *routine_for_model(Routine *routine, Session *session,
                                const int *ranks, int n_arguments, Pool *pool) {
  ModelFunction *function = POOL_NEW(pool, ModelFunction, 1);
  *function = (ModelFunction){
      {call_from_model, ranks}, routine, session, ranks, n_arguments};
  return &function->function;
}
