#include "ad/tape-rule.h"

#include <string.h>

#include "vm/cursor.h"

typedef enum {
  LEVEL_VALUE,
  LEVEL_ADJOINT,
  LEVEL_CURVATURE,
  LEVEL_TANGENT
} Level;

static int operand_size(const Rule *rule, int k, int n_lanes) {
  return n_lanes * shape_size(rule->key.shape[k]);
}

static double *cells_of(const Rule *rule, Level level, int k) {
  return rule->store + (ptrdiff_t)level * rule->width + rule->offset[k];
}

static const double *operands_of(const Arena *arena, const Entry *entry) {
  return (const double *)arena->operands.at + entry->operands;
}

double *entry_record(Arena *arena, const Rule *rule, int n_lanes, int size,
                     double *result) {
  Tape *tape = &arena->tape;
  ptrdiff_t count = 0;
  for (int k = 0; rule && k < rule->key.arity; k++)
    count += operand_size(rule, k, n_lanes);
  Entry *entry = arena_push(arena, &arena->entries, 1, sizeof(Entry));
  if (!entry || !tape_reserve(tape, size)) return NULL;
  *entry = (Entry){rule,
                   n_lanes,
                   size,
                   (int32_t)tape->n_nodes,
                   arena->operands.count,
                   tape->n_edges};
  for (int e = 0; e < size; e++)
    result[e] = tape_active(tape_new(tape, result[e]));
  return arena_push(arena, &arena->operands, count, sizeof(double));
}

// Fills the store. Without tangents, the upper two levels are left alone.
static void load(const Arena *arena, const Entry *entry, const double *adjoint,
                 const double *tangent) {
  const Rule *rule = entry->rule;
  const int arity = rule->key.arity;
  const double *operand = operands_of(arena, entry);
  for (int k = 0; k < arity; k++) {
    double *value = cells_of(rule, LEVEL_VALUE, k);
    const ptrdiff_t width = rule->width;
    for (int e = 0; e < operand_size(rule, k, entry->n_lanes); e++, operand++) {
      value[e] = tape_value(&arena->tape, *operand);
      value[e + LEVEL_ADJOINT * width] = 0;
      if (!tangent) continue;
      value[e + LEVEL_CURVATURE * width] = 0;
      value[e + LEVEL_TANGENT * width] = tangent[tape_node(*operand)];
    }
  }
  const size_t bytes = (size_t)entry->size * sizeof(double);
  memcpy(cells_of(rule, LEVEL_ADJOINT, arity), adjoint + entry->first, bytes);
  if (tangent) memset(cells_of(rule, LEVEL_TANGENT, arity), 0, bytes);
}

static void run(const Entry *entry, Program *program) {
  Machine machine = {.store = entry->rule->store, .sums = entry->rule->store};
  Cursor cursor =
      cursor_open(program, &machine, (Span){.count = entry->n_lanes});
  cursor_finish(&cursor);
}

static void add_level(const Arena *arena, const Entry *entry, Level level,
                      double *by_node) {
  const Rule *rule = entry->rule;
  const double *operand = operands_of(arena, entry);
  for (int k = 0; k < rule->key.arity; k++) {
    const double *found = cells_of(rule, level, k);
    for (int e = 0; e < operand_size(rule, k, entry->n_lanes); e++)
      by_node[tape_node(*operand++)] += found[e];
  }
}

void entry_back(Arena *arena, const Entry *entry, double *adjoint) {
  bool matters = false;
  for (int e = 0; e < entry->size; e++)
    matters |= adjoint[entry->first + e] != 0;
  if (!matters) return;
  if (!entry->rule) {
    arena->is_cut = true;
    return;
  }
  load(arena, entry, adjoint, NULL);
  run(entry, entry->rule->back);
  add_level(arena, entry, LEVEL_ADJOINT, adjoint);
}

// `back` is linear in the result's adjoint, so the adjoint of that adjoint is
// the result's tangent.
void entry_again(const Arena *arena, const Entry *entry, const double *adjoint,
                 double *tangent, double *curvature) {
  const Rule *rule = entry->rule;
  if (!rule) {
    // Not zero, so that a sweep that needs it comes back here.
    for (int e = 0; e < entry->size; e++) tangent[entry->first + e] = 1;
    return;
  }
  load(arena, entry, adjoint, tangent);
  run(entry, rule->again);
  add_level(arena, entry, LEVEL_CURVATURE, curvature);
  memcpy(tangent + entry->first, cells_of(rule, LEVEL_TANGENT, rule->key.arity),
         (size_t)entry->size * sizeof(double));
}
