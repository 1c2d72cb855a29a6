// Makes and calls routines, and the members that they work on.
#include <R_ext/RS.h>

#include "r/entries.h"
#include "r/links.h"

// Larger arrays are given back when a call from R ends.
enum { LARGEST_KEPT = 1 << 22 };

static void free_routine(SEXP pointer) {
  LinkedRoutine *linked = R_ExternalPtrAddr(pointer);
  if (!linked) return;
  routine_free(&linked->routine);
  pool_release(&linked->pool);
  R_Free(linked);
  R_ClearExternalPtr(pointer);
}

// What a routine does until it is linked, should linking have failed.
static int unlinked(Runtime *runtime, Slot *io, Array *frame,
                    void *const *link) {
  (void)io, (void)frame, (void)link;
  return !fault(runtime, FAULT_NO_RETURN, 0, 0);
}

SEXP r_routine_new(void) {
  static const char *no_lines[] = {NULL};
  SEXP pointer = PROTECT(R_MakeExternalPtr(NULL, R_NilValue, R_NilValue));
  R_RegisterCFinalizer(pointer, free_routine);
  LinkedRoutine *linked = R_Calloc(1, LinkedRoutine);
  linked->pool = new_pool();
  linked->workspace.pool = &linked->pool;
  linked->callee = &linked->routine.callee;
  linked->spec = R_NilValue;
  linked->routine.native = unlinked;
  linked->routine.line_text = no_lines;
  linked->routine.make_twin = make_twin;
  routine_prepare(&linked->routine);
  R_SetExternalPtrAddr(pointer, linked);
  UNPROTECT(1);
  return pointer;
}

LinkedRoutine *routine_of(SEXP pointer) {
  LinkedRoutine *linked = R_ExternalPtrAddr(pointer);
  if (!linked) Rf_error("the routine did not survive being saved");
  return linked;
}

static void read_code(LinkedRoutine *linked, SEXP spec) {
  Routine *routine = &linked->routine;
  SEXP initial = field(spec, "initial");
  SEXP lines = field(spec, "lines");
  routine->code = (const Command *)INTEGER(field(spec, "table"));
  routine->line = INTEGER(field(spec, "line"));
  routine->call_registers = INTEGER(field(spec, "call_registers"));
  routine->n_arrays = int_field(spec, "n_arrays");
  routine->n_registers = Rf_length(initial);
  const int *is_real = LOGICAL(field(spec, "is_real"));
  Slot *slot = POOL_NEW(&linked->pool, Slot, routine->n_registers);
  for (int r = 0; r < routine->n_registers; r++)
    slot[r] = is_real[r] ? (Slot){.real = REAL(initial)[r]}
                         : (Slot){.whole = (ptrdiff_t)REAL(initial)[r]};
  routine->initial = slot;
  const char **text = POOL_NEW(&linked->pool, const char *, Rf_length(lines));
  for (int k = 0; k < Rf_length(lines); k++)
    text[k] = CHAR(STRING_ELT(lines, k));
  routine->line_text = text;
}

static void read_links(LinkedRoutine *linked, SEXP spec) {
  Routine *routine = &linked->routine;
  SEXP links = field(spec, "links");
  SEXP written = field(spec, "written");
  routine->link = POOL_NEW(&linked->pool, void *, Rf_length(links));
  for (int k = 0; k < Rf_length(links); k++)
    routine->link[k] = read_link(VECTOR_ELT(links, k), linked);
  routine->written = POOL_NEW(&linked->pool, Member *, Rf_length(written));
  for (int k = 0; k < Rf_length(written); k++)
    routine->written[k] = R_ExternalPtrAddr(
        field(VECTOR_ELT(links, INTEGER(written)[k]), "cell"));
  routine->n_written = Rf_length(written);
}

int call_first_link(Runtime *runtime, Slot *io, Array *frame,
                    void *const *link) {
  (void)frame;
  Callee *callee = link[0];
  return !callee->run(callee, runtime, io);
}

// Through `void (*)(void)`, the one cast that compilers accept silently.
Body *body_at(SEXP address) {
  return (Body *)(void (*)(void))R_ExternalPtrAddrFn(address);
}

// The spec has code and links, or a `callback` to R, or an `external` body.
SEXP r_routine_link(SEXP pointer, SEXP spec) {
  LinkedRoutine *linked = routine_of(pointer);
  Routine *routine = &linked->routine;
  R_SetExternalPtrProtected(pointer, linked->spec = spec);
  if (!Rf_isNull(field(spec, "external"))) {
    routine->native = body_at(field(spec, "external"));
  } else if (!Rf_isNull(field(spec, "callback"))) {
    routine->link = POOL_NEW(&linked->pool, void *, 1);
    routine->link[0] = read_link(field(spec, "callback"), linked);
    routine->native = call_first_link;
  } else {
    read_links(linked, spec);
    read_code(linked, spec);
    routine->native = NULL;
  }
  return R_NilValue;
}

SEXP r_routine_set_native(SEXP pointer, SEXP address) {
  if (Rf_isNull(address)) return R_NilValue;
  routine_of(pointer)->routine.native = body_at(address);
  // The address keeps its library open.
  R_SetExternalPtrTag(pointer, address);
  return R_NilValue;
}

SEXP r_operation_names(void) {
  SEXP names = PROTECT(Rf_allocVector(STRSXP, n_operations));
  for (int k = 0; k < n_operations; k++)
    SET_STRING_ELT(names, k, Rf_mkChar(operation_names[k]));
  UNPROTECT(1);
  return names;
}

bool lend_arguments(const LinkedRoutine *linked, SEXP arguments, SEXP kept,
                    Slot *io, Array *view) {
  const int *code = INTEGER(field(linked->spec, "parameters"));
  const bool may_write = !Rf_isNull(field(linked->spec, "external"));
  for (int k = 0; k < Rf_length(arguments); k++, code += 2) {
    SEXP value = VECTOR_ELT(arguments, k);
    if (!Rf_isNumeric(value) || Rf_isObject(value)) return false;
    value = SET_VECTOR_ELT(kept, k, Rf_coerceVector(value, REALSXP));
    if (may_write) value = SET_VECTOR_ELT(kept, k, Rf_duplicate(value));
    if (!view_of_r(value, code[1], &view[k])) return false;
    io[k] =
        code[1] > 0 ? (Slot){.array = &view[k]} : (Slot){.real = view[k].at[0]};
  }
  return true;
}

static void free_results(SEXP pointer) {
  Array *result = R_ExternalPtrAddr(pointer);
  const int count = Rf_asInteger(R_ExternalPtrTag(pointer));
  for (int k = 0; result && k < count; k++) array_free(&result[k]);
  R_Free(result);
  R_ClearExternalPtr(pointer);
}

// Arrays for several results, which R's collector frees in case of an error.
static SEXP new_results(int count) {
  SEXP pointer = PROTECT(
      R_MakeExternalPtr(NULL, PROTECT(Rf_ScalarInteger(count)), R_NilValue));
  R_RegisterCFinalizer(pointer, free_results);
  R_SetExternalPtrAddr(pointer, R_Calloc(count, Array));
  UNPROTECT(2);
  return pointer;
}

// The leaves of the results; NULL if an argument is not numbers of its rank.
SEXP r_routine_call(SEXP pointer, SEXP arguments) {
  LinkedRoutine *linked = routine_of(pointer);
  Routine *routine = &linked->routine;
  SEXP codes = field(linked->spec, "results");
  const int n_results = Rf_length(codes) / 2, n = Rf_length(arguments);
  Slot io[n_results + n + 1];
  Array view[n + 1];
  SEXP kept = PROTECT(Rf_allocVector(VECSXP, n));
  if (!lend_arguments(linked, arguments, kept, io + n_results, view)) {
    UNPROTECT(1);
    return R_NilValue;
  }
  SEXP room = PROTECT(n_results > 1 ? new_results(n_results) : R_NilValue);
  for (int k = 0; k < n_results; k++)
    io[k].array =
        n_results > 1 ? (Array *)R_ExternalPtrAddr(room) + k : &routine->result;

  session_run(linked->callee, io);
  if (the_session()->failure.fault) routine_trim(routine, 0);
  session_leave();

  SEXP results = PROTECT(Rf_allocVector(VECSXP, n_results));
  const int *code = INTEGER(codes);
  for (int k = 0; k < n_results; k++, code += 2)
    SET_VECTOR_ELT(results, k, leaf_to_r(io[k], code[0], code[1]));
  if (n_results > 1) free_results(room);
  routine_trim(routine, LARGEST_KEPT);
  UNPROTECT(3);
  return results;
}

static void free_member(SEXP pointer) {
  Member *member = R_ExternalPtrAddr(pointer);
  if (member) array_free(&member->array);
  R_Free(member);
  R_ClearExternalPtr(pointer);
}

SEXP r_member_new(SEXP env, SEXP name, SEXP code) {
  SEXP pointer = PROTECT(R_MakeExternalPtr(NULL, R_NilValue, env));
  R_RegisterCFinalizer(pointer, free_member);
  SEXP symbol = Rf_installTrChar(STRING_ELT(name, 0));
  Member *member = R_Calloc(1, Member);
  *member = (Member){.type = INTEGER(code)[0],
                     .rank = INTEGER(code)[1],
                     .env = env,
                     .symbol = symbol};
  R_SetExternalPtrAddr(pointer, member);
  UNPROTECT(1);
  return pointer;
}

SEXP r_member_set(SEXP pointer, SEXP value) {
  Member *member = R_ExternalPtrAddr(pointer);
  Array view;
  if (member->rank > MOST_DIMS || !view_of_r(value, member->rank, &view))
    Rf_error("a member has too many elements or dimensions");
  if (member->rank == 0)
    member->number = view.at[0];
  else
    array_copy(&the_session()->runtime, &member->array, &view);
  session_leave();
  return R_NilValue;
}
