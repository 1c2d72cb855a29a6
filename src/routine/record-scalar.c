// Records functions of numbers, alone or as the steps of a map.
#include <string.h>

#include "routine/record.h"

typedef void Recorder(Tape *tape, int n, double *out, const Lanes *arg);

struct RecordedFunction {
  Callee callee;
  ScalarFunction *plain;
  Recorder *direct; // NULL if it needs a rule
  RuleBook *book;
  double *room; // for each operand's values
};

#define LANE(k) arg[k].at[(ptrdiff_t)l * arg[k].step]
#define DEFINE_RECORDER(name, ...)                                             \
  static void record_##name(Tape *tape, int n, double *out,                    \
                            const Lanes *arg) {                                \
    for (int l = 0; l < n; l++) out[l] = tape_##name(tape, __VA_ARGS__);       \
  }

DEFINE_RECORDER(add, LANE(0), LANE(1))
DEFINE_RECORDER(sub, LANE(0), LANE(1))
DEFINE_RECORDER(mul, LANE(0), LANE(1))
DEFINE_RECORDER(div, LANE(0), LANE(1))
DEFINE_RECORDER(neg, LANE(0))
DEFINE_RECORDER(square, LANE(0))
DEFINE_RECORDER(sqrt, LANE(0))
DEFINE_RECORDER(exp, LANE(0))
DEFINE_RECORDER(log, LANE(0))
DEFINE_RECORDER(abs, LANE(0))

static Recorder *find_recorder(const char *name) {
  static const struct {
    const char *name;
    Recorder *recorder;
  } table[] = {{"add", record_add},   {"sub", record_sub},
               {"mul", record_mul},   {"div", record_div},
               {"neg", record_neg},   {"square", record_square},
               {"sqrt", record_sqrt}, {"exp", record_exp},
               {"log", record_log},   {"abs", record_abs}};
  for (size_t i = 0; i < sizeof table / sizeof *table; i++)
    if (strcmp(name, table[i].name) == 0) return table[i].recorder;
  return NULL;
}

const Rule *rule_for(RuleBook *book, const RuleKey *key) {
  const size_t bytes =
      offsetof(RuleKey, shape) + (size_t)key->arity * sizeof(Shape);
  for (const Rule *rule = book->rules; rule; rule = rule->next)
    if (memcmp(&rule->key, key, bytes) == 0) return rule;
  Rule *rule = book->make(book, key);
  if (!rule) return NULL;
  rule->next = book->rules;
  return book->rules = rule;
}

// Makes the results active, given a bit for each operand that is.
static bool record_by_rule(const RecordedFunction *step, Tape *tape, int arity,
                           int active, int n, double *out, const Lanes *arg) {
  if (!active) return true;
  RuleKey key = {
      .arity = arity, .active = active, .order = 1 + tape->is_second_order};
  for (int k = 0; k <= key.arity; k++) key.shape[k] = (Shape){0, 1, 1};
  const Rule *rule = rule_for(step->book, &key);
  if (!rule || !rule->back) return rule != NULL;
  double *kept = entry_record(arena_of(tape), rule, n, n, out);
  for (int k = 0; kept && k < arity; k++)
    for (int l = 0; l < n; l++) *kept++ = LANE(k);
  return kept != NULL;
}

bool record_step(RecordedFunction *step, Runtime *runtime, int n, double *out,
                 const Lanes *arg) {
  Tape *tape = runtime->tape;
  if (step->direct) {
    step->direct(tape, n, out, arg);
    return true;
  }
  Lanes value[MAX_OPERANDS] = {0};
  const int arity = step->plain->arity;
  int active = 0;
  for (int k = 0; k < arity; k++) {
    double *room = step->room + (ptrdiff_t)k * MAP_ROOM;
    const int count = arg[k].step ? n : 1;
    for (int l = 0; l < count; l++) room[l] = tape_value(tape, arg[k].at[l]);
    value[k] = (Lanes){room, arg[k].step};
    active |= any_active(arg[k].at, count) << k;
  }
  run_step(step->plain, runtime, n, out, value);
  return record_by_rule(step, tape, arity, active, n, out, arg);
}

static bool record_number(Callee *self, Runtime *runtime, Slot *io) {
  const RecordedFunction *step = (RecordedFunction *)self;
  Slot value[MAX_OPERANDS + 1];
  Lanes arg[MAX_OPERANDS];
  const int arity = step->plain->arity;
  int active = 0;
  for (int k = 0; k < arity; k++) {
    arg[k] = (Lanes){&io[k + 1].real, 0};
    value[k + 1].real = tape_value(runtime->tape, io[k + 1].real);
    active |= (tape_node(io[k + 1].real) != 0) << k;
  }
  step->plain->callee.run(&step->plain->callee, runtime, value);
  io[0] = value[0];
  return record_by_rule(step, runtime->tape, arity, active, 1, &io[0].real,
                        arg);
}

RecordedFunction *recorded_function_new(ScalarFunction *plain, RuleBook *book,
                                        Pool *pool) {
  RecordedFunction *function = POOL_NEW(pool, RecordedFunction, 1);
  *function = (RecordedFunction){
      {record_number}, plain, find_recorder(book->name), book, NULL};
  if (!function->direct)
    function->room = POOL_NEW(pool, double, plain->arity *MAP_ROOM);
  return function;
}
