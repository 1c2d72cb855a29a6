#include "hmc/leapfrog.h"

#include <math.h>
#include <string.h>

// These loops can cost as much as a gradient, and compilers leave sums scalar.
typedef double Pair __attribute__((vector_size(16)));

static inline Pair load(const double *at) {
  Pair pair;
  memcpy(&pair, at, sizeof pair);
  return pair;
}

static inline void store(double *at, Pair pair) {
  memcpy(at, &pair, sizeof pair);
}

Point point_new(const Metric *metric, double **work) {
  const size_t extended = (size_t)metric->size + (size_t)metric->rank;
  Point point = {.site.position = take_doubles(work, metric->size)};
  point.site.gradient = take_doubles(work, extended);
  point.momentum = take_doubles(work, extended);
  return point;
}

static void project(const Dynamics *dynamics, double *x) {
  const Metric *metric = &dynamics->metric;
  const int n = metric->size;
  for (ptrdiff_t k = 0; k < metric->rank; k++)
    x[n + k] = dynamics->vector->dot(n, metric->direction + k * n, x);
}

void point_launch(const Dynamics *dynamics, const Site *site, Rng *rng,
                  Point *point) {
  const Metric *metric = &dynamics->metric;
  const int n = metric->size;
  memcpy(point->site.position, site->position, (size_t)n * sizeof(double));
  memcpy(point->site.gradient, site->gradient, (size_t)n * sizeof(double));
  point->site.log_density = site->log_density;
  project(dynamics, point->site.gradient);

  // S^-1 (I + U diag(eigenvalue^(-1/2) - 1) U') z, for a standard normal z.
  double *p = point->momentum, *shift = dynamics->scratch;
  double *weight = shift + n;
  rng_fill_normal(rng, n, p);
  point->energy = dynamics->vector->dot(n, p, p) / 2 - site->log_density;
  for (int i = 0; i < n; i++) p[i] /= sqrt(metric->variance[i]);
  if (metric->rank == 0) return;
  project(dynamics, p);
  for (int k = 0; k < metric->rank; k++) {
    const double along = p[n + k];
    p[n + k] /= sqrt(metric->eigenvalue[k]);
    weight[k] = p[n + k] - along;
  }
  dynamics->vector->combine_columns(n, shift, metric->direction, n,
                                    metric->rank, weight);
  for (int i = 0; i < n; i++) p[i] += shift[i] / metric->variance[i];
}

// Advances the momentum by `push`, then the position by `step`. The two points
// may be one.
static void kick_and_drift(const Dynamics *dynamics, double push, double step,
                           const Point *from, Point *to) {
  const Metric *metric = &dynamics->metric;
  const int n = metric->size;
  const double *variance = metric->variance;
  const double *q = from->site.position, *g = from->site.gradient;
  const double *p = from->momentum;
  double *new_q = to->site.position, *new_p = to->momentum;
  int i = 0;
  for (; i + 2 <= n; i += 2) {
    const Pair kicked = load(p + i) + push * load(g + i);
    store(new_p + i, kicked);
    store(new_q + i, load(q + i) + step * load(variance + i) * kicked);
  }
  if (i < n) {
    new_p[i] = p[i] + push * g[i];
    new_q[i] = q[i] + step * variance[i] * new_p[i];
  }
  if (metric->rank == 0) return;
  double *shift = dynamics->scratch, *weight = shift + n;
  for (int k = 0; k < metric->rank; k++) {
    new_p[n + k] = p[n + k] + push * g[n + k];
    weight[k] = step * (metric->eigenvalue[k] - 1) * new_p[n + k];
  }
  dynamics->vector->combine_columns(n, shift, metric->direction, n,
                                    metric->rank, weight);
  dynamics->vector->add_to(n, new_q, shift);
}

// Advances the momentum. Returns the kinetic energy.
static double kick(const Metric *metric, double push, Point *point) {
  const int n = metric->size;
  const double *variance = metric->variance, *g = point->site.gradient;
  double *p = point->momentum;
  Pair low = {0}, high = {0};
  int i = 0;
  for (; i + 4 <= n; i += 4) {
    const Pair first = load(p + i) + push * load(g + i);
    const Pair second = load(p + i + 2) + push * load(g + i + 2);
    store(p + i, first);
    store(p + i + 2, second);
    low += load(variance + i) * first * first;
    high += load(variance + i + 2) * second * second;
  }
  double total = (low[0] + high[0]) + (low[1] + high[1]);
  for (; i < n + metric->rank; i++) {
    p[i] += push * g[i];
    total +=
        (i < n ? variance[i] : metric->eigenvalue[i - n] - 1) * p[i] * p[i];
  }
  return total / 2;
}

static void evaluate(const Dynamics *dynamics, Site *site) {
  const Target *target = dynamics->target;
  site->log_density =
      target->log_density(target->context, site->position, site->gradient);
  project(dynamics, site->gradient);
}

// Two leapfrog steps whose kicks are unequal, in the proportion that keeps the
// energy best on a whitened normal (Blanes, Casas and Sanz-Serna, 2014).
static const double outer_share = 0.21178;

void leapfrog(const Dynamics *dynamics, double step, const Point *from,
              Point *to) {
  const double outer = outer_share * step;
  kick_and_drift(dynamics, outer, step / 2, from, to);
  evaluate(dynamics, &to->site);
  kick_and_drift(dynamics, step - 2 * outer, step / 2, to, to);
  evaluate(dynamics, &to->site);
  to->energy = kick(&dynamics->metric, outer, to) - to->site.log_density;
}

// Under a constant metric the displacement is the integral of the velocity, so
// the generalised criterion (Betancourt, 2017) needs no sum of momenta.
bool is_turning(int size, const Point *earlier, const Point *later) {
  const double *from = earlier->site.position, *to = later->site.position;
  const double *p = earlier->momentum, *r = later->momentum;
  Pair start[2] = {{0}}, end[2] = {{0}};
  int i = 0;
  for (; i + 4 <= size; i += 4) {
    const Pair first = load(to + i) - load(from + i);
    const Pair second = load(to + i + 2) - load(from + i + 2);
    start[0] += first * load(p + i);
    start[1] += second * load(p + i + 2);
    end[0] += first * load(r + i);
    end[1] += second * load(r + i + 2);
  }
  const Pair starts = start[0] + start[1], ends = end[0] + end[1];
  double at_start = starts[0] + starts[1], at_end = ends[0] + ends[1];
  for (; i < size; i++) {
    at_start += (to[i] - from[i]) * p[i];
    at_end += (to[i] - from[i]) * r[i];
  }
  return !(at_start > 0 && at_end > 0);
}
