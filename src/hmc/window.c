#include "hmc/window.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { SHORT_WINDOW = 10 };

Window window_at(Timetable timetable, int warmup, int iteration) {
  int64_t opening = timetable.opening, length = timetable.first_window;
  int64_t closing = timetable.closing;
  if (opening + length + closing > warmup) {
    opening = warmup / 2;
    closing = warmup / 4;
  }
  if (closing < warmup / 8) closing = warmup / 8;
  const int64_t last = warmup - closing;
  if (iteration >= last || warmup < 2 * SHORT_WINDOW) return (Window){0};
  opening -= opening % SHORT_WINDOW;
  if (iteration < opening) {
    const int start = iteration - iteration % SHORT_WINDOW;
    return (Window){start, start + SHORT_WINDOW, true, false};
  }
  for (int64_t start = opening;; start += length, length *= 2) {
    // A window takes the rest if the next would not fit.
    const int64_t end = start + 3 * length > last ? last : start + length;
    if (iteration < end)
      return (Window){(int)start, (int)end, false, end == last};
  }
}

int window_kept(Window window, const Memory *memory) {
  const int length = window.end - window.start;
  if (window.is_opening) return 0;
  // A fit costs the cube of this, and only the last one is used for long.
  const int most = window.is_last ? memory->capacity : memory->capacity / 3;
  return length < most ? length : most;
}

// Welford's running means, followed by their sums of squares.
static void add_moments(int n, int count, const double *x, double *mean) {
  const double share = 1.0 / count;
  double *squares = mean + n;
  for (int i = 0; i < n; i++) {
    const double deviation = x[i] - mean[i];
    mean[i] += deviation * share;
    squares[i] += deviation * (x[i] - mean[i]);
  }
}

void window_add(Window window, int iteration, const Site *site,
                Memory *memory) {
  const int n = memory->size, seen = iteration - window.start;
  const size_t bytes = (size_t)n * sizeof(double);
  if (seen == 0) memset(memory->moments, 0, MOMENTS * bytes);
  add_moments(n, seen + 1, site->position, memory->moments);
  add_moments(n, seen + 1, site->gradient, memory->moments + 2 * (ptrdiff_t)n);
  const int64_t kept = window_kept(window, memory);
  if (kept == 0) return;
  const int64_t slot = seen * kept / (window.end - window.start);
  memcpy(memory->sample + slot * n, site->position, bytes);
  memcpy(memory->sample + (kept + slot) * n, site->gradient, bytes);
}

void window_variance(const Memory *memory, double *variance) {
  const ptrdiff_t n = memory->size;
  for (ptrdiff_t i = 0; i < n; i++) {
    const double ratio = memory->moments[n + i] / memory->moments[3 * n + i];
    if (isnormal(ratio)) variance[i] = sqrt(ratio);
  }
}
