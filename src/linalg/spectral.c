// Eigenvalues and singular values. These call the routines that R's `eigen`
// and `svd` call, at every size, so that the vectors take the same signs.
#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "linalg/lapack.h"

// Scratch for each row of the matrix: above LAPACK's minimum, so that it can
// use its blocked algorithms.
enum { REALS_PER_ROW = 70, INTEGERS_PER_ROW = 10 };

// An eigendecomposition in LAPACK's order.
typedef struct {
  double *real, *imaginary, *vectors;
} Spectrum;

// Hands out the next `size` doubles of a work array.
static double *take(double **work, size_t size) {
  double *start = *work;
  *work += size;
  return start;
}

static bool symmetric_spectrum(int n, double *a, const char *job,
                               Spectrum spectrum, double *work) {
  const int n_reals = REALS_PER_ROW * n, n_integers = INTEGERS_PER_ROW * n;
  const int unused = 0;
  int *integers = (int *)take(&work, n_integers);
  int *support = (int *)take(&work, 2 * (size_t)n);
  int found, info;
  F77_CALL(dsyevr)
  (job, "A", "L", &n, a, &n, &zero, &zero, &unused, &unused, &zero, &found,
   spectrum.real, spectrum.vectors, &n, support, work, &n_reals, integers,
   &n_integers, &info FCONE FCONE FCONE);
  memset(spectrum.imaginary, 0, sizeof(double) * n);
  return info == 0;
}

static bool general_spectrum(int n, double *a, const char *job,
                             Spectrum spectrum, double *work) {
  const int n_reals = REALS_PER_ROW * n;
  double unused;
  int info;
  F77_CALL(dgeev)
  ("N", job, &n, a, &n, spectrum.real, spectrum.imaginary, &unused, &n,
   spectrum.vectors, &n, work, &n_reals, &info FCONE FCONE);
  return info == 0;
}

// The place of `key[i]` in a stable sort into decreasing order.
static int decreasing_rank(int n, const double *key, int i) {
  int rank = 0;
  for (int k = 0; k < n; k++)
    rank += key[k] > key[i] || (key[k] == key[i] && k < i);
  return rank;
}

size_t linalg_eigen_work_size(int n) {
  return (2 * (size_t)n + 4 + REALS_PER_ROW + INTEGERS_PER_ROW) * n;
}

bool linalg_eigen(int n, const double *a, double *values, double *vectors,
                  double *work) {
  const size_t size = (size_t)n * n;
  if (!linalg_all_finite(size, a)) return false;
  double *copy = memcpy(take(&work, size), a, sizeof(double) * size);
  Spectrum spectrum;
  spectrum.real = take(&work, n);
  spectrum.imaginary = take(&work, n);
  spectrum.vectors = take(&work, size);
  const char *job = vectors ? "V" : "N";
  const bool symmetric = linalg_is_symmetric(n, a, 100 * DBL_EPSILON);
  if (!(symmetric ? symmetric_spectrum(n, copy, job, spectrum, work)
                  : general_spectrum(n, copy, job, spectrum, work)))
    return false;

  double *modulus = work;
  for (int i = 0; i < n; i++) {
    modulus[i] = hypot(spectrum.real[i], spectrum.imaginary[i]);
    if (isnan(modulus[i])) return false;
  }
  for (int i = 0; i < n; i++) {
    const int rank = symmetric ? n - 1 - i : decreasing_rank(n, modulus, i);
    const bool is_real = spectrum.imaginary[i] == 0;
    values[rank] = is_real ? spectrum.real[i] : NAN;
    if (!vectors) continue;
    for (int k = 0; k < n; k++)
      vectors[k + rank * n] = is_real ? spectrum.vectors[k + i * n] : NAN;
  }
  return true;
}

typedef struct {
  size_t values, u_cols, vt_rows, reals, integers;
} SvdSizes;

// `reals` is above dgesdd's minimum for each job.
static SvdSizes svd_sizes(int rows, int cols, SvdExtent extent) {
  const size_t least = rows < cols ? rows : cols;
  const size_t most = rows < cols ? cols : rows;
  SvdSizes sizes = {least, 1, 1, REALS_PER_ROW * least + most, 8 * least};
  if (extent == SVD_VALUES) return sizes;
  sizes.u_cols = extent == SVD_FULL ? (size_t)rows : least;
  sizes.vt_rows = extent == SVD_FULL ? (size_t)cols : least;
  sizes.reals += 5 * least * least;
  return sizes;
}

size_t linalg_svd_work_size(int rows, int cols, SvdExtent extent) {
  const SvdSizes sizes = svd_sizes(rows, cols, extent);
  return (size_t)rows * cols + sizes.values + rows * sizes.u_cols +
         sizes.vt_rows * cols + sizes.integers + sizes.reals;
}

bool linalg_svd(int rows, int cols, const double *a, SvdExtent extent, Svd *svd,
                double *work) {
  static const char *const jobs[] = {
      [SVD_VALUES] = "N", [SVD_THIN] = "S", [SVD_FULL] = "A"};
  const size_t size = (size_t)rows * cols;
  const SvdSizes sizes = svd_sizes(rows, cols, extent);
  if (sizes.reals > INT_MAX || !linalg_all_finite(size, a)) return false;
  double *copy = memcpy(take(&work, size), a, sizeof(double) * size);
  svd->d = take(&work, sizes.values);
  svd->u = take(&work, rows * sizes.u_cols);
  svd->vt = take(&work, sizes.vt_rows * cols);
  int *integers = (int *)take(&work, sizes.integers);
  const int vt_rows = (int)sizes.vt_rows, n_reals = (int)sizes.reals;
  int info;
  F77_CALL(dgesdd)
  (jobs[extent], &rows, &cols, copy, &rows, svd->d, svd->u, &rows, svd->vt,
   &vt_rows, work, &n_reals, integers, &info FCONE);
  return info == 0;
}
