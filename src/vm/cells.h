// Where in the store an instruction's reference lies, for a block.
#ifndef LITHE_VM_CELLS_H
#define LITHE_VM_CELLS_H

#include "vm/operations.h"

enum { NO_CELL = -1 };

// The cells of a slice, as distances from its base.
typedef struct {
  int *offset;
  int spacing; // between neighbours if that is constant, else 0
} Layout;

// Both leave the instance's Layout in the instruction's `memory`.
void bind_layout(Instruction *self, const Program *program, int instance);
void lay_out(Instruction *self, int instance);

void find_bases(const Index *base, const Block *block, int *cell);

// Moves each lane's cell by its random indices, which are the first operands,
// or to NO_CELL if one is bad. True if none is.
bool apply_choices(const Instruction *self, const Block *block,
                   Machine *machine, int *cell);

static inline bool lists_cells_by_instance(const Ref *ref) {
  return !index_is_constant(&ref->offsets_start);
}

// Whether the block's bases repeat (step 0) or are consecutive (step 1).
static inline bool is_regular(const Index *base, const Block *block,
                              int *step) {
  *step = 0;
  if (block->n == 1 || index_is_constant(base)) return true;
  return !block->list &&
         index_run(base, block->first, block->n, step) == block->n;
}

#endif
