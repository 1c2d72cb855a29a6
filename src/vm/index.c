#include "vm/index.h"

#include <string.h>

enum { USEFUL_MEAN_RUN = 12 };

static bool is_range(const int *entries, int count, int step) {
  for (int i = 1; i < count; i++)
    if (entries[i] - entries[i - 1] != step) return false;
  return true;
}

Index index_borrow(const int *entries, int count) {
  if (count == 0) return (Index){0};
  const int step = count > 1 ? entries[1] - entries[0] : 0;
  if (!is_range(entries, count, step)) return (Index){.at = entries};
  return (Index){.first = entries[0], .step = step};
}

Index index_copy(Pool *pool, const int *entries, int count) {
  Index index = index_borrow(entries, count);
  if (index.at) {
    int *copy = POOL_NEW(pool, int, count);
    memcpy(copy, entries, (size_t)count * sizeof(int));
    index.at = copy;
  }
  return index;
}

// The run at `i`, given the one at `i + 1`.
static int extend_run(const int *at, int i, int following) {
  const int step = at[i + 1] - at[i];
  if (step != 0 && step != 1) return 1;
  return following > 1 && at[i + 2] - at[i + 1] == step ? following + 1 : 2;
}

void index_find_runs(Index *index, Pool *pool, int count) {
  if (!index->at || index->run) return;
  int runs = 1;
  for (int i = count - 2, length = 1; i >= 0; i--) {
    length = extend_run(index->at, i, length);
    runs += length <= 2;
  }
  // A long run is counted at its last two entries.
  if (runs > 2 * count / USEFUL_MEAN_RUN) return;
  int *run = POOL_NEW(pool, int, count);
  run[count - 1] = 1;
  for (int i = count - 2; i >= 0; i--)
    run[i] = extend_run(index->at, i, run[i + 1]);
  index->run = run;
}

Span span_copy(Pool *pool, const int *numbers, int count, int origin) {
  if (is_range(numbers, count, 1))
    return (Span){.first = numbers[0] - origin, .count = count};
  int *list = POOL_NEW(pool, int, count);
  for (int i = 0; i < count; i++) list[i] = numbers[i] - origin;
  return (Span){.list = list, .count = count};
}
