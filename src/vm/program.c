// Shapes and storage of a program's instructions.
#include "vm/program.h"

#include <limits.h>

// An array register holds about this many doubles, so that a few fit in cache.
enum { ARRAY_REGISTER = 2048, FEWEST_LANES = 8 };

static const Instruction *infer_shapes(Program *program, int instance) {
  for (int i = 0; i < program->n_instructions; i++) {
    Instruction *instruction = &program->instruction[i];
    if (!instruction->operation->shape(instruction, instance))
      return instruction;
    // An outer product can have more elements than an int counts.
    if ((double)instruction->shape.rows * instruction->shape.cols > INT_MAX)
      return instruction;
  }
  return NULL;
}

bool program_same_shapes(const Program *program, int one, int other) {
  for (int r = 0; r < program->n_refs; r++)
    if (program->ref[r].ragged && !ref_same_shape(&program->ref[r], one, other))
      return false;
  return true;
}

const Instruction *program_check(Program *program, int *instance) {
  program->bound_instance = -1;
  for (int r = 0; r < program->n_refs; r++)
    program->ragged |= program->ref[r].ragged;
  for (int i = 0; i < (program->ragged ? program->n_instances : 1); i++) {
    if (i > 0 && program_same_shapes(program, i - 1, i)) continue;
    const Instruction *misfit = infer_shapes(program, i);
    *instance = i;
    if (misfit) return misfit;
  }
  return NULL;
}

static bool has_lanes(const Instruction *instruction) {
  return instruction->stage >= STAGE_COLUMN;
}

// Rows of fixed covariates, which stream past and fill no register.
static bool is_read_in_place(const Instruction *instruction) {
  const Ref *ref = instruction->ref;
  return instruction->is_fixed && ref && instruction->arity == 0 &&
         !ref->base.at && ref->base.step == 1;
}

static void choose_block_lanes(Program *program) {
  int largest = 1, heaviest = 1;
  for (int i = 0; i < program->n_instructions; i++) {
    const Instruction *instruction = &program->instruction[i];
    const int size = shape_size(instruction->shape);
    if (!has_lanes(instruction)) continue;
    if (size > largest) largest = size;
    const int weight = is_read_in_place(instruction) ? size / 4 : size;
    if (weight > heaviest) heaviest = weight;
  }
  int lanes = ARRAY_REGISTER / heaviest / FEWEST_LANES * FEWEST_LANES;
  if (lanes > BLOCK_LANES) lanes = BLOCK_LANES;
  if (lanes > program->n_instances) lanes = program->n_instances;
  // Long vectors are better run along their elements, one instance at a time.
  program->block_lanes = lanes > 0 ? lanes : 1;
  program->has_lane_arrays = largest > 1;
}

static void find_guides(Program *program) {
  Pool *pool = program->workspace->pool;
  program->guide = POOL_NEW(pool, const Index *, program->n_instructions);
  for (int i = 0; i < program->n_instructions; i++) {
    const Instruction *instruction = &program->instruction[i];
    if (!instruction->ref) continue;
    Index *base = &instruction->ref->base;
    index_find_runs(base, pool, program->n_instances);
    if (base->run) program->guide[program->n_guides++] = base;
  }
}

void program_bind(Program *program, int instance) {
  Pool *pool = program->workspace->pool;
  program->bound_instance = -1;
  if (!program->guide) find_guides(program);
  infer_shapes(program, instance);
  choose_block_lanes(program);
  for (int i = 0; i < program->n_instructions; i++) {
    const Instruction *instruction = &program->instruction[i];
    const int lanes = has_lanes(instruction) ? program->block_lanes : 1;
    buffer_reserve(instruction->buffer, pool,
                   (size_t)lanes * (size_t)shape_size(instruction->shape));
  }
  for (int i = 0; i < program->n_instructions; i++) {
    Instruction *instruction = &program->instruction[i];
    instruction->out = instruction->buffer->at;
    instruction->operation->bind(instruction, program, instance);
  }
  program->bound_instance = instance;
}
