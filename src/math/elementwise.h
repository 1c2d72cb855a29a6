// Functions that act lane by lane: arithmetic, special functions, densities.
#ifndef LITHE_MATH_ELEMENTWISE_H
#define LITHE_MATH_ELEMENTWISE_H

#include <stdbool.h>

// Kernels work in whole vectors, so they may read and write up to this many
// doubles past the last lane. What lies there never affects a result.
enum { LANE_PADDING = 8, MAX_OPERANDS = 10 };

// Lane `i` is `at[i * step]`. The step is 1, or 0 for a value that all share.
typedef struct {
  const double *at;
  int step;
} Lanes;

// `out` overlaps no operand. Nothing is aligned beyond a double.
typedef void Kernel(int n, double *out, const Lanes *arg);

typedef struct {
  const char *name;
  int arity;
  Kernel *kernel;
  // Optional: quicker than the kernel for one lane, and equal up to rounding.
  double (*scalar)(const double *arg);
} ElementwiseOp;

// The operation for this processor, or NULL if the name is unknown.
const ElementwiseOp *elementwise_find(const char *name);

// Whole-vector helpers. Unlike kernels, they touch exactly `n` elements.
typedef struct {
  double (*sum)(int n, const double *x);
  double (*dot)(int n, const double *x, const double *y);
  // The sum of x[i] - y[i].
  double (*sum_difference)(int n, const double *x, const double *y);
  // total[i] += x[i]
  void (*add_to)(int n, double *total, const double *x);
  // total[i] += x[i], or NaN where that is negative
  void (*add_weights)(int n, double *total, const double *x);
  // total[i] += factor * x[i]
  void (*add_multiple)(int n, double *total, double factor, const double *x);
  // flag[i] = 1 if x[i] < y[i], else 0, even for NaN. `flag` may be `x`.
  void (*flag_less)(int n, double *flag, const double *x, const double *y);
  // x[i] = y[i] wherever flag[i] is not 0
  void (*copy_where)(int n, double *x, const double *y, const double *flag);
  // out[i] = the sum over k < columns of x[i + k * stride] * weight[k]
  void (*combine_columns)(int n, double *out, const double *x, int stride,
                          int columns, const double *weight);
  // out[i] = table[(index[i] - 1) * stride]. False, with `out` undefined,
  // unless every index is a whole number from 1 to `extent`.
  bool (*select)(int n, double *out, const double *table, int stride,
                 int extent, const double *index);
} VectorHelpers;

const VectorHelpers *vector_helpers(void);

#endif
