// Operations on whole vectors and matrices, one lane at a time: matrix
// functions, and the densities and draws of distributions over arrays.
#ifndef LITHE_VM_DENSE_OPS_H
#define LITHE_VM_DENSE_OPS_H

#include <stddef.h>

#include "math/rng.h"

// Column-major. A scalar is 1 by 1 with rank 0; a vector is one column with
// rank 1. Past rank 2, `cols` is the product of all extents but the first.
typedef struct {
  int rank, rows, cols;
} Shape;

typedef struct {
  const double *at;
  Shape shape;
} Dense;

static inline int shape_size(Shape shape) {
  return shape.rows * shape.cols;
}

typedef struct {
  double *out; // overlaps no operand
  Shape shape; // of `out`
  const Dense *arg;
  double *work;
  Rng *rng;
} DenseCall;

typedef enum {
  DENSE_PLAIN,
  DENSE_COSTLY, // cubic in one operand, so worth remembering
  DENSE_RANDOM
} DenseKind;

typedef struct {
  const char *name;
  int arity;
  DenseKind kind;
  // False if the operands do not fit together.
  bool (*shape)(const Shape *arg, Shape *result);
  // The number of doubles that `work` must hold; NULL for none.
  size_t (*work_size)(const Shape *arg);
  // Numerical failure fills `out` with NaN; nothing warns, allocates or jumps.
  void (*run)(const DenseCall *call);
} DenseOp;

// NULL if the name is unknown.
const DenseOp *dense_find(const char *name);

#endif
