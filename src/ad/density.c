#include "ad/density.h"

#include <string.h>

#include "vm/cursor.h"

static void run_sweep(Density *density, const Sweep *sweep) {
  for (int p = 0; p < sweep->n_parts; p++) {
    const Leg *part = &sweep->part[p];
    if (part->shares) {
      shares_run(part->shares, part->span, &density->machine);
      continue;
    }
    Cursor cursor = cursor_open(part->program, &density->machine, part->span);
    cursor_finish(&cursor);
  }
}

// The cells that stand to the store as adjoints do, `level` widths on.
static double *cells_at(const Density *density, int level) {
  return density->machine.store + (ptrdiff_t)level * density->width;
}

static void clear(const Density *density, int level) {
  double *cells = cells_at(density, level);
  for (int r = 0; r < density->active.n_ranges; r++) {
    const CellRange range = density->active.range[r];
    memset(cells + range.first, 0, (size_t)range.count * sizeof(double));
  }
}

static void write_free(const Density *density, int level, const double *from) {
  double *cells = cells_at(density, level);
  const int *cell = density->free_cell;
  UNROLL for (int k = 0; k < density->size; k++) cells[cell[k]] = from[k];
}

static void read_free(const Density *density, int level, double *to) {
  const double *cells = cells_at(density, level);
  const int *cell = density->free_cell;
  UNROLL for (int k = 0; k < density->size; k++) to[k] = cells[cell[k]];
}

static void freeze_shares(Density *density, const Sweep *sweep) {
  for (int p = 0; p < sweep->n_parts; p++)
    if (sweep->part[p].shares)
      shares_freeze(sweep->part[p].shares, &density->machine);
}

void density_start(Density *density, const double *store) {
  memcpy(density->machine.store, store,
         (size_t)density->store_size * sizeof(double));
  density->machine.halted = false;
  for (int p = 0; p < density->n_programs; p++)
    program_freeze(density->program[p], &density->machine);
  freeze_shares(density, &density->place);
  freeze_shares(density, &density->terms);
  freeze_shares(density, &density->back);
}

bool density_follow(Density *density, const double *store) {
  bool changed = false;
  for (int r = 0; r < density->inputs.n_ranges; r++) {
    const CellRange range = density->inputs.range[r];
    double *own = density->machine.store + range.first;
    const size_t bytes = (size_t)range.count * sizeof(double);
    if (memcmp(own, store + range.first, bytes) == 0) continue;
    memcpy(own, store + range.first, bytes);
    changed = true;
  }
  return changed;
}

void density_locate(Density *density, double *position) {
  run_sweep(density, &density->locate);
  read_free(density, 0, position);
}

static void place(Density *density, const double *position) {
  density->machine.store[density->total] = 0;
  write_free(density, 0, position);
  run_sweep(density, &density->place);
}

void density_publish(Density *density, const double *position, double *store) {
  place(density, position);
  const int *cell = density->target_cell;
  for (int k = 0; k < density->n_targets; k++)
    store[cell[k]] = density->machine.store[cell[k]];
}

double density_gradient(Density *density, const double *position,
                        double *gradient) {
  place(density, position);
  clear(density, 1);
  run_sweep(density, &density->terms);
  run_sweep(density, &density->back);
  read_free(density, 1, gradient);
  return density->machine.store[density->total];
}

// The gradient is a program too, so this is its own reverse sweep: level 2
// holds the adjoints of the values, and level 3 those of their adjoints.
void density_curvature(Density *density, const double *direction,
                       double *product) {
  clear(density, 2);
  clear(density, 3);
  write_free(density, 3, direction);
  run_sweep(density, &density->curvature);
  read_free(density, 2, product);
}
