// R's BLAS and LAPACK, and the sizes from which they repay the cost of a call.
#ifndef LITHE_LINALG_LAPACK_H
#define LITHE_LINALG_LAPACK_H

#include <R_ext/BLAS.h>
#include <R_ext/Lapack.h>

#include "linalg/linalg.h"

enum {
  SMALL_ORDER = 12,   // the largest that plain loops factor or solve
  SMALL_PRODUCT = 256 // the most multiplications in a product by plain loops
};

static const int unit_stride = 1;
static const double one = 1, zero = 0;

static inline const char *blas_orientation(Orientation orientation) {
  return orientation == AS_IS ? "N" : "T";
}

#endif
