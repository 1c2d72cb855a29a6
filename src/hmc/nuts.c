#include "hmc/nuts.h"

#include <math.h>

#include "hmc/climb.h"

typedef struct {
  const NutsSettings *settings;
  NutsState *state;
  Dynamics dynamics;
  Memory memory;
  Site *site;
  Rng *rng;
  double *work;
} Sampler;

size_t nuts_work_size(const NutsSettings *settings, int size) {
  const size_t moving = trajectory_work_size(size, settings->max_rank,
                                             settings->limits.max_depth);
  const size_t fitting = metric_fit_work_size(size, settings->n_kept);
  return (size_t)size + (size_t)settings->max_rank +
         (moving > fitting ? moving : fitting);
}

static void restart_step(Sampler *sampler, bool searches) {
  NutsState *state = sampler->state;
  if (searches)
    state->step = step_search(&sampler->dynamics, state->step, sampler->site,
                              sampler->rng, sampler->work);
  state->averaging = averaging_start(state->step);
}

static void begin(Sampler *sampler) {
  const NutsSettings *settings = sampler->settings;
  const Window first =
      window_at(settings->timetable, (int)sampler->state->warmup, 0);
  Metric *metric = &sampler->dynamics.metric;
  if (first.end > 0)
    climb(sampler->dynamics.target, sampler->site, sampler->work);
  // One gradient is a rough guide to scale, until there are draws.
  if (settings->adapts_metric && !settings->has_metric && first.end > 0)
    for (int i = 0; i < metric->size; i++)
      metric->variance[i] = 1 / fmax(1, fabs(sampler->site->gradient[i]));
  restart_step(sampler, !settings->has_step);
}

static void adapt_metric(Sampler *sampler, int iteration) {
  const NutsSettings *settings = sampler->settings;
  NutsState *state = sampler->state;
  Memory *memory = &sampler->memory;
  Metric *metric = &sampler->dynamics.metric;
  const Window window =
      window_at(settings->timetable, (int)state->warmup, iteration);
  if (window.end == 0) return;
  window_add(window, iteration, sampler->site, memory);
  if (iteration + 1 < window.end) return;
  window_variance(memory, metric->variance);
  const int kept = window_kept(window, memory);
  // A leapfrog step has loops of its own.
  const double cost = sampler->dynamics.target->cost + 15.0 * metric->size;
  if (kept > 0)
    metric_fit(metric, settings->max_rank, cost, kept, memory->sample,
               sampler->work);
  state->rank = metric->rank;
  if (settings->adapts_step) restart_step(sampler, settings->searches_step);
}

static void warm_up(Sampler *sampler, double acceptance) {
  const NutsSettings *settings = sampler->settings;
  NutsState *state = sampler->state;
  if (settings->adapts_step)
    state->step =
        averaging_update(&state->averaging, &settings->averaging, acceptance);
  if (settings->adapts_metric) adapt_metric(sampler, (int)state->iterations);
  if (settings->adapts_step && state->iterations + 1 == state->warmup)
    state->step = exp(state->averaging.average);
}

static void record(NutsState *state, const Transition *transition) {
  state->n_divergent += transition->ending == END_DIVERGED;
  state->n_cut_short += transition->ending == END_NONE;
  state->n_by_depth[transition->depth - 1]++;
}

void nuts_update(const NutsSettings *settings, const Target *target,
                 NutsState *state, Site *site, Rng *rng, double *work) {
  if (!isfinite(site->log_density)) {
    state->n_divergent++;
    return;
  }
  const size_t n = (size_t)target->size, max_rank = (size_t)settings->max_rank;
  double *vectors = state->vectors;
  Metric metric = {.size = target->size, .rank = (int)state->rank};
  metric.variance = take_doubles(&vectors, n);
  metric.eigenvalue = take_doubles(&vectors, max_rank);
  metric.direction = take_doubles(&vectors, n * max_rank);
  Sampler sampler = {
      settings,
      state,
      {target, vector_helpers(), metric, work},
      {target->size, settings->n_kept, vectors, vectors + MOMENTS * n},
      site,
      rng,
      work + n + max_rank};
  if (state->iterations == 0) begin(&sampler);
  const Transition transition =
      trajectory_run(&sampler.dynamics, state->step, settings->limits, site,
                     rng, sampler.work);
  state->n_gradients += GRADIENTS_PER_STEP * transition.n_steps;
  if (state->iterations < state->warmup)
    warm_up(&sampler, transition.acceptance);
  else
    record(state, &transition);
  state->iterations++;
}
