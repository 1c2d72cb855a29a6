// A reference: the cells of the store that `x[...]` means at each instance of
// a declaration.
#ifndef LITHE_VM_REF_H
#define LITHE_VM_REF_H

#include "vm/dense-ops.h"
#include "vm/index.h"

enum { NO_VARIABLE = -1 };

typedef struct {
  Index extent;
  int stride;
} Axis;

typedef struct {
  const char *name;
  int variable; // NO_VARIABLE for constants
  Index base;   // the first cell, with every random index at 1
  int n_axes, n_choices;
  Axis *axis;   // of the slice
  Axis *choice; // one for each random index
  // A slice that is no box lists its cells, as distances from the base.
  const int *offsets;
  Index offsets_start;
  // Set by ref_complete().
  bool shared; // the same cells at every instance
  bool ragged; // the shape differs among instances
  int max_size, max_cells;
} Ref;

void ref_complete(Ref *ref, int n_instances);

Shape ref_shape(const Ref *ref, int instance);
bool ref_same_shape(const Ref *ref, int one, int other);
bool ref_same_cells(const Ref *ref, int one, int other);

// Writes each element's distance from the base, and returns their number.
int ref_offsets(const Ref *ref, int instance, int *offsets);

// Writes every cell that any values of the random indices could select, one
// whole slice after another, and returns their number.
int ref_all_cells(const Ref *ref, int instance, int *cells);

static inline int ref_cells(const Ref *ref, int instance, int *cells) {
  if (ref->n_axes + ref->n_choices > 0)
    return ref_all_cells(ref, instance, cells);
  cells[0] = index_get(&ref->base, instance);
  return 1;
}

#endif
