#include "model/walk.h"

#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

Walk *walk_new(const Model *model, Pool *pool) {
  Walk *walk = POOL_NEW(pool, Walk, 1);
  *walk = (Walk){.model = model,
                 .node = POOL_NEW(pool, int, model->n_nodes),
                 .input = POOL_NEW(pool, int, model->n_cells),
                 .node_stamp = POOL_NEW(pool, int, model->n_nodes),
                 .readers_stamp = POOL_NEW(pool, int, model->n_readers),
                 .cell_stamp = POOL_NEW(pool, int, model->n_cells),
                 .cells = POOL_NEW(pool, int, model->max_cells)};
  return walk;
}

void walk_begin(Walk *walk, const int *allowed) {
  if (walk->stamp == INT_MAX) {
    const Model *model = walk->model;
    memset(walk->node_stamp, 0, (size_t)model->n_nodes * sizeof(int));
    memset(walk->readers_stamp, 0, (size_t)model->n_readers * sizeof(int));
    memset(walk->cell_stamp, 0, (size_t)model->n_cells * sizeof(int));
    walk->stamp = 0;
  }
  walk->stamp++;
  walk->allowed = allowed;
  walk->n_found = walk->n_inputs = 0;
}

void walk_exclude(Walk *walk, int node) {
  walk->node_stamp[node] = walk->stamp;
}

static inline void find(Walk *walk, int node) {
  if (walk->node_stamp[node] == walk->stamp) return;
  walk->node_stamp[node] = walk->stamp;
  if (!walk->allowed || walk->allowed[node]) walk->node[walk->n_found++] = node;
}

void walk_include_owners(Walk *walk, const int *cells, int count) {
  for (int e = 0; e < count; e++) {
    const int node = walk->model->owner[cells[e]];
    if (node != NO_NODE) find(walk, node);
  }
}

static bool passes(const Walk *walk, int node, Reach reach) {
  return reach == REACH_ALL || (reach == REACH_STOCHASTIC &&
                                !declaration_of(walk->model, node)->stochastic);
}

static void find_readers(Walk *walk, const int *cells, int count) {
  const Model *model = walk->model;
  for (int e = 0; e < count; e++) {
    for (int k = model->edge_start[cells[e]];
         k < model->edge_start[cells[e] + 1]; k++) {
      const int id = model->edge[k];
      if (walk->readers_stamp[id] == walk->stamp) continue;
      walk->readers_stamp[id] = walk->stamp;
      const Readers readers = model->readers[id];
      for (int i = 0; i < readers.count; i++)
        find(walk, readers.first_node + i);
    }
  }
}

void walk_down(Walk *walk, const int *cells, int count, Reach reach) {
  int next = walk->n_found;
  find_readers(walk, cells, count);
  for (; next < walk->n_found; next++) {
    const int node = walk->node[next];
    if (passes(walk, node, reach))
      find_readers(walk, walk->cells,
                   node_cells(walk->model, node, walk->cells));
  }
}

// `previous` is the node whose parents were found last, or NO_NODE.
static void find_parents(Walk *walk, int node, int previous) {
  const Model *model = walk->model;
  const Declaration *declaration = declaration_of(model, node);
  const int first = declaration->first_node;
  const bool is_sibling =
      previous != NO_NODE && declaration_of(model, previous) == declaration;
  for (int r = 0; r < declaration->n_parents; r++) {
    const Ref *ref = &declaration->parent[r];
    if (is_sibling && ref_same_cells(ref, node - first, previous - first))
      continue;
    const int count = ref_cells(ref, node - first, walk->cells);
    for (int e = 0; e < count; e++) {
      const int cell = walk->cells[e];
      if (model->owner[cell] != NO_NODE) {
        find(walk, model->owner[cell]);
      } else if (walk->cell_stamp[cell] != walk->stamp) {
        walk->cell_stamp[cell] = walk->stamp;
        walk->input[walk->n_inputs++] = cell;
      }
    }
  }
}

void walk_up(Walk *walk, const int *nodes, int count, Reach reach) {
  int next = walk->n_found;
  int previous = NO_NODE;
  for (int i = 0; i < count; previous = nodes[i++])
    find_parents(walk, nodes[i], previous);
  for (; next < walk->n_found; next++) {
    const int node = walk->node[next];
    if (!passes(walk, node, reach)) continue;
    find_parents(walk, node, previous);
    previous = node;
  }
}

static uint64_t sort_key(int node, const int *key) {
  return (uint64_t)(key ? key[node] : 0) << 32 | (uint32_t)node;
}

// A radix sort, which skips the bytes that all keys share.
void sort_nodes(int *nodes, int count, const int *key, Pool *scratch) {
  enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };
  uint64_t differing = 0;
  bool sorted = true;
  for (int i = 1; i < count; i++) {
    const uint64_t before = sort_key(nodes[i - 1], key);
    const uint64_t here = sort_key(nodes[i], key);
    sorted &= before <= here;
    differing |= before ^ here;
  }
  if (sorted) return;
  int *spare = POOL_NEW(scratch, int, count);
  for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
    if ((differing >> shift) % DIGITS == 0) continue;
    int start[DIGITS + 1] = {0};
    for (int i = 0; i < count; i++)
      start[(sort_key(nodes[i], key) >> shift) % DIGITS + 1]++;
    for (int digit = 0; digit < DIGITS; digit++)
      start[digit + 1] += start[digit];
    for (int i = 0; i < count; i++)
      spare[start[(sort_key(nodes[i], key) >> shift) % DIGITS]++] = nodes[i];
    memcpy(nodes, spare, (size_t)count * sizeof(int));
  }
}
