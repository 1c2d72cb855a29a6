// The log density of some continuous nodes on an unconstrained scale, with its
// derivatives. It works on a private copy of the store, so that a sampler can
// wander without touching the model.
#ifndef LITHE_AD_DENSITY_H
#define LITHE_AD_DENSITY_H

#include "ad/shares.h"
#include "model/plan.h"

typedef struct {
  Program *program;
  Span span;
  const Shares *shares; // NULL to run it whole
} Leg;

typedef struct {
  Leg *part;
  int n_parts;
} Sweep;

// The private store is the model's, then a cell on the free scale for each
// stochastic one, then the total. Adjoints follow, `width` cells on.
typedef struct {
  Machine machine;
  int store_size, width, total;
  int size;             // of a position
  const int *free_cell; // where each element of a position goes
  int n_targets;
  const int *target_cell;
  CellRanges inputs; // the model's cells that are read and may change
  CellRanges active; // those that have adjoints
  Sweep locate, place, terms, back, curvature;
  int n_programs;
  Program **program;
} Density;

// Copies the whole store, and computes what is fixed.
void density_start(Density *density, const double *store);
// Copies the cells that may have changed. False if none has since
// density_publish(), so that the value and gradient there still hold.
bool density_follow(Density *density, const double *store);

// The position of the targets' values, straight after a start or a follow.
void density_locate(Density *density, double *position);
// Writes the targets' values at a position to the store.
void density_publish(Density *density, const double *position, double *store);

// The log density, which is not finite where the position is impossible.
double density_gradient(Density *density, const double *position,
                        double *gradient);
// The Hessian times `direction`, at the position of the last gradient.
void density_curvature(Density *density, const double *direction,
                       double *product);

#endif
