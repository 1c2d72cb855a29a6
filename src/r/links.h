// Makes the things that a routine's commands refer to by number.
#ifndef LITHE_R_LINKS_H
#define LITHE_R_LINKS_H

#include "r/session.h"
#include "r/spec.h"

// A routine behind an external pointer, with the memory of its links.
typedef struct {
  Routine routine;
  Pool pool;
  Workspace workspace;
  Callee *callee; // the routine, or the R function that stands for it
  SEXP spec;
} LinkedRoutine;

LinkedRoutine *routine_of(SEXP pointer);

Body *body_at(SEXP address);
Body call_first_link;

// Lends the arguments to `io`, converting into `kept` those that need it.
bool lend_arguments(const LinkedRoutine *linked, SEXP arguments, SEXP kept,
                    Slot *io, Array *view);

// Asks R for the form of a linked routine that records.
bool make_twin(Routine *routine);

// The twin of a model's `calculate`, which R differentiates.
Callee *recorded_calculation_new(Callee *plain, SEXP spec, Pool *pool);

// The twin of a `nimDerivs()`, given a guard that detaches its arguments.
Callee *recorded_nested_new(Callee *guard, SEXP spec, Pool *pool);

// A callee, an array or a number's address, as the spec's `kind` says.
void *read_link(SEXP spec, LinkedRoutine *owner);

// Runs a callee without arguments, drawing from `rng`. False if it failed.
bool run_guest(void *callee, Rng *rng);

#endif
