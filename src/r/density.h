// Reads the table that R/density-plan.R builds.
#ifndef LITHE_R_DENSITY_H
#define LITHE_R_DENSITY_H

#include "ad/density.h"
#include "r/spec.h"

Density *read_density(SEXP spec, const Model *model, Workspace *workspace);

#endif
