// A long span, cut into shares that threads take as they come free. Each share
// has its own sums, which are added in order, and the cuts depend on the span
// alone: so the result is the same for any number of threads.
#ifndef LITHE_AD_SHARES_H
#define LITHE_AD_SHARES_H

#include "vm/program.h"

typedef struct {
  int first, count;
} CellRange;

typedef struct {
  CellRange *range;
  int n_ranges;
} CellRanges;

typedef struct {
  int n_shares, n_threads;
  Program **program; // a copy for each thread, which the caller supplies
  CellRanges sums;   // the cells that the program adds to
  CellRange hull;    // of those
  double *room;      // a hull for each share
} Shares;

// NULL if the span is not worth sharing, or the program must stay on the main
// thread. `variables` has each variable's cells.
Shares *shares_new(Program *program, Span span, const CellRange *variables,
                   int threads, Pool *pool);

// Follows program_freeze() on the first copy. Freezing also gives a program all
// its room, so that no thread allocates.
void shares_freeze(const Shares *shares, Machine *machine);

void shares_run(const Shares *shares, Span span, const Machine *machine);

// Notes this process. OpenMP does not survive a fork, so a child has one
// thread.
void shares_note_process(void);

#endif
