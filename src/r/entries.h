// Every .Call entry point, with its number of arguments.
#ifndef LITHE_R_ENTRIES_H
#define LITHE_R_ENTRIES_H

#include <Rinternals.h>

#define ENTRIES(X)                                                             \
  X(apply_elementwise, 2)                                                      \
  /* univariate */                                                             \
  X(apply_distribution, 5)                                                     \
  X(draw_distribution, 5)                                                      \
  /* dense */                                                                  \
  X(apply_dense, 5)                                                            \
  /* end */

#define PARAMETERS_0 void
#define PARAMETERS_1 SEXP
#define PARAMETERS_2 PARAMETERS_1, SEXP
#define PARAMETERS_3 PARAMETERS_2, SEXP
#define PARAMETERS_4 PARAMETERS_3, SEXP
#define PARAMETERS_5 PARAMETERS_4, SEXP
#define PARAMETERS_6 PARAMETERS_5, SEXP
#define DECLARE_ENTRY(name, arity) SEXP r_##name(PARAMETERS_##arity);
ENTRIES(DECLARE_ENTRY)

#endif
