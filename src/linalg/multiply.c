// Products of general matrices.
#include "linalg/lapack.h"

// The distances between neighbours in a matrix as it is oriented.
typedef struct {
  int down, across;
} Strides;

static Strides strides_of(int rows, int cols, Orientation orientation) {
  return orientation == AS_IS ? (Strides){1, rows} : (Strides){cols, 1};
}

static bool is_small(int rows, int inner, int cols) {
  return (double)rows * inner * cols <= SMALL_PRODUCT;
}

static void multiply_vector(int rows, int cols, const double *a,
                            Orientation orientation, const double *x,
                            double *out) {
  const int stored_rows = orientation == AS_IS ? rows : cols;
  const int stored_cols = orientation == AS_IS ? cols : rows;
  F77_CALL(dgemv)
  (blas_orientation(orientation), &stored_rows, &stored_cols, &one, a,
   &stored_rows, x, &unit_stride, &zero, out, &unit_stride FCONE);
}

static Orientation flipped(Orientation orientation) {
  return orientation == AS_IS ? TRANSPOSED : AS_IS;
}

void linalg_multiply(int rows, int inner, int cols, const double *a,
                     Orientation a_orientation, const double *b,
                     Orientation b_orientation, double *out) {
  if (is_small(rows, inner, cols)) {
    const Strides left = strides_of(rows, inner, a_orientation);
    const Strides right = strides_of(inner, cols, b_orientation);
    for (int j = 0; j < cols; j++)
      for (int i = 0; i < rows; i++) {
        double sum = 0;
        for (int k = 0; k < inner; k++)
          sum += a[i * left.down + k * left.across] *
                 b[k * right.down + j * right.across];
        out[i + j * rows] = sum;
      }
  } else if (cols == 1) {
    multiply_vector(rows, inner, a, a_orientation, b, out);
  } else if (rows == 1) {
    multiply_vector(cols, inner, b, flipped(b_orientation), a, out);
  } else {
    const int a_rows = a_orientation == AS_IS ? rows : inner;
    const int b_rows = b_orientation == AS_IS ? inner : cols;
    F77_CALL(dgemm)
    (blas_orientation(a_orientation), blas_orientation(b_orientation), &rows,
     &cols, &inner, &one, a, &a_rows, b, &b_rows, &zero, out,
     &rows FCONE FCONE);
  }
}

void linalg_gram(int n, int inner, const double *a, Orientation orientation,
                 double *out) {
  if (is_small(n, inner, n)) {
    linalg_multiply(n, inner, n, a, orientation, a, flipped(orientation), out);
  } else {
    const int a_rows = orientation == AS_IS ? n : inner;
    F77_CALL(dsyrk)
    ("U", blas_orientation(orientation), &n, &inner, &one, a, &a_rows, &zero,
     out, &n FCONE FCONE);
  }
  linalg_mirror_upper(n, out);
}
