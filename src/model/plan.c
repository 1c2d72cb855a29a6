#include "model/plan.h"

#include "vm/cursor.h"

// How many of the nodes, from the first on, can run together. Nodes of equal
// depth cannot depend on each other, and densities change no values.
static int count_parallel(const Model *model, const int *nodes, int count,
                          Task task) {
  const int d = model->declaration_of[nodes[0]];
  const bool stochastic = model->declaration[d].stochastic;
  const bool writes = !stochastic || task == TASK_SIMULATE;
  const int *depth = stochastic ? model->depth : model->computed_depth;
  int n = 1;
  while (n < count && model->declaration_of[nodes[n]] == d &&
         nodes[n] > nodes[n - 1] &&
         (!writes || depth[nodes[n]] == depth[nodes[0]]))
    n++;
  return n;
}

// The length of the next part. Nodes that can only run alone, as in a
// recursion, make one serial part.
static int count_part(const Model *model, const int *nodes, int count,
                      Task task, bool *serial) {
  int n = count_parallel(model, nodes, count, task);
  *serial = n == 1;
  while (*serial && n < count &&
         model->declaration_of[nodes[n]] == model->declaration_of[nodes[0]] &&
         count_parallel(model, nodes + n, count - n > 2 ? 2 : count - n,
                        task) == 1)
    n++;
  return n;
}

Plan plan_make(const Model *model, const int *nodes, int count, Task task,
               Pool *pool) {
  Plan plan = {0};
  bool serial = false;
  for (int i = 0; i < count; plan.n_parts++)
    i += count_part(model, nodes + i, count - i, task, &serial);
  plan.part = POOL_NEW(pool, PlanPart, plan.n_parts);
  for (int i = 0, p = 0; i < count; p++) {
    const int n = count_part(model, nodes + i, count - i, task, &serial);
    const int d = model->declaration_of[nodes[i]];
    plan.part[p] = (PlanPart){
        d, span_copy(pool, nodes + i, n, model->declaration[d].first_node)};
    plan.part[p].span.serial = serial;
    i += n;
  }
  return plan;
}

static double sum_stored(const Declaration *declaration, const Span *span,
                         const double *log_prob) {
  double total = 0;
  for (int i = 0; i < span->count; i++)
    total += log_prob[index_get(&declaration->target->base, span_get(span, i))];
  return total;
}

static double update_densities(const Declaration *declaration, Span span,
                               bool difference, Machine *machine,
                               double *log_prob) {
  const Index *base = &declaration->target->base;
  double total = 0;
  Cursor cursor = cursor_open(declaration->calculate, machine, span);
  while (cursor_next(&cursor)) {
    const Value density = cursor_output(&cursor, 0);
    double subtotal = 0;
    for (int l = 0; l < cursor.block.n; l++) {
      double *stored =
          log_prob + index_get(base, block_instance(&cursor.block, l));
      const double fresh = value_get(density, 0, l);
      subtotal += difference ? fresh - *stored : fresh;
      *stored = fresh;
    }
    total += subtotal;
  }
  return total;
}

static double run_part(const Declaration *declaration, Span span, Task task,
                       Machine *machine, double *log_prob) {
  if (task == TASK_GET_LOG_PROB)
    return declaration->stochastic ? sum_stored(declaration, &span, log_prob)
                                   : 0;
  if (declaration->stochastic && task != TASK_SIMULATE)
    return update_densities(declaration, span, task == TASK_CALCULATE_DIFF,
                            machine, log_prob);
  Cursor cursor = cursor_open(declaration->simulate, machine, span);
  cursor_finish(&cursor);
  return 0;
}

double plan_run(const Model *model, const Plan *plan, Task task,
                Machine *machine, double *log_prob, int *faulty) {
  double total = 0;
  for (int p = 0; p < plan->n_parts; p++) {
    const PlanPart *part = &plan->part[p];
    if (faulty && !machine->fault.ref) *faulty = part->declaration;
    total += run_part(&model->declaration[part->declaration], part->span, task,
                      machine, log_prob);
  }
  return total;
}

double run_unplanned(const Model *model, const int *nodes, int count, Task task,
                     Machine *machine, double *log_prob) {
  double total = 0;
  int instance[BLOCK_LANES];
  for (int i = 0, n = 0; i < count; i += n) {
    const Declaration *declaration = declaration_of(model, nodes[i]);
    n = count_parallel(model, nodes + i,
                       count - i < BLOCK_LANES ? count - i : BLOCK_LANES, task);
    for (int k = 0; k < n; k++)
      instance[k] = nodes[i + k] - declaration->first_node;
    total += run_part(declaration, (Span){.list = instance, .count = n}, task,
                      machine, log_prob);
  }
  return total;
}
