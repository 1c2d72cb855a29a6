// Runs a program over a span, a block at a time:
//   Cursor cursor = cursor_open(program, machine, span);
//   while (cursor_next(&cursor)) use(cursor_output(&cursor, 0));
#ifndef LITHE_VM_CURSOR_H
#define LITHE_VM_CURSOR_H

#include "vm/program.h"

// Results saved by one pass over a span, for later passes over some of it.
typedef struct {
  double *at;
  int slot_length;
  const int *position; // of each instance in the first span; NULL if the same
} Stash;

typedef struct {
  Program *program;
  const Schedule *schedule;
  Machine *machine;
  Span span;
  Stash stash;
  Block block;
  int offset; // of the block in the span
} Cursor;

static inline Cursor cursor_open(Program *program, Machine *machine,
                                 Span span) {
  return (Cursor){.program = program,
                  .schedule = &program->schedule,
                  .machine = machine,
                  .span = span};
}

// Starts again from the top. In short loops this is much cheaper than opening.
static inline Cursor *cursor_rewind(Cursor *cursor, const Schedule *schedule) {
  cursor->schedule = schedule;
  cursor->offset = cursor->block.n = 0;
  return cursor;
}

// Evaluates the block at `cursor->offset`.
void cursor_evaluate(Cursor *cursor);

static inline bool cursor_next(Cursor *cursor) {
  cursor->offset += cursor->block.n;
  if (cursor->offset >= cursor->span.count) return false;
  cursor_evaluate(cursor);
  return true;
}

// Runs the rest of the span, for its stores.
void cursor_finish(Cursor *cursor);

static inline Value cursor_output(const Cursor *cursor, int k) {
  return cursor->program->output[k]->value;
}

static inline int cursor_output_size(const Cursor *cursor, int k) {
  return shape_size(cursor->program->output[k]->shape);
}

static inline double value_get(Value value, int element, int lane) {
  return value.at[(ptrdiff_t)element * value.stride + lane * value.step];
}

// One lane's elements side by side; `room` is used only if they are not yet.
static inline const double *value_of_lane(Value value, int size, int lane,
                                          double *room) {
  if (value.step == 0) return value.at;
  const double *element = value.at + lane;
  const ptrdiff_t stride = value.stride;
  UNROLL for (int e = 0; e < size; e++) room[e] = element[e * stride];
  return room;
}

// A scalar's `n` lanes side by side; `room` is used only if they are not yet.
static inline const double *value_lanes(Value value, int n, double *room) {
  if (value.step == 1 || n == 1) return value.at;
  for (int l = 0; l < n; l++) room[l] = value.at[0];
  return room;
}

#endif
