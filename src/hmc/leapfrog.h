// Hamiltonian dynamics under a metric.
#ifndef LITHE_HMC_LEAPFROG_H
#define LITHE_HMC_LEAPFROG_H

#include "hmc/metric.h"
#include "math/elementwise.h"
#include "math/rng.h"

typedef struct {
  const Target *target;
  const VectorHelpers *vector;
  Metric metric;
  double *scratch; // for size + rank doubles
} Dynamics;

// The momentum and the gradient are each followed by their products with the
// metric's directions, so that a step passes over those only twice.
typedef struct {
  Site site;
  double *momentum;
  double energy;
} Point;

static inline size_t point_size(int size, int rank) {
  return 3 * (size_t)size + 2 * (size_t)rank;
}

// Takes point_size() doubles from `work`.
Point point_new(const Metric *metric, double **work);

// The site, with a fresh momentum.
void point_launch(const Dynamics *dynamics, const Site *site, Rng *rng,
                  Point *point);

enum { GRADIENTS_PER_STEP = 2 };

// One step, backwards if `step` is negative. The energy is not finite if the
// density or its gradient is not.
void leapfrog(const Dynamics *dynamics, double step, const Point *from,
              Point *to);

// Whether going on from either end would bring the two closer, as the metric
// measures distance.
bool is_turning(int size, const Point *earlier, const Point *later);

#endif
