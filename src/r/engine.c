// Makes engines, and keeps R's caches out of what it saves.
#include "r/engine.h"

#include <R_ext/RS.h>

#include "r/entries.h"

static void engine_free(SEXP pointer) {
  Engine *engine = R_ExternalPtrAddr(pointer);
  if (!engine) return;
  pool_release(&engine->pool);
  pool_release(&engine->scratch);
  pool_release(&engine->brief);
  R_Free(engine);
  R_ClearExternalPtr(pointer);
}

SEXP engine_allocate(SEXP borrowed) {
  SEXP pointer = PROTECT(R_MakeExternalPtr(NULL, R_NilValue, borrowed));
  R_RegisterCFinalizer(pointer, engine_free);
  Engine *engine = R_Calloc(1, Engine);
  engine->pool = engine->scratch = engine->brief = new_pool();
  engine->workspace.pool = &engine->pool;
  R_SetExternalPtrAddr(pointer, engine);
  UNPROTECT(1);
  return pointer;
}

Engine *engine_of(SEXP pointer) {
  Engine *engine = R_ExternalPtrAddr(pointer);
  if (!engine) Rf_error("the engine did not survive being saved");
  if (engine->is_busy)
    Rf_error(
        "a model or an MCMC cannot be used by a function that it is calling");
  pool_release(&engine->scratch);
  pool_release(&engine->brief);
  return engine;
}

int *read_positions(Engine *engine, SEXP positions, int limit) {
  const int count = Rf_length(positions);
  int *result = POOL_NEW(&engine->scratch, int, count);
  for (int i = 0; i < count; i++) {
    const int position = INTEGER_ELT(positions, i);
    if (position < 1 || position > limit)
      Rf_error("a position is out of range");
    result[i] = position - 1;
  }
  return result;
}

static SEXP read_declaration(Engine *engine, SEXP spec,
                             Declaration *declaration) {
  SEXP misfit = R_NilValue;
  const int count = int_field(spec, "n");
  SEXP parents = field(spec, "parents");
  *declaration = (Declaration){
      .first_node = engine->model.n_nodes,
      .count = count,
      .stochastic = flag_field(spec, "stochastic"),
      .target = read_refs(field(spec, "target"), count, &engine->pool),
      .n_parents = Rf_length(parents),
      .parent = read_refs(parents, count, &engine->pool)};
  engine->model.n_nodes += count;
  declaration->simulate = declaration->calculate =
      read_program(field(spec, "calculate"), &engine->workspace, NULL, &misfit);
  if (declaration->stochastic && declaration->calculate)
    declaration->simulate = read_program(field(spec, "simulate"),
                                         &engine->workspace, NULL, &misfit);
  return misfit;
}

static SEXP copy_integers(const int *from, int count, int shift) {
  SEXP result = Rf_allocVector(INTSXP, count);
  int *to = INTEGER(result);
  for (int i = 0; i < count; i++) to[i] = from[i] + shift;
  return result;
}

typedef enum {
  RESULT_POINTER,
  RESULT_DECLARATION,
  RESULT_MISFIT,
  RESULT_FAILURE,
  RESULT_OWNER,
  RESULT_DEPTH,
  RESULT_COMPUTED_DEPTH
} EngineResult;

static void link_model(Engine *engine, SEXP result) {
  Model *model = &engine->model;
  const LinkResult link = model_link(model, &engine->scratch);
  pool_release(&engine->scratch);
  if (link.status != LINK_DONE) {
    const int facts[] = {link.status == LINK_CYCLE, link.node + 1,
                         link.other + 1, link.cell + 1};
    SET_VECTOR_ELT(result, RESULT_FAILURE, copy_integers(facts, 4, 0));
    return;
  }
  engine->walk = walk_new(model, &engine->pool);
  SET_VECTOR_ELT(result, RESULT_OWNER,
                 copy_integers(model->owner, model->n_cells, 1));
  SET_VECTOR_ELT(result, RESULT_DEPTH,
                 copy_integers(model->depth, model->n_nodes, 0));
  SET_VECTOR_ELT(result, RESULT_COMPUTED_DEPTH,
                 copy_integers(model->computed_depth, model->n_nodes, 0));
}

// The engine and its tables; or a `declaration` with its `misfit`; or a
// `failure`: whether it is a cycle, then the nodes and cell of a LinkResult.
SEXP r_engine_new(SEXP spec) {
  const char *names[] = {"pointer", "declaration", "misfit",         "failure",
                         "owner",   "depth",       "computed_depth", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  SET_VECTOR_ELT(result, RESULT_POINTER, engine_allocate(spec));
  Engine *engine = engine_of(VECTOR_ELT(result, RESULT_POINTER));
  SEXP declarations = field(spec, "declarations");
  const int n = Rf_length(declarations);
  engine->model =
      (Model){.pool = &engine->pool,
              .n_declarations = n,
              .n_variables = int_field(spec, "n_variables"),
              .n_cells = int_field(spec, "n_cells"),
              .declaration = POOL_NEW(&engine->pool, Declaration, n)};
  for (int d = 0; d < n; d++) {
    SET_VECTOR_ELT(result, RESULT_MISFIT,
                   read_declaration(engine, VECTOR_ELT(declarations, d),
                                    &engine->model.declaration[d]));
    if (Rf_isNull(VECTOR_ELT(result, RESULT_MISFIT))) continue;
    SET_VECTOR_ELT(result, RESULT_DECLARATION, Rf_ScalarInteger(d + 1));
    UNPROTECT(1);
    return result;
  }
  link_model(engine, result);
  UNPROTECT(1);
  return result;
}

// R keeps a weak reference's value as long as its key, and saves neither.
SEXP r_cache_new(SEXP key, SEXP value) {
  return R_MakeWeakRef(key, value, R_NilValue, FALSE);
}

SEXP r_cache_get(SEXP cache) {
  return TYPEOF(cache) == WEAKREFSXP ? R_WeakRefValue(cache) : R_NilValue;
}
