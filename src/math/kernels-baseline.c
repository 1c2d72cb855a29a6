// The kernels on 128-bit vectors, which every processor can run.
#include "math/kernel-sets.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define KERNEL_SET baseline_kernels
#include "math/kernels.h"
