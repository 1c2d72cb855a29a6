// Builds and runs a chain on state that R owns, and changes in place.
#include "r/density.h"
#include "r/engine.h"
#include "r/entries.h"
#include "r/links.h"

static NutsSettings read_nuts(SEXP spec) {
  const bool adaptive = flag_field(spec, "adaptive");
  return (NutsSettings){
      .adapts_step = adaptive && flag_field(spec, "adaptEpsilon"),
      .adapts_metric = adaptive && flag_field(spec, "adaptM"),
      .searches_step = flag_field(spec, "initializeEpsilon"),
      .has_step = real_field(spec, "epsilon") > 0,
      .has_metric = flag_field(spec, "has_metric"),
      .limits = {int_field(spec, "maxTreeDepth"), real_field(spec, "deltaMax")},
      .averaging = {real_field(spec, "delta"), real_field(spec, "gamma"),
                    real_field(spec, "t0"), real_field(spec, "kappa")},
      .timetable = {int_field(spec, "initBuffer"),
                    int_field(spec, "adaptWindow"),
                    int_field(spec, "termBuffer")},
      .max_rank = int_field(spec, "max_rank"),
      .n_kept = int_field(spec, "n_kept")};
}

static BarkerSettings read_barker(SEXP spec) {
  return (BarkerSettings){
      .adapts_scale = flag_field(spec, "adaptive"),
      .adapts_shape = !flag_field(spec, "adaptScaleOnly"),
      .is_dense = flag_field(spec, "is_dense"),
      .learns_correlation = flag_field(spec, "adaptCov"),
      .interval = int_field(spec, "adaptIntervalCov"),
      .delay = int_field(spec, "adaptDelayCov"),
      .exponent = real_field(spec, "adaptFactorExponent"),
      .acceptance = real_field(spec, "targetAcceptanceRate"),
      .spread = flag_field(spec, "bimodal") ? real_field(spec, "sigma") : 1};
}

static Settings read_settings(SEXP spec) {
  return (Settings){.adaptive = flag_field(spec, "adaptive"),
                    .scale_only = flag_field(spec, "adaptScaleOnly"),
                    .log_scale = flag_field(spec, "log"),
                    .reflective = flag_field(spec, "reflective"),
                    .discrete = flag_field(spec, "discrete"),
                    .quick_start = flag_field(spec, "quick_start"),
                    .adapt_interval = int_field(spec, "adaptInterval"),
                    .tries = int_field(spec, "tries"),
                    .max_steps = int_field(spec, "sliceMaxSteps"),
                    .max_contractions = int_field(spec, "maxContractions"),
                    .n_categories = int_field(spec, "n_categories"),
                    .adapt_exponent = real_field(spec, "adaptFactorExponent"),
                    .probe = (Probe)int_field(spec, "probe"),
                    .power = real_field(spec, "power"),
                    .nuts = read_nuts(spec),
                    .barker = read_barker(spec)};
}

// R numbers the chain's programs from 1, and writes 0 for none.
static Program *find_program(const Chain *chain, int number) {
  return number > 0 ? chain->program[number - 1] : NULL;
}

// For each conjugate family, a program for each declaration.
static Program ***read_terms(const Chain *chain, SEXP families) {
  Program ***terms = POOL_NEW(chain->pool, Program **, Rf_length(families));
  for (int f = 0; f < Rf_length(families); f++) {
    const int *numbers = INTEGER(VECTOR_ELT(families, f));
    terms[f] = POOL_NEW(chain->pool, Program *, chain->model->n_declarations);
    for (int d = 0; d < chain->model->n_declarations; d++)
      terms[f][d] = find_program(chain, numbers[d]);
  }
  return terms;
}

static const SamplerClass *read_class(Engine *engine, SEXP spec,
                                      Program ***terms) {
  const Chain *chain = &engine->chain;
  SEXP samplers = field(spec, "samplers");
  const int family = int_field(spec, "family");
  SamplerClass *class = POOL_NEW(chain->pool, SamplerClass, 1);
  *class = (SamplerClass){
      .type = sampler_type_find(CHAR(Rf_asChar(field(spec, "type")))),
      .settings = read_settings(field(spec, "settings")),
      .width = int_field(spec, "width"),
      .max_lanes = int_field(spec, "max_lanes"),
      .own = find_program(chain, int_field(spec, "own")),
      .terms = family > 0 ? terms[family - 1] : NULL,
      .n_samplers = Rf_length(samplers),
      .sampler = INTEGER(samplers),
      .cell = INTEGER(field(spec, "cells")),
      .tuning = INTEGER(field(spec, "tuning"))};
  if (!class->type) Rf_error("unknown sampler type");
  if (class->type->reading == READS_GRADIENT) {
    class->density =
        read_density(field(spec, "density"), chain->model, &engine->workspace);
    class->foothold = foothold_new(chain->pool, class->density, class->width);
  }
  return class;
}

static void read_programs(Engine *engine, SEXP spec) {
  Chain *chain = &engine->chain;
  SEXP programs = field(spec, "programs");
  const int n_variables = chain->model->n_variables;
  const int *flags = LOGICAL(field(spec, "changing"));
  bool *changing = POOL_NEW(&engine->scratch, bool, n_variables);
  for (int v = 0; v < n_variables; v++) changing[v] = flags[v];
  chain->n_programs = Rf_length(programs);
  chain->program = POOL_NEW(chain->pool, Program *, chain->n_programs);
  for (int p = 0; p < chain->n_programs; p++)
    chain->program[p] = read_sound_program(VECTOR_ELT(programs, p),
                                           &engine->workspace, changing);
}

static void read_declarations(Engine *engine, const int *program_numbers) {
  Chain *chain = &engine->chain;
  const Model *model = chain->model;
  int *live = POOL_NEW(&engine->scratch, int, model->n_nodes);
  chain->declaration =
      POOL_NEW(chain->pool, ChainDeclaration, model->n_declarations);
  for (int d = 0; d < model->n_declarations; d++) {
    const Declaration *source = &model->declaration[d];
    ChainDeclaration *declaration = &chain->declaration[d];
    declaration->program = find_program(chain, program_numbers[d]);
    if (!source->stochastic || !declaration->program) continue;
    int count = 0;
    for (int i = 0; i < source->count; i++)
      if (chain->live[source->first_node + i]) live[count++] = i;
    declaration->live = span_copy(chain->pool, live, count, 0);
    declaration->log_density = POOL_NEW(chain->pool, double, source->count);
  }
}

static Plan read_plan(Engine *engine, SEXP nodes, Task task) {
  const Model *model = engine->chain.model;
  return plan_make(model, read_positions(engine, nodes, model->n_nodes),
                   Rf_length(nodes), task, &engine->pool);
}

// The chain, and the number of batches that its samplers make.
SEXP r_chain_new(SEXP spec) {
  const Engine *source = engine_of(field(spec, "engine"));
  const char *names[] = {"pointer", "n_batches", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  Engine *engine = engine_of(SET_VECTOR_ELT(result, 0, engine_allocate(spec)));
  Chain *chain = &engine->chain;
  *chain = (Chain){
      .model = &source->model,
      .pool = &engine->pool,
      .vector = vector_helpers(),
      .subtract = elementwise_find("sub")->kernel,
      .multiply = elementwise_find("mul")->kernel,
      .exp = elementwise_find("exp")->kernel,
      .ilogit = elementwise_find("ilogit")->kernel,
      .live = LOGICAL(field(spec, "live")),
      .batch = POOL_NEW(&engine->pool, Batch *, int_field(spec, "n_samplers")),
      .predict_is_live = flag_field(spec, "predict_is_live"),
      .predict_is_monitored = flag_field(spec, "predict_is_monitored")};
  read_programs(engine, spec);
  read_declarations(engine, INTEGER(field(spec, "declarations")));
  chain->predict = read_plan(engine, field(spec, "predict"), TASK_SIMULATE);
  chain->before_record =
      read_plan(engine, field(spec, "before_record"), TASK_CALCULATE);
  chain->finish = read_plan(engine, field(spec, "finish"), TASK_CALCULATE);
  pool_release(&engine->scratch);

  SEXP classes = field(spec, "classes");
  Program ***terms = read_terms(chain, field(spec, "terms"));
  Planner *planner =
      planner_new(chain, source->walk, &engine->scratch, &engine->brief);
  for (int c = 0; c < Rf_length(classes); c++) {
    R_CheckUserInterrupt();
    planner_add_class(planner,
                      read_class(engine, VECTOR_ELT(classes, c), terms),
                      flag_field(spec, "keep_order"));
  }
  pool_release(&engine->scratch);
  SET_VECTOR_ELT(result, 1, Rf_ScalarInteger(chain->n_batches));
  UNPROTECT(1);
  return result;
}

// A stream is saved as 32-bit halves, which doubles hold exactly everywhere.
enum { STREAM_WORDS = 4, KEY_WORD = STREAM_WORDS };

static uint64_t read_word(const double *stream, ptrdiff_t word) {
  return (uint64_t)stream[2 * word] << 32 | (uint64_t)stream[2 * word + 1];
}

static void write_word(double *stream, ptrdiff_t word, uint64_t value) {
  stream[2 * word] = (double)(value >> 32);
  stream[2 * word + 1] = (double)(value & UINT32_MAX);
}

static void write_rng(double *stream, const Rng *rng) {
  for (int w = 0; w < STREAM_WORDS; w++) write_word(stream, w, rng->state[w]);
}

// `key` is two whole numbers below 2^32.
SEXP r_stream_new(SEXP key) {
  SEXP stream = Rf_allocVector(REALSXP, 2 * (R_xlen_t)(KEY_WORD + 1));
  const Rng rng = rng_stream(read_word(REAL(key), 0), 0);
  write_rng(REAL(stream), &rng);
  write_word(REAL(stream), KEY_WORD, read_word(REAL(key), 0));
  return stream;
}

typedef enum {
  PROGRESS_DONE,
  PROGRESS_FAILED_SAMPLER,
  PROGRESS_HALTED
} Progress;

static Run attach_run(Engine *engine, SEXP spec) {
  Chain *chain = &engine->chain;
  const double *stream = REAL(field(spec, "stream"));
  SEXP seconds = field(spec, "seconds");
  chain->machine = (Machine){.store = REAL(field(spec, "values"))};
  for (int w = 0; w < STREAM_WORDS; w++)
    chain->machine.rng.state[w] = read_word(stream, w);
  chain->log_prob = REAL(field(spec, "log_prob"));
  chain->tuning = REAL(field(spec, "tuning"));
  chain->seconds = Rf_isNull(seconds) ? NULL : REAL(seconds);
  chain->failed_sampler = -1;
  SEXP guests = field(spec, "guests");
  chain->run_guest = run_guest;
  chain->guest = POOL_NEW(&engine->scratch, void *, Rf_length(guests));
  for (int g = 0; g < Rf_length(guests); g++)
    chain->guest[g] = routine_of(VECTOR_ELT(guests, g))->callee;
  Run run = {.key = read_word(stream, KEY_WORD),
             .earlier = (uint64_t)real_field(spec, "earlier"),
             .burnin = int_field(spec, "burnin")};
  for (int m = 0; m < N_MONITOR_SETS; m++) {
    SEXP monitors = VECTOR_ELT(field(spec, "monitors"), m);
    SEXP draws = field(monitors, "draws");
    run.monitors[m] =
        (Monitors){INTEGER(field(monitors, "cells")), Rf_ncols(draws),
                   int_field(monitors, "thin"), REAL(draws), Rf_nrows(draws)};
  }
  return run;
}

// Runs on to iteration `to`. All state is whole between calls, so R can be
// interrupted there.
SEXP r_chain_advance(SEXP pointer, SEXP spec, SEXP to) {
  Engine *engine = engine_of(pointer);
  Chain *chain = &engine->chain;
  const Run run = attach_run(engine, spec);
  int *progress = INTEGER(field(spec, "progress"));
  engine->is_busy = true;
  if (progress[PROGRESS_DONE] == 0) chain_start(chain);
  progress[PROGRESS_DONE] =
      chain_advance(chain, &run, progress[PROGRESS_DONE], Rf_asInteger(to));
  engine->is_busy = false;
  progress[PROGRESS_HALTED] = chain->machine.halted;
  write_rng(REAL(field(spec, "stream")), &chain->machine.rng);
  if (chain->failed_sampler >= 0)
    progress[PROGRESS_FAILED_SAMPLER] = chain->failed_sampler + 1;
  session_leave();
  return R_NilValue;
}

SEXP r_chain_finish(SEXP pointer, SEXP spec) {
  Engine *engine = engine_of(pointer);
  const Run run = attach_run(engine, spec);
  chain_finish(&engine->chain, &run,
               INTEGER(field(spec, "progress"))[PROGRESS_DONE]);
  session_leave();
  return R_NilValue;
}
