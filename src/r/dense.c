// Runs a dense operation on R's arrays.
#include <R_ext/Random.h>
#include <R_ext/Utils.h>
#include <limits.h>

#include "r/entries.h"
#include "vm/dense-ops.h"

enum { LANES_PER_INTERRUPT_CHECK = 1 << 16 };

static Shape shape_of(SEXP x) {
  SEXP dim = Rf_getAttrib(x, R_DimSymbol);
  const int size = Rf_length(x), rank = Rf_length(dim);
  if (rank < 2) return (Shape){size == 1 ? 0 : 1, size, 1};
  const int rows = INTEGER(dim)[0];
  return (Shape){rank, rows, rows > 0 ? size / rows : INTEGER(dim)[1]};
}

static SEXP allocate_result(Shape shape, SEXP lanes) {
  if (!Rf_isNull(lanes))
    return Rf_allocVector(REALSXP,
                          (R_xlen_t)shape_size(shape) * Rf_asInteger(lanes));
  return shape.rank == 2 ? Rf_allocMatrix(REALSXP, shape.rows, shape.cols)
                         : Rf_allocVector(REALSXP, shape_size(shape));
}

// `args` is a list of double arrays. If `lanes` is a count, the results of
// that many calls are joined, and each of the first `n_varying` arguments is
// a vector that gives one scalar to each lane, recycled. `stream` is the key
// of a stream, or NULL for R's generator. NULL if the shapes do not fit.
SEXP r_apply_dense(SEXP name, SEXP args, SEXP lanes, SEXP n_varying,
                   SEXP stream) {
  const DenseOp *op = dense_find(CHAR(Rf_asChar(name)));
  if (!op || op->arity != Rf_length(args))
    Rf_error("no dense operation `%s` takes %d operands", CHAR(Rf_asChar(name)),
             Rf_length(args));
  const int varying = Rf_asInteger(n_varying);
  const int n_lanes = Rf_isNull(lanes) ? 1 : Rf_asInteger(lanes);

  Shape *shapes = (Shape *)R_alloc(op->arity, sizeof(Shape));
  Dense *operands = (Dense *)R_alloc(op->arity, sizeof(Dense));
  for (int i = 0; i < op->arity; i++) {
    SEXP arg = VECTOR_ELT(args, i);
    if (i < varying && n_lanes > 0 && Rf_length(arg) == 0) return R_NilValue;
    shapes[i] = i < varying ? (Shape){0, 1, 1} : shape_of(arg);
    operands[i] = (Dense){REAL(arg), shapes[i]};
  }
  DenseCall call = {.arg = operands};
  if (!op->shape(shapes, &call.shape) ||
      (double)call.shape.rows * call.shape.cols > INT_MAX)
    return R_NilValue;
  if (op->work_size)
    call.work = (double *)R_alloc(op->work_size(shapes), sizeof(double));
  SEXP result = PROTECT(allocate_result(call.shape, lanes));

  Rng rng = Rf_isNull(stream) ? (Rng){.from_r = true}
                              : rng_stream(Rf_asInteger(stream), 0);
  call.rng = &rng;
  const bool uses_r_rng = op->kind == DENSE_RANDOM && rng.from_r;
  if (uses_r_rng) GetRNGstate();
  for (int lane = 0; lane < n_lanes; lane++) {
    for (int i = 0; i < varying; i++) {
      SEXP arg = VECTOR_ELT(args, i);
      operands[i].at = REAL(arg) + lane % Rf_length(arg);
    }
    call.out = REAL(result) + (R_xlen_t)lane * shape_size(call.shape);
    op->run(&call);
    if ((lane + 1) % LANES_PER_INTERRUPT_CHECK == 0) R_CheckUserInterrupt();
  }
  if (uses_r_rng) PutRNGstate();
  UNPROTECT(1);
  return result;
}
