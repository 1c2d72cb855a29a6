// Builds the dependency tables and finds duplicates and cycles.
#include <limits.h>

#include "model/model.h"

enum { ON_PATH = -1 };

static LinkResult assign_owners(Model *model, int *cells) {
  model->owner = POOL_NEW(model->pool, int, model->n_cells);
  for (int c = 0; c < model->n_cells; c++) model->owner[c] = NO_NODE;
  for (int node = 0; node < model->n_nodes; node++) {
    const int count = node_cells(model, node, cells);
    for (int e = 0; e < count; e++) {
      const int rival = model->owner[cells[e]];
      if (rival != NO_NODE)
        return (LinkResult){LINK_DECLARED_TWICE, node, rival, cells[e]};
      model->owner[cells[e]] = node;
    }
  }
  return (LinkResult){.status = LINK_DONE};
}

// With `next_edge`, writes the edges; without, counts them by cell.
static size_t add_readers(Model *model, const Declaration *declaration,
                          const Ref *ref, int *cells, int *next_edge) {
  size_t n_edges = 0;
  for (int first = 0, end = 0; first < declaration->count; first = end) {
    end = ref->shared ? declaration->count : first + 1;
    while (end < declaration->count && ref_same_cells(ref, first, end)) end++;
    const int count = ref_cells(ref, first, cells);
    n_edges += (size_t)count;
    for (int e = 0; e < count; e++) {
      if (next_edge)
        model->edge[next_edge[cells[e]]++] = model->n_readers;
      else
        model->edge_start[cells[e] + 1]++;
    }
    if (next_edge)
      model->readers[model->n_readers] =
          (Readers){declaration->first_node + first, end - first};
    model->n_readers++;
  }
  return n_edges;
}

static size_t add_all_readers(Model *model, int *cells, int *next_edge) {
  size_t n_edges = 0;
  model->n_readers = 0;
  for (int d = 0; d < model->n_declarations; d++) {
    const Declaration *declaration = &model->declaration[d];
    for (int r = 0; r < declaration->n_parents; r++)
      n_edges += add_readers(model, declaration, &declaration->parent[r], cells,
                             next_edge);
  }
  return n_edges;
}

static void index_readers(Model *model, Pool *scratch, int *cells) {
  model->edge_start = POOL_NEW(model->pool, int, model->n_cells + 1);
  const size_t n_edges = add_all_readers(model, cells, NULL);
  if (n_edges > INT_MAX)
    model->pool->out_of_memory((double)n_edges * sizeof(int));
  int *next_edge = POOL_NEW(scratch, int, model->n_cells);
  for (int c = 0; c < model->n_cells; c++) {
    next_edge[c] = model->edge_start[c];
    model->edge_start[c + 1] += model->edge_start[c];
  }
  model->edge = POOL_NEW(model->pool, int, n_edges);
  model->readers = POOL_NEW(model->pool, Readers, model->n_readers);
  add_all_readers(model, cells, next_edge);
}

// What a node waits for, and what each set of readers has seen above it.
typedef struct {
  int *pending_refs;  // by node
  int *pending_cells; // by readers
  int *depth, *computed_depth;
  int *queue;
  int queued;
} Frontier;

static int larger(int a, int b) {
  return a > b ? a : b;
}

static void release_readers(Model *model, Frontier *frontier, int id) {
  const Readers readers = model->readers[id];
  for (int node = readers.first_node; node < readers.first_node + readers.count;
       node++) {
    model->depth[node] = larger(model->depth[node], frontier->depth[id]);
    model->computed_depth[node] =
        larger(model->computed_depth[node], frontier->computed_depth[id]);
    if (--frontier->pending_refs[node] == 0)
      frontier->queue[frontier->queued++] = node;
  }
}

static Frontier start_frontier(const Model *model, Pool *scratch) {
  Frontier frontier = {POOL_NEW(scratch, int, model->n_nodes),
                       POOL_NEW(scratch, int, model->n_readers),
                       POOL_NEW(scratch, int, model->n_readers),
                       POOL_NEW(scratch, int, model->n_readers),
                       POOL_NEW(scratch, int, model->n_nodes),
                       0};
  for (int c = 0; c < model->n_cells; c++) {
    if (model->owner[c] == NO_NODE) continue;
    for (int k = model->edge_start[c]; k < model->edge_start[c + 1]; k++)
      frontier.pending_cells[model->edge[k]]++;
  }
  for (int id = 0; id < model->n_readers; id++) {
    if (frontier.pending_cells[id] == 0) continue;
    for (int i = 0; i < model->readers[id].count; i++)
      frontier.pending_refs[model->readers[id].first_node + i]++;
  }
  for (int node = 0; node < model->n_nodes; node++)
    if (frontier.pending_refs[node] == 0)
      frontier.queue[frontier.queued++] = node;
  return frontier;
}

static int waiting_parent(const Model *model, const int *pending, int node,
                          int *cells) {
  const Declaration *declaration = declaration_of(model, node);
  for (int r = 0; r < declaration->n_parents; r++) {
    const int count = ref_cells(&declaration->parent[r],
                                node - declaration->first_node, cells);
    for (int e = 0; e < count; e++) {
      const int parent = model->owner[cells[e]];
      if (parent != NO_NODE && pending[parent] != 0) return parent;
    }
  }
  return node;
}

// Every node that still waits has a parent that does, so climbing must loop.
static LinkResult find_cycle(const Model *model, int *pending, int *cells) {
  int node = 0;
  while (pending[node] == 0) node++;
  for (;;) {
    pending[node] = ON_PATH;
    const int parent = waiting_parent(model, pending, node, cells);
    if (pending[parent] == ON_PATH)
      return (LinkResult){LINK_CYCLE, node, parent, 0};
    node = parent;
  }
}

// Kahn's algorithm, with each set of readers as a vertex between cells and
// nodes, so that the work is linear in the size of the tables.
static LinkResult measure_depths(Model *model, Pool *scratch, int *cells) {
  model->depth = POOL_NEW(model->pool, int, model->n_nodes);
  model->computed_depth = POOL_NEW(model->pool, int, model->n_nodes);
  Frontier frontier = start_frontier(model, scratch);
  for (int head = 0; head < frontier.queued; head++) {
    const int node = frontier.queue[head];
    const int below = model->depth[node] + 1;
    const int computed_below = declaration_of(model, node)->stochastic
                                   ? 0
                                   : model->computed_depth[node] + 1;
    const int count = node_cells(model, node, cells);
    for (int e = 0; e < count; e++) {
      for (int k = model->edge_start[cells[e]];
           k < model->edge_start[cells[e] + 1]; k++) {
        const int id = model->edge[k];
        frontier.depth[id] = larger(frontier.depth[id], below);
        frontier.computed_depth[id] =
            larger(frontier.computed_depth[id], computed_below);
        if (--frontier.pending_cells[id] == 0)
          release_readers(model, &frontier, id);
      }
    }
  }
  if (frontier.queued < model->n_nodes)
    return find_cycle(model, frontier.pending_refs, cells);
  return (LinkResult){.status = LINK_DONE};
}

LinkResult model_link(Model *model, Pool *scratch) {
  model->declaration_of = POOL_NEW(model->pool, int, model->n_nodes);
  model->max_cells = 1;
  for (int d = 0; d < model->n_declarations; d++) {
    const Declaration *declaration = &model->declaration[d];
    for (int i = 0; i < declaration->count; i++)
      model->declaration_of[declaration->first_node + i] = d;
    model->max_cells = larger(model->max_cells, declaration->target->max_cells);
    for (int r = 0; r < declaration->n_parents; r++)
      model->max_cells =
          larger(model->max_cells, declaration->parent[r].max_cells);
  }
  int *cells = POOL_NEW(scratch, int, model->max_cells);
  const LinkResult owners = assign_owners(model, cells);
  if (owners.status != LINK_DONE) return owners;
  index_readers(model, scratch, cells);
  return measure_depths(model, scratch, cells);
}
