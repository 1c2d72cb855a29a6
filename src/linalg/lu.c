// Gaussian elimination with partial pivoting, in LAPACK's layout.
#include <math.h>

#include "linalg/lapack.h"

static void swap_rows(int n, int columns, double *a, int first, int second) {
  if (first == second) return;
  for (int j = 0; j < columns; j++, a += n) {
    const double held = a[first];
    a[first] = a[second];
    a[second] = held;
  }
}

static bool small_lu(int n, double *a, int *pivot) {
  for (int k = 0; k < n; k++) {
    double *column = a + k * n;
    int largest = k;
    for (int i = k + 1; i < n; i++)
      if (fabs(column[i]) > fabs(column[largest])) largest = i;
    if (column[largest] == 0) return false;
    pivot[k] = largest + 1;
    swap_rows(n, n, a, k, largest);
    for (int i = k + 1; i < n; i++) column[i] /= column[k];
    for (int j = k + 1; j < n; j++) {
      const double weight = a[k + j * n];
      for (int i = k + 1; i < n; i++) a[i + j * n] -= column[i] * weight;
    }
  }
  return true;
}

bool linalg_lu(int n, double *a, int *pivot) {
  if (n <= SMALL_ORDER) return small_lu(n, a, pivot);
  int info;
  F77_CALL(dgetrf)(&n, &n, a, &n, pivot, &info);
  return info == 0;
}

void linalg_lu_solve(int n, const double *lu, const int *pivot, int columns,
                     double *b) {
  if (n > SMALL_ORDER) {
    int info;
    F77_CALL(dgetrs)("N", &n, &columns, lu, &n, pivot, b, &n, &info FCONE);
    return;
  }
  for (int k = 0; k < n; k++) swap_rows(n, columns, b, k, pivot[k] - 1);
  for (int j = 0; j < columns; j++)
    for (int i = 1; i < n; i++) {
      double rest = b[i + j * n];
      for (int k = 0; k < i; k++) rest -= lu[i + k * n] * b[k + j * n];
      b[i + j * n] = rest;
    }
  linalg_upper_solve(n, lu, AS_IS, columns, b);
}
