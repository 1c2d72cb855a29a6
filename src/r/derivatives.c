// The value, Jacobian and Hessians of a routine, for `nimDerivs()`.
#include <string.h>

#include "r/entries.h"
#include "r/links.h"
#include "routine/record.h"

typedef enum { ANSWER_VALUE, ANSWER_JACOBIAN, ANSWER_HESSIAN } Answer;

typedef struct {
  Callee callee;
  LinkedRoutine *linked;
  Array *view;           // of each argument
  const int *parameters; // as leaf codes
  int n_arguments, result_rank, order;
  const int *wrt; // rising positions among all the arguments' elements, from 0
  int n_inputs;
  SEXP parts;
} Request;

// Points the arguments at copies, in which the inputs are active.
static bool activate(const Request *request, Arena *arena, Slot *argument) {
  ptrdiff_t size = 0;
  for (int k = 0; k < request->n_arguments; k++) size += request->view[k].size;
  double *copy = arena_inputs(arena, size);
  if (!copy) return false;
  double *next = copy;
  for (int k = 0; k < request->n_arguments; k++) {
    Array *view = &request->view[k];
    for (ptrdiff_t i = 0; i < view->size; i++) next[i] = view->at[i];
    view->at = next;
    next += view->size;
  }
  for (int i = 0; i < request->n_inputs; i++)
    copy[request->wrt[i]] =
        tape_active(tape_new(&arena->tape, copy[request->wrt[i]]));
  for (int k = 0; k < request->n_arguments; k++)
    if (request->parameters[2 * k + 1] == 0)
      argument[k].real = request->view[k].at[0];
  return true;
}

static double *new_part(const Request *request, Answer part, R_xlen_t size) {
  return REAL(
      SET_VECTOR_ELT(request->parts, part, Rf_allocVector(REALSXP, size)));
}

// The Jacobian is by input and then by result.
static bool sweep(const Request *request, Arena *arena, const double *result,
                  ptrdiff_t size) {
  const double one = 1;
  const ptrdiff_t n = request->n_inputs;
  const size_t bytes = (size_t)n * sizeof(double);
  double *value = new_part(request, ANSWER_VALUE, size);
  double *jacobian = new_part(request, ANSWER_JACOBIAN, size * n);
  double *hessian =
      new_part(request, ANSWER_HESSIAN, request->order == 2 ? size * n * n : 0);
  for (ptrdiff_t r = 0; r < size; r++) {
    value[r] = tape_value(&arena->tape, result[r]);
    if (n == 0) continue;
    const double *gradient = tape_gradient(arena, 1, result + r, &one);
    if (!gradient) return false;
    memcpy(jacobian + r * n, gradient, bytes);
    for (int i = 0; request->order == 2 && i < n; i++) {
      const double *column = tape_curvature(arena, i, 1, &one);
      if (!column || !spend(&the_session()->runtime, arena->tape.n_edges))
        return false;
      memcpy(hessian + (r * n + i) * n, column, bytes);
    }
    if (!spend(&the_session()->runtime, arena->tape.n_edges)) return false;
  }
  return true;
}

static bool differentiate(Callee *self, Runtime *runtime, Slot *io) {
  const Request *request = (Request *)self;
  Session *session = session_of(runtime);
  Callee *callee = request->linked->callee;
  Arena *arena = recording_open(session, request->order == 2);
  if (!arena) return false;
  if (activate(request, arena, io + 1) && callee->run(callee, runtime, io)) {
    const bool is_array = request->result_rank > 0;
    sweep(request, arena, is_array ? io[0].array->at : &io[0].real,
          is_array ? io[0].array->size : 1);
  }
  return recording_close(session);
}

// R has checked that the arguments fit, and that the result is numbers.
SEXP r_routine_derivatives(SEXP pointer, SEXP arguments, SEXP wrt, SEXP order) {
  LinkedRoutine *linked = routine_of(pointer);
  const int n = Rf_length(arguments);
  Slot io[n + 1];
  Array view[n + 1];
  SEXP kept = PROTECT(Rf_allocVector(VECSXP, n));
  if (!lend_arguments(linked, arguments, kept, io + 1, view))
    Rf_error("the arguments do not fit");
  io[0].array = &linked->routine.result;
  Request request = {.callee = {differentiate},
                     .linked = linked,
                     .view = view,
                     .parameters = INTEGER(field(linked->spec, "parameters")),
                     .n_arguments = n,
                     .result_rank = INTEGER(field(linked->spec, "results"))[1],
                     .order = Rf_asInteger(order),
                     .wrt = INTEGER(wrt),
                     .n_inputs = Rf_length(wrt),
                     .parts =
                         PROTECT(Rf_allocVector(VECSXP, ANSWER_HESSIAN + 1))};
  session_run(&request.callee, io);
  session_leave();
  UNPROTECT(2);
  return request.parts;
}
