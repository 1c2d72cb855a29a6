// The stretches of a warm-up, each of which ends in a new metric.
#ifndef LITHE_HMC_WINDOW_H
#define LITHE_HMC_WINDOW_H

#include <stdbool.h>

#include "hmc/metric.h"

// Numbers of iterations.
typedef struct {
  int opening;      // in short windows, while the chain finds the posterior
  int first_window; // after those; the rest double, so a long warm-up is cheap
  int closing;      // at least, that adapt only the step
} Timetable;

// Iterations from `start` up to `end`, counting from 0. Empty in the closing.
typedef struct {
  int start, end;
  bool is_opening, is_last;
} Window;

Window window_at(Timetable timetable, int warmup, int iteration);

// What a window has seen: MOMENTS vectors, and room to keep `capacity` draws
// and their gradients, evenly spaced.
enum { MOMENTS = 4 };
typedef struct {
  int size, capacity;
  double *moments, *sample;
} Memory;

int window_kept(Window window, const Memory *memory);
void window_add(Window window, int iteration, const Site *site, Memory *memory);
// sqrt(var(draws) / var(gradients)), wherever the window can tell.
void window_variance(const Memory *memory, double *variance);

#endif
