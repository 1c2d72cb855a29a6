// Rescues a start so far out that rounding swamps the energy of a trajectory,
// as one drawn from a vague prior may be.
#ifndef LITHE_HMC_CLIMB_H
#define LITHE_HMC_CLIMB_H

#include "hmc/target.h"

// `work` holds two positions.
void climb(const Target *target, Site *site, double *work);

#endif
