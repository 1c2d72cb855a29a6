// Proves, node by node, that a prior is conjugate to all that depends on it.
#ifndef LITHE_MCMC_CONJUGACY_H
#define LITHE_MCMC_CONJUGACY_H

#include "model/walk.h"

// How the linked parameter of every dependant must follow from the target.
typedef enum { NEEDS_IDENTITY, NEEDS_AFFINE, NEEDS_POWER } Requirement;

typedef enum {
  LINK_IDENTITY,
  LINK_ADDITIVE,
  LINK_MULTIPLICATIVE,
  LINK_LINEAR,
  N_LINKS
} Link;

// What a sampler must do to find the coefficients of the links.
typedef enum {
  PROBE_NONE,    // every link is the identity
  PROBE_SCALED,  // set the target to a known value
  PROBE_SWITCHED // and to a second one, to see which dependants select it
} Probe;

typedef struct {
  Requirement requirement;
  double power; // the one that is required, or 0 for any that all share
  // By declaration, or NULL: the linked parameter as the first output, and then
  // outputs that between them take in every other parameter.
  Program **dependant;
  const int *label; // by declaration: a small number for its distribution
} ConjugateFamily;

typedef struct {
  bool proved;
  Probe probe;
  double power;
  uint64_t links; // bit `label * N_LINKS + link` for each kind of dependant
} Proof;

typedef struct Prover Prover;

// Only `live` dependants (by node) count.
Prover *prover_new(Walk *walk, const ConjugateFamily *family, const int *live,
                   Pool *pool, Pool *scratch);
Proof prove_conjugacy(Prover *prover, int target);

#endif
