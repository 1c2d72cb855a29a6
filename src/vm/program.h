// A program: straight-line code that runs over a block of instances, one
// instruction at a time.
#ifndef LITHE_VM_PROGRAM_H
#define LITHE_VM_PROGRAM_H

#include "math/distributions.h"
#include "math/elementwise.h"
#include "vm/ref.h"

enum { BLOCK_LANES = 256, SHARED_REGISTERS = 24 };

// Element `e` of lane `l` is `at[e * stride + l * step]`. An array that all
// lanes share has step 0 and stride 1.
typedef struct {
  const double *at;
  int step, stride;
} Value;

// The instances that run together.
typedef struct {
  int n;
  int first;
  const int *list; // NULL when they are consecutive
} Block;

static inline int block_instance(const Block *block, int lane) {
  return block->list ? block->list[lane] : block->first + lane;
}

// The first random index that was met out of range or not whole.
typedef struct {
  const Ref *ref; // NULL if there was none
  int choice, instance;
  double value;
} IndexFault;

typedef struct {
  double *store;
  double *sums; // by cell, what `accumulate` adds to
  Rng rng;
  IndexFault fault;
  bool halted; // a user's function has failed, and R must be told
  // Results that are updated, not recomputed, start afresh when this changes.
  uint64_t epoch;
} Machine;

// What programs that never run at the same time have in common.
typedef struct {
  Pool *pool;
  Buffer registers[SHARED_REGISTERS]; // few, so that they stay in cache
} Workspace;

typedef enum {
  STAGE_FIXED,  // computed when the program is frozen
  STAGE_SHARED, // once for a span
  STAGE_COLUMN, // for every instance when the program is frozen
  STAGE_LANE    // once for a block
} Stage;

typedef struct Instruction Instruction;
typedef struct Program Program;
typedef void Runner(Instruction *self, const Block *block, Machine *machine);

typedef enum {
  OP_PURE,
  OP_LITERAL,
  OP_LOAD,
  OP_STORE,
  OP_RANDOM
} OperationKind;

typedef struct {
  OperationKind kind;
  // Sets the result's shape; false if the operands do not fit together.
  bool (*shape)(Instruction *self, int instance);
  // Picks the runner for the present shapes and makes what room it needs.
  void (*bind)(Instruction *self, const Program *program, int instance);
} Operation;

struct Instruction {
  Runner *run;
  Value value;
  double *out; // where `value` is, unless it points into the store
  Instruction **arg;
  int arity;
  Shape shape;
  Ref *ref;
  Kernel *kernel;
  const void *detail; // the table entry behind `operation`
  void *memory;       // whatever `bind` keeps
  const Operation *operation;
  const char *name;
  double literal;
  Stage stage;
  bool is_fixed;  // it reads nothing that changes while the program is frozen
  bool is_result; // an output or a store
  Buffer *buffer;
  double *column;
};

typedef enum { STEP_COMPUTE, STEP_SAVE, STEP_RECALL, STEP_COLUMN } Action;

typedef struct {
  Instruction *instruction;
  Action action;
  int slot; // in the stash
} Step;

typedef struct {
  Step *step;
  int n_shared, n_steps; // the shared ones come first
  int n_slots;
} Schedule;

struct Program {
  Workspace *workspace;
  int n_instances;
  int n_instructions, n_outputs, n_refs;
  Instruction *instruction;
  Instruction **output;
  Ref *ref;
  Schedule schedule, freezing;
  int bound_instance; // whose shapes the instructions have; -1 for none
  int block_lanes;
  bool ragged, has_lane_arrays;
  bool moves_at_once; // all that changes does, so no result is worth updating
  int n_guides;
  const Index **guide; // indices at whose runs it pays to end a block
};

// Looks up an instruction's operation by its name and arity.
bool instruction_resolve(Instruction *instruction);

// The first instruction whose operands do not fit at some `*instance`, or NULL.
const Instruction *program_check(Program *program, int *instance);

// Decides when each instruction runs; the program must have passed its check.
// With `changing` (a flag for each variable), whatever reads only the other
// variables is left to program_freeze().
void program_stage(Program *program, const bool *changing);

// Computes the terms in fixed variables. Call it again when those change.
void program_freeze(Program *program, Machine *machine);

// Two schedules for evaluating a span many times while only the `changing`
// variables move: the first stashes what the second need not repeat.
void program_split(const Program *program, const bool *changing,
                   Schedule *first, Schedule *again);

// Gives the instructions the shapes and room that `instance` needs.
void program_bind(Program *program, int instance);
bool program_same_shapes(const Program *program, int one, int other);

#endif
