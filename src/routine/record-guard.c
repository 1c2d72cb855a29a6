// Keeps active numbers from callees that would take them for NaN.
#include "routine/record.h"

typedef struct {
  Callee callee;
  Callee *plain;
  const char *subject;
  const int *role;
  int n_slots;
  bool reads_state;
  Buffer *room; // by slot
  Array *view;
  Pool *pool;
} Guard;

static Array *detached(const Guard *guard, const Tape *tape, int k,
                       Array *array) {
  if (!any_active(array->at, array->size)) return array;
  Array *view = &guard->view[k];
  *view = *array;
  view->capacity = 0;
  view->at = buffer_reserve(&guard->room[k], guard->pool, (size_t)array->size);
  for (ptrdiff_t i = 0; i < array->size; i++)
    view->at[i] = tape_value(tape, array->at[i]);
  return view;
}

static bool run_guard(Callee *self, Runtime *runtime, Slot *io) {
  const Guard *guard = (Guard *)self;
  Tape *const tape = runtime->tape;
  bool is_refused = guard->reads_state && has_active_state(arena_of(tape));
  for (int k = 0; k < guard->n_slots; k++) {
    switch ((GuardRole)guard->role[k]) {
    case GUARD_PASS:
      break;
    case GUARD_DETACH_REAL:
      io[k].real = tape_value(tape, io[k].real);
      break;
    case GUARD_DETACH_ARRAY:
      io[k].array = detached(guard, tape, k, io[k].array);
      break;
    case GUARD_REFUSE_REAL:
      is_refused |= tape_node(io[k].real) != 0;
      break;
    case GUARD_REFUSE_ARRAY:
      is_refused |= any_active(io[k].array->at, io[k].array->size);
      break;
    }
  }
  if (is_refused) return refuse_derivative(runtime, guard->subject);
  runtime->tape = NULL;
  const bool done = guard->plain->run(guard->plain, runtime, io);
  runtime->tape = tape;
  return done;
}

Callee *guard_new(Callee *plain, const char *subject, const int *role,
                  int n_slots, bool reads_state, Pool *pool) {
  Guard *guard = POOL_NEW(pool, Guard, 1);
  *guard = (Guard){.callee = {run_guard},
                   .plain = plain,
                   .subject = subject,
                   .role = role,
                   .n_slots = n_slots,
                   .reads_state = reads_state,
                   .room = POOL_NEW(pool, Buffer, n_slots),
                   .view = POOL_NEW(pool, Array, n_slots),
                   .pool = pool};
  return &guard->callee;
}
