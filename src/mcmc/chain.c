#include "mcmc/chain.h"

#include <time.h>

#include "mcmc/samplers.h"

static void mark_all_stale(Chain *chain) {
  for (int d = 0; d < chain->model->n_declarations; d++)
    chain->declaration[d].stale = true;
}

void chain_start(Chain *chain) {
  for (int p = 0; p < chain->n_programs; p++)
    program_freeze(chain->program[p], &chain->machine);
  for (int b = 0; b < chain->n_batches; b++)
    if (chain->batch[b]->class->density)
      start_gradient_sampler(chain, chain->batch[b]);
  chain->frozen_store = chain->machine.store;
  mark_all_stale(chain);
}

static double now(void) {
  struct timespec time;
  (void)timespec_get(&time, TIME_UTC);
  return (double)(time.tv_sec % 86400000) + 1e-9 * (double)time.tv_nsec;
}

static void update_timed(Chain *chain, Batch *batch) {
  const double start = now();
  batch->class->type->update(chain, batch);
  const double share = (now() - start) / batch->n;
  for (int l = 0; l < batch->n; l++) chain->seconds[batch->sampler[l]] += share;
}

// Predictions have a stream for each iteration, so skipping those that nobody
// sees changes no other draw.
static void predict(Chain *chain, const Run *run, int iteration) {
  Machine machine = {
      .store = chain->machine.store,
      .rng = rng_stream(run->key, run->earlier + (uint64_t)iteration)};
  plan_run(chain->model, &chain->predict, TASK_SIMULATE, &machine,
           chain->log_prob, NULL);
  chain->machine.halted |= machine.halted;
}

static void record(const Chain *chain, const Monitors *monitors, int row) {
  const double *store = chain->machine.store;
  double *draw = monitors->draws + row;
  for (int c = 0; c < monitors->n_cells; c++, draw += monitors->n_rows) {
    const int cell = monitors->cell[c];
    *draw = cell >= 0 ? store[cell] : chain->log_prob[~cell];
  }
}

static void record_due(Chain *chain, const Run *run, int iteration) {
  const int kept = iteration - run->burnin;
  bool current = false;
  for (int m = 0; m < N_MONITOR_SETS && kept > 0; m++) {
    const Monitors *monitors = &run->monitors[m];
    if (monitors->n_cells == 0 || kept % monitors->thin != 0) continue;
    if (!current) {
      if (chain->predict_is_monitored && !chain->predict_is_live)
        predict(chain, run, iteration);
      plan_run(chain->model, &chain->before_record, TASK_CALCULATE,
               &chain->machine, chain->log_prob, NULL);
      current = true;
    }
    record(chain, monitors, kept / monitors->thin - 1);
  }
}

static void sweep(Chain *chain) {
  chain->machine.epoch = ++chain->sweeps;
  bool after_guest = false;
  for (int b = 0; b < chain->n_batches && !chain->machine.halted; b++) {
    Batch *batch = chain->batch[b];
    const bool is_guest = batch->class->type->reading == READS_NOTHING;
    if (after_guest && !is_guest) mark_all_stale(chain);
    after_guest = is_guest;
    if (chain->seconds)
      update_timed(chain, batch);
    else
      batch->class->type->update(chain, batch);
  }
  if (after_guest) mark_all_stale(chain);
}

void chain_run_once(Chain *chain) {
  if (chain->frozen_store != chain->machine.store) chain_start(chain);
  mark_all_stale(chain);
  sweep(chain);
}

int chain_advance(Chain *chain, const Run *run, int from, int to) {
  for (int done = from; done < to; done++) {
    sweep(chain);
    if (chain->predict_is_live && !chain->machine.halted) {
      predict(chain, run, done + 1);
      mark_all_stale(chain);
    }
    if (!chain->machine.halted) record_due(chain, run, done + 1);
    if (chain->machine.halted) return done;
  }
  return to;
}

void chain_finish(Chain *chain, const Run *run, int done) {
  if (done > 0 && !chain->predict_is_live) predict(chain, run, done);
  plan_run(chain->model, &chain->finish, TASK_CALCULATE, &chain->machine,
           chain->log_prob, NULL);
}
