// Records a model's `calculate` as one node, whose derivatives R supplies.
#include "r/links.h"
#include "routine/record.h"

typedef struct {
  Callee callee;
  Callee *plain;
  const Store *store;
  SEXP differentiate; // of the nodes, the active cells and the order
  Buffer saved;       // the store, with its active numbers
  bool picks_by_number;
  Pool *pool;
} Calculation;

typedef struct {
  const Calculation *calculation;
  Tape *tape;
  Picked nodes;
  double *total;
} Visit;

static SEXP active_cells(const double *saved, ptrdiff_t size) {
  R_xlen_t count = 0;
  for (ptrdiff_t i = 0; i < size; i++) count += tape_node(saved[i]) != 0;
  SEXP cells = Rf_allocVector(INTSXP, count);
  int *cell = INTEGER(cells);
  for (ptrdiff_t i = 0; i < size; i++)
    if (tape_node(saved[i])) *cell++ = (int)i + 1;
  return cells;
}

static void record_total(const Visit *visit, SEXP found) {
  Tape *tape = visit->tape;
  const double *saved = visit->calculation->saved.at;
  const ptrdiff_t n = Rf_xlength(field(found, "inputs"));
  if (n == 0 || !tape_reserve(tape, tape->is_second_order ? n * n : n)) return;
  const int *cell = INTEGER(field(found, "inputs"));
  const double *gradient = REAL(field(found, "gradient"));
  const double *hessian =
      tape->is_second_order ? REAL(field(found, "hessian")) : NULL;
  const int32_t node = tape_new(tape, *visit->total);
  for (ptrdiff_t i = 0; i < n; i++) {
    const int32_t input = tape_node(saved[cell[i] - 1]);
    tape_edge(tape, node, input, gradient[i]);
    for (ptrdiff_t j = 0; hessian && j <= i; j++)
      tape_bend(tape, node, input, tape_node(saved[cell[j] - 1]),
                hessian[i * n + j] * (i == j ? 0.5 : 1));
  }
  *visit->total = tape_active(node);
}

// The cells that the calculation read are active again afterwards. Those that
// it changed become nodes with no derivative, lest they pass for constants.
static SEXP record_visit(void *data) {
  const Visit *visit = data;
  const Calculation *calculation = visit->calculation;
  const double *saved = calculation->saved.at;
  double *values = calculation->store->values;
  SEXP nodes = PROTECT(Rf_allocVector(INTSXP, visit->nodes.count));
  for (int i = 0; i < visit->nodes.count; i++)
    INTEGER(nodes)[i] = visit->nodes.entry[i] + 1;
  SEXP cells = PROTECT(active_cells(saved, calculation->store->n_values));
  SEXP hessian = PROTECT(Rf_ScalarLogical(visit->tape->is_second_order));
  SEXP request =
      PROTECT(Rf_lang4(calculation->differentiate, nodes, cells, hessian));
  SEXP found = PROTECT(Rf_eval(request, R_BaseEnv));
  record_total(visit, found);
  SEXP inputs = field(found, "inputs");
  SEXP changed = field(found, "changed");
  for (int i = 0; i < Rf_length(inputs); i++)
    values[INTEGER(inputs)[i] - 1] = saved[INTEGER(inputs)[i] - 1];
  for (int i = 0; i < Rf_length(changed); i++)
    entry_record(arena_of(visit->tape), NULL, 1, 1,
                 store_cell(calculation->store, 1, INTEGER(changed)[i]));
  UNPROTECT(5);
  return R_NilValue;
}

static bool record_calculation(Callee *self, Runtime *runtime, Slot *io) {
  Calculation *calculation = (Calculation *)self;
  double *values = calculation->store->values;
  const ptrdiff_t size = calculation->store->n_values;
  Visit visit = {
      .calculation = calculation, .tape = runtime->tape, .total = &io[0].real};
  double *saved =
      buffer_reserve(&calculation->saved, calculation->pool, (size_t)size);
  for (ptrdiff_t i = 0; i < size; i++) {
    saved[i] = values[i];
    values[i] = tape_value(visit.tape, saved[i]);
  }
  if (calculation->picks_by_number)
    io[1].real = tape_value(visit.tape, io[1].real);
  runtime->tape = NULL;
  const bool done =
      calculation->plain->run(calculation->plain, runtime, io) &&
      nodes_callee_pick(calculation->plain, runtime, io, &visit.nodes) &&
      (!any_active(saved, size) || session_call_r(record_visit, &visit));
  runtime->tape = visit.tape;
  return done;
}

Callee *recorded_calculation_new(Callee *plain, SEXP spec, Pool *pool) {
  Calculation *calculation = POOL_NEW(pool, Calculation, 1);
  *calculation =
      (Calculation){.callee = {record_calculation},
                    .plain = plain,
                    .store = R_ExternalPtrAddr(field(spec, "store")),
                    .differentiate = field(spec, "differentiate"),
                    .picks_by_number = int_field(spec, "picks_by_number"),
                    .pool = pool};
  return &calculation->callee;
}
