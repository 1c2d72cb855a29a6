#include "ad/shares.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "vm/cursor.h"

#ifdef _OPENMP
#include <omp.h>
#define PRAGMA(text) _Pragma(#text)
#define IN_PARALLEL(threads)                                                   \
  PRAGMA(omp parallel for num_threads(threads) schedule(dynamic))
#else
#define IN_PARALLEL(threads) (void)(threads);
static int omp_get_thread_num(void) {
  return 0;
}
#endif

enum { SHORTEST_SHARE = 8192, MOST_SHARES = 64, CELLS_PER_TASK = 16384 };

static pid_t loading_process;

void shares_note_process(void) {
  loading_process = getpid();
}

// Users' functions and Rmath's distribution functions have a colon in their
// names, and can call into R. A ragged program allocates as it runs.
static bool can_leave_main_thread(const Program *program) {
  for (int i = 0; i < program->n_instructions; i++) {
    const Instruction *instruction = &program->instruction[i];
    if (!instruction->is_fixed && strchr(instruction->name, ':')) return false;
    if (instruction->shape.rank > 0 && strchr(instruction->name, ':'))
      return false;
  }
  return !program->ragged;
}

static CellRanges find_sums(const Program *program, const CellRange *variables,
                            Pool *pool) {
  CellRanges sums = {POOL_NEW(pool, CellRange, program->n_refs), 0};
  for (int i = 0; i < program->n_instructions; i++) {
    const Instruction *instruction = &program->instruction[i];
    if (strcmp(instruction->name, "accumulate") != 0) continue;
    const CellRange cells = variables[instruction->ref->variable];
    int r = 0;
    while (r < sums.n_ranges && sums.range[r].first != cells.first) r++;
    if (r == sums.n_ranges) sums.range[sums.n_ranges++] = cells;
  }
  return sums;
}

static CellRange hull_of(CellRanges cells) {
  int first = INT_MAX, end = 0;
  for (int r = 0; r < cells.n_ranges; r++) {
    const CellRange range = cells.range[r];
    if (range.first < first) first = range.first;
    if (range.first + range.count > end) end = range.first + range.count;
  }
  // The padding keeps one share's sums off the next one's cache line.
  return end == 0 ? (CellRange){0}
                  : (CellRange){first, end - first + 2 * LANE_PADDING};
}

// A share must outweigh the clearing and adding of its sums.
static int count_shares(int n_instances, CellRanges sums) {
  ptrdiff_t shortest = SHORTEST_SHARE;
  for (int r = 0; r < sums.n_ranges; r++)
    shortest += 2 * (ptrdiff_t)sums.range[r].count;
  int count = 1;
  while (count < MOST_SHARES && n_instances / (2 * count) >= shortest)
    count *= 2;
  return count;
}

Shares *shares_new(Program *program, Span span, const CellRange *variables,
                   int threads, Pool *pool) {
  if (span.serial || span.count < 2 * SHORTEST_SHARE ||
      !can_leave_main_thread(program))
    return NULL;
  const CellRanges sums = find_sums(program, variables, pool);
  const int n_shares = count_shares(span.count, sums);
  if (n_shares == 1) return NULL;
  if (threads > n_shares) threads = n_shares;
  const CellRange hull = hull_of(sums);
  Shares *shares = POOL_NEW(pool, Shares, 1);
  *shares = (Shares){
      n_shares, threads, POOL_NEW(pool, Program *, threads),
      sums,     hull,    POOL_NEW(pool, double, (size_t)n_shares *hull.count)};
  shares->program[0] = program;
  return shares;
}

void shares_freeze(const Shares *shares, Machine *machine) {
  const Program *first = shares->program[0];
  for (int t = 1; t < shares->n_threads; t++) {
    Program *copy = shares->program[t];
    for (int i = 0; i < copy->n_instructions; i++)
      copy->instruction[i].column = first->instruction[i].column;
    program_freeze(copy, machine);
  }
}

// Indexed by cell.
static double *sums_of(const Shares *shares, int share) {
  return shares->room + (ptrdiff_t)share * shares->hull.count -
         shares->hull.first;
}

static int share_start(const Shares *shares, Span span, int share) {
  if (share == shares->n_shares) return span.count;
  return span.count / shares->n_shares / BLOCK_LANES * BLOCK_LANES * share;
}

static void run_share(const Shares *shares, Span span, Machine machine,
                      int share) {
  machine.sums = sums_of(shares, share);
  for (int r = 0; r < shares->sums.n_ranges; r++) {
    const CellRange range = shares->sums.range[r];
    memset(machine.sums + range.first, 0, (size_t)range.count * sizeof(double));
  }
  const int start = share_start(shares, span, share);
  const Span part = {.list = span.list ? span.list + start : NULL,
                     .first = span.first + start,
                     .count = share_start(shares, span, share + 1) - start};
  Cursor cursor =
      cursor_open(shares->program[omp_get_thread_num()], &machine, part);
  cursor_finish(&cursor);
}

static void add_sums(const Shares *shares, CellRange range, double *total,
                     int threads) {
  const VectorHelpers *vector = vector_helpers();
  const int end = range.first + range.count;
  IN_PARALLEL(range.count > CELLS_PER_TASK ? threads : 1)
  for (int first = range.first; first < end; first += CELLS_PER_TASK) {
    const int n = end - first < CELLS_PER_TASK ? end - first : CELLS_PER_TASK;
    for (int s = 0; s < shares->n_shares; s++)
      vector->add_to(n, total + first, sums_of(shares, s) + first);
  }
}

void shares_run(const Shares *shares, Span span, const Machine *machine) {
  const int threads = getpid() == loading_process ? shares->n_threads : 1;
  IN_PARALLEL(threads)
  for (int s = 0; s < shares->n_shares; s++)
    run_share(shares, span, *machine, s);
  for (int r = 0; r < shares->sums.n_ranges; r++)
    add_sums(shares, shares->sums.range[r], machine->sums, threads);
}
