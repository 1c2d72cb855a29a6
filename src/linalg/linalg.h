// Dense algebra on packed column-major matrices. Small sizes use plain loops,
// where a call into LAPACK would cost more than the work.
#ifndef LITHE_LINALG_LINALG_H
#define LITHE_LINALG_LINALG_H

#include <stdbool.h>

typedef enum { AS_IS, TRANSPOSED } Orientation;

// Overwrites `a` with the upper factor U, where a = U'U, and zeros below it.
// Reads the upper triangle. False if `a` is not positive definite.
bool linalg_cholesky(int n, double *a);

// Overwrites U with the whole of the inverse of U'U.
void linalg_cholesky_inverse(int n, double *u);

// b = solve(U, b) or solve(U', b), for `b` with `columns` columns.
void linalg_upper_solve(int n, const double *u, Orientation orientation,
                        int columns, double *b);

// b = U b or U' b, for `b` with `columns` columns.
void linalg_upper_multiply(int n, const double *u, Orientation orientation,
                           int columns, double *b);

// out (rows by cols) = a b, each factor oriented as given.
void linalg_multiply(int rows, int inner, int cols, const double *a,
                     Orientation a_orientation, const double *b,
                     Orientation b_orientation, double *out);

#endif
