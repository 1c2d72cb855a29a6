// The kernels on 256-bit vectors, for processors with AVX2 and FMA.
#include "math/kernel-sets.h"

#ifdef HAVE_AVX2_KERNELS
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma"))),              \
                             apply_to = function)
#else
#pragma GCC target("avx2,fma")
#endif

#define USE_AVX2
#define KERNEL_SET avx2_kernels
#include "math/kernels.h"

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
