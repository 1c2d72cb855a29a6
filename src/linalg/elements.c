// Rearranging and inspecting the elements of a matrix.
#include <math.h>
#include <string.h>

#include "linalg/linalg.h"

void linalg_transpose(int rows, int cols, const double *a, double *out) {
  for (size_t j = 0; j < (size_t)cols; j++)
    for (size_t i = 0; i < (size_t)rows; i++)
      out[j + i * cols] = a[i + j * rows];
}

void linalg_identity(int n, double *out) {
  memset(out, 0, sizeof(double) * n * n);
  for (int i = 0; i < n; i++) out[i + i * n] = 1;
}

void linalg_mirror_upper(int n, double *a) {
  for (int j = 1; j < n; j++)
    for (int i = 0; i < j; i++) a[j + i * n] = a[i + j * n];
}

bool linalg_is_symmetric(int n, const double *a, double tolerance) {
  for (int j = 1; j < n; j++)
    for (int i = 0; i < j; i++) {
      const double gap = fabs(a[i + j * n] - a[j + i * n]);
      if (gap == 0) continue;
      const double scale = sqrt(fabs(a[i + i * n])) * sqrt(fabs(a[j + j * n]));
      if (!(gap <= tolerance * scale)) return false;
    }
  return true;
}

bool linalg_all_finite(size_t size, const double *a) {
  for (size_t i = 0; i < size; i++)
    if (!isfinite(a[i])) return false;
  return true;
}

// Takes one log for a whole run of elements whose product stays in range.
double linalg_log_diagonal_sum(int n, const double *a) {
  double sum = 0, product = 1;
  for (int i = 0; i < n; i++) {
    const double element = a[i + i * n], extended = product * element;
    if (extended > 1e-300 && extended < 1e300) {
      product = extended;
    } else {
      if (!(element > 0 && element < INFINITY)) return NAN;
      sum += log(product) + log(element);
      product = 1;
    }
  }
  return sum + log(product);
}
