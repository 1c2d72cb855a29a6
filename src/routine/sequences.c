// Vectors made by counting, with R's arithmetic. Comments give each `io`.
#include <math.h>

#include "routine/library.h"

static bool count_from(Runtime *runtime, Array *result, double from, double by,
                       double length) {
  ptrdiff_t size = 0;
  if (!read_size(runtime, length, &size) ||
      !array_make_vector(runtime, result, size))
    return false;
  for (ptrdiff_t i = 0; i < size; i++) {
    // Kept apart, so that no processor fuses the two.
    const volatile double distance = (double)i * by;
    result->at[i] = from + distance;
  }
  return true;
}

// result, from, to
static bool colon(Callee *self, Runtime *runtime, Slot *io) {
  (void)self;
  const double from = io[1].real, to = io[2].real;
  if (!isfinite(from + to))
    return runtime->raise(runtime, FAULT_RANGE, from, to);
  return count_from(runtime, io[0].array, from, to < from ? -1 : 1,
                    fabs(to - from) + 1 + FLT_EPSILON);
}

// result, from, to, by
static bool seq_by(Callee *self, Runtime *runtime, Slot *io) {
  (void)self;
  const double from = io[1].real, to = io[2].real, by = io[3].real;
  const double steps = to == from ? 0 : (to - from) / by;
  if (!(steps >= 0 && isfinite(steps)))
    return runtime->raise(runtime, FAULT_RANGE, from, to);
  if (!count_from(runtime, io[0].array, from, by, floor(steps + 1e-10) + 1))
    return false;
  double *last = io[0].array->at + io[0].array->size - 1;
  if (by > 0 ? *last > to : *last < to) *last = to;
  return true;
}

// result, from, by, length
static bool seq_length(Callee *self, Runtime *runtime, Slot *io) {
  (void)self;
  return count_from(runtime, io[0].array, io[1].real, io[2].real,
                    ceil(io[3].real));
}

// result, from, to, length
static bool seq_between(Callee *self, Runtime *runtime, Slot *io) {
  (void)self;
  const double from = io[1].real, to = io[2].real, length = ceil(io[3].real);
  const double by = length > 1 ? (to - from) / (length - 1) : 0;
  if (!count_from(runtime, io[0].array, from, by, length)) return false;
  if (length > 1) io[0].array->at[io[0].array->size - 1] = to;
  return true;
}

static bool repeat_unevenly(Runtime *runtime, Array *result, const Array *x,
                            const Array *times, ptrdiff_t each) {
  if (times->size != x->size * each)
    return fault(runtime, FAULT_LENGTHS, x->size * each, times->size);
  double total = 0;
  ptrdiff_t count = 0;
  for (ptrdiff_t i = 0; i < times->size; i++) {
    if (!read_size(runtime, times->at[i], &count)) return false;
    total += (double)count;
  }
  if (!read_size(runtime, total, &count) ||
      !array_make_vector(runtime, result, count))
    return false;
  double *out = result->at;
  for (ptrdiff_t i = 0; i < times->size; i++)
    for (ptrdiff_t r = (ptrdiff_t)times->at[i]; r > 0; r--)
      *out++ = x->at[i / each];
  return true;
}

// result, x, times (an array), each, length (NA to follow from the others)
static bool repeat(Callee *self, Runtime *runtime, Slot *io) {
  (void)self;
  const Array *x = io[1].array, *times = io[2].array;
  Array *result = io[0].array;
  ptrdiff_t each = 0, size = 0;
  double length = io[4].real;
  if (!read_size(runtime, io[3].real, &each)) return false;
  if (isnan(length) && times->size != 1)
    return repeat_unevenly(runtime, result, x, times, each);
  if (isnan(length))
    length = trunc(times->at[0]) * (double)x->size * (double)each;
  if (!read_size(runtime, length, &size)) return false;
  if (size > 0 && (x->size == 0 || each == 0))
    return fault(runtime, FAULT_LENGTHS, 0, size);
  if (!array_make_vector(runtime, result, size)) return false;
  for (ptrdiff_t i = 0, e = 0; i < size; e = e + 1 == x->size ? 0 : e + 1)
    for (ptrdiff_t r = 0; r < each && i < size; r++) result->at[i++] = x->at[e];
  return true;
}

// result, flags
static bool which(Callee *self, Runtime *runtime, Slot *io) {
  (void)self;
  const Array *flags = io[1].array;
  Array *result = io[0].array;
  if (!array_make_vector(runtime, result, flags->size)) return false;
  ptrdiff_t count = 0;
  for (ptrdiff_t i = 0; i < flags->size; i++) {
    result->at[count] = (double)(i + 1);
    count += islessgreater(flags->at[i], 0.0);
  }
  result->size = result->dim[0] = count;
  return true;
}

// result, a logical index, the extent that it indexes
static bool flagged(Callee *self, Runtime *runtime, Slot *io) {
  (void)self;
  const Array *flags = io[1].array;
  const ptrdiff_t extent = flags->size > 0 ? io[2].whole : 0;
  Array *result = io[0].array;
  if (flags->size > extent)
    return fault(runtime, FAULT_LENGTHS, flags->size, extent);
  if (!array_make_vector(runtime, result, extent)) return false;
  ptrdiff_t count = 0;
  for (ptrdiff_t i = 0, f = 0; i < extent; i++) {
    if (isnan(flags->at[f]))
      return runtime->raise(runtime, FAULT_MISSING_INDEX, NAN, 0);
    result->at[count] = (double)(i + 1);
    count += flags->at[f] != 0;
    f = f + 1 == flags->size ? 0 : f + 1;
  }
  result->size = result->dim[0] = count;
  return true;
}

// result, the positions to leave out, the extent that they index
static bool all_but(Callee *self, Runtime *runtime, Slot *io) {
  (void)self;
  const Array *left_out = io[1].array;
  const ptrdiff_t extent = left_out->size > 0 ? io[2].whole : 0;
  Array *result = io[0].array;
  if (!array_make_vector(runtime, result, extent)) return false;
  for (ptrdiff_t i = 0; i < extent; i++) result->at[i] = 1;
  for (ptrdiff_t i = 0; i < left_out->size; i++) {
    const double position = trunc(left_out->at[i]);
    if (!(position >= 1 && position <= (double)extent))
      return runtime->raise(runtime, FAULT_INDEX, position, (double)extent);
    result->at[(ptrdiff_t)position - 1] = 0;
  }
  ptrdiff_t count = 0;
  for (ptrdiff_t i = 0; i < extent; i++)
    if (result->at[i] != 0) result->at[count++] = (double)(i + 1);
  result->size = result->dim[0] = count;
  return true;
}

// result, x
static bool reverse(Callee *self, Runtime *runtime, Slot *io) {
  (void)self;
  const Array *x = io[1].array;
  if (!array_make_vector(runtime, io[0].array, x->size)) return false;
  for (ptrdiff_t i = 0; i < x->size; i++)
    io[0].array->at[i] = x->at[x->size - 1 - i];
  return true;
}

const HelperEntry sequence_helpers[] = {
    {"colon", colon},           {"seq_by", seq_by},
    {"seq_length", seq_length}, {"seq_between", seq_between},
    {"repeat", repeat},         {"which", which},
    {"flagged", flagged},       {"all_but", all_but},
    {"reverse", reverse},       {NULL, NULL}};
