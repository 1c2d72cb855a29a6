// The bridge between running routines and R: its generator, its interrupts, and
// its errors, which wait here until the C frames above have returned.
#ifndef LITHE_R_SESSION_H
#define LITHE_R_SESSION_H

#include <Rinternals.h>

#include "routine/routine.h"

Session *the_session(void);

// Loads R's generator, if it is not loaded. Leaving the session saves it.
void session_open_rng(void);

// The result of `run(data)`, which may use R freely; or NULL, with the fault
// noted, if R jumped out of it.
SEXP session_call_r(SEXP (*run)(void *), void *data);

// Runs a callee on R's generator. If R jumps out of it, as for a bad seed or
// an error in a user's C, the session is still put in order.
void session_run(Callee *callee, Slot *io);

// Ends an entry point that may have run routines. R sees the members and the
// generator as they now are, and then any error is raised.
void session_leave(void);

// A leaf's type, as R codes it.
typedef enum { LEAF_DOUBLE, LEAF_INTEGER, LEAF_LOGICAL } LeafType;

SEXP leaf_to_r(Slot slot, int type, int rank);
// A view of a vector of doubles; false if that does not have the rank.
bool view_of_r(SEXP value, int rank, Array *view);

#endif
