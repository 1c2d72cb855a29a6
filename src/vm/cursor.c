#include "vm/cursor.h"

#include <string.h>

// Shorter stretches are quicker gathered into a full block than run alone.
enum { SHORTEST_STRETCH = 48, FEWEST_ARRAY_LANES = 4 };

// How many of the first `n` rising entries are consecutive.
static int count_consecutive(const int *list, int n) {
  if (list[n - 1] - list[0] == n - 1) return n;
  int low = 1;
  while (n - low > 1) {
    const int middle = (low + n) / 2;
    *(list[middle - 1] - list[0] == middle - 1 ? &low : &n) = middle;
  }
  return low;
}

static int count_same_shapes(const Cursor *cursor, int n) {
  const int first = span_get(&cursor->span, cursor->offset);
  int count = 1;
  while (count < n &&
         program_same_shapes(cursor->program, first,
                             span_get(&cursor->span, cursor->offset + count)))
    count++;
  return count;
}

static Block next_block(const Cursor *cursor, int first) {
  const Program *program = cursor->program;
  const Span *span = &cursor->span;
  int n = span->count - cursor->offset;
  if (n == 1 || span->serial) return (Block){1, first, NULL};
  if (n > program->block_lanes) n = program->block_lanes;
  if (program->ragged) n = count_same_shapes(cursor, n);
  if (program->has_lane_arrays && n < FEWEST_ARRAY_LANES) n = 1;
  if (span->list) {
    const int *list = span->list + cursor->offset;
    const int least = n < SHORTEST_STRETCH ? n : SHORTEST_STRETCH;
    if (list[least - 1] - first != least - 1) return (Block){n, first, list};
    n = count_consecutive(list, n);
  }
  for (int g = 0; g < program->n_guides; g++) {
    const int run = program->guide[g]->run[first];
    if (run < n && run >= SHORTEST_STRETCH) n = run;
    // What is left of a run must still be long enough to end a block.
    if (run > n && run - n < SHORTEST_STRETCH && n >= 2 * SHORTEST_STRETCH)
      n -= SHORTEST_STRETCH;
  }
  return (Block){n, first, NULL};
}

static void read_saved(Instruction *instruction, const double *saved, int n,
                       int first, const int *list) {
  if (!list) {
    instruction->value = (Value){saved + first, n > 1, 0};
    return;
  }
  double *out = instruction->out;
  UNROLL for (int l = 0; l < n; l++) out[l] = saved[list[l]];
  instruction->value = (Value){out, n > 1, 0};
}

static void run_special_step(const Cursor *cursor, const Step *step) {
  Instruction *instruction = step->instruction;
  const Block *block = &cursor->block;
  const Stash *stash = &cursor->stash;
  if (step->action == STEP_COLUMN) {
    read_saved(instruction, instruction->column, block->n, block->first,
               block->list);
    return;
  }
  double *slot = stash->at + (ptrdiff_t)step->slot * stash->slot_length;
  if (step->action == STEP_RECALL) {
    read_saved(instruction, slot, block->n, cursor->offset,
               stash->position ? stash->position + cursor->offset : NULL);
    return;
  }
  instruction->run(instruction, block, cursor->machine);
  double *saved = slot + cursor->offset;
  const double *lanes = value_lanes(instruction->value, block->n, saved);
  // A schedule that saves always has a stash.
  // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker)
  if (lanes != saved) memcpy(saved, lanes, (size_t)block->n * sizeof(double));
}

static inline void run_lane_steps(Cursor *cursor) {
  const Schedule *schedule = cursor->schedule;
  const Step *end = schedule->step + schedule->n_steps;
  for (const Step *step = schedule->step + schedule->n_shared; step < end;
       step++) {
    if (step->action == STEP_COMPUTE)
      step->instruction->run(step->instruction, &cursor->block,
                             cursor->machine);
    else
      run_special_step(cursor, step);
  }
}

void cursor_evaluate(Cursor *cursor) {
  Program *program = cursor->program;
  const int first = span_get(&cursor->span, cursor->offset);
  if (program->bound_instance < 0 ||
      (program->ragged &&
       !program_same_shapes(program, program->bound_instance, first)))
    program_bind(program, first);
  if (cursor->offset == 0) {
    const Block alone = {1, first, NULL};
    const Step *step = cursor->schedule->step;
    for (int s = 0; s < cursor->schedule->n_shared; s++)
      step[s].instruction->run(step[s].instruction, &alone, cursor->machine);
  }
  cursor->block = next_block(cursor, first);
  run_lane_steps(cursor);
}

void cursor_finish(Cursor *cursor) {
  if (!cursor->span.serial || cursor->program->ragged) {
    while (cursor_next(cursor)) continue;
    return;
  }
  // A recursion has no blocks to form, and one instance costs little else.
  if (!cursor_next(cursor)) return;
  while (++cursor->offset < cursor->span.count) {
    cursor->block.first = span_get(&cursor->span, cursor->offset);
    run_lane_steps(cursor);
  }
}

void program_freeze(Program *program, Machine *machine) {
  const Schedule *schedule = &program->freezing;
  const int n = program->n_instances;
  Cursor cursor =
      cursor_open(program, machine, (Span){.count = schedule->n_slots ? n : 1});
  cursor.schedule = schedule;
  cursor.stash.slot_length = n;
  for (int s = schedule->n_shared; s < schedule->n_steps; s++) {
    const Step *step = &schedule->step[s];
    if (step->action != STEP_SAVE) continue;
    // The first column owns the room of them all.
    if (step->slot == 0 && !step->instruction->column)
      step->instruction->column = POOL_NEW(program->workspace->pool, double,
                                           (size_t)n * schedule->n_slots);
    if (step->slot == 0) cursor.stash.at = step->instruction->column;
    step->instruction->column = cursor.stash.at + (ptrdiff_t)step->slot * n;
  }
  cursor_finish(&cursor);
}
