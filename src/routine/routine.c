#include "routine/routine.h"

#include <stdlib.h>

#include "routine/record.h"

// Bytes of C stack. The cost of a call is the evaluator's, which is the larger,
// so a recursion goes equally deep with or without native code.
enum { STACK_BUDGET = 1 << 22, STACK_BETWEEN_POLLS = 1 << 16, CALL_COST = 512 };

static int stack_cost(const Routine *routine) {
  return CALL_COST + 2 * routine->n_registers * (int)sizeof(Slot);
}

// The host's poll also checks how much stack is really left.
static bool has_stack_for(Session *session, int cost) {
  const int depth = session->depth + cost;
  if (depth > STACK_BUDGET)
    return fault(&session->runtime, FAULT_RECURSION, 0, 0);
  return depth / STACK_BETWEEN_POLLS == session->depth / STACK_BETWEEN_POLLS ||
         session->runtime.poll(&session->runtime);
}

void routine_note_writes(Routine *routine, Session *session) {
  if (routine->n_written > 0 && !routine->is_listed) {
    routine->is_listed = true;
    routine->next_listed = session->wrote;
    session->wrote = routine;
  }
}

static Frame *enter(Routine *routine, Session *session) {
  Frame **place = routine->next_frame;
  if (!*place) {
    *place =
        calloc(1, sizeof(Frame) + (size_t)routine->n_arrays * sizeof(Array));
    if (!*place) return NULL;
    (*place)->routine = routine;
    (*place)->place = place;
  }
  routine_note_writes(routine, session);
  Frame *frame = *place;
  frame->caller = session->running;
  session->running = frame;
  session->depth += stack_cost(routine);
  routine->next_frame = &frame->deeper;
  return frame;
}

void routine_unwind(Session *session, const Frame *kept) {
  for (; session->running != kept;
       session->running = session->running->caller) {
    Routine *routine = session->running->routine;
    routine->next_frame = session->running->place;
    session->depth -= stack_cost(routine);
  }
}

static bool run(Callee *self, Runtime *runtime, Slot *io) {
  Routine *routine = (Routine *)self;
  Session *session = session_of(runtime);
  if (!spend(runtime, 8) || !has_stack_for(session, stack_cost(routine)))
    return false;
  Frame *frame = enter(routine, session);
  if (!frame) return fault(runtime, FAULT_MEMORY, routine->n_arrays, 0);
  const int line =
      runtime->tape ? record_routine(routine, runtime, io, frame->array)
      : routine->native
          ? routine->native(runtime, io, frame->array, routine->link)
          : routine_evaluate(routine, runtime, io, frame->array);
  routine_unwind(session, frame->caller);
  if (line > 0 && !session->failure.line)
    session->failure.line = routine->line_text[line - 1];
  return line == 0;
}

void routine_prepare(Routine *routine) {
  routine->callee.run = run;
  routine->next_frame = &routine->frames;
}

void routine_trim(Routine *routine, ptrdiff_t size) {
  for (Frame *frame = *routine->next_frame; frame; frame = frame->deeper)
    for (int k = 0; k < routine->n_arrays; k++)
      if (frame->array[k].capacity > size) array_free(&frame->array[k]);
  if (routine->result.capacity > size) array_free(&routine->result);
}

void routine_free(Routine *routine) {
  routine->next_frame = &routine->frames;
  routine_trim(routine, 0);
  while (routine->frames) {
    Frame *deeper = routine->frames->deeper;
    free(routine->frames);
    routine->frames = deeper;
  }
}
