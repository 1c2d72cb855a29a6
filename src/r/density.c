// Builds a differentiable density, and evaluates one for R.
#include "r/density.h"

#include "r/engine.h"
#include "r/entries.h"
#include "r/session.h"

static CellRanges read_ranges(SEXP spec, Pool *pool) {
  const int n = Rf_length(field(spec, "first"));
  CellRange *range = POOL_NEW(pool, CellRange, n);
  for (int r = 0; r < n; r++)
    range[r] = (CellRange){INTEGER(field(spec, "first"))[r],
                           INTEGER(field(spec, "count"))[r]};
  return (CellRanges){range, n};
}

static Span reversed(Span span, Pool *pool) {
  if (!span.serial) return span;
  int *list = POOL_NEW(pool, int, span.count);
  for (int i = 0; i < span.count; i++)
    list[i] = span_get(&span, span.count - 1 - i);
  return (Span){.list = list, .count = span.count, .serial = true};
}

static Plan *read_plans(SEXP groups, const Model *model, Pool *pool) {
  Plan *plan = POOL_NEW(pool, Plan, Rf_length(groups));
  for (int g = 0; g < Rf_length(groups); g++) {
    SEXP group = VECTOR_ELT(groups, g), nodes = field(group, "nodes");
    const Task task =
        flag_field(group, "is_ordered") ? TASK_SIMULATE : TASK_CALCULATE;
    plan[g] = plan_make(model, INTEGER(nodes), Rf_length(nodes), task, pool);
  }
  return plan;
}

// Each stage runs a group of nodes, one way or the other, with a program for
// each declaration. R numbers programs from 1, and writes 0 for none.
static Sweep read_sweep(SEXP stages, const Plan *plans, const Density *density,
                        Pool *pool) {
  int most = 0;
  for (int s = 0; s < Rf_length(stages); s++)
    most += plans[int_field(VECTOR_ELT(stages, s), "group")].n_parts;
  Sweep sweep = {POOL_NEW(pool, Leg, most), 0};
  for (int s = 0; s < Rf_length(stages); s++) {
    SEXP stage = VECTOR_ELT(stages, s);
    const Plan *plan = &plans[int_field(stage, "group")];
    const int *numbers = INTEGER(field(stage, "programs"));
    const bool backward = flag_field(stage, "backward");
    for (int p = 0; p < plan->n_parts; p++) {
      const PlanPart *part = &plan->part[backward ? plan->n_parts - 1 - p : p];
      const int number = numbers[part->declaration];
      if (number == 0) continue;
      sweep.part[sweep.n_parts++] =
          (Leg){density->program[number - 1],
                backward ? reversed(part->span, pool) : part->span, NULL};
    }
  }
  return sweep;
}

static Program *read_numbered(SEXP spec, int p, Workspace *workspace) {
  SEXP flags = field(spec, "changing");
  bool *changing = POOL_NEW(workspace->pool, bool, Rf_length(flags));
  for (int v = 0; v < Rf_length(flags); v++) changing[v] = LOGICAL(flags)[v];
  Program *program = read_sound_program(VECTOR_ELT(field(spec, "programs"), p),
                                        workspace, changing);
  program->moves_at_once = true;
  return program;
}

// Each thread's copy has its own registers.
static void share_parts(SEXP spec, const Density *density, Sweep *sweep,
                        Pool *pool) {
  const CellRange *variables =
      read_ranges(field(spec, "variables"), pool).range;
  for (Leg *part = sweep->part; part < sweep->part + sweep->n_parts; part++) {
    Shares *shares = shares_new(part->program, part->span, variables,
                                int_field(spec, "threads"), pool);
    if (!shares) continue;
    int p = 0;
    while (density->program[p] != part->program) p++;
    for (int t = 1; t < shares->n_threads; t++) {
      Workspace *workspace = POOL_NEW(pool, Workspace, 1);
      workspace->pool = pool;
      shares->program[t] = read_numbered(spec, p, workspace);
    }
    part->shares = shares;
  }
}

Density *read_density(SEXP spec, const Model *model, Workspace *workspace) {
  Pool *pool = workspace->pool;
  Density *density = POOL_NEW(pool, Density, 1);
  const int width = int_field(spec, "width");
  const size_t n_cells = (size_t)width * (size_t)int_field(spec, "n_levels");
  *density = (Density){.machine = {.store = POOL_NEW(pool, double, n_cells),
                                   .rng = rng_stream(0, 0)},
                       .store_size = int_field(spec, "store_size"),
                       .width = width,
                       .total = int_field(spec, "total"),
                       .size = int_field(spec, "size"),
                       .free_cell = INTEGER(field(spec, "free_cells")),
                       .n_targets = Rf_length(field(spec, "target_cells")),
                       .target_cell = INTEGER(field(spec, "target_cells")),
                       .inputs = read_ranges(field(spec, "inputs"), pool),
                       .active = read_ranges(field(spec, "active"), pool)};
  density->machine.sums = density->machine.store;
  density->n_programs = Rf_length(field(spec, "programs"));
  density->program = POOL_NEW(pool, Program *, density->n_programs);
  for (int p = 0; p < density->n_programs; p++)
    density->program[p] = read_numbered(spec, p, workspace);
  const Plan *plans = read_plans(field(spec, "groups"), model, pool);
  SEXP sweeps = field(spec, "sweeps");
  density->locate = read_sweep(field(sweeps, "locate"), plans, density, pool);
  density->place = read_sweep(field(sweeps, "place"), plans, density, pool);
  density->terms = read_sweep(field(sweeps, "terms"), plans, density, pool);
  density->back = read_sweep(field(sweeps, "back"), plans, density, pool);
  density->curvature =
      read_sweep(field(sweeps, "curvature"), plans, density, pool);
  share_parts(spec, density, &density->place, pool);
  share_parts(spec, density, &density->terms, pool);
  share_parts(spec, density, &density->back, pool);
  return density;
}

SEXP r_density_new(SEXP spec) {
  const Engine *source = engine_of(field(spec, "engine"));
  SEXP pointer = PROTECT(engine_allocate(spec));
  Engine *engine = engine_of(pointer);
  engine->density = read_density(spec, &source->model, &engine->workspace);
  UNPROTECT(1);
  return pointer;
}

// Takes the model's values, and gives their position.
SEXP r_density_start(SEXP pointer, SEXP values) {
  Density *density = engine_of(pointer)->density;
  SEXP position = PROTECT(Rf_allocVector(REALSXP, density->size));
  density_start(density, REAL(values));
  density_locate(density, REAL(position));
  session_leave();
  UNPROTECT(1);
  return position;
}

static void fill_hessian(Density *density, double *direction, double *hessian) {
  const int size = density->size;
  for (int k = 0; k < size; k++) {
    direction[k] = 1;
    density_curvature(density, direction, hessian + (ptrdiff_t)k * size);
    direction[k] = 0;
    R_CheckUserInterrupt();
  }
}

// The value, the gradient and, if asked for, the Hessian.
SEXP r_density_at(SEXP pointer, SEXP position, SEXP with_hessian) {
  Engine *engine = engine_of(pointer);
  Density *density = engine->density;
  const int size = density->size;
  SEXP result = PROTECT(Rf_allocVector(VECSXP, 3));
  SEXP gradient = SET_VECTOR_ELT(result, 1, Rf_allocVector(REALSXP, size));
  const double value =
      density_gradient(density, REAL(position), REAL(gradient));
  session_leave();
  SET_VECTOR_ELT(result, 0, Rf_ScalarReal(value));
  if (Rf_asLogical(with_hessian)) {
    SET_VECTOR_ELT(result, 2, Rf_allocMatrix(REALSXP, size, size));
    fill_hessian(density, POOL_NEW(&engine->scratch, double, size),
                 REAL(VECTOR_ELT(result, 2)));
    session_leave();
  }
  UNPROTECT(1);
  return result;
}

// The targets' values at a position.
SEXP r_density_values(SEXP pointer, SEXP position) {
  Density *density = engine_of(pointer)->density;
  SEXP values = PROTECT(Rf_allocVector(REALSXP, density->n_targets));
  double *store = density->machine.store;
  density_publish(density, REAL(position), store);
  for (int k = 0; k < density->n_targets; k++)
    REAL(values)[k] = store[density->target_cell[k]];
  session_leave();
  UNPROTECT(1);
  return values;
}
