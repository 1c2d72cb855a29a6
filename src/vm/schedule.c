// Decides how often each instruction runs, and where its result is kept.
#include "vm/program.h"

static int position(const Program *program, const Instruction *instruction) {
  return (int)(instruction - program->instruction);
}

static bool *new_flags(const Program *program) {
  return POOL_NEW(program->workspace->pool, bool, program->n_instructions);
}

// Flags the instructions that draw, store or read a flagged variable, and all
// that follow from them. Without `changing`, flags those that vary by instance.
static bool *find_varying(const Program *program, const bool *changing) {
  bool *varying = new_flags(program);
  for (int i = 0; i < program->n_instructions; i++) {
    const Instruction *instruction = &program->instruction[i];
    const OperationKind kind = instruction->operation->kind;
    const Ref *ref = instruction->ref;
    varying[i] = kind == OP_RANDOM || kind == OP_STORE;
    if (kind == OP_LOAD && !changing) varying[i] = !ref->shared;
    if (kind == OP_LOAD && changing)
      varying[i] = ref->variable != NO_VARIABLE && changing[ref->variable];
    for (int k = 0; k < instruction->arity; k++)
      varying[i] |= varying[position(program, instruction->arg[k])];
  }
  return varying;
}

// Flags the steady scalars whose values the varying instructions take in.
static bool *find_frontier(const Program *program, const bool *varying) {
  bool *frontier = new_flags(program);
  for (int i = program->n_instructions - 1; i >= 0; i--) {
    const Instruction *instruction = &program->instruction[i];
    const bool wanted = frontier[i] || instruction->is_result;
    frontier[i] = wanted && !varying[i] && instruction->shape.rank == 0;
    if (!varying[i] && (frontier[i] || !wanted)) continue;
    for (int k = 0; k < instruction->arity; k++)
      frontier[position(program, instruction->arg[k])] = true;
  }
  return frontier;
}

// Schedules what the `needed` instructions take, each with its `action`.
// Nothing is computed for the sake of a value that is only recalled.
static Schedule make_schedule(const Program *program, bool *needed,
                              const Action *action, Stage once) {
  const int n = program->n_instructions;
  for (int i = n - 1; i >= 0; i--) {
    const Instruction *instruction = &program->instruction[i];
    if (!needed[i] || action[i] >= STEP_RECALL) continue;
    for (int k = 0; k < instruction->arity; k++)
      needed[position(program, instruction->arg[k])] = true;
  }
  Schedule schedule = {.step = POOL_NEW(program->workspace->pool, Step, n)};
  for (int i = 0; i < n; i++) {
    Instruction *instruction = &program->instruction[i];
    if (needed[i] && instruction->stage == once && action[i] == STEP_COMPUTE)
      schedule.step[schedule.n_steps++] = (Step){instruction, STEP_COMPUTE, 0};
  }
  schedule.n_shared = schedule.n_steps;
  for (int i = 0; i < n; i++) {
    Instruction *instruction = &program->instruction[i];
    if (instruction->stage < STAGE_COLUMN) continue;
    const int slot = schedule.n_slots;
    schedule.n_slots += action[i] == STEP_SAVE || action[i] == STEP_RECALL;
    if (needed[i])
      schedule.step[schedule.n_steps++] = (Step){instruction, action[i], slot};
  }
  return schedule;
}

static Action *new_actions(const Program *program) {
  return POOL_NEW(program->workspace->pool, Action, program->n_instructions);
}

// The schedule for the results, with `action` for the `chosen` instructions.
static Schedule schedule_results(const Program *program, const bool *chosen,
                                 Action action) {
  bool *needed = new_flags(program);
  Action *actions = new_actions(program);
  for (int i = 0; i < program->n_instructions; i++) {
    const Instruction *instruction = &program->instruction[i];
    needed[i] = instruction->is_result;
    if (chosen && chosen[i]) actions[i] = action;
    if (instruction->stage == STAGE_COLUMN) actions[i] = STEP_COLUMN;
  }
  return make_schedule(program, needed, actions, STAGE_SHARED);
}

static Schedule schedule_freezing(const Program *program) {
  bool *needed = new_flags(program);
  Action *actions = new_actions(program);
  for (int i = 0; i < program->n_instructions; i++) {
    const Stage stage = program->instruction[i].stage;
    needed[i] = stage == STAGE_FIXED || stage == STAGE_COLUMN;
    if (stage == STAGE_COLUMN) actions[i] = STEP_SAVE;
  }
  return make_schedule(program, needed, actions, STAGE_FIXED);
}

typedef struct {
  Buffer *buffer;
  int busy_until;
  bool for_arrays;
} Register;

// Results that have lanes take turns in a few registers; a result never shares
// one with its own operands.
static void assign_buffers(Program *program) {
  Workspace *workspace = program->workspace;
  const int n = program->n_instructions;
  int *last_use = POOL_NEW(workspace->pool, int, n);
  for (int i = 0; i < n; i++) {
    const Instruction *instruction = &program->instruction[i];
    last_use[i] = instruction->is_result ? n : i;
    for (int k = 0; k < instruction->arity; k++)
      if (!instruction->arg[k]->is_result)
        last_use[position(program, instruction->arg[k])] = i;
  }
  Register *registers = POOL_NEW(workspace->pool, Register, n);
  int n_registers = 0;
  int n_borrowed = 0;
  for (int i = 0; i < n; i++) {
    Instruction *instruction = &program->instruction[i];
    if (instruction->stage < STAGE_COLUMN) {
      instruction->buffer = POOL_NEW(workspace->pool, Buffer, 1);
      continue;
    }
    const bool is_array = instruction->shape.rank > 0;
    int r = 0;
    while (r < n_registers && (registers[r].busy_until >= i ||
                               registers[r].for_arrays != is_array))
      r++;
    if (r == n_registers) {
      Buffer *buffer = is_array || n_borrowed == SHARED_REGISTERS
                           ? POOL_NEW(workspace->pool, Buffer, 1)
                           : &workspace->registers[n_borrowed++];
      // Full size at once: other programs keep pointers into it.
      if (!is_array) buffer_reserve(buffer, workspace->pool, BLOCK_LANES);
      registers[n_registers++] = (Register){buffer, 0, is_array};
    }
    registers[r].busy_until = last_use[i];
    instruction->buffer = registers[r].buffer;
  }
}

static bool is_plain_load(const Instruction *instruction) {
  return instruction->operation->kind == OP_LOAD && instruction->arity == 0;
}

static bool is_contiguous_load(const Instruction *instruction) {
  return is_plain_load(instruction) && !instruction->ref->base.at &&
         instruction->ref->base.step == 1;
}

void program_stage(Program *program, const bool *changing) {
  const bool *by_instance = find_varying(program, NULL);
  const bool *moving = changing ? find_varying(program, changing) : NULL;
  const bool *frontier = moving ? find_frontier(program, moving) : NULL;
  for (int i = 0; i < program->n_instructions; i++) {
    Instruction *instruction = &program->instruction[i];
    const bool fixed =
        moving ? !moving[i] : instruction->operation->kind == OP_LITERAL;
    instruction->is_fixed = fixed;
    if (fixed && !by_instance[i])
      instruction->stage = STAGE_FIXED;
    else if (!by_instance[i] && program->n_instances > 1)
      instruction->stage = STAGE_SHARED;
    else if (frontier && frontier[i] && !is_contiguous_load(instruction))
      instruction->stage = STAGE_COLUMN;
    else
      instruction->stage = STAGE_LANE;
  }
  assign_buffers(program);
  program->schedule = schedule_results(program, NULL, STEP_COMPUTE);
  program->freezing = schedule_freezing(program);
}

void program_split(const Program *program, const bool *changing,
                   Schedule *first, Schedule *again) {
  const bool *varying = find_varying(program, changing);
  bool *kept = find_frontier(program, varying);
  for (int i = 0; i < program->n_instructions; i++) {
    const Instruction *instruction = &program->instruction[i];
    kept[i] &= instruction->stage == STAGE_LANE && !is_plain_load(instruction);
  }
  *first = schedule_results(program, kept, STEP_SAVE);
  // Steady shared results are still in their own buffers.
  for (int i = 0; i < program->n_instructions; i++)
    kept[i] |= program->instruction[i].stage == STAGE_SHARED && !varying[i];
  *again = schedule_results(program, kept, STEP_RECALL);
}
