// Builds the operations of operations.h into the KernelSet named KERNEL_SET.
// One source file for each instruction set includes this, once.
#include "math/simd.h"

#include "math/simd-basic.h"
#include "math/simd-math.h"

#include "math/operations.h"
#include "math/simd-densities.h"
#include "math/simd-helpers.h"

#define SPREAD_1(a) a[0]
#define SPREAD_2(a) SPREAD_1(a), a[1]
#define SPREAD_3(a) SPREAD_2(a), a[2]
#define SPREAD_4(a) SPREAD_3(a), a[3]
#define SPREAD_5(a) SPREAD_4(a), a[4]
#define SPREAD_6(a) SPREAD_5(a), a[5]
#define SPREAD_7(a) SPREAD_6(a), a[6]
#define SPREAD_8(a) SPREAD_7(a), a[7]

typedef double Scalar(const double *arg);

// Walks an operand a vector at a time. A shared one is read again and again
// from a vector of copies, so one loop serves any mixture without branching.
typedef struct {
  const double *at;
  ptrdiff_t step;
} Cursor;

INLINE void open_cursors(int arity, const Lanes *arg, Cursor *cursor,
                         Vec *copies) {
  UNROLLED for (int k = 0; k < arity; k++) {
    copies[k] = splat(arg[k].at[0]);
    cursor[k].at = arg[k].step ? arg[k].at : (const double *)&copies[k];
    cursor[k].step = arg[k].step;
  }
}

INLINE void read_cursors(int arity, const Cursor *cursor, ptrdiff_t i,
                         Vec *operand) {
  UNROLLED for (int k = 0; k < arity; k++) operand[k] =
      load(cursor[k].at + i * cursor[k].step);
}

// The flags of the lanes that count in a vector with `remaining` lanes to go.
INLINE unsigned live_flags(ptrdiff_t remaining) {
  return (1u << (remaining < WIDTH ? remaining : WIDTH)) - 1;
}

INLINE double apply_to_lane(Scalar *scalar, int arity, const Lanes *arg,
                            int i) {
  double operand[MAX_OPERANDS];
  UNROLLED for (int k = 0; k < arity; k++) operand[k] =
      arg[k].at[i * arg[k].step];
  return scalar(operand);
}

// Replaces each NaN of `out` by the fallback's value. If `strict`, a NaN
// operand is the answer, which settles missing values a vector at a time.
__attribute__((noinline)) static void redo_lanes(int n, double *out,
                                                 const Lanes *arg, int arity,
                                                 Scalar *fallback,
                                                 bool strict) {
  for (int i = 0; i < n; i += WIDTH) {
    Vec result = load(out + i);
    unsigned pending = lane_flags(where_nan(result)) & live_flags(n - i);
    if (!pending) continue;
    for (int k = 0; strict && k < arity; k++) {
      const Vec operand = arg[k].step ? load(arg[k].at + i) : splat(*arg[k].at);
      result = pick(where_nan(operand), operand, result);
      pending &= ~lane_flags(where_nan(operand));
    }
    store(out + i, result);
    for (; pending; pending &= pending - 1) {
      const int lane = i + __builtin_ctz(pending);
      out[lane] = apply_to_lane(fallback, arity, arg, lane);
    }
  }
}

// Runs a formula over all lanes, and says whether any of them came out NaN.
// Two vectors at a time hide more of a long formula's latency.
#define SWEEP(name, arity)                                                     \
  INLINE bool sweep_##name(int n, double *out, const Lanes *arg) {             \
    Cursor cursor[arity];                                                      \
    Vec copies[arity], operand[arity];                                         \
    open_cursors(arity, arg, cursor, copies);                                  \
    Mask earlier = {0}, latest = {0};                                          \
    ptrdiff_t i = 0;                                                           \
    for (; i + 2 * WIDTH <= n; i += 2 * WIDTH) {                               \
      Vec next[arity];                                                         \
      read_cursors(arity, cursor, i, operand);                                 \
      read_cursors(arity, cursor, i + WIDTH, next);                            \
      const Vec one = vec_##name(SPREAD_##arity(operand));                     \
      const Vec other = vec_##name(SPREAD_##arity(next));                      \
      store(out + i, one);                                                     \
      store(out + i + WIDTH, other);                                           \
      earlier |= where_nan(one) | where_nan(other);                            \
    }                                                                          \
    for (; i < n; i += WIDTH) {                                                \
      read_cursors(arity, cursor, i, operand);                                 \
      const Vec result = vec_##name(SPREAD_##arity(operand));                  \
      store(out + i, result);                                                  \
      earlier |= latest;                                                       \
      latest = where_nan(result);                                              \
    }                                                                          \
    return lane_flags(earlier) |                                               \
           (lane_flags(latest) & live_flags(n - i + WIDTH));                   \
  }

#define FIRST_LANE(name, arity)                                                \
  static double one_##name(const double *arg) {                                \
    Vec operand[arity];                                                        \
    UNROLLED for (int k = 0; k < arity; k++) operand[k] = splat(arg[k]);       \
    return vec_##name(SPREAD_##arity(operand))[0];                             \
  }

#define WRAP(wrapper, arity, function)                                         \
  static double wrapper(const double *arg) {                                   \
    return function(SPREAD_##arity(arg));                                      \
  }

// Bit k of `varying` is operand k's step. It is a constant at each call, so
// the shared operands stay in registers.
#define DEFINE_ARITHMETIC(name, arity)                                         \
  FIRST_LANE(name, arity)                                                      \
  INLINE void loop_##name(int n, double *out, const Lanes *arg, int varying) { \
    const double *at[arity];                                                   \
    Vec operand[arity];                                                        \
    UNROLLED for (int k = 0; k < arity; k++) {                                 \
      at[k] = arg[k].at;                                                       \
      operand[k] = splat(*at[k]);                                              \
    }                                                                          \
    for (ptrdiff_t i = 0; i < n; i += 2 * WIDTH) {                             \
      UNROLLED for (int j = 0; j < 2 * WIDTH; j += WIDTH) {                    \
        if (j > 0 && i + j >= n) return;                                       \
        UNROLLED for (int k = 0; k < arity; k++) if (varying >> k & 1)         \
            operand[k] = load(at[k] + i + j);                                  \
        store(out + i + j, vec_##name(SPREAD_##arity(operand)));               \
      }                                                                        \
    }                                                                          \
  }                                                                            \
  static void kernel_##name(int n, double *out, const Lanes *arg) {            \
    BRANCH_##arity(loop_##name, 0)                                             \
  }
#define BRANCH_0(loop, varying) loop(n, out, arg, varying);
#define BRANCH_1(loop, varying)                                                \
  if (arg[0].step) {                                                           \
    BRANCH_0(loop, varying | 1)                                                \
  } else {                                                                     \
    BRANCH_0(loop, varying)                                                    \
  }
#define BRANCH_2(loop, varying)                                                \
  if (arg[1].step) {                                                           \
    BRANCH_1(loop, varying | 2)                                                \
  } else {                                                                     \
    BRANCH_1(loop, varying)                                                    \
  }
#define BRANCH_3(loop, varying)                                                \
  if (arg[2].step) {                                                           \
    BRANCH_2(loop, varying | 4)                                                \
  } else {                                                                     \
    BRANCH_2(loop, varying)                                                    \
  }

#define DEFINE_EXACT(name, arity)                                              \
  FIRST_LANE(name, arity)                                                      \
  SWEEP(name, arity)                                                           \
  static void kernel_##name(int n, double *out, const Lanes *arg) {            \
    sweep_##name(n, out, arg);                                                 \
  }

#define DEFINE_GUARDED(name, arity, function)                                  \
  WRAP(one_##name, arity, function)                                            \
  SWEEP(name, arity)                                                           \
  static void kernel_##name(int n, double *out, const Lanes *arg) {            \
    if (sweep_##name(n, out, arg))                                             \
      redo_lanes(n, out, arg, arity, one_##name, true);                        \
  }

// Not strict, because NaN^0 and 1^NaN are 1.
#define DEFINE_POWER(name, arity, function)                                    \
  WRAP(one_##name, arity, function)                                            \
  SWEEP(name, arity)                                                           \
  static void kernel_##name(int n, double *out, const Lanes *arg) {            \
    if (arg[1].step == 0 && *arg[1].at == 2)                                   \
      kernel_square(n, out, arg);                                              \
    else if (sweep_##name(n, out, arg))                                        \
      redo_lanes(n, out, arg, arity, one_##name, false);                       \
  }

#define DEFINE_DENSITY(name, arity, leading)                                   \
  WRAP(redo_##name, leading, name##_fallback)                                  \
  SWEEP(name, arity)                                                           \
  static double one_##name(const double *arg) {                                \
    Vec operand[arity];                                                        \
    UNROLLED for (int k = 0; k < arity; k++) operand[k] = splat(arg[k]);       \
    const double result = vec_##name(SPREAD_##arity(operand))[0];              \
    return isnan(result) ? redo_##name(arg) : result;                          \
  }                                                                            \
  static void kernel_##name(int n, double *out, const Lanes *arg) {            \
    if (sweep_##name(n, out, arg))                                             \
      redo_lanes(n, out, arg, leading, redo_##name, true);                     \
  }

// The processor overlaps more vectors in two short loops than in one long one.
#define DEFINE_STAGED(name, arity)                                             \
  WRAP(redo_##name, arity, name##_fallback)                                    \
  SWEEP(name##_start, 2)                                                       \
  SWEEP(name##_finish, 3)                                                      \
  static double one_##name(const double *arg) {                                \
    const Vec x = splat(arg[0]), param = splat(arg[1]);                        \
    const Vec result =                                                         \
        vec_##name##_finish(x, param, vec_##name##_start(x, param));           \
    return isnan(result[0]) ? redo_##name(arg) : result[0];                    \
  }                                                                            \
  static void kernel_##name(int n, double *out, const Lanes *arg) {            \
    sweep_##name##_start(n, out, arg);                                         \
    if (sweep_##name##_finish(n, out, (Lanes[]){arg[0], arg[1], {out, 1}}))    \
      redo_lanes(n, out, arg, arity, redo_##name, true);                       \
  }

#define DEFINE_LOOPED(name, arity, function)                                   \
  WRAP(one_##name, arity, function)                                            \
  static void kernel_##name(int n, double *out, const Lanes *arg) {            \
    for (int i = 0; i < n; i++)                                                \
      out[i] = apply_to_lane(one_##name, arity, arg, i);                       \
  }

OPERATIONS(DEFINE_ARITHMETIC, DEFINE_EXACT, DEFINE_GUARDED, DEFINE_POWER,
           DEFINE_DENSITY, DEFINE_STAGED, DEFINE_LOOPED)

#define ROW(name, arity) {#name, arity, kernel_##name, one_##name},
#define ROW_WITH(name, arity, detail) ROW(name, arity)
static const ElementwiseOp ops[] = {
    OPERATIONS(ROW, ROW, ROW_WITH, ROW_WITH, ROW_WITH, ROW, ROW_WITH)};

const KernelSet KERNEL_SET = {ops,
                              sizeof ops / sizeof *ops,
                              {sum, dot, sum_difference, add_to, add_weights,
                               add_multiple, flag_less, copy_where,
                               combine_columns, select_elements}};
