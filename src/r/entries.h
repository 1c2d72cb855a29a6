// Every .Call entry point, with its number of arguments.
#ifndef LITHE_R_ENTRIES_H
#define LITHE_R_ENTRIES_H

#include <Rinternals.h>

#define ENTRIES(X)                                                             \
  X(apply_elementwise, 2)                                                      \
  X(apply_distribution, 5)                                                     \
  X(draw_distribution, 5)                                                      \
  X(apply_dense, 5)                                                            \
  X(cache_new, 2)                                                              \
  X(cache_get, 1)                                                              \
  X(engine_new, 1)                                                             \
  X(walk_down, 5)                                                              \
  X(walk_up, 5)                                                                \
  X(node_cells, 2)                                                             \
  X(prove_conjugacy, 4)                                                        \
  X(run_nodes, 5)                                                              \
  X(density_new, 1)                                                            \
  X(density_start, 2)                                                          \
  X(density_at, 3)                                                             \
  X(density_values, 2)                                                         \
  X(evaluate, 4)                                                               \
  X(write_cells, 3)                                                            \
  X(routine_new, 0)                                                            \
  X(routine_link, 2)                                                           \
  X(routine_set_native, 2)                                                     \
  X(routine_call, 2)                                                           \
  X(routine_derivatives, 4)                                                    \
  X(operation_names, 0)                                                        \
  X(member_new, 3)                                                             \
  X(member_set, 2)                                                             \
  X(store_new, 0)                                                              \
  X(store_set, 5)                                                              \
  X(store_read, 3)                                                             \
  X(store_write, 4)                                                            \
  X(load_library, 2)                                                           \
  X(stream_new, 1)                                                             \
  X(chain_new, 1)                                                              \
  X(chain_advance, 3)                                                          \
  X(chain_finish, 2)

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
