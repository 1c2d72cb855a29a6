// Searches of the graph. A search costs what it finds, not what the model
// holds.
#ifndef LITHE_MODEL_WALK_H
#define LITHE_MODEL_WALK_H

#include "model/model.h"

typedef enum {
  REACH_NEIGHBOURS,
  REACH_STOCHASTIC, // through deterministic nodes, up to and with stochastic
                    // ones
  REACH_ALL
} Reach;

typedef struct {
  const Model *model;
  const int *allowed; // by node, or NULL for all
  int *node;          // those found, in the order of finding
  int n_found;
  int *input; // cells that no node defines, met on the way up
  int n_inputs;
  int stamp;
  int *node_stamp, *readers_stamp, *cell_stamp;
  int *cells;
} Walk;

Walk *walk_new(const Model *model, Pool *pool);

// Forgets the last search.
void walk_begin(Walk *walk, const int *allowed);
// Keeps the search from finding or passing the node.
void walk_exclude(Walk *walk, int node);
// Counts the cell's node as found, without leading to readers of its other
// cells.
void walk_include_owners(Walk *walk, const int *cells, int count);

void walk_down(Walk *walk, const int *cells, int count, Reach reach);
void walk_up(Walk *walk, const int *nodes, int count, Reach reach);

// Sorts nodes by `key` (by node; may be NULL) and then by number.
void sort_nodes(int *nodes, int count, const int *key, Pool *scratch);

#endif
