// A model's structure: its declarations and the graph among their instances.
// Values and log densities belong to the caller, so copies share all of this.
#ifndef LITHE_MODEL_MODEL_H
#define LITHE_MODEL_MODEL_H

#include "vm/program.h"

enum { NO_NODE = -1 };

// Instance `i` of a declaration is node `first_node + i`.
typedef struct {
  int first_node, count;
  bool stochastic;
  Ref *target;
  int n_parents;
  Ref *parent;
  // Stores a deterministic value, or outputs a log density.
  Program *calculate;
  Program *simulate;
} Declaration;

// Consecutive nodes that read the same cells through one reference.
typedef struct {
  int first_node, count;
} Readers;

typedef struct {
  Pool *pool;
  int n_declarations, n_nodes, n_variables;
  int n_cells; // of variables; constants follow them in the store
  Declaration *declaration;
  // Set by model_link().
  int *declaration_of; // by node
  int *owner;          // by cell: the node that defines it, or NO_NODE
  int *depth;          // by node: the longest path from above
  int *computed_depth; // the same, counting from the last stochastic node
  int *edge_start;     // by cell: its entries in `edge`
  int *edge;           // positions in `readers`
  Readers *readers;
  int n_readers, max_cells;
} Model;

static inline const Declaration *declaration_of(const Model *model, int node) {
  return &model->declaration[model->declaration_of[node]];
}

// Writes the cells that the node defines, and returns their number.
static inline int node_cells(const Model *model, int node, int *cells) {
  const Declaration *declaration = declaration_of(model, node);
  return ref_cells(declaration->target, node - declaration->first_node, cells);
}

typedef enum { LINK_DONE, LINK_DECLARED_TWICE, LINK_CYCLE } LinkStatus;

// On failure, `node` and `other` share `cell`, or `node` reads `other` and
// `other` leads back to it.
typedef struct {
  LinkStatus status;
  int node, other, cell;
} LinkResult;

// Builds the graph. `scratch` may be released afterwards.
LinkResult model_link(Model *model, Pool *scratch);

#endif
