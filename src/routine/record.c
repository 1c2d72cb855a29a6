// The start and end of a recording, and the state that it touches.
#include "routine/record.h"

Arena *recording_open(Session *session, bool is_second_order) {
  Arena **place = session->arena ? &session->arena->inner : &session->arenas;
  if (!*place) *place = arena_new(session->arena);
  if (!*place) {
    fault(&session->runtime, FAULT_MEMORY, 1, 0);
    return NULL;
  }
  Arena *arena = session->arena = *place;
  arena_reset(arena, is_second_order);
  session->runtime.tape = &arena->tape;
  return arena;
}

typedef bool Visitor(const Tape *tape, double *x, ptrdiff_t size);

// Whether `visit` is true of any of the numbers that outlast a routine's call.
static bool visit_state(const Arena *arena, Visitor *visit) {
  Routine *const *holder = arena->holders.at;
  bool found = false;
  for (ptrdiff_t h = 0; h < arena->holders.count; h++) {
    for (int k = 0; k < holder[h]->n_written; k++) {
      Member *member = holder[h]->written[k];
      found |= visit(&arena->tape, &member->number, 1);
      found |= visit(&arena->tape, member->array.at, member->array.size);
    }
    for (int k = 0; k < holder[h]->twin->n_stores; k++) {
      const Store *store = holder[h]->twin->store[k];
      for (ptrdiff_t row = 1; row <= store->n_rows; row++) {
        found |=
            visit(&arena->tape, store_cell(store, row, 0), store->n_values);
        found |= visit(&arena->tape, store_cell(store, row, ~0),
                       store->row_size - store->n_values);
      }
    }
  }
  return found;
}

static bool find_active(const Tape *tape, double *x, ptrdiff_t size) {
  (void)tape;
  return any_active(x, size);
}

static bool detach(const Tape *tape, double *x, ptrdiff_t size) {
  for (ptrdiff_t i = 0; i < size; i++)
    if (tape_node(x[i])) x[i] = tape_value(tape, x[i]);
  return false;
}

bool has_active_state(const Arena *arena) {
  return visit_state(arena, find_active);
}

bool recording_close(Session *session) {
  const Arena *arena = session->arena;
  Routine *const *holder = arena->holders.at;
  visit_state(arena, detach);
  for (ptrdiff_t h = 0; h < arena->holders.count; h++)
    routine_note_writes(holder[h], session);
  // An outer recording is suspended by the call that led here.
  session->runtime.tape = NULL;
  session->arena = arena->outer;
  if (arena->is_full)
    fault(&session->runtime, FAULT_MEMORY, arena->capacity, 0);
  if (arena->is_cut)
    refuse_derivative(&session->runtime,
                      "What an earlier `calculate()` left in the model");
  return !session->failure.fault;
}

bool refuse_derivative(Runtime *runtime, const char *subject) {
  Failure *failure = &session_of(runtime)->failure;
  if (!failure->fault)
    *failure = (Failure){.fault = FAULT_DERIVATIVE, .subject = subject};
  return false;
}

static bool note_holder(Arena *arena, Routine *routine) {
  if (routine->n_written == 0 && routine->twin->n_stores == 0) return true;
  Routine **holder = arena->holders.at;
  for (ptrdiff_t h = 0; h < arena->holders.count; h++)
    if (holder[h] == routine) return true;
  holder = arena_push(arena, &arena->holders, 1, sizeof(Routine *));
  if (holder) *holder = routine;
  return holder != NULL;
}

int record_routine(Routine *routine, Runtime *runtime, Slot *io, Array *frame) {
  if (!routine->twin && !routine->make_twin(routine)) return 1;
  if (!note_holder(arena_of(runtime->tape), routine)) return 1;
  const Twin *twin = routine->twin;
  return twin->native ? twin->native(runtime, io, frame, twin->link)
                      : record_evaluate(routine, runtime, io, frame);
}
