// Dense algebra on packed column-major matrices. Small sizes use plain loops,
// where a call into LAPACK would cost more than the work.
#ifndef LITHE_LINALG_LINALG_H
#define LITHE_LINALG_LINALG_H

#include <stdbool.h>
#include <stddef.h>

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

// b = solve(L, b). Reads the lower triangle.
void linalg_lower_solve(int n, const double *l, int columns, double *b);

// out (n by n) = a a' or a' a, exactly symmetric.
void linalg_gram(int n, int inner, const double *a, Orientation orientation,
                 double *out);

// out (cols by rows) = a'
void linalg_transpose(int rows, int cols, const double *a, double *out);

void linalg_identity(int n, double *out);

// Copies the upper triangle onto the lower.
void linalg_mirror_upper(int n, double *a);

// `tolerance` is relative to the diagonal, so units do not matter.
bool linalg_is_symmetric(int n, const double *a, double tolerance);

bool linalg_all_finite(size_t size, const double *a);

// The sum of the logs of the diagonal; NaN unless it is positive and finite.
double linalg_log_diagonal_sum(int n, const double *a);

// Overwrites `a` with its LU factors; step k swapped rows k and pivot[k] - 1.
// False if `a` is singular. Its elements must be finite.
bool linalg_lu(int n, double *a, int *pivot);

// b = solve(a, b), given the results of `linalg_lu`.
void linalg_lu_solve(int n, const double *lu, const int *pivot, int columns,
                     double *b);

// The functions below are false if an input is not finite or LAPACK fails.
// Each `work` holds as many doubles as the matching size function says.

// Orders as R does: by decreasing value if `a` is symmetric, otherwise by
// decreasing modulus. A complex eigenvalue and its vector are NaN. `vectors`
// may be NULL.
size_t linalg_eigen_work_size(int n);
bool linalg_eigen(int n, const double *a, double *values, double *vectors,
                  double *work);

typedef enum { SVD_VALUES, SVD_THIN, SVD_FULL } SvdExtent;

// a = u diag(d) vt. The parts point into `work`.
typedef struct {
  double *d, *u, *vt;
} Svd;

size_t linalg_svd_work_size(int rows, int cols, SvdExtent extent);
bool linalg_svd(int rows, int cols, const double *a, SvdExtent extent, Svd *svd,
                double *work);

// out = exp(a), and out = exp(a) v. If no element of `a` off the diagonal is
// negative, as in a rate matrix, no element of exp(a) is.
size_t linalg_exponential_work_size(int n);
bool linalg_exponential(int n, const double *a, double *out, double *work);
bool linalg_exponential_times(int n, const double *a, const double *v,
                              double *out, double *work);

#endif
