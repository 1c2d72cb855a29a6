// All that the gradient samplers know of a model.
#ifndef LITHE_HMC_TARGET_H
#define LITHE_HMC_TARGET_H

#include <stddef.h>

typedef struct {
  int size;
  double cost; // of a gradient, roughly, in multiply-adds
  // Not finite where the position is impossible.
  double (*log_density)(void *context, const double *position,
                        double *gradient);
  void *context;
} Target;

// Where a chain stands. A transition moves all three together.
typedef struct {
  double *position, *gradient;
  double log_density;
} Site;

// Hands out the next `count` doubles of an array.
static inline double *take_doubles(double **from, size_t count) {
  double *taken = *from;
  *from += count;
  return taken;
}

#endif
