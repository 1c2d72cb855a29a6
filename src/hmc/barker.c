#include "hmc/barker.h"

#include <math.h>
#include <string.h>

#include "linalg/linalg.h"

typedef struct {
  int size;
  bool is_dense;
  double *mean, *covariance, *factor;
} Shape;

static size_t matrix_size(bool is_dense, int size) {
  return (size_t)size * (size_t)(is_dense ? size : 1);
}

size_t barker_work_size(const BarkerSettings *settings, int size) {
  return 4 * (size_t)size + matrix_size(settings->is_dense, size);
}

// out = U x or U' x
static void apply_factor(const Shape *shape, Orientation orientation,
                         const double *x, double *out) {
  const int n = shape->size;
  if (shape->is_dense)
    linalg_multiply(n, n, 1, shape->factor, orientation, x, AS_IS, out);
  else
    for (int i = 0; i < n; i++) out[i] = shape->factor[i] * x[i];
}

static double softplus(double x) {
  return fmax(x, 0) + log1p(exp(-fabs(x)));
}

// Returns the probability with which it moved.
static double move(const BarkerSettings *settings, const Target *target,
                   const Shape *shape, double scale, Site *site, Rng *rng,
                   double *work) {
  const int n = target->size;
  double *slope = take_doubles(&work, n), *step = take_doubles(&work, n);
  double *position = take_doubles(&work, n), *gradient = work;
  const double mode = sqrt(1 - settings->spread * settings->spread);
  double log_ratio = -site->log_density;
  apply_factor(shape, AS_IS, site->gradient, slope);
  for (int i = 0; i < n; i++) {
    step[i] = scale * (mode + settings->spread * rng_normal(rng));
    if (rng_uniform(rng) * (1 + exp(-step[i] * slope[i])) > 1) step[i] *= -1;
    log_ratio += softplus(-step[i] * slope[i]);
  }
  apply_factor(shape, TRANSPOSED, step, position);
  for (int i = 0; i < n; i++) position[i] += site->position[i];
  const double log_density =
      target->log_density(target->context, position, gradient);
  apply_factor(shape, AS_IS, gradient, slope);
  for (int i = 0; i < n; i++) log_ratio -= softplus(step[i] * slope[i]);
  log_ratio += log_density;
  if (!isfinite(log_ratio) || !linalg_all_finite(n, gradient)) return 0;
  const double probability = exp(fmin(log_ratio, 0));
  if (rng_uniform(rng) < probability) {
    memcpy(site->position, position, (size_t)n * sizeof(double));
    memcpy(site->gradient, gradient, (size_t)n * sizeof(double));
    site->log_density = log_density;
  }
  return probability;
}

// Only the upper triangle is kept.
static void learn(Shape *shape, const double *position, double rate,
                  double correlation_rate, double *deviation) {
  const ptrdiff_t n = shape->size;
  for (ptrdiff_t j = 0; j < n; j++) {
    deviation[j] = position[j] - shape->mean[j];
    shape->mean[j] += rate * deviation[j];
    double *variance = shape->covariance + (shape->is_dense ? j + j * n : j);
    *variance += rate * (deviation[j] * deviation[j] - *variance);
    if (!shape->is_dense) continue;
    double *column = shape->covariance + j * n;
    for (ptrdiff_t i = 0; i < j; i++)
      column[i] = (1 - rate) * column[i] +
                  correlation_rate * deviation[i] * deviation[j];
  }
}

static void refactor(Shape *shape, double *work) {
  const int n = shape->size;
  if (!shape->is_dense) {
    for (int i = 0; i < n; i++) shape->factor[i] = sqrt(shape->covariance[i]);
    return;
  }
  const size_t bytes = matrix_size(true, n) * sizeof(double);
  if (linalg_cholesky(n, memcpy(work, shape->covariance, bytes)))
    memcpy(shape->factor, work, bytes);
}

void barker_update(const BarkerSettings *settings, const Target *target,
                   BarkerState *state, Site *site, Rng *rng, double *work) {
  if (!isfinite(site->log_density)) return;
  const int n = target->size;
  double *covariance = state->vectors + n;
  Shape shape = {n, settings->is_dense, state->vectors, covariance,
                 covariance + matrix_size(settings->is_dense, n)};
  if (state->iterations == 0)
    memcpy(shape.mean, site->position, (size_t)n * sizeof(double));
  const double probability =
      move(settings, target, &shape, state->scale, site, rng, work);
  const double count = ++state->iterations;
  if (!settings->adapts_scale) return;
  // Tuning that followed only the latest draws would bias the next ones, so in
  // the end its memory grows in proportion to the run.
  const double rate = fmin(pow(count + 3, -settings->exponent), 20 / count);
  state->scale *= exp(rate * (probability - settings->acceptance) / 2);
  if (!settings->adapts_shape) return;
  const bool is_late = count > settings->delay;
  const double shape_rate = is_late ? fmin(rate, 3 / (count + 3 * n)) : rate;
  learn(&shape, site->position, shape_rate,
        is_late && settings->learns_correlation ? shape_rate : 0, work);
  if (!is_late || !shape.is_dense || fmod(count, settings->interval) == 0)
    refactor(&shape, work);
}
