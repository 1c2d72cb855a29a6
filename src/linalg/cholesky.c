// The Cholesky factor, and the inverse that follows from it.
#include <math.h>

#include "linalg/lapack.h"

static bool is_valid_pivot(double pivot) {
  return pivot > 0 && pivot < INFINITY;
}

// Row by row, so that the elements of a row do not wait for each other.
static bool small_cholesky(int n, double *a) {
  for (int i = 0; i < n; i++) {
    double *column = a + i * n;
    double pivot = column[i];
    for (int k = 0; k < i; k++) pivot -= column[k] * column[k];
    if (!is_valid_pivot(pivot)) return false;
    column[i] = sqrt(pivot);
    for (int j = i + 1; j < n; j++) {
      double rest = a[i + j * n];
      for (int k = 0; k < i; k++) rest -= column[k] * a[k + j * n];
      a[i + j * n] = rest / column[i];
      column[j] = 0;
    }
  }
  return true;
}

bool linalg_cholesky(int n, double *a) {
  if (n <= SMALL_ORDER) return small_cholesky(n, a);
  int info;
  F77_CALL(dpotrf)("U", &n, a, &n, &info FCONE);
  if (info != 0) return false;
  for (int j = 0; j < n; j++) {
    // Not every LAPACK reports a NaN, but it always reaches the diagonal.
    if (!is_valid_pivot(a[j + j * n])) return false;
    for (int i = j + 1; i < n; i++) a[i + j * n] = 0;
  }
  return true;
}

static void small_upper_inverse(int n, double *u) {
  for (int j = 0; j < n; j++) {
    double *column = u + j * n;
    column[j] = 1 / column[j];
    for (int i = 0; i < j; i++) {
      double sum = 0;
      for (int k = i; k < j; k++) sum += u[i + k * n] * column[k];
      column[i] = -sum * column[j];
    }
  }
}

// Overwrites V with the upper triangle of V V'.
static void small_upper_gram(int n, double *v) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i <= j; i++) {
      double sum = 0;
      for (int k = j; k < n; k++) sum += v[i + k * n] * v[j + k * n];
      v[i + j * n] = sum;
    }
}

void linalg_cholesky_inverse(int n, double *u) {
  if (n <= SMALL_ORDER) {
    small_upper_inverse(n, u);
    small_upper_gram(n, u);
  } else {
    int info;
    F77_CALL(dpotri)("U", &n, u, &n, &info FCONE);
    if (info != 0)
      for (int i = 0; i < n * n; i++) u[i] = NAN;
  }
  linalg_mirror_upper(n, u);
}
