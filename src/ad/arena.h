// The memory of a recording. It grows by doubling and is reused, so a warm
// gradient allocates nothing.
#ifndef LITHE_AD_ARENA_H
#define LITHE_AD_ARENA_H

#include "lithe/tape.h"

typedef struct {
  void *at;
  ptrdiff_t count, capacity;
} Stack;

typedef struct Arena Arena;
struct Arena {
  Tape tape;
  ptrdiff_t capacity; // of each of the tape's arrays
  Stack inputs;
  Stack entries, operands; // of the operations that have rules
  Stack sweeps;            // an adjoint, a tangent and a curvature by node
  Stack holders;           // of active numbers that outlast the recording
  bool is_full;            // memory ran out
  bool is_cut;             // a sweep met a node that has no derivative
  Arena *inner, *outer;    // for recordings within recordings
};

// NULL if there is no memory.
Arena *arena_new(Arena *outer);
void arena_reset(Arena *arena, bool is_second_order);

// Room for `count` more items on the stack, which may move; or NULL.
void *arena_push(Arena *arena, Stack *stack, ptrdiff_t count, size_t size);

// Room for `count` numbers, and on the tape for as many nodes; or NULL.
double *arena_inputs(Arena *arena, ptrdiff_t count);

static inline Arena *arena_of(Tape *tape) {
  return (Arena *)tape;
}

#endif
