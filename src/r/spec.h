// Reads the tables that R builds. Their contents are trusted; positions in them
// count from 0. C borrows their memory, so they must outlive what is read.
#ifndef LITHE_R_SPEC_H
#define LITHE_R_SPEC_H

#include <Rinternals.h>

#include "vm/program.h"

// R_NilValue if the list has no such element.
SEXP field(SEXP list, const char *name);

static inline int int_field(SEXP list, const char *name) {
  return Rf_asInteger(field(list, name));
}

static inline double real_field(SEXP list, const char *name) {
  return Rf_asReal(field(list, name));
}

static inline bool flag_field(SEXP list, const char *name) {
  return Rf_asLogical(field(list, name)) == TRUE;
}

// A pool that raises an R error when memory runs out.
Pool new_pool(void);

Ref *read_refs(SEXP specs, int n_instances, Pool *pool);

// Reads, checks and stages a program; NULL for R's NULL. If its shapes do not
// fit, returns NULL and describes that in `*misfit`, which is not protected.
Program *read_program(SEXP spec, Workspace *workspace, const bool *changing,
                      SEXP *misfit);

// For a program that is made of parts which have all been checked.
Program *read_sound_program(SEXP spec, Workspace *workspace,
                            const bool *changing);

#endif
