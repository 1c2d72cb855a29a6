// The covariance C that minimises the Fisher divergence from a normal solves
// C cov(gradients) C = cov(draws) (Seyboldt, Carlson and Carpenter). It is
// found within the span of the sample, and is the identity elsewhere.
#include "hmc/metric.h"

#include <math.h>
#include <string.h>

#include "linalg/linalg.h"
#include "math/elementwise.h"

// Added to both covariances, so that unseen directions are left alone.
static const double ridge = 1e-5;

static int span_size(int size, int count) {
  return size < 2 * count ? size : 2 * count;
}

size_t metric_fit_work_size(int size, int count) {
  const int span = span_size(size, count);
  return (4 * (size_t)span + 1) * span + linalg_eigen_work_size(span);
}

// Centres the columns, and scales the rows by variance^power / sqrt(count).
static void standardise(const Metric *metric, double power, int count,
                        double *columns) {
  const ptrdiff_t n = metric->size;
  for (ptrdiff_t i = 0; i < n; i++) {
    const double scale = pow(metric->variance[i], power) / sqrt(count);
    double mean = 0;
    for (int j = 0; j < count; j++) mean += columns[i + j * n] / count;
    for (int j = 0; j < count; j++)
      columns[i + j * n] = (columns[i + j * n] - mean) * scale;
  }
}

static void add_to_diagonal(int n, double *a, double amount) {
  for (ptrdiff_t i = 0; i < n; i++) a[i + i * n] += amount;
}

// R in sample = Q R: the sample's coordinates in an orthonormal basis Q.
static bool find_coordinates(int size, int span, const double *sample,
                             double *r) {
  linalg_gram(span, size, sample, TRANSPOSED, r);
  for (ptrdiff_t i = 0; i < span; i++) r[i + i * span] *= 1 + 1e-11;
  add_to_diagonal(span, r, 1e-4 * ridge);
  return linalg_cholesky(span, r);
}

// With cov(gradients) = R'R, C = R^-1 (R cov(draws) R')^(1/2) R^-T.
static bool find_spectrum(int n, int count, const double *sample,
                          double *values, double *vectors, double *work) {
  double *r = take_doubles(&work, (size_t)n * n);
  double *c = take_doubles(&work, (size_t)n * n);
  linalg_gram(n, count, sample + (ptrdiff_t)n * count, AS_IS, r);
  add_to_diagonal(n, r, ridge);
  if (!linalg_cholesky(n, r)) return false;
  linalg_gram(n, count, sample, AS_IS, vectors);
  add_to_diagonal(n, vectors, ridge);
  linalg_upper_multiply(n, r, AS_IS, n, vectors);
  linalg_transpose(n, n, vectors, c);
  linalg_upper_multiply(n, r, AS_IS, n, c);
  linalg_mirror_upper(n, c);
  if (!linalg_eigen(n, c, values, vectors, work)) return false;
  for (ptrdiff_t j = 0; j < n; j++) {
    const double root = pow(fmax(values[j], ridge * ridge), 0.25);
    for (int i = 0; i < n; i++) vectors[i + j * n] *= root;
  }
  linalg_upper_solve(n, r, AS_IS, n, vectors);
  linalg_gram(n, n, vectors, AS_IS, c);
  return linalg_eigen(n, c, values, vectors, work) && values[n - 1] > 0;
}

// How many of the largest and of the smallest eigenvalues to correct.
typedef struct {
  int wide, narrow;
} Choice;

// A trajectory must cross the widest direction that is left, in steps that
// shrink as the fourth root of the sum of the squared precisions.
static Choice choose(int size, int span, const double *values, double cutoff,
                     int max_rank, double gradient_cost) {
  Choice best = {0, 0};
  double least = INFINITY;
  for (int wide = 0; wide <= max_rank && wide <= span; wide++) {
    if (wide > 0 && values[wide - 1] < cutoff) break;
    const double width = sqrt(fmax(wide < span ? values[wide] : 1, 1));
    double stiffness = size - span + wide;
    for (int narrow = span - wide; narrow >= 0; narrow--) {
      const int rank = wide + narrow;
      if (narrow < span - wide) stiffness += pow(values[span - narrow - 1], -2);
      if (rank > max_rank) continue;
      if (narrow > 0 && values[span - narrow] > 1 / cutoff) continue;
      const double cost = (gradient_cost + 2.0 * rank * (size + 20)) * width *
                          sqrt(sqrt(stiffness + narrow));
      if (cost >= least) continue;
      least = cost;
      best = (Choice){wide, narrow};
    }
  }
  return best;
}

// Momenta have the right distribution only if U is orthonormal, so rounding is
// removed here. False if the column is not clearly a new direction.
static bool orthonormalise(int n, int column, double *u) {
  const VectorHelpers *vector = vector_helpers();
  double *last = u + (ptrdiff_t)column * n;
  for (const double *other = u; other < last; other += n)
    vector->add_multiple(n, last, -vector->dot(n, other, last), other);
  const double length = sqrt(vector->dot(n, last, last));
  for (int i = 0; i < n; i++) last[i] /= length;
  return fabs(length - 1) < 0.5;
}

void metric_fit(Metric *metric, int max_rank, double gradient_cost, int count,
                double *sample, double *work) {
  const int n = metric->size, span = span_size(n, count);
  double *coordinates = take_doubles(&work, (size_t)span * span);
  double *vectors = take_doubles(&work, (size_t)span * span);
  double *values = take_doubles(&work, span);
  metric->rank = 0;
  standardise(metric, -0.5, count, sample);
  standardise(metric, 0.5, count, sample + (ptrdiff_t)n * count);
  if (span < n && !find_coordinates(n, span, sample, coordinates)) return;
  if (!find_spectrum(span, count, span < n ? coordinates : sample, values,
                     vectors, work))
    return;

  // Eigenvalues nearer 1 than this are mostly noise.
  const double cutoff = 1 + fmin(1, (double)n / count);
  const Choice choice =
      choose(n, span, values, cutoff, max_rank, gradient_cost);
  for (int k = 0; k < span; k++) {
    if (k >= choice.wide && k < span - choice.narrow) continue;
    double *vector = vectors + (ptrdiff_t)k * span;
    double *column = metric->direction + (ptrdiff_t)metric->rank * n;
    if (span < n) {
      linalg_upper_solve(span, coordinates, AS_IS, 1, vector);
      linalg_multiply(n, span, 1, sample, AS_IS, vector, AS_IS, column);
    } else {
      memcpy(column, vector, (size_t)n * sizeof(double));
    }
    if (orthonormalise(n, metric->rank, metric->direction))
      metric->eigenvalue[metric->rank++] = values[k];
  }
  for (ptrdiff_t k = 0; k < metric->rank; k++)
    for (int i = 0; i < n; i++)
      metric->direction[i + k * n] *= sqrt(metric->variance[i]);
}
