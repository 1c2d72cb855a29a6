// The rows of a model or a modelValues, as compiled code reaches them.
#include <R_ext/RS.h>

#include "r/entries.h"
#include "routine/model-access.h"

static void free_store(SEXP pointer) {
  Store *store = R_ExternalPtrAddr(pointer);
  R_Free(store);
  R_ClearExternalPtr(pointer);
}

SEXP r_store_new(void) {
  SEXP pointer = PROTECT(R_MakeExternalPtr(NULL, R_NilValue, R_NilValue));
  R_RegisterCFinalizer(pointer, free_store);
  R_SetExternalPtrAddr(pointer, R_Calloc(1, Store));
  UNPROTECT(1);
  return pointer;
}

// `layout` is the number of values in a row, and the size of the whole row.
// Without `log_prob`, each row's log densities follow its values.
SEXP r_store_set(SEXP pointer, SEXP values, SEXP log_prob, SEXP n_rows,
                 SEXP layout) {
  Store *store = R_ExternalPtrAddr(pointer);
  // Running code may have a view of the former rows, so they are kept. Each
  // is at most half the size of the next.
  SEXP kept = R_ExternalPtrProtected(pointer);
  if (store->values != REAL(values))
    R_SetExternalPtrProtected(pointer, Rf_list3(values, log_prob, kept));
  *store = (Store){REAL(values), NULL, Rf_asInteger(n_rows), INTEGER(layout)[1],
                   INTEGER(layout)[0]};
  if (store->n_rows == 0) return R_NilValue;
  store->log_prob =
      Rf_isNull(log_prob) ? REAL(values) + INTEGER(layout)[0] : REAL(log_prob);
  return R_NilValue;
}

SEXP r_store_read(SEXP pointer, SEXP row, SEXP cells) {
  const Store *store = R_ExternalPtrAddr(pointer);
  const int number = Rf_asInteger(row), *cell = INTEGER(cells);
  SEXP result = Rf_allocVector(REALSXP, Rf_length(cells));
  for (int i = 0; i < Rf_length(cells); i++)
    REAL(result)[i] = *store_cell(store, number, cell[i]);
  return result;
}

SEXP r_store_write(SEXP pointer, SEXP row, SEXP cells, SEXP values) {
  const Store *store = R_ExternalPtrAddr(pointer);
  const int number = Rf_asInteger(row), *cell = INTEGER(cells);
  if (Rf_length(values) != Rf_length(cells))
    Rf_error("cells and values do not match");
  for (int i = 0; i < Rf_length(cells); i++)
    *store_cell(store, number, cell[i]) = REAL(values)[i];
  return R_NilValue;
}
