#include <stdlib.h>

#include "math/kernel-sets.h"

// LITHE_SIMD=baseline lets one machine test both sets.
static const KernelSet *chosen_kernels(void) {
#ifdef HAVE_AVX2_KERNELS
  const char *request = getenv("LITHE_SIMD");
  const bool refused = request && strcmp(request, "baseline") == 0;
  if (!refused && __builtin_cpu_supports("avx2") &&
      __builtin_cpu_supports("fma"))
    return &avx2_kernels;
#endif
  return &baseline_kernels;
}

const ElementwiseOp *elementwise_find(const char *name) {
  const KernelSet *set = chosen_kernels();
  for (int i = 0; i < set->n_ops; i++)
    if (strcmp(set->ops[i].name, name) == 0) return &set->ops[i];
  return NULL;
}

const VectorHelpers *vector_helpers(void) {
  return &chosen_kernels()->helpers;
}
