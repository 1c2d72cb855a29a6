#include "r/links.h"

#include <string.h>

#include "r/engine.h"
#include "routine/library.h"
#include "routine/model-access.h"

static const char *string_field(SEXP spec, const char *name) {
  return CHAR(Rf_asChar(field(spec, name)));
}

static void *address_field(SEXP spec, const char *name) {
  return R_ExternalPtrAddr(field(spec, name));
}

static void *link_helper(SEXP spec, LinkedRoutine *owner) {
  SEXP code = field(spec, "code");
  return helper_new(string_field(spec, "name"), INTEGER(code), Rf_length(code),
                    &owner->pool);
}

static void *link_scalar(SEXP spec, LinkedRoutine *owner) {
  return scalar_function_new(string_field(spec, "name"),
                             int_field(spec, "arity"), &owner->pool);
}

static void *link_map(SEXP spec, LinkedRoutine *owner) {
  SEXP names = field(spec, "names");
  const int *arity = INTEGER(field(spec, "arities"));
  const int n = Rf_length(names);
  ScalarFunction **step = POOL_NEW(&owner->pool, ScalarFunction *, n);
  for (int s = 0; s < n; s++) {
    step[s] =
        scalar_function_new(CHAR(STRING_ELT(names, s)), arity[s], &owner->pool);
    if (!step[s]) return NULL;
  }
  return map_new(step, n, int_field(spec, "n_leaves"),
                 INTEGER(field(spec, "code")), &owner->pool);
}

static void *link_dense(SEXP spec, LinkedRoutine *owner) {
  SEXP ranks = field(spec, "ranks");
  return dense_callee_new(string_field(spec, "name"), INTEGER(ranks),
                          Rf_length(ranks) - 1, &owner->pool);
}

static void *link_member(SEXP spec, LinkedRoutine *owner) {
  (void)owner;
  Member *member = address_field(spec, "cell");
  return member->rank > 0 ? (void *)&member->array : (void *)&member->number;
}

static void *link_routine(SEXP spec, LinkedRoutine *owner) {
  (void)owner;
  return routine_of(field(spec, "routine"))->callee;
}

static void *link_dispatch(SEXP spec, LinkedRoutine *owner) {
  SEXP routines = field(spec, "routines");
  const int n = Rf_length(routines);
  Callee **choice = POOL_NEW(&owner->pool, Callee *, n);
  for (int k = 0; k < n; k++)
    choice[k] = routine_of(VECTOR_ELT(routines, k))->callee;
  return dispatch_new(choice, n, int_field(spec, "n_slots"), &owner->pool);
}

typedef struct {
  Callee callee;
  SEXP function, parameters, results; // the last two as leaf codes
} RCallee;

typedef struct {
  const RCallee *callee;
  Runtime *runtime;
  Slot *io;
} RCall;

// The R function has checked its results against their types.
static SEXP evaluate_r_call(void *data) {
  const RCall *call = data;
  const int n_results = Rf_length(call->callee->results) / 2;
  const int n_parameters = Rf_length(call->callee->parameters) / 2;
  const int *code = INTEGER(call->callee->parameters);
  SEXP leaves = PROTECT(Rf_allocVector(VECSXP, n_parameters));
  for (int k = 0; k < n_parameters; k++, code += 2)
    SET_VECTOR_ELT(leaves, k,
                   leaf_to_r(call->io[n_results + k], code[0], code[1]));
  SEXP request = PROTECT(Rf_lang2(call->callee->function, leaves));
  SEXP results = PROTECT(Rf_eval(request, R_BaseEnv));
  code = INTEGER(call->callee->results);
  for (int k = 0; k < n_results; k++, code += 2) {
    Array view;
    if (!view_of_r(VECTOR_ELT(results, k), code[1], &view))
      fault(call->runtime, FAULT_SHAPES, 0, 0);
    else if (code[1] == 0)
      call->io[k].real = view.at[0];
    else
      array_copy(call->runtime, call->io[k].array, &view);
  }
  UNPROTECT(3);
  return R_NilValue;
}

static bool run_r(Callee *self, Runtime *runtime, Slot *io) {
  session_call_r(evaluate_r_call, &(RCall){(RCallee *)self, runtime, io});
  return !session_of(runtime)->failure.fault;
}

static void *link_r(SEXP spec, LinkedRoutine *owner) {
  RCallee *callee = POOL_NEW(&owner->pool, RCallee, 1);
  *callee = (RCallee){{run_r},
                      field(spec, "run"),
                      field(spec, "parameters"),
                      field(spec, "results")};
  return callee;
}

static Groups read_groups(SEXP spec) {
  SEXP starts = field(spec, "starts");
  return (Groups){INTEGER(field(spec, "entries")), INTEGER(starts),
                  Rf_length(starts) - 1, (Picking)int_field(spec, "picking")};
}

static void *link_nodes(SEXP spec, LinkedRoutine *owner) {
  const Engine *engine = address_field(spec, "engine");
  SEXP observed = field(spec, "observed");
  return nodes_callee_new(
      &engine->model, address_field(spec, "store"),
      (Task)int_field(spec, "task"), read_groups(field(spec, "nodes")),
      Rf_isNull(observed) ? NULL : REAL(observed), &owner->pool);
}

static Array read_shape(SEXP spec) {
  SEXP extents = field(spec, "extents");
  Array shape = {.size = 1, .rank = Rf_length(extents)};
  if (shape.rank > MOST_DIMS) Rf_error("an array has too many dimensions");
  for (int k = 0; k < shape.rank; k++)
    shape.size *= shape.dim[k] = INTEGER(extents)[k];
  return shape;
}

static void *link_cells(SEXP spec, LinkedRoutine *owner) {
  return cells_callee_new(
      address_field(spec, "store"), (CellsUse)int_field(spec, "use"),
      read_groups(field(spec, "cells")), read_shape(spec), &owner->pool);
}

// A model's store never moves, so its views can be made once.
static void *link_view(SEXP spec, LinkedRoutine *owner) {
  Array *view = POOL_NEW(&owner->pool, Array, 1);
  *view = read_shape(spec);
  view->at = store_cell(address_field(spec, "store"), 1,
                        read_groups(field(spec, "cells")).entry[0]);
  return view;
}

static void *link_copy(SEXP spec, LinkedRoutine *owner) {
  return copy_callee_new(address_field(spec, "source"),
                         read_groups(field(spec, "from")),
                         address_field(spec, "target"),
                         read_groups(field(spec, "to")), &owner->pool);
}

static void *link_rows(SEXP spec, LinkedRoutine *owner) {
  return rows_callee_new(address_field(spec, "store"), &owner->pool);
}

static void *link_output(SEXP spec, LinkedRoutine *owner) {
  SEXP specs = field(spec, "programs");
  SEXP which = field(spec, "which");
  Program **distinct = POOL_NEW(&owner->pool, Program *, Rf_length(specs));
  Program **program = POOL_NEW(&owner->pool, Program *, Rf_length(which));
  for (int p = 0; p < Rf_length(specs); p++)
    distinct[p] =
        read_sound_program(VECTOR_ELT(specs, p), &owner->workspace, NULL);
  for (int k = 0; k < Rf_length(which); k++)
    program[k] = distinct[INTEGER(which)[k]];
  return output_callee_new(address_field(spec, "store"), program,
                           INTEGER(field(spec, "instances")), Rf_length(which),
                           int_field(spec, "rank"), &owner->pool);
}

static void *link_sweep(SEXP spec, LinkedRoutine *owner) {
  Engine *engine = address_field(spec, "chain");
  return sweep_callee_new(&engine->chain, address_field(spec, "store"),
                          int_field(spec, "n_tuning"), &owner->pool);
}

// For links that only record a type.
static void *link_nothing(SEXP spec, LinkedRoutine *owner) {
  (void)spec;
  return owner;
}

void *read_link(SEXP spec, LinkedRoutine *owner) {
  static const struct {
    const char *kind;
    void *(*read)(SEXP spec, LinkedRoutine *owner);
  } kinds[] = {{"helper", link_helper},     {"scalar", link_scalar},
               {"map", link_map},           {"dense", link_dense},
               {"member", link_member},     {"routine", link_routine},
               {"dispatch", link_dispatch}, {"r", link_r},
               {"nodes", link_nodes},       {"cells", link_cells},
               {"view", link_view},         {"copy", link_copy},
               {"rows", link_rows},         {"output", link_output},
               {"sweep", link_sweep},       {"none", link_nothing}};
  const char *kind = string_field(spec, "kind");
  void *link = NULL;
  for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++)
    if (strcmp(kind, kinds[k].kind) == 0) link = kinds[k].read(spec, owner);
  if (!link) Rf_error("compiled code has no such %s operation", kind);
  return link;
}

bool run_guest(void *callee, Rng *rng) {
  Session *session = the_session();
  Rng *const former = session->rng;
  session->rng = rng;
  const bool done = ((Callee *)callee)->run(callee, &session->runtime, NULL);
  session->rng = former;
  return done;
}
