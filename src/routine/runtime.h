// The state that all running routines share, and the arrays that they own.
#ifndef LITHE_ROUTINE_RUNTIME_H
#define LITHE_ROUTINE_RUNTIME_H

#include "lithe/routine.h"
#include "math/rng.h"

typedef struct Routine Routine;
typedef struct Frame Frame;
typedef struct Arena Arena;

// The first fault, kept until R has been told.
typedef struct {
  Fault fault;
  double one, other;
  const char *line;
  const char *subject; // what has no derivative
} Failure;

// Routines run on the main thread only, so there is one of these.
typedef struct {
  Runtime runtime;
  Failure failure;
  int depth; // bytes of stack that routines are taken to use
  Frame *running;
  Rng *rng;
  Routine *wrote;        // those that have set members since R last saw them
  Arena *arenas, *arena; // the outermost recording's, and the present one's
  // Supplied by the host.
  bool (*is_interrupted)(void);
  void (*open_r_rng)(void);
} Session;

static inline Session *session_of(Runtime *runtime) {
  return (Session *)runtime;
}

Session session_new(bool (*is_interrupted)(void), void (*open_r_rng)(void));

static inline bool fault(Runtime *runtime, Fault kind, ptrdiff_t one,
                         ptrdiff_t other) {
  runtime->raise(runtime, kind, (double)one, (double)other);
  return false;
}

// Counts work done, so that long calls can be interrupted too.
static inline bool spend(Runtime *runtime, ptrdiff_t work) {
  runtime->fuel -= work;
  return runtime->fuel >= 0 || runtime->poll(runtime);
}

static inline Rng *session_rng(Runtime *runtime) {
  const Session *session = session_of(runtime);
  if (session->rng->from_r) session->open_r_rng();
  return session->rng;
}

bool array_grow(Runtime *runtime, Array *array, ptrdiff_t size);
void array_free(Array *array);

// These two leave the elements undefined.
static inline bool array_make_vector(Runtime *runtime, Array *array,
                                     ptrdiff_t size) {
  if (size >= array->capacity && !array_grow(runtime, array, size))
    return false;
  array->rank = 1;
  array->size = array->dim[0] = size;
  return spend(runtime, size);
}

bool array_make(Runtime *runtime, Array *array, int rank, const ptrdiff_t *dim);
bool array_copy(Runtime *runtime, Array *to, const Array *from);

#endif
