// Callees through which a routine works on a model or a modelValues.
#ifndef LITHE_ROUTINE_MODEL_ACCESS_H
#define LITHE_ROUTINE_MODEL_ACCESS_H

#include "mcmc/chain.h"
#include "routine/runtime.h"

// Rows of cells that R owns. A model has one row. A complemented cell is one of
// the log densities.
typedef struct {
  double *values, *log_prob;
  ptrdiff_t n_rows, row_size;
  ptrdiff_t n_values; // in a row; the rest are log densities
} Store;

// `row` counts from 1.
static inline double *store_cell(const Store *store, ptrdiff_t row, int cell) {
  const ptrdiff_t offset = (row - 1) * store->row_size;
  return cell >= 0 ? store->values + offset + cell
                   : store->log_prob + offset + ~cell;
}

// How a call picks among the names: all of them, or by a slot of `io`.
typedef enum { PICK_ALL, PICK_ONE, PICK_SEVERAL } Picking;

// Nodes or cells, in a group for each of the user's names.
typedef struct {
  const int *entry;
  const int *start; // by name, and one past the last
  int n_names;
  Picking picking;
} Groups;

typedef struct {
  const int *entry;
  int count;
} Picked;

// Leaves out the nodes that `skipped`, if given, flags at the time of the call.
// io: total, pick
Callee *nodes_callee_new(const Model *model, const Store *store, Task task,
                         Groups nodes, const double *skipped, Pool *pool);

// The nodes that a call with this `io` would work on.
bool nodes_callee_pick(Callee *self, Runtime *runtime, const Slot *io,
                       Picked *nodes);

// A view needs the cells to be in a row.
typedef enum { CELLS_READ, CELLS_WRITE, CELLS_VIEW } CellsUse;

// What is read has the `shape`, unless that is a vector's. io: array, row, pick
Callee *cells_callee_new(const Store *store, CellsUse use, Groups cells,
                         Array shape, Pool *pool);

// io: row to read, row to write, pick among `from`, pick among `to`
Callee *copy_callee_new(const Store *source, Groups from, const Store *target,
                        Groups to, Pool *pool);

// io: the number of rows
Callee *rows_callee_new(const Store *store, Pool *pool);

// The output of each name's program at its instance. io: result, pick
Callee *output_callee_new(const Store *store, Program **program,
                          const int *instance, int n_names, int rank,
                          Pool *pool);

// Runs the samplers of a chain once. io: their tuning
Callee *sweep_callee_new(Chain *chain, const Store *store, ptrdiff_t n_tuning,
                         Pool *pool);

#endif
