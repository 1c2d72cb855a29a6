// Records a `nimDerivs()` within a function that is being differentiated. R
// supplies the slopes of its results, by differentiating once more.
#include "r/links.h"
#include "routine/record.h"

// A value, a Jacobian and a Hessian.
enum { N_RESULTS = 3 };

typedef struct {
  Callee callee;
  Callee *guard; // detaches the arguments, and makes the plain call
  SEXP slopes;   // of the arguments, and of whether the order is the second
  const int *ranks;
  int n_slots;
} Nested;

typedef struct {
  const Nested *nested;
  Tape *tape;
  const Slot *io;
} Visit;

static Array slot_numbers(const Visit *visit, int k) {
  if (visit->nested->ranks[k] > 0) return *visit->io[k].array;
  return (Array){.at = (double *)&visit->io[k].real, .size = 1};
}

// The arguments' values, and then by element their nodes.
static SEXP describe_arguments(const Visit *visit) {
  const int n = visit->nested->n_slots - N_RESULTS;
  SEXP both = PROTECT(Rf_allocVector(VECSXP, n + 1));
  R_xlen_t size = 0;
  for (int k = 0; k < n; k++) size += slot_numbers(visit, N_RESULTS + k).size;
  int *node = INTEGER(SET_VECTOR_ELT(both, n, Rf_allocVector(INTSXP, size)));
  for (int k = 0; k < n; k++) {
    SEXP leaf = SET_VECTOR_ELT(both, k,
                               leaf_to_r(visit->io[N_RESULTS + k], LEAF_DOUBLE,
                                         visit->nested->ranks[N_RESULTS + k]));
    double *x = REAL(leaf);
    for (R_xlen_t i = 0; i < Rf_xlength(leaf); i++) {
      *node++ = tape_node(x[i]);
      x[i] = tape_value(visit->tape, x[i]);
    }
  }
  UNPROTECT(1);
  return both;
}

// What the inner function leaves in members would pass for constants.
static bool has_set_members(const Arena *arena) {
  Routine *const *holder = arena->holders.at;
  for (ptrdiff_t h = 0; h < arena->holders.count; h++)
    if (holder[h]->n_written > 0) return true;
  return false;
}

// R gives the active `nodes`, and their `slopes` for each result in turn.
static SEXP record_visit(void *data) {
  const Visit *visit = data;
  Tape *tape = visit->tape;
  SEXP arguments = PROTECT(describe_arguments(visit));
  SEXP is_second = PROTECT(Rf_ScalarLogical(tape->is_second_order));
  SEXP request = PROTECT(Rf_lang3(visit->nested->slopes, arguments, is_second));
  SEXP found = PROTECT(Rf_eval(request, R_BaseEnv));
  if (has_set_members(arena_of(tape)->inner))
    refuse_derivative(&the_session()->runtime,
                      "`nimDerivs` of a method that sets members");
  const int n = Rf_length(field(found, "nodes"));
  const int *from = INTEGER(field(found, "nodes"));
  const double *slope = REAL(field(found, "slopes"));
  for (int k = 0; k < N_RESULTS; k++) {
    const Array result = slot_numbers(visit, k);
    for (ptrdiff_t e = 0; e < result.size && tape_reserve(tape, n + 1); e++) {
      const int32_t node = tape_new(tape, result.at[e]);
      for (int i = 0; i < n; i++) tape_edge(tape, node, from[i], *slope++);
      result.at[e] = tape_active(node);
    }
  }
  UNPROTECT(4);
  return R_NilValue;
}

static bool record_nested(Callee *self, Runtime *runtime, Slot *io) {
  const Nested *nested = (Nested *)self;
  Visit visit = {nested, runtime->tape, io};
  Slot detached[nested->n_slots];
  bool is_active = false;
  for (int k = 0; k < nested->n_slots; k++) {
    const Array numbers = slot_numbers(&visit, k);
    is_active |= k >= N_RESULTS && any_active(numbers.at, numbers.size);
    detached[k] = io[k];
  }
  if (!nested->guard->run(nested->guard, runtime, detached)) return false;
  if (is_active) session_call_r(record_visit, &visit);
  return !session_of(runtime)->failure.fault;
}

Callee *recorded_nested_new(Callee *guard, SEXP spec, Pool *pool) {
  SEXP ranks = field(spec, "ranks");
  Nested *nested = POOL_NEW(pool, Nested, 1);
  *nested = (Nested){{record_nested},
                     guard,
                     field(spec, "slopes"),
                     INTEGER(ranks),
                     Rf_length(ranks)};
  return &nested->callee;
}
