// Questions about a model's graph. Nodes and cells count from 1.
#include "r/engine.h"
#include "r/entries.h"

static SEXP write_positions(const int *positions, int count) {
  SEXP result = Rf_allocVector(INTSXP, count);
  int *to = INTEGER(result);
  for (int i = 0; i < count; i++) to[i] = positions[i] + 1;
  return result;
}

static Walk *start_walk(Engine *engine, SEXP excluded, SEXP allowed) {
  const int *nodes = read_positions(engine, excluded, engine->model.n_nodes);
  walk_begin(engine->walk, Rf_isNull(allowed) ? NULL : LOGICAL(allowed));
  for (int i = 0; i < Rf_length(excluded); i++)
    walk_exclude(engine->walk, nodes[i]);
  return engine->walk;
}

SEXP r_walk_down(SEXP pointer, SEXP cells, SEXP reach, SEXP excluded,
                 SEXP allowed) {
  Engine *engine = engine_of(pointer);
  Walk *walk = start_walk(engine, excluded, allowed);
  walk_down(walk, read_positions(engine, cells, engine->model.n_cells),
            Rf_length(cells), (Reach)Rf_asInteger(reach));
  return write_positions(walk->node, walk->n_found);
}

// The nodes found, and the cells that no node defines.
SEXP r_walk_up(SEXP pointer, SEXP nodes, SEXP reach, SEXP excluded,
               SEXP allowed) {
  Engine *engine = engine_of(pointer);
  Walk *walk = start_walk(engine, excluded, allowed);
  walk_up(walk, read_positions(engine, nodes, engine->model.n_nodes),
          Rf_length(nodes), (Reach)Rf_asInteger(reach));
  const char *names[] = {"nodes", "inputs", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  SET_VECTOR_ELT(result, 0, write_positions(walk->node, walk->n_found));
  SET_VECTOR_ELT(result, 1, write_positions(walk->input, walk->n_inputs));
  UNPROTECT(1);
  return result;
}

// The cells of each node in turn, and how many each has.
SEXP r_node_cells(SEXP pointer, SEXP nodes) {
  Engine *engine = engine_of(pointer);
  const Model *model = &engine->model;
  const int count = Rf_length(nodes);
  const int *node = read_positions(engine, nodes, model->n_nodes);
  const char *names[] = {"cells", "sizes", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  int *size = INTEGER(SET_VECTOR_ELT(result, 1, Rf_allocVector(INTSXP, count)));
  R_xlen_t total = 0;
  for (int i = 0; i < count; i++) {
    const Declaration *declaration = declaration_of(model, node[i]);
    size[i] = shape_size(
        ref_shape(declaration->target, node[i] - declaration->first_node));
    total += size[i];
  }
  int *cell = INTEGER(SET_VECTOR_ELT(result, 0, Rf_allocVector(INTSXP, total)));
  for (R_xlen_t i = 0, next = 0; i < count; i++)
    next += node_cells(model, node[i], cell + next);
  for (R_xlen_t c = 0; c < total; c++) cell[c]++;
  UNPROTECT(1);
  return result;
}

// A row for each target: whether conjugacy was proved, then the probe, power
// and links of its Proof.
SEXP r_prove_conjugacy(SEXP pointer, SEXP spec, SEXP targets, SEXP live) {
  Engine *engine = engine_of(pointer);
  const Model *model = &engine->model;
  SEXP programs = field(spec, "dependants");
  Workspace workspace = {.pool = &engine->scratch};
  const ConjugateFamily family = {
      (Requirement)int_field(spec, "requirement"), real_field(spec, "power"),
      POOL_NEW(&engine->scratch, Program *, model->n_declarations),
      INTEGER(field(spec, "labels"))};
  for (int d = 0; d < model->n_declarations; d++)
    family.dependant[d] =
        read_sound_program(VECTOR_ELT(programs, d), &workspace, NULL);
  Prover *prover = prover_new(engine->walk, &family, LOGICAL(live),
                              &engine->scratch, &engine->brief);
  const R_xlen_t count = Rf_xlength(targets);
  const int *target = read_positions(engine, targets, model->n_nodes);
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, (int)count, 4));
  for (R_xlen_t i = 0; i < count; i++) {
    if (i % 256 == 0) R_CheckUserInterrupt();
    const Proof proof = prove_conjugacy(prover, target[i]);
    const double row[] = {proof.proved, proof.probe, proof.power,
                          (double)proof.links};
    for (int k = 0; k < 4; k++) REAL(result)[i + k * count] = row[k];
  }
  pool_release(&engine->scratch);
  UNPROTECT(1);
  return result;
}
