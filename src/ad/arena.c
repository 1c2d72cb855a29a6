#include "ad/arena.h"

#include <stdlib.h>

enum { LEAST_CAPACITY = 256 };

static ptrdiff_t doubled(ptrdiff_t capacity, ptrdiff_t needed) {
  if (capacity < LEAST_CAPACITY) capacity = LEAST_CAPACITY;
  while (capacity < needed) capacity *= 2;
  return capacity;
}

// The block, at its new size unless the arena is now full.
static void *resized(Arena *arena, void *block, ptrdiff_t count, size_t size) {
  void *moved = realloc(block, (size_t)count * size);
  arena->is_full |= !moved;
  return moved ? moved : block;
}

// Reservations are generous, so the spare room is counted again first.
static bool grow(Tape *tape, ptrdiff_t count) {
  Arena *arena = arena_of(tape);
  ptrdiff_t used =
      tape->n_nodes > tape->n_edges ? tape->n_nodes : tape->n_edges;
  if (tape->n_bends > used) used = tape->n_bends;
  const ptrdiff_t capacity = doubled(arena->capacity, used + count);
  arena->is_full |= capacity > INT32_MAX;
  if (!arena->is_full && capacity > arena->capacity) {
    tape->value = resized(arena, tape->value, capacity, sizeof(double));
    tape->edge = resized(arena, tape->edge, capacity, sizeof(Edge));
    tape->bend = resized(arena, tape->bend, capacity, sizeof(Bend));
  }
  if (arena->is_full) return false;
  arena->capacity = capacity;
  tape->spare = capacity - used - count;
  return true;
}

Arena *arena_new(Arena *outer) {
  Arena *arena = malloc(sizeof(Arena));
  if (arena) *arena = (Arena){.tape.grow = grow, .outer = outer};
  return arena;
}

void arena_reset(Arena *arena, bool is_second_order) {
  Tape *tape = &arena->tape;
  tape->n_nodes = 1;
  tape->n_edges = tape->n_bends = 0;
  tape->spare = arena->capacity - 1;
  tape->is_second_order = is_second_order;
  arena->inputs.count = arena->entries.count = 0;
  arena->operands.count = arena->holders.count = 0;
  arena->is_full = arena->is_cut = false;
}

void *arena_push(Arena *arena, Stack *stack, ptrdiff_t count, size_t size) {
  if (stack->count + count >= stack->capacity) {
    const ptrdiff_t capacity =
        doubled(stack->capacity, stack->count + count + 1);
    stack->at = resized(arena, stack->at, capacity, size);
    if (arena->is_full) return NULL;
    stack->capacity = capacity;
  }
  stack->count += count;
  return (char *)stack->at + (size_t)(stack->count - count) * size;
}

double *arena_inputs(Arena *arena, ptrdiff_t count) {
  if (!tape_reserve(&arena->tape, count)) return NULL;
  return arena_push(arena, &arena->inputs, count, sizeof(double));
}
