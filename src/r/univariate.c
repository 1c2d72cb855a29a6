// Elementwise operations and univariate distributions over R's vectors. The
// callers in R pass doubles; an unknown name or a wrong count gives NULL.
#include <R_ext/Random.h>
#include <R_ext/Utils.h>
#include <math.h>
#include <string.h>

#include "math/distributions.h"
#include "math/elementwise.h"
#include "r/entries.h"

enum { BLOCK = 256, INTERRUPT_EVERY = 256 * BLOCK };

static const char *as_text(SEXP string) {
  return CHAR(STRING_ELT(string, 0));
}

static R_xlen_t recycled_length(SEXP vectors) {
  R_xlen_t longest = 0;
  for (int k = 0; k < Rf_length(vectors); k++) {
    const R_xlen_t length = Rf_xlength(VECTOR_ELT(vectors, k));
    if (length == 0) return 0;
    if (length > longest) longest = length;
  }
  return longest;
}

// Element i of each vector, recycled.
static void read_row(SEXP vectors, R_xlen_t i, double *row) {
  for (int k = 0; k < Rf_length(vectors); k++) {
    SEXP vector = VECTOR_ELT(vectors, k);
    const R_xlen_t length = Rf_xlength(vector);
    row[k] = length == 0 ? NA_REAL : REAL(vector)[i % length];
  }
}

// R's vectors have no padding, so kernels work on copies.
static Lanes read_block(SEXP vector, R_xlen_t start, int n, double *block) {
  const R_xlen_t length = Rf_xlength(vector);
  const double *values = REAL(vector);
  R_xlen_t from = start % length;
  for (int i = 0; i < (length == 1 ? 1 : n); i++) {
    block[i] = values[from++];
    if (from == length) from = 0;
  }
  return (Lanes){block, length != 1};
}

static void run_kernel(const ElementwiseOp *op, SEXP operands, R_xlen_t total,
                       double *out) {
  double block[MAX_OPERANDS + 1][BLOCK + LANE_PADDING];
  memset(block, 0, (op->arity + 1) * sizeof *block);
  for (R_xlen_t start = 0; start < total; start += BLOCK) {
    if ((start + BLOCK) % INTERRUPT_EVERY == 0) R_CheckUserInterrupt();
    const int n = total - start < BLOCK ? (int)(total - start) : BLOCK;
    Lanes arg[MAX_OPERANDS];
    for (int k = 0; k < op->arity; k++)
      arg[k] = read_block(VECTOR_ELT(operands, k), start, n, block[k + 1]);
    op->kernel(n, block[0], arg);
    memcpy(out + start, block[0], n * sizeof *out);
  }
}

SEXP r_apply_elementwise(SEXP name, SEXP operands) {
  const ElementwiseOp *op = elementwise_find(as_text(name));
  if (!op || op->arity != Rf_length(operands)) return R_NilValue;
  const R_xlen_t n = recycled_length(operands);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  if (n == 1 && op->scalar) {
    double row[MAX_OPERANDS];
    read_row(operands, 0, row);
    REAL(result)[0] = op->scalar(row);
  } else {
    run_kernel(op, operands, n, REAL(result));
  }
  UNPROTECT(1);
  return result;
}

// In the order of `distribution_functions` in R.
typedef enum { DENSITY = 1, CDF, QUANTILE, MASS } Function;

// A row is the argument, or the two bounds for a mass, and then the parameters.
static double evaluate(const Distribution *d, Function function,
                       const double *row, bool lower_tail, bool log_p) {
  if (function == CDF)
    return d->cdf ? d->cdf(row[0], row + 1, lower_tail, log_p) : NAN;
  if (function == QUANTILE)
    return d->quantile ? d->quantile(row[0], row + 1, lower_tail, log_p) : NAN;
  const double log_value = function == DENSITY
                               ? d->log_density(row[0], row + 1)
                               : truncated_log_mass(d, row[0], row[1], row + 2);
  return log_p ? log_value : exp(log_value);
}

SEXP r_apply_distribution(SEXP name, SEXP which, SEXP operands, SEXP lower_tail,
                          SEXP log_p) {
  const Distribution *d = distribution_find(as_text(name));
  const Function function = (Function)Rf_asInteger(which);
  if (!d || Rf_length(operands) != d->n_params + (function == MASS ? 2 : 1))
    return R_NilValue;
  const bool lower = Rf_asLogical(lower_tail), logged = Rf_asLogical(log_p);
  const R_xlen_t n = recycled_length(operands);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  for (R_xlen_t i = 0; i < n; i++) {
    if ((i + 1) % INTERRUPT_EVERY == 0) R_CheckUserInterrupt();
    double row[MAX_OPERANDS];
    read_row(operands, i, row);
    REAL(result)[i] = evaluate(d, function, row, lower, logged);
  }
  UNPROTECT(1);
  return result;
}

// `bounds` is a list of two vectors, or NULL for no truncation. `key` names a
// stream, or is NULL for R's generator.
SEXP r_draw_distribution(SEXP name, SEXP count, SEXP params, SEXP bounds,
                         SEXP key) {
  const Distribution *d = distribution_find(as_text(name));
  const bool truncated = !Rf_isNull(bounds);
  if (!d || Rf_length(params) != d->n_params ||
      (truncated && Rf_length(bounds) != 2))
    return R_NilValue;
  const R_xlen_t n = (R_xlen_t)Rf_asReal(count);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  Rng rng = Rf_isNull(key) ? (Rng){.from_r = true}
                           : rng_stream((uint64_t)Rf_asInteger(key), 0);
  if (rng.from_r) GetRNGstate();
  for (R_xlen_t i = 0; i < n; i++) {
    if ((i + 1) % INTERRUPT_EVERY == 0) R_CheckUserInterrupt();
    double param[MAX_OPERANDS], bound[2];
    read_row(params, i, param);
    read_row(bounds, i, bound);
    REAL(result)
    [i] = truncated ? truncated_draw(d, &rng, bound[0], bound[1], param)
                    : d->draw(&rng, param);
  }
  if (rng.from_r) PutRNGstate();
  UNPROTECT(1);
  return result;
}
