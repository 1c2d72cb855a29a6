// A covariance or scale matrix, known by the upper Cholesky factor of itself
// or of its inverse.
#ifndef LITHE_VM_SPREAD_H
#define LITHE_VM_SPREAD_H

#include <math.h>

#include "linalg/linalg.h"

typedef struct {
  int n;
  const double *factor;
  bool of_inverse;
} Spread;

static inline bool spread_is_valid(Spread spread) {
  for (int i = 0; i < spread.n; i++) {
    const double pivot = spread.factor[i + i * spread.n];
    if (!(pivot > 0 && pivot < INFINITY)) return false;
  }
  return true;
}

// Half the log determinant of the matrix, from that of its factor.
static inline double spread_log_volume(Spread spread, double log_diagonal_sum) {
  return spread.of_inverse ? -log_diagonal_sum : log_diagonal_sum;
}

// Turns columns with unit covariance into columns with this covariance.
static inline void spread_colour(Spread spread, int columns, double *x) {
  if (spread.of_inverse)
    linalg_upper_solve(spread.n, spread.factor, AS_IS, columns, x);
  else
    linalg_upper_multiply(spread.n, spread.factor, TRANSPOSED, columns, x);
}

// Undoes `spread_colour`.
static inline void spread_whiten(Spread spread, int columns, double *x) {
  if (spread.of_inverse)
    linalg_upper_multiply(spread.n, spread.factor, AS_IS, columns, x);
  else
    linalg_upper_solve(spread.n, spread.factor, TRANSPOSED, columns, x);
}

#endif
