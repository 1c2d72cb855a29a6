// C memory behind an external pointer, freed when R collects that.
#ifndef LITHE_R_ENGINE_H
#define LITHE_R_ENGINE_H

#include "ad/density.h"
#include "mcmc/chain.h"
#include "r/spec.h"

typedef struct {
  Pool pool;
  Pool scratch, brief; // emptied by each call that uses them
  Workspace workspace;
  Model model;
  Walk *walk;
  Chain chain;
  Density *density;
  bool is_busy; // running code that can call back into R
} Engine;

// An empty engine that keeps `borrowed` alive. The result is not protected.
SEXP engine_allocate(SEXP borrowed);

// The engine, with its scratch pools empty.
Engine *engine_of(SEXP pointer);

// R's positions, counting from 0, in scratch memory; an error if any is not
// between 1 and `limit`.
int *read_positions(Engine *engine, SEXP positions, int limit);

#endif
