// The tape on which a routine records its arithmetic. An active number, one
// that depends on an input, is a NaN that holds the number of its node, so code
// that only moves numbers about need not know of the tape.
#ifndef LITHE_TAPE_H
#define LITHE_TAPE_H

#include <stdint.h>

#include "lithe/routine.h"

#define TAPE_INLINE static inline __attribute__((always_inline))

// The upper half of an active number.
enum { ACTIVE_TAG = 0x7FFC7A9E };

// The partial derivative of the node `to` with respect to the node `from`.
typedef struct {
  double partial;
  int32_t to, from;
} Edge;

// A term `factor * one * other` in the Taylor series of a node.
typedef struct {
  double factor;
  int32_t node, one, other;
} Bend;

// Node 0 stands for every constant.
struct Tape {
  double *value;
  Edge *edge;
  Bend *bend;
  ptrdiff_t n_nodes, n_edges, n_bends;
  ptrdiff_t spare; // each of the three has room for this many more
  bool is_second_order;
  // A failure is remembered, and reported when the recording ends.
  bool (*grow)(Tape *tape, ptrdiff_t count);
};

TAPE_INLINE int32_t tape_node(double x) {
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &x, sizeof bits);
  return bits >> 32 == ACTIVE_TAG ? (int32_t)bits : 0;
}

TAPE_INLINE double tape_active(int32_t node) {
  const uint64_t bits = (uint64_t)ACTIVE_TAG << 32 | (uint32_t)node;
  double x = 0;
  __builtin_memcpy(&x, &bits, sizeof x);
  return x;
}

TAPE_INLINE double tape_value(const Tape *tape, double x) {
  const int32_t node = tape_node(x);
  return node ? tape->value[node] : x;
}

// Makes room for `count` nodes, as many edges, and as many bends.
TAPE_INLINE bool tape_reserve(Tape *tape, ptrdiff_t count) {
  return __builtin_expect((tape->spare -= count) >= 0, 1) ||
         tape->grow(tape, count);
}

TAPE_INLINE int32_t tape_new(Tape *tape, double value) {
  tape->value[tape->n_nodes] = value;
  return (int32_t)tape->n_nodes++;
}

TAPE_INLINE void tape_edge(Tape *tape, int32_t to, int32_t from,
                           double partial) {
  if (from) tape->edge[tape->n_edges++] = (Edge){partial, to, from};
}

TAPE_INLINE void tape_bend(Tape *tape, int32_t node, int32_t one, int32_t other,
                           double factor) {
  if (tape->is_second_order && one && other)
    tape->bend[tape->n_bends++] = (Bend){factor, node, one, other};
}

// Each gives the result `y` of `x`, with its `first` and `second` derivatives.
#define TAPE_UNARY(name, result, first, second)                                \
  TAPE_INLINE double tape_##name(Tape *tape, double a) {                       \
    const int32_t from = tape_node(a);                                         \
    const double x = tape_value(tape, a), y = (result);                        \
    if (!from || !tape_reserve(tape, 1)) return y;                             \
    const int32_t node = tape_new(tape, y);                                    \
    tape_edge(tape, node, from, first);                                        \
    tape_bend(tape, node, from, from, 0.5 * (second));                         \
    return tape_active(node);                                                  \
  }

TAPE_UNARY(neg, -x, -1, 0)
TAPE_UNARY(square, (x * x), 2 * x, 2)
TAPE_UNARY(sqrt, __builtin_sqrt(x), 0.5 / y, -0.25 / (x * y))
TAPE_UNARY(exp, __builtin_exp(x), y, y)
TAPE_UNARY(log, __builtin_log(x), 1 / x, -1 / (x * x))
TAPE_UNARY(abs, __builtin_fabs(x), (x > 0) - (x < 0), 0)

// The result `y` of `u` and `v`, whose nodes are `left` and `right`.
#define TAPE_BINARY(name, result, by_left, by_right, bends)                    \
  TAPE_INLINE double tape_##name(Tape *tape, double a, double b) {             \
    const int32_t left = tape_node(a), right = tape_node(b);                   \
    const double u = tape_value(tape, a), v = tape_value(tape, b);             \
    const double y = (result);                                                 \
    if (!(left | right) || !tape_reserve(tape, 2)) return y;                   \
    const int32_t node = tape_new(tape, y);                                    \
    tape_edge(tape, node, left, by_left);                                      \
    tape_edge(tape, node, right, by_right);                                    \
    bends;                                                                     \
    return tape_active(node);                                                  \
  }

TAPE_BINARY(add, u + v, 1, 1, (void)0)
TAPE_BINARY(sub, u - v, 1, -1, (void)0)
TAPE_BINARY(mul, (u * v), v, u, tape_bend(tape, node, left, right, 1))
TAPE_BINARY(div, u / v, 1 / v, -y / v,
            (tape_bend(tape, node, left, right, -1 / (v * v)),
             tape_bend(tape, node, right, right, y / (v * v))))

// One node for the sum of `n` numbers.
static inline double tape_sum(Tape *tape, ptrdiff_t n, const double *x) {
  if (!tape_reserve(tape, n + 1)) return 0;
  const ptrdiff_t n_edges = tape->n_edges;
  double total = 0;
  for (ptrdiff_t i = 0; i < n; i++) {
    total += tape_value(tape, x[i]);
    tape_edge(tape, (int32_t)tape->n_nodes, tape_node(x[i]), 1);
  }
  return tape->n_edges > n_edges ? tape_active(tape_new(tape, total)) : total;
}

// One node for the sum of `a[i * stride] * b[i]`.
TAPE_INLINE double tape_dot(Tape *tape, ptrdiff_t n, const double *a,
                            ptrdiff_t stride, const double *b) {
  if (!tape_reserve(tape, 2 * n + 1)) return 0;
  const ptrdiff_t n_edges = tape->n_edges;
  const int32_t node = (int32_t)tape->n_nodes;
  double total = 0;
  for (ptrdiff_t i = 0; i < n; i++) {
    const double one = a[i * stride], other = b[i];
    const double u = tape_value(tape, one), v = tape_value(tape, other);
    total += u * v;
    tape_edge(tape, node, tape_node(one), v);
    tape_edge(tape, node, tape_node(other), u);
    tape_bend(tape, node, tape_node(one), tape_node(other), 1);
  }
  return tape->n_edges > n_edges ? tape_active(tape_new(tape, total)) : total;
}

#endif
