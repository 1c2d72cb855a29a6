// The operations and helpers as compiled for one instruction set.
#ifndef LITHE_MATH_KERNEL_SETS_H
#define LITHE_MATH_KERNEL_SETS_H

// All that kernels.h needs from outside comes in here, ahead of any change of
// target, which must not reach these declarations.
#include <float.h>
#include <stddef.h>
#include <string.h>

#include "math/density-fallbacks.h"
#include "math/elementwise.h"
#include "math/scalar-functions.h"
#include "math/special.h"

typedef struct {
  const ElementwiseOp *ops;
  int n_ops;
  VectorHelpers helpers;
} KernelSet;

extern const KernelSet baseline_kernels;

// MinGW misaligns the stack slots of 256-bit vectors.
#if defined(__x86_64__) && !defined(_WIN32)
#define HAVE_AVX2_KERNELS
extern const KernelSet avx2_kernels;
#endif

#endif
