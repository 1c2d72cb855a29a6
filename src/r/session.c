#include "r/session.h"

#include <R_ext/Random.h>
#include <R_ext/Utils.h>
#include <limits.h>
#include <math.h>
#include <setjmp.h>
#include <string.h>

#include "routine/record.h"

static bool rng_is_open;
static SEXP unwind_token;

void session_open_rng(void) {
  if (!rng_is_open) GetRNGstate();
  rng_is_open = true;
}

static bool fits_integers(const double *x, ptrdiff_t size) {
  for (ptrdiff_t i = 0; i < size; i++)
    if (!isnan(x[i]) && (x[i] != floor(x[i]) || fabs(x[i]) > INT_MAX))
      return false;
  return true;
}

// As in R, an integer that has been given a fraction becomes a double.
SEXP leaf_to_r(Slot slot, int type, int rank) {
  const double *x = rank > 0 ? slot.array->at : &slot.real;
  const ptrdiff_t size = rank > 0 ? slot.array->size : 1;
  SEXP value = PROTECT(Rf_allocVector(REALSXP, size));
  if (size > 0) memcpy(REAL(value), x, (size_t)size * sizeof(double));
  if (rank > 1) {
    SEXP dim = PROTECT(Rf_allocVector(INTSXP, rank));
    for (int k = 0; k < rank; k++) INTEGER(dim)[k] = (int)slot.array->dim[k];
    Rf_setAttrib(value, R_DimSymbol, dim);
    UNPROTECT(1);
  }
  if (type == LEAF_LOGICAL) value = Rf_coerceVector(value, LGLSXP);
  if (type == LEAF_INTEGER && fits_integers(x, size))
    value = Rf_coerceVector(value, INTSXP);
  UNPROTECT(1);
  return value;
}

bool view_of_r(SEXP value, int rank, Array *view) {
  SEXP dim = Rf_getAttrib(value, R_DimSymbol);
  *view = (Array){REAL(value), Rf_xlength(value), .rank = rank};
  view->dim[0] = view->size;
  if (view->size > INT_MAX) return false;
  if (rank == 0) return view->size == 1;
  if (Rf_isNull(dim)) return rank == 1;
  for (int k = 0; k < rank && k < Rf_length(dim); k++)
    view->dim[k] = INTEGER(dim)[k];
  return Rf_length(dim) == rank;
}

static void show_r_the_state(Session *session) {
  if (rng_is_open) PutRNGstate();
  rng_is_open = false;
  Routine *running = NULL;
  while (session->wrote) {
    Routine *routine = session->wrote;
    session->wrote = routine->next_listed;
    // One that is still running may write again.
    routine->is_listed = routine->next_frame != &routine->frames;
    if (routine->is_listed) {
      routine->next_listed = running;
      running = routine;
    }
    for (int k = 0; k < routine->n_written; k++) {
      Member *member = routine->written[k];
      const Slot slot = member->rank > 0 ? (Slot){.array = &member->array}
                                         : (Slot){.real = member->number};
      if (Rf_isNull(member->env)) continue;
      Rf_defineVar(member->symbol,
                   PROTECT(leaf_to_r(slot, member->type, member->rank)),
                   member->env);
      UNPROTECT(1);
    }
  }
  session->wrote = running;
}

static void intercept(void *target, Rboolean jumping) {
  if (jumping) longjmp(*(jmp_buf *)target, 1);
}

static SEXP run_protected(SEXP (*run)(void *), void *data) {
  if (!unwind_token) R_PreserveObject(unwind_token = R_MakeUnwindCont());
  jmp_buf target;
  if (setjmp(target)) {
    fault(&the_session()->runtime, FAULT_UNWINDING, 0, 0);
    return NULL;
  }
  return R_UnwindProtect(run, data, intercept, &target, unwind_token);
}

typedef struct {
  SEXP (*run)(void *);
  void *data;
} Errand;

static SEXP run_errand(void *data) {
  const Errand *errand = data;
  show_r_the_state(the_session());
  return errand->run(errand->data);
}

SEXP session_call_r(SEXP (*run)(void *), void *data) {
  return run_protected(run_errand, &(Errand){run, data});
}

static SEXP check_interrupt(void *data) {
  (void)data;
  R_CheckUserInterrupt();
  return R_NilValue;
}

static bool is_interrupted(void) {
  return !run_protected(check_interrupt, NULL);
}

Session *the_session(void) {
  static Session session;
  static Rng from_r = {.from_r = true};
  if (!session.rng) {
    session = session_new(is_interrupted, session_open_rng);
    session.rng = &from_r;
  }
  return &session;
}

typedef struct {
  Callee *callee;
  Slot *io;
  Session outer;
  bool has_returned;
} Visit;

static SEXP run_visit(void *data) {
  Visit *visit = data;
  visit->callee->run(visit->callee, &the_session()->runtime, visit->io);
  visit->has_returned = true;
  return R_NilValue;
}

static void end_visit(void *data) {
  const Visit *visit = data;
  Session *session = the_session();
  session->rng = visit->outer.rng;
  session->runtime.in_model = visit->outer.runtime.in_model;
  while (session->arena != visit->outer.arena) recording_close(session);
  session->runtime.tape = visit->outer.runtime.tape;
  if (visit->has_returned) return;
  routine_unwind(session, visit->outer.running);
  show_r_the_state(session);
}

void session_run(Callee *callee, Slot *io) {
  static Rng from_r = {.from_r = true};
  Session *session = the_session();
  Visit visit = {callee, io, *session, false};
  session->rng = &from_r;
  session->runtime.in_model = false;
  session->runtime.tape = NULL;
  R_ExecWithCleanup(run_visit, &visit, end_visit, &visit);
}

void session_leave(void) {
  Session *session = the_session();
  const Failure failure = session->failure;
  session->failure = (Failure){0};
  show_r_the_state(session);
  if (failure.fault == FAULT_UNWINDING) R_ContinueUnwind(unwind_token);
  if (!failure.fault) return;
  SEXP package = PROTECT(R_FindNamespace(PROTECT(Rf_mkString("lithe"))));
  SEXP line = PROTECT(failure.line ? Rf_mkString(failure.line) : R_NilValue);
  SEXP code = PROTECT(Rf_ScalarInteger((int)failure.fault));
  SEXP one = PROTECT(Rf_ScalarReal(failure.one));
  SEXP other = PROTECT(Rf_ScalarReal(failure.other));
  SEXP subject = PROTECT(failure.subject ? Rf_mkString(failure.subject) : one);
  Rf_eval(PROTECT(Rf_lang5(Rf_install("abort_routine"), code, subject, other,
                           line)),
          package);
  UNPROTECT(8);
}
