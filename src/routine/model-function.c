// A routine as model code calls it, and differentiates it.
#include <math.h>
#include <string.h>

#include "routine/record.h"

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
  if (!routine->callee.run(&routine->callee, runtime, io)) return false;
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

static bool is_active(const UserDerivative *derivative, int k) {
  return derivative->active >> k & 1;
}

// Records the call, leaving active numbers in its `out`.
static bool record_call(const ModelFunction *function, const UserCall *call,
                        Arena *arena) {
  const UserDerivative *derivative = call->derivative;
  UserOperand operand[MOST_USER_OPERANDS];
  double *input = arena_inputs(arena, derivative->size);
  if (!input) return false;
  for (int k = 0; k < function->n_arguments; k++) {
    operand[k] = call->operand[k];
    if (!is_active(derivative, k)) continue;
    operand[k].at = input;
    for (int e = 0; e < operand[k].size; e++)
      *input++ = tape_active(tape_new(&arena->tape, call->operand[k].at[e]));
  }
  UserCall recorded = *call;
  recorded.operand = operand;
  return call_with(function, &recorded) && !arena->is_full;
}

static bool sweep(const UserCall *call, Arena *arena) {
  const UserDerivative *derivative = call->derivative;
  const Direction along = derivative->along;
  const double *found =
      tape_gradient(arena, call->size, call->out, derivative->weight);
  if (found && along.at)
    found = tape_curvature(arena, along.first, along.size, along.at);
  if (!found) return false;
  memcpy(derivative->out, found, (size_t)derivative->size * sizeof(double));
  for (int e = 0; e < call->size; e++)
    call->out[e] = along.at ? tape_tangent(arena, call->out[e])
                            : tape_value(&arena->tape, call->out[e]);
  return true;
}

static bool differentiate(const ModelFunction *function, const UserCall *call) {
  Session *session = function->session;
  Arena *arena = recording_open(session, call->derivative->along.at != NULL);
  if (!arena) return false;
  const bool done = record_call(function, call, arena) && sweep(call, arena);
  return recording_close(session) && done;
}

static bool call_from_model(const UserFunction *self, const UserCall *call) {
  const ModelFunction *function = (const ModelFunction *)self;
  Session *session = function->session;
  Rng *const rng = session->rng;
  const bool in_model = session->runtime.in_model;
  session->rng = call->rng;
  session->runtime.in_model = true;
  const bool done = !session->failure.fault &&
                    (call->derivative ? differentiate(function, call)
                                      : call_with(function, call));
  session->rng = rng;
  session->runtime.in_model = in_model;
  if (done) return true;
  for (int e = 0; e < call->size; e++) call->out[e] = NAN;
  for (int e = 0; call->derivative && e < call->derivative->size; e++)
    call->derivative->out[e] = NAN;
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
