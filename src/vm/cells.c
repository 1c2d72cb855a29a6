#include "vm/cells.h"

#include <math.h>
#include <string.h>

void lay_out(Instruction *self, int instance) {
  Layout *layout = self->memory;
  const int size = ref_offsets(self->ref, instance, layout->offset);
  const Index index = index_borrow(layout->offset, size);
  layout->spacing = size == 1 ? 1 : index.step;
  if (index.at || index.first != 0) layout->spacing = 0;
}

void find_bases(const Index *base, const Block *block, int *cell) {
  const int n = block->n;
  const int *list = block->list;
  const Index from = *base;
  if (from.at && list)
    for (int l = 0; l < n; l++) cell[l] = from.at[list[l]];
  else if (from.at)
    memcpy(cell, from.at + block->first, (size_t)n * sizeof(int));
  else if (list)
    for (int l = 0; l < n; l++) cell[l] = from.first + from.step * list[l];
  else
    for (int l = 0, c = index_get(&from, block->first); l < n; c += from.step)
      cell[l++] = c;
}

static void note_fault(Machine *machine, IndexFault fault) {
  if (!isnan(fault.value) && !machine->fault.ref) machine->fault = fault;
}

bool apply_choices(const Instruction *self, const Block *block,
                   Machine *machine, int *cell) {
  bool all_chosen = true;
  for (int k = 0; k < self->ref->n_choices; k++) {
    const Value index = self->arg[k]->value;
    const double extent = self->ref->choice[k].extent.first;
    const int stride = self->ref->choice[k].stride;
    for (int l = 0, n = block->n; l < n; l++) {
      const double chosen = index.at[l * index.step];
      if (chosen >= 1 && chosen <= extent && chosen == (int)chosen) {
        if (cell[l] != NO_CELL) cell[l] += ((int)chosen - 1) * stride;
        continue;
      }
      cell[l] = NO_CELL;
      all_chosen = false;
      note_fault(machine,
                 (IndexFault){self->ref, k, block_instance(block, l), chosen});
    }
  }
  return all_chosen;
}

void bind_layout(Instruction *self, const Program *program, int instance) {
  if (!self->memory) {
    Pool *pool = program->workspace->pool;
    Layout *layout = POOL_NEW(pool, Layout, 1);
    layout->offset = POOL_NEW(pool, int, self->ref->max_size);
    self->memory = layout;
  }
  lay_out(self, instance);
}
