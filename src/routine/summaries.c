// Arrays to one number. `io` is the result and then the arrays.
#include <math.h>

#include "lithe/small.h"
#include "routine/library.h"

static long double total_of(const Callee *self, const Runtime *runtime,
                            const Array *x) {
  if (!sums_as_r(runtime, x))
    return ((const Helper *)self)->vector->sum((int)x->size, x->at);
  return long_sum(x);
}

static bool sum(Callee *self, Runtime *runtime, Slot *io) {
  io[0].real = (double)total_of(self, runtime, io[1].array);
  return spend(runtime, io[1].array->size);
}

static bool mean(Callee *self, Runtime *runtime, Slot *io) {
  const Array *x = io[1].array;
  long double centre = total_of(self, runtime, x) / (long double)x->size;
  if (sums_as_r(runtime, x) && isfinite((double)centre)) {
    long double excess = 0;
    for (ptrdiff_t i = 0; i < x->size; i++) excess += x->at[i] - centre;
    centre += excess / (long double)x->size;
  }
  io[0].real = (double)centre;
  return spend(runtime, x->size);
}

static bool prod(Callee *self, Runtime *runtime, Slot *io) {
  (void)self;
  const Array *x = io[1].array;
  long double product = 1;
  for (ptrdiff_t i = 0; i < x->size; i++) product *= x->at[i];
  io[0].real = (double)product;
  return spend(runtime, x->size);
}

static bool inprod(Callee *self, Runtime *runtime, Slot *io) {
  const Array *x = io[1].array, *y = io[2].array;
  if (x->size != y->size)
    return fault(runtime, FAULT_LENGTHS, x->size, y->size);
  io[0].real = ((Helper *)self)->vector->dot((int)x->size, x->at, y->at);
  return spend(runtime, x->size);
}

// The code is 1 for the greatest and -1 for the least.
static bool extreme(Callee *self, Runtime *runtime, Slot *io) {
  const double sign = helper_code(self)[0];
  const Array *x = io[1].array;
  double best = -INFINITY;
  double missing = 0;
  for (ptrdiff_t i = 0; i < x->size; i++) {
    const double signed_value = sign * x->at[i];
    best = signed_value > best ? signed_value : best;
    if (isnan(signed_value)) missing = x->at[i];
  }
  io[0].real = isnan(missing) ? missing : sign * best;
  return spend(runtime, x->size);
}

// The code is 1 for `any`, and 0 for `all`: the value that settles it.
static bool quantify(Callee *self, Runtime *runtime, Slot *io) {
  const int decisive = helper_code(self)[0];
  const Array *x = io[1].array;
  double result = !decisive;
  for (ptrdiff_t i = 0; i < x->size && result != decisive; i++) {
    if (isnan(x->at[i]))
      result = x->at[i];
    else if ((x->at[i] != 0) == decisive)
      result = decisive;
  }
  io[0].real = result;
  return spend(runtime, x->size);
}

const HelperEntry summary_helpers[] = {
    {"sum", sum},       {"mean", mean},       {"prod", prod},
    {"inprod", inprod}, {"extreme", extreme}, {"quantify", quantify},
    {NULL, NULL}};
