// Operations that take one entry on the tape, however large their operands.
// Their derivatives are programs, made from the rules of model code.
#ifndef LITHE_AD_TAPE_RULE_H
#define LITHE_AD_TAPE_RULE_H

#include "ad/arena.h"
#include "vm/program.h"

// What a rule's programs depend on. The last shape is the result's.
typedef struct {
  int arity;
  int active; // a bit for each operand
  int order;
  Shape shape[MAX_OPERANDS + 1];
} RuleKey;

// The store has four levels of `width` cells, each with the operands and the
// result at their offsets: values, their adjoints, and the adjoints of those
// two. An operation on numbers has a lane for each of a block of them.
typedef struct Rule Rule;
struct Rule {
  RuleKey key;
  Program *back;  // NULL if the derivatives are all zero
  Program *again; // the adjoint of `back`
  double *store;
  int width;
  int offset[MAX_OPERANDS + 1];
  Rule *next;
};

typedef struct {
  const Rule *rule;  // NULL for results that have no derivative
  int n_lanes, size; // `size` counts the results, which are nodes in a row
  int32_t first;
  ptrdiff_t operands; // where they start in the arena, end to end
  ptrdiff_t n_edges;  // on the tape before it
} Entry;

// Makes the `size` numbers in `result` active. Gives the room that the caller
// must fill with the operands; NULL if the arena is full.
double *entry_record(Arena *arena, const Rule *rule, int n_lanes, int size,
                     double *result);

// Adds to the operands' adjoints.
void entry_back(Arena *arena, const Entry *entry, double *adjoint);

// Sets the results' tangents, and adds to the operands' curvatures.
void entry_again(const Arena *arena, const Entry *entry, const double *adjoint,
                 double *tangent, double *curvature);

#endif
