// What a compiled nimbleFunction is made of. The evaluator and generated C both
// run these operations, so the two cannot differ in meaning.
#ifndef LITHE_ROUTINE_H
#define LITHE_ROUTINE_H

#include <float.h>
#include <stdbool.h>
#include <stddef.h>

enum { MOST_DIMS = 6, LOOPS_BETWEEN_POLLS = 1 << 16 };

// Column-major doubles, whatever R's type. A view borrows its elements, and has
// no capacity.
typedef struct {
  double *at;
  ptrdiff_t size, capacity;
  ptrdiff_t dim[MOST_DIMS];
  int rank;
} Array;

static inline void array_clear(Array *array, int rank) {
  array->size = 0;
  array->rank = rank;
  for (int k = 0; k < rank; k++) array->dim[k] = 0;
}

// Only loop counters, sizes and indices are whole; they are never NA.
typedef union {
  double real;
  ptrdiff_t whole;
  Array *array;
  void *pointer;
} Slot;

// R words these, in this order, in R/function-run.R.
typedef enum {
  FAULT_NONE,
  FAULT_INDEX,
  FAULT_MISSING_INDEX,
  FAULT_MISSING_CONDITION,
  FAULT_BACKWARD_LOOP,
  FAULT_RANGE,
  FAULT_LENGTHS,
  FAULT_SHAPES,
  FAULT_RANK,
  FAULT_NOT_SCALAR,
  FAULT_SIZE,
  FAULT_MEMORY,
  FAULT_RECURSION,
  FAULT_NO_RETURN,
  FAULT_RESULT_SIZE,
  FAULT_EXCEPTION,
  FAULT_DERIVATIVE,
  FAULT_UNWINDING // R is jumping past us: an error, or an interrupt
} Fault;

typedef struct Tape Tape;
typedef struct Runtime Runtime;
struct Runtime {
  ptrdiff_t fuel; // work left before the next poll
  // Missing values give NaN, not faults, and speed comes before R's last bit.
  bool in_model;
  bool (*poll)(Runtime *runtime);
  // Notes the fault and its two facts, and returns false.
  bool (*raise)(Runtime *runtime, Fault fault, double one, double other);
  // The package's matrix product, so that both paths round alike.
  void (*multiply)(int rows, int inner, int cols, const double *a,
                   const double *b, double *out);
  Tape *tape; // NULL unless derivatives are being recorded
};

// Anything but an operation below is a call. Results come first in `io`; an
// array result goes into the array that is there. False on a fault.
typedef struct Callee Callee;
struct Callee {
  bool (*run)(Callee *self, Runtime *runtime, Slot *io);
};

// Returns 0, or the number of the line that failed.
typedef int Body(Runtime *runtime, Slot *io, Array *frame, void *const *link);

// What a `for` header a:b means when b < a.
typedef enum { RANGE_STRICT, RANGE_EMPTY, RANGE_DOWNWARD } RangeRule;

// An operation's user defines FAIL and GO(label), and has `fuel` and the
// parameters of a Body in scope.
#define REQUIRE(condition, fault, one, other)                                  \
  if (__builtin_expect(!(condition), 0)) {                                     \
    runtime->raise(runtime, fault, (double)(one), (double)(other));            \
    FAIL;                                                                      \
  }
#define REQUIRE_INDEX(i, extent)                                               \
  REQUIRE((size_t)((i)-1) < (size_t)(extent), FAULT_INDEX, i, extent)
#define POLL                                                                   \
  if (__builtin_expect(--fuel < 0, 0)) {                                       \
    fuel = LOOPS_BETWEEN_POLLS;                                                \
    if (!runtime->poll(runtime)) FAIL;                                         \
  }
#define CALL(k, slots)                                                         \
  if (!((Callee *)link[k])->run((Callee *)link[k], runtime, slots)) FAIL;

// A number for an operation that has no derivative. See record.h.
#define VALUE(a) (a)

// R's logic has three values. NA is the NaN that an operand brings.
#define UNORDERED(a, b) __builtin_isunordered(VALUE(a), VALUE(b))
#define COMPARE(a, test, b)                                                    \
  (UNORDERED(a, b) ? VALUE(a) + VALUE(b) : (double)(VALUE(a) test VALUE(b)))
#define IS_TRUE(a) __builtin_islessgreater(VALUE(a), 0.0)
#define UNLESS(a, test, b, label)                                              \
  REQUIRE(!UNORDERED(a, b), FAULT_MISSING_CONDITION, 0, 0)                     \
  if (!(VALUE(a) test VALUE(b))) GO(label);

#define OP_move(d, a, b, c) d = a;
#define OP_add(d, a, b, c) d = (a) + (b);
#define OP_sub(d, a, b, c) d = (a) - (b);
#define OP_mul(d, a, b, c) d = (a) * (b);
#define OP_div(d, a, b, c) d = (a) / (b);
#define OP_neg(d, a, b, c) d = -(a);
#define OP_square(d, a, b, c) d = (a) * (a);
#define OP_sqrt(d, a, b, c) d = __builtin_sqrt(a);
#define OP_exp(d, a, b, c) d = __builtin_exp(a);
#define OP_log(d, a, b, c) d = __builtin_log(a);
#define OP_abs(d, a, b, c) d = __builtin_fabs(a);
#define OP_floor(d, a, b, c) d = __builtin_floor(VALUE(a));
#define OP_detach(d, a, b, c) d = VALUE(a);
#define OP_lt(d, a, b, c) d = COMPARE(a, <, b);
#define OP_le(d, a, b, c) d = COMPARE(a, <=, b);
#define OP_gt(d, a, b, c) d = COMPARE(a, >, b);
#define OP_ge(d, a, b, c) d = COMPARE(a, >=, b);
#define OP_eq(d, a, b, c) d = COMPARE(a, ==, b);
#define OP_ne(d, a, b, c) d = COMPARE(a, !=, b);
#define OP_not(d, a, b, c) d = COMPARE(a, ==, 0.0);
#define OP_and(d, a, b, c)                                                     \
  d = VALUE(a) == 0 || VALUE(b) == 0 ? 0                                       \
      : UNORDERED(a, b)              ? VALUE(a) + VALUE(b)                     \
                                     : 1;
#define OP_or(d, a, b, c)                                                      \
  d = IS_TRUE(a) || IS_TRUE(b) ? 1 : VALUE(a) + VALUE(b);
#define OP_is_na(d, a, b, c) d = __builtin_isnan(VALUE(a)) != 0;

#define OP_move_whole OP_move
#define OP_add_whole OP_add
#define OP_sub_whole OP_sub
#define OP_to_real(d, a, b, c) d = (double)(a);
#define OP_to_whole(d, a, b, c)                                                \
  REQUIRE(__builtin_fabs(VALUE(a)) < 0x1p53, FAULT_MISSING_INDEX, VALUE(a), 0) \
  d = (ptrdiff_t)VALUE(a);

#define OP_length(d, x, b, c) d = (x)->size;
#define OP_extent(d, x, k, c) d = (x)->dim[k];
#define OP_get(d, x, i, c) REQUIRE_INDEX(i, (x)->size) d = (x)->at[(i)-1];
#define OP_set(a, x, i, c) REQUIRE_INDEX(i, (x)->size)(x)->at[(i)-1] = a;
#define CELL(x, i, j) (x)->at[(i)-1 + ((j)-1) * (x)->dim[0]]
#define REQUIRE_CELL(x, i, j)                                                  \
  REQUIRE_INDEX(i, (x)->dim[0]) REQUIRE_INDEX(j, (x)->dim[1])
#define OP_get_cell(d, x, i, j) REQUIRE_CELL(x, i, j) d = CELL(x, i, j);
#define OP_set_cell(a, x, i, j) REQUIRE_CELL(x, i, j) CELL(x, i, j) = a;
// Takes index `k` into a position, working from the last index to the first.
#define OP_descend(d, x, k, i)                                                 \
  REQUIRE_INDEX(i, (x)->dim[k]) d = ((d)-1) * (x)->dim[k] + (i);

#define OP_read_real(d, k, b, c) d = io[k].real;
#define OP_read_array(d, k, b, c) d = io[k].array;
#define OP_write_real(a, k, b, c) io[k].real = a;
#define OP_local_array(d, k, b, c) d = frame + (k);
#define OP_linked_array(d, k, b, c) d = (Array *)link[k];
#define OP_get_member(d, k, b, c) d = *(double *)link[k];
#define OP_set_member(a, k, b, c) *(double *)link[k] = a;
#define OP_clear(x, k, b, c) array_clear(x, k);

#define OP_jump(label, a, b, c) GO(label);
#define OP_repeat(label, a, b, c) POLL GO(label);
#define OP_unless(label, a, b, c) UNLESS(a, !=, 0.0, label)
#define OP_unless_lt(label, a, b, c) UNLESS(a, <, b, label)
#define OP_unless_le(label, a, b, c) UNLESS(a, <=, b, label)
#define OP_unless_gt(label, a, b, c) UNLESS(a, >, b, label)
#define OP_unless_ge(label, a, b, c) UNLESS(a, >=, b, label)
#define OP_unless_eq(label, a, b, c) UNLESS(a, ==, b, label)
#define OP_unless_ne(label, a, b, c) UNLESS(a, !=, b, label)
#define OP_if_false(label, a, b, c)                                            \
  if (VALUE(a) == 0) GO(label);
#define OP_if_none(label, n, b, c)                                             \
  if ((n) == 0) GO(label);
// The length of a:b, negated if it counts down.
#define OP_count(n, a, b, rule) COUNT(n, VALUE(a), VALUE(b), rule)
#define COUNT(n, a, b, rule)                                                   \
  REQUIRE(__builtin_fabs(a) + __builtin_fabs(b) < 0x1p53, FAULT_RANGE, a, b)   \
  if ((b) >= (a)) {                                                            \
    n = (ptrdiff_t)((b) - (a) + FLT_EPSILON) + 1;                              \
  } else if ((rule) == RANGE_DOWNWARD) {                                       \
    n = (ptrdiff_t)((b) - (a)-FLT_EPSILON) - 1;                                \
  } else {                                                                     \
    REQUIRE((rule) == RANGE_EMPTY || (b) == (a)-1, FAULT_BACKWARD_LOOP, a, b)  \
    n = 0;                                                                     \
  }
// The last element of a:b, as an index.
#define OP_range_end(d, a, b, c)                                               \
  OP_count(d, a, b, RANGE_DOWNWARD) d =                                        \
      (ptrdiff_t)VALUE(a) + (d) + ((d) > 0 ? -1 : 1);
#define OP_direction(step, n, b, c)                                            \
  step = (n) < 0 ? -1 : 1;                                                     \
  n *= (step);
#define OP_loop(label, n, i, step)                                             \
  if (--(n) > 0) {                                                             \
    i += (step);                                                               \
    POLL GO(label);                                                            \
  }
#define OP_no_return(a, b, c, d) REQUIRE(false, FAULT_NO_RETURN, 0, 0)
#define OP_finish(a, b, c, d)                                                  \
  runtime->fuel -= LOOPS_BETWEEN_POLLS - fuel;                                 \
  return 0;

// Each operation with the kinds of its four operands: a REAL, WHOLE or ARRAY
// register, a NUMBER as it stands, or a LABEL.
#define ROUTINE_OPERATIONS(X)                                                  \
  X(move, REAL, REAL, NONE, NONE)                                              \
  X(add, REAL, REAL, REAL, NONE)                                               \
  X(sub, REAL, REAL, REAL, NONE)                                               \
  X(mul, REAL, REAL, REAL, NONE)                                               \
  X(div, REAL, REAL, REAL, NONE)                                               \
  X(neg, REAL, REAL, NONE, NONE)                                               \
  X(square, REAL, REAL, NONE, NONE)                                            \
  X(sqrt, REAL, REAL, NONE, NONE)                                              \
  X(exp, REAL, REAL, NONE, NONE)                                               \
  X(log, REAL, REAL, NONE, NONE)                                               \
  X(abs, REAL, REAL, NONE, NONE)                                               \
  X(floor, REAL, REAL, NONE, NONE)                                             \
  X(detach, REAL, REAL, NONE, NONE)                                            \
  X(lt, REAL, REAL, REAL, NONE)                                                \
  X(le, REAL, REAL, REAL, NONE)                                                \
  X(gt, REAL, REAL, REAL, NONE)                                                \
  X(ge, REAL, REAL, REAL, NONE)                                                \
  X(eq, REAL, REAL, REAL, NONE)                                                \
  X(ne, REAL, REAL, REAL, NONE)                                                \
  X(not, REAL, REAL, NONE, NONE)                                               \
  X(and, REAL, REAL, REAL, NONE)                                               \
  X(or, REAL, REAL, REAL, NONE)                                                \
  X(is_na, REAL, REAL, NONE, NONE)                                             \
  X(move_whole, WHOLE, WHOLE, NONE, NONE)                                      \
  X(add_whole, WHOLE, WHOLE, WHOLE, NONE)                                      \
  X(sub_whole, WHOLE, WHOLE, WHOLE, NONE)                                      \
  X(to_real, REAL, WHOLE, NONE, NONE)                                          \
  X(to_whole, WHOLE, REAL, NONE, NONE)                                         \
  X(length, WHOLE, ARRAY, NONE, NONE)                                          \
  X(extent, WHOLE, ARRAY, NUMBER, NONE)                                        \
  X(get, REAL, ARRAY, WHOLE, NONE)                                             \
  X(set, REAL, ARRAY, WHOLE, NONE)                                             \
  X(get_cell, REAL, ARRAY, WHOLE, WHOLE)                                       \
  X(set_cell, REAL, ARRAY, WHOLE, WHOLE)                                       \
  X(descend, WHOLE, ARRAY, NUMBER, WHOLE)                                      \
  X(read_real, REAL, NUMBER, NONE, NONE)                                       \
  X(read_array, ARRAY, NUMBER, NONE, NONE)                                     \
  X(write_real, REAL, NUMBER, NONE, NONE)                                      \
  X(local_array, ARRAY, NUMBER, NONE, NONE)                                    \
  X(linked_array, ARRAY, NUMBER, NONE, NONE)                                   \
  X(get_member, REAL, NUMBER, NONE, NONE)                                      \
  X(set_member, REAL, NUMBER, NONE, NONE)                                      \
  X(clear, ARRAY, NUMBER, NONE, NONE)                                          \
  X(jump, LABEL, NONE, NONE, NONE)                                             \
  X(repeat, LABEL, NONE, NONE, NONE)                                           \
  X(unless, LABEL, REAL, NONE, NONE)                                           \
  X(unless_lt, LABEL, REAL, REAL, NONE)                                        \
  X(unless_le, LABEL, REAL, REAL, NONE)                                        \
  X(unless_gt, LABEL, REAL, REAL, NONE)                                        \
  X(unless_ge, LABEL, REAL, REAL, NONE)                                        \
  X(unless_eq, LABEL, REAL, REAL, NONE)                                        \
  X(unless_ne, LABEL, REAL, REAL, NONE)                                        \
  X(if_false, LABEL, REAL, NONE, NONE)                                         \
  X(if_none, LABEL, WHOLE, NONE, NONE)                                         \
  X(count, WHOLE, REAL, REAL, NUMBER)                                          \
  X(range_end, WHOLE, REAL, REAL, NONE)                                        \
  X(direction, WHOLE, WHOLE, NONE, NONE)                                       \
  X(loop, LABEL, WHOLE, WHOLE, WHOLE)                                          \
  X(no_return, NONE, NONE, NONE, NONE)                                         \
  X(finish, NONE, NONE, NONE, NONE)

#endif
