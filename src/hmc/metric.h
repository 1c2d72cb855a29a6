// The inverse mass matrix, S (I + U diag(eigenvalue - 1) U') S, where S is
// diagonal and U has a few orthonormal columns.
#ifndef LITHE_HMC_METRIC_H
#define LITHE_HMC_METRIC_H

#include "hmc/target.h"

typedef struct {
  int size, rank;
  double *variance; // the diagonal of S, squared
  double *eigenvalue;
  double *direction; // S U
} Metric;

// Replaces the low-rank part with the one that best whitens `count` draws and
// their gradients, as far as that repays its cost. `sample` has the draws as
// columns and then the gradients, and is overwritten.
size_t metric_fit_work_size(int size, int count);
void metric_fit(Metric *metric, int max_rank, double gradient_cost, int count,
                double *sample, double *work);

#endif
