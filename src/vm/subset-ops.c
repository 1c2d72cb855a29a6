// Subsetting, joining and reshaping of computed arrays.
#include <limits.h>
#include <math.h>
#include <string.h>

#include "vm/operations.h"

// The 0-based position that `index` names among `extent`, or -1.
static int position_of(double index, int extent) {
  const bool valid = index >= 1 && index <= extent && index == (int)index;
  return valid ? (int)index - 1 : -1;
}

// A scalar index drops its dimension, as in R.
static bool rows_shape(const Shape *arg, Shape *result) {
  const int rows = shape_size(arg[1]);
  if (arg[1].rank > 0)
    *result = (Shape){arg[0].rank == 2 ? 2 : 1, rows, arg[0].cols};
  else
    *result = (Shape){arg[0].rank == 2, arg[0].cols, 1};
  return arg[0].rank <= 2;
}

static void select_rows(const DenseCall *call) {
  const Dense from = call->arg[0];
  const int rows = shape_size(call->arg[1].shape);
  for (int i = 0; i < rows; i++) {
    const int row = position_of(call->arg[1].at[i], from.shape.rows);
    for (int j = 0; j < from.shape.cols; j++)
      call->out[i + j * rows] =
          row < 0 ? NAN : from.at[row + j * from.shape.rows];
  }
}

static bool cols_shape(const Shape *arg, Shape *result) {
  *result = (Shape){arg[1].rank > 0 ? 2 : 1, arg[0].rows, shape_size(arg[1])};
  return arg[0].rank <= 2;
}

static void select_cols(const DenseCall *call) {
  const Dense from = call->arg[0];
  const int rows = from.shape.rows;
  for (int j = 0; j < call->shape.cols; j++) {
    const int col = position_of(call->arg[1].at[j], from.shape.cols);
    for (int i = 0; i < rows; i++)
      call->out[i + j * rows] = col < 0 ? NAN : from.at[i + col * rows];
  }
}

static bool vector_shape(double size, Shape *result) {
  if (size > INT_MAX) return false;
  *result = (Shape){1, (int)size, 1};
  return true;
}

static bool concat_shape(const Shape *arg, Shape *result) {
  return vector_shape((double)shape_size(arg[0]) + shape_size(arg[1]), result);
}

static void concat(const DenseCall *call) {
  double *out = call->out;
  for (int k = 0; k < 2; k++) {
    const size_t size = (size_t)shape_size(call->arg[k].shape);
    memcpy(out, call->arg[k].at, size * sizeof(double));
    out += size;
  }
}

static bool flatten_shape(const Shape *arg, Shape *result) {
  *result = (Shape){1, shape_size(arg[0]), 1};
  return true;
}

// The second operand only lends its shape.
static bool recycle_shape(const Shape *arg, Shape *result) {
  *result = arg[1];
  return shape_size(arg[0]) > 0;
}

// The second operand only lends its size: the number of repeats.
static bool repeat_shape(const Shape *arg, Shape *result) {
  return vector_shape((double)shape_size(arg[0]) * shape_size(arg[1]), result);
}

static void recycle(const DenseCall *call) {
  const int period = shape_size(call->arg[0].shape);
  for (int e = 0; e < shape_size(call->shape); e++)
    call->out[e] = call->arg[0].at[e % period];
}

static void repeat_each(const DenseCall *call) {
  const int repeats = shape_size(call->arg[1].shape);
  for (int e = 0; e < shape_size(call->shape); e++)
    call->out[e] = call->arg[0].at[e / repeats];
}

const DenseOp *subset_find(const char *name) {
  static const DenseOp ops[] = {
      {"select_rows", 2, DENSE_PLAIN, rows_shape, NULL, select_rows},
      {"select_cols", 2, DENSE_PLAIN, cols_shape, NULL, select_cols},
      {"concat", 2, DENSE_PLAIN, concat_shape, NULL, concat},
      {"flatten", 1, DENSE_PLAIN, flatten_shape, NULL, recycle},
      {"recycle", 2, DENSE_PLAIN, recycle_shape, NULL, recycle},
      {"repeat_whole", 2, DENSE_PLAIN, repeat_shape, NULL, recycle},
      {"repeat_each", 2, DENSE_PLAIN, repeat_shape, NULL, repeat_each}};
  for (size_t i = 0; i < sizeof ops / sizeof *ops; i++)
    if (strcmp(name, ops[i].name) == 0) return &ops[i];
  return NULL;
}
