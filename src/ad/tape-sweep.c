#include "ad/tape-sweep.h"

#include <math.h>
#include <string.h>

#include "ad/tape-rule.h"

typedef enum { BY_ADJOINT, BY_TANGENT, BY_CURVATURE, N_SWEEPS } SweepKind;

static double *sweep_of(const Arena *arena, SweepKind kind) {
  return (double *)arena->sweeps.at + kind * arena->tape.n_nodes;
}

static double *cleared(const Arena *arena, SweepKind kind) {
  return memset(sweep_of(arena, kind), 0,
                (size_t)arena->tape.n_nodes * sizeof(double));
}

// A path with a zero factor adds nothing, even beside an infinite one.
static inline double chain(double a, double b) {
  const double product = a * b;
  return __builtin_expect(isnan(product), 0) && (a == 0 || b == 0) ? 0
                                                                   : product;
}

static const double *sweep_back(Arena *arena, double *adjoint) {
  const Edge *edge = arena->tape.edge;
  const Entry *entry = arena->entries.at;
  ptrdiff_t e = arena->tape.n_edges;
  for (ptrdiff_t k = arena->entries.count; k >= 0; k--) {
    for (const ptrdiff_t stop = k > 0 ? entry[k - 1].n_edges : 0; e > stop;) {
      const Edge step = edge[--e];
      adjoint[step.from] += chain(adjoint[step.to], step.partial);
    }
    if (k > 0) entry_back(arena, &entry[k - 1], adjoint);
  }
  return arena->is_cut ? NULL : adjoint + 1;
}

const double *tape_gradient(Arena *arena, int n, const double *result,
                            const double *weight) {
  const ptrdiff_t count =
      (arena->tape.is_second_order ? N_SWEEPS : 1) * arena->tape.n_nodes;
  arena->sweeps.count = 0;
  if (arena->is_full ||
      !arena_push(arena, &arena->sweeps, count, sizeof(double)))
    return NULL;
  double *adjoint = cleared(arena, BY_ADJOINT);
  for (int i = 0; i < n; i++) adjoint[tape_node(result[i])] += weight[i];
  return sweep_back(arena, adjoint);
}

const double *tape_curvature(Arena *arena, int first, int n,
                             const double *direction) {
  const Tape *tape = &arena->tape;
  const Entry *entry = arena->entries.at;
  const double *adjoint = sweep_of(arena, BY_ADJOINT);
  double *tangent = cleared(arena, BY_TANGENT);
  double *curvature = cleared(arena, BY_CURVATURE);
  memcpy(tangent + 1 + first, direction, (size_t)n * sizeof(double));
  for (ptrdiff_t k = 0, e = 0; k <= arena->entries.count; k++) {
    const bool is_last = k == arena->entries.count;
    for (; e < (is_last ? tape->n_edges : entry[k].n_edges); e++) {
      const Edge step = tape->edge[e];
      tangent[step.to] += chain(tangent[step.from], step.partial);
    }
    if (!is_last) entry_again(arena, &entry[k], adjoint, tangent, curvature);
  }
  for (ptrdiff_t b = 0; b < tape->n_bends; b++) {
    const Bend bend = tape->bend[b];
    const double weight = chain(adjoint[bend.node], bend.factor);
    curvature[bend.one] += chain(weight, tangent[bend.other]);
    curvature[bend.other] += chain(weight, tangent[bend.one]);
  }
  return sweep_back(arena, curvature);
}

double tape_tangent(const Arena *arena, double x) {
  return sweep_of(arena, BY_TANGENT)[tape_node(x)];
}
