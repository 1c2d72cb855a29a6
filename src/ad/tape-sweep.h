// Derivatives from a finished tape, whose first nodes are its inputs. Each is
// by input, lasts until the next sweep, and is NULL if the arena is full or
// cut.
#ifndef LITHE_AD_TAPE_SWEEP_H
#define LITHE_AD_TAPE_SWEEP_H

#include "ad/arena.h"

// The gradient of the weighted sum of `n` results.
const double *tape_gradient(Arena *arena, int n, const double *result,
                            const double *weight);

// The rate of change of the last gradient, as `n` inputs from the `first` move
// in a direction: forward mode over reverse. The tape must be of second order.
const double *tape_curvature(Arena *arena, int first, int n,
                             const double *direction);

// The rate of change of a number in the last direction.
double tape_tangent(const Arena *arena, double x);

#endif
