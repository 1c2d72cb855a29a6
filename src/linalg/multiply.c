// Products of general matrices.
#include "linalg/lapack.h"
#include "math/elementwise.h"

enum { SHORT_ROWS = 4 };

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
  // Samplers do this thousands of times a second, too often to wake threads.
  static const VectorHelpers *vector;
  if (!vector) vector = vector_helpers();
  if (orientation == AS_IS) {
    vector->combine_columns(rows, out, a, rows, cols, x);
    return;
  }
  for (int i = 0; i < rows; i++)
    out[i] = vector->dot(cols, a + (size_t)i * (size_t)cols, x);
}

static Orientation flipped(Orientation orientation) {
  return orientation == AS_IS ? TRANSPOSED : AS_IS;
}

// `rows` is a constant at each call, so that a column stays in registers.
static inline __attribute__((always_inline)) void
multiply_short(int rows, int inner, int cols, const double *a, const double *b,
               double *out) {
  for (int j = 0; j < cols; j++, b += inner, out += rows) {
    double sum[SHORT_ROWS] = {0};
    for (int k = 0; k < inner; k++) {
      _Pragma("GCC unroll 4") for (int i = 0; i < rows; i++) sum[i] +=
          a[i + k * rows] * b[k];
    }
    _Pragma("GCC unroll 4") for (int i = 0; i < rows; i++) out[i] = sum[i];
  }
}

void linalg_multiply(int rows, int inner, int cols, const double *a,
                     Orientation a_orientation, const double *b,
                     Orientation b_orientation, double *out) {
  const bool is_short = a_orientation == AS_IS && b_orientation == AS_IS &&
                        is_small(rows, inner, cols);
  if (is_short && rows == 1) {
    multiply_short(1, inner, cols, a, b, out);
  } else if (is_short && rows == 2) {
    multiply_short(2, inner, cols, a, b, out);
  } else if (is_short && rows == 3) {
    multiply_short(3, inner, cols, a, b, out);
  } else if (is_short && rows == SHORT_ROWS) {
    multiply_short(SHORT_ROWS, inner, cols, a, b, out);
  } else if (is_small(rows, inner, cols)) {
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
