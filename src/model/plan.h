// A list of nodes, cut into spans that can each run as vectors.
#ifndef LITHE_MODEL_PLAN_H
#define LITHE_MODEL_PLAN_H

#include "model/model.h"

typedef struct {
  int declaration;
  Span span;
} PlanPart;

typedef struct {
  PlanPart *part;
  int n_parts;
} Plan;

typedef enum {
  TASK_CALCULATE,
  TASK_CALCULATE_DIFF,
  TASK_GET_LOG_PROB,
  TASK_SIMULATE
} Task;

// Running the plan for `task` equals running the nodes one by one, in order.
Plan plan_make(const Model *model, const int *nodes, int count, Task task,
               Pool *pool);

// `log_prob` holds each stochastic node's log density at its first cell.
// Returns their sum, or its change. `*faulty`, if asked for, becomes the
// declaration that `machine->fault` arose in.
double plan_run(const Model *model, const Plan *plan, Task task,
                Machine *machine, double *log_prob, int *faulty);

// As planning and running, but with no memory to allocate.
double run_unplanned(const Model *model, const int *nodes, int count, Task task,
                     Machine *machine, double *log_prob);

#endif
