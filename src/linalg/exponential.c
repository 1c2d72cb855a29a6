// The matrix exponential, by a Taylor series for exp(A) = e^c exp(A - cI),
// where c is the least diagonal element. For a rate matrix every term is then
// non-negative: nothing cancels, and impossible transitions stay exactly zero,
// which a Pade approximant would not ensure.
#include <float.h>
#include <math.h>
#include <string.h>

#include "linalg/linalg.h"

enum { LONGEST_PATH = 20 };

// A = matrix + shift I
typedef struct {
  double *matrix;
  double shift, norm;
} Shifted;

// False if the 1-norm is not finite.
static bool shift_diagonal(int n, const double *a, Shifted *shifted) {
  double *b = memcpy(shifted->matrix, a, sizeof(double) * n * n);
  shifted->shift = INFINITY;
  shifted->norm = 0;
  for (int j = 0; j < n; j++)
    shifted->shift = fmin(shifted->shift, a[j + j * n]);
  for (int j = 0; j < n; j++) {
    b[j + j * n] -= shifted->shift;
    double sum = 0;
    for (int i = 0; i < n; i++) sum += fabs(b[i + j * n]);
    if (!isfinite(sum)) return false;
    shifted->norm = fmax(shifted->norm, sum);
  }
  return true;
}

// x = exp(step A) x, where step * norm is at most 1. `work` holds two of `x`.
static void advance(int n, Shifted a, double step, int columns, double *x,
                    double *work) {
  const int size = n * columns;
  double *term = memcpy(work, x, sizeof(double) * size), *next = work + size;
  // A tiny probability that takes several jumps to arise must not come out as
  // zero, so the series is never shorter than the paths through a small chain.
  const int paths = n < LONGEST_PATH ? n : LONGEST_PATH;
  double bound = step * a.norm; // on the next term, relative to the first
  for (int k = 1; bound > DBL_EPSILON / 4 || (k < paths && bound > 0); k++) {
    linalg_multiply(n, n, columns, a.matrix, AS_IS, term, AS_IS, next);
    for (int i = 0; i < size; i++) {
      term[i] = next[i] * (step / k);
      x[i] += term[i];
    }
    bound *= step * a.norm / (k + 1);
  }
  const double growth = exp(step * a.shift);
  for (int i = 0; i < size; i++) x[i] *= growth;
}

static void scale_and_square(int n, Shifted a, double *out, double *work) {
  const int squarings = a.norm > 1 ? ilogb(a.norm) + 1 : 0;
  linalg_identity(n, out);
  advance(n, a, ldexp(1, -squarings), n, out, work);
  for (int k = 0; k < squarings; k++) {
    linalg_multiply(n, n, n, out, AS_IS, out, AS_IS, work);
    memcpy(out, work, sizeof(double) * n * n);
  }
}

size_t linalg_exponential_work_size(int n) {
  return 4 * (size_t)n * n;
}

bool linalg_exponential(int n, const double *a, double *out, double *work) {
  Shifted shifted = {.matrix = work};
  if (!shift_diagonal(n, a, &shifted)) return false;
  scale_and_square(n, shifted, out, work + n * n);
  return true;
}

bool linalg_exponential_times(int n, const double *a, const double *v,
                              double *out, double *work) {
  Shifted shifted = {.matrix = work};
  if (!shift_diagonal(n, a, &shifted) || !linalg_all_finite(n, v)) return false;
  work += n * n;
  // Past n steps on a vector, the whole exponential is cheaper.
  if (shifted.norm > n) {
    scale_and_square(n, shifted, work, work + n * n);
    linalg_multiply(n, n, 1, work, AS_IS, v, AS_IS, out);
    return true;
  }
  const int steps = (int)shifted.norm + 1;
  memcpy(out, v, sizeof(double) * n);
  for (int k = 0; k < steps; k++)
    advance(n, shifted, 1.0 / steps, 1, out, work);
  return true;
}
