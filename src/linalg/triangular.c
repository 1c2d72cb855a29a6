// Triangular matrices: products and solves. The other triangle is never read.
#include "linalg/lapack.h"

static void blas_solve(int n, const double *a, const char *triangle,
                       Orientation orientation, int columns, double *b) {
  const char *transpose = blas_orientation(orientation);
  if (columns == 1) {
    F77_CALL(dtrsv)
    (triangle, transpose, "N", &n, a, &n, b, &unit_stride FCONE FCONE FCONE);
  } else {
    F77_CALL(dtrsm)
    ("L", triangle, transpose, "N", &n, &columns, &one, a, &n, b,
     &n FCONE FCONE FCONE FCONE);
  }
}

static void blas_multiply(int n, const double *u, Orientation orientation,
                          int columns, double *b) {
  const char *transpose = blas_orientation(orientation);
  if (columns == 1) {
    F77_CALL(dtrmv)
    ("U", transpose, "N", &n, u, &n, b, &unit_stride FCONE FCONE FCONE);
  } else {
    F77_CALL(dtrmm)
    ("L", "U", transpose, "N", &n, &columns, &one, u, &n, b,
     &n FCONE FCONE FCONE FCONE);
  }
}

void linalg_upper_solve(int n, const double *u, Orientation orientation,
                        int columns, double *b) {
  if (n > SMALL_ORDER) {
    blas_solve(n, u, "U", orientation, columns, b);
    return;
  }
  for (int j = 0; j < columns; j++, b += n) {
    if (orientation == AS_IS) {
      for (int i = n - 1; i >= 0; i--) {
        double rest = b[i];
        for (int k = n - 1; k > i; k--) rest -= u[i + k * n] * b[k];
        b[i] = rest / u[i + i * n];
      }
    } else {
      for (int i = 0; i < n; i++) {
        double rest = b[i];
        for (int k = 0; k < i; k++) rest -= u[k + i * n] * b[k];
        b[i] = rest / u[i + i * n];
      }
    }
  }
}

void linalg_lower_solve(int n, const double *l, int columns, double *b) {
  if (n > SMALL_ORDER) {
    blas_solve(n, l, "L", AS_IS, columns, b);
    return;
  }
  for (int j = 0; j < columns; j++, b += n)
    for (int i = 0; i < n; i++) {
      double rest = b[i];
      for (int k = 0; k < i; k++) rest -= l[i + k * n] * b[k];
      b[i] = rest / l[i + i * n];
    }
}

void linalg_upper_multiply(int n, const double *u, Orientation orientation,
                           int columns, double *b) {
  if (n > SMALL_ORDER) {
    blas_multiply(n, u, orientation, columns, b);
    return;
  }
  for (int j = 0; j < columns; j++, b += n) {
    if (orientation == AS_IS) {
      for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int k = i; k < n; k++) sum += u[i + k * n] * b[k];
        b[i] = sum;
      }
    } else {
      for (int i = n - 1; i >= 0; i--) {
        double sum = 0;
        for (int k = 0; k <= i; k++) sum += u[k + i * n] * b[k];
        b[i] = sum;
      }
    }
  }
}
