// Runs a model's programs on state that R owns, and changes in place.
#include <string.h>

#include "r/engine.h"
#include "r/entries.h"
#include "r/session.h"
#include "vm/cursor.h"

static SEXP describe_fault(const IndexFault *fault,
                           const Declaration *declaration) {
  const char *names[] = {"node", "variable", "value", "extent", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  const Ref *ref = fault->ref;
  SET_VECTOR_ELT(
      result, 0,
      Rf_ScalarInteger(declaration->first_node + fault->instance + 1));
  SET_VECTOR_ELT(result, 1, Rf_mkString(ref->name));
  SET_VECTOR_ELT(result, 2, Rf_ScalarReal(fault->value));
  SET_VECTOR_ELT(result, 3,
                 Rf_ScalarInteger(ref->choice[fault->choice].extent.first));
  UNPROTECT(1);
  return result;
}

// The task's total, or a list that describes a bad random index.
SEXP r_run_nodes(SEXP pointer, SEXP values, SEXP log_prob, SEXP nodes,
                 SEXP task_number) {
  Engine *engine = engine_of(pointer);
  const Model *model = &engine->model;
  const Task task = (Task)Rf_asInteger(task_number);
  const Plan plan =
      plan_make(model, read_positions(engine, nodes, model->n_nodes),
                Rf_length(nodes), task, &engine->scratch);
  Machine machine = {.store = REAL(values), .rng = {.from_r = true}};
  int faulty = 0;
  if (task == TASK_SIMULATE) session_open_rng();
  engine->is_busy = true;
  const double total =
      plan_run(model, &plan, task, &machine, REAL(log_prob), &faulty);
  engine->is_busy = false;
  pool_release(&engine->scratch);
  session_leave();
  if (machine.fault.ref)
    return describe_fault(&machine.fault, &model->declaration[faulty]);
  return Rf_ScalarReal(total);
}

static SEXP write_output(const Cursor *cursor) {
  const Shape shape = cursor->program->output[0]->shape;
  SEXP result = shape.rank == 2
                    ? Rf_allocMatrix(REALSXP, shape.rows, shape.cols)
                    : Rf_allocVector(REALSXP, shape_size(shape));
  for (int e = 0; e < shape_size(shape); e++)
    REAL(result)[e] = value_get(cursor_output(cursor, 0), e, 0);
  return result;
}

// A program's one output: at one instance, of any shape; or, if `instance` is
// NULL, its first element at every instance. NULL if the shapes do not fit.
SEXP r_evaluate(SEXP pointer, SEXP values, SEXP spec, SEXP instance) {
  Engine *engine = engine_of(pointer);
  Workspace workspace = {.pool = &engine->scratch};
  SEXP misfit = R_NilValue;
  Program *program = read_program(spec, &workspace, NULL, &misfit);
  if (!program) return R_NilValue;
  Machine machine = {.store = REAL(values), .rng = {.from_r = true}};
  const int n = program->n_instances;
  if (!Rf_isNull(instance)) {
    const Span alone = {.first = read_positions(engine, instance, n)[0],
                        .count = 1};
    Cursor cursor = cursor_open(program, &machine, alone);
    engine->is_busy = true;
    cursor_evaluate(&cursor);
    engine->is_busy = false;
    session_leave();
    return write_output(&cursor);
  }
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *out = REAL(result);
  Cursor cursor = cursor_open(program, &machine, (Span){.count = n});
  engine->is_busy = true;
  while (cursor_next(&cursor))
    for (int l = 0; l < cursor.block.n; l++)
      out[cursor.offset + l] = value_get(cursor_output(&cursor, 0), 0, l);
  engine->is_busy = false;
  session_leave();
  UNPROTECT(1);
  return result;
}

// With one cell for many values, the values go to that cell and those after it.
SEXP r_write_cells(SEXP store, SEXP cells, SEXP values) {
  double *to = REAL(store);
  const int *cell = INTEGER(cells);
  const double *value = REAL(values);
  const R_xlen_t n_cells = Rf_xlength(cells);
  const R_xlen_t count = Rf_xlength(values);
  if (n_cells != 1 && n_cells != count)
    Rf_error("cells and values do not match");
  const R_xlen_t last = Rf_xlength(store) - (count - n_cells);
  for (R_xlen_t i = 0; i < n_cells; i++)
    if (cell[i] < 1 || cell[i] > last) Rf_error("a cell is out of range");
  if (n_cells == 1)
    memmove(to + cell[0] - 1, value, (size_t)count * sizeof(double));
  else
    for (R_xlen_t i = 0; i < count; i++) to[cell[i] - 1] = value[i];
  return R_NilValue;
}
