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

// A callee, an array or a number's address, as the spec's `kind` says.
void *read_link(SEXP spec, LinkedRoutine *owner);

// Runs a callee without arguments, drawing from `rng`. False if it failed.
bool run_guest(void *callee, Rng *rng);

#endif
