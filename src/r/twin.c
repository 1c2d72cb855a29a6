// Makes the twins of routines and the rules that they need, by asking R.
#include <string.h>

#include "r/links.h"
#include "routine/record.h"

// Programs and links borrow from their specs.
static SEXP keep(const LinkedRoutine *owner, SEXP value) {
  SEXP twin = field(owner->spec, "twin");
  PROTECT(value);
  SEXP former = Rf_eval(Rf_install("kept"), twin);
  Rf_defineVar(Rf_install("kept"), PROTECT(Rf_cons(value, former)), twin);
  UNPROTECT(2);
  return value;
}

static SEXP ask(const char *name, SEXP one, SEXP other) {
  SEXP package = PROTECT(R_FindNamespace(PROTECT(Rf_mkString("lithe"))));
  SEXP request = PROTECT(Rf_lang3(Rf_install(name), one, other));
  SEXP answer = Rf_eval(request, package);
  UNPROTECT(3);
  return answer;
}

typedef struct {
  const RuleBook *book;
  const RuleKey *key;
  Rule *rule;
} RuleRequest;

static SEXP read_rule(void *data) {
  RuleRequest *request = data;
  LinkedRoutine *owner = request->book->owner;
  const RuleKey *key = request->key;
  const size_t bytes =
      offsetof(RuleKey, shape) + (size_t)(key->arity + 1) * sizeof(Shape);
  SEXP name = PROTECT(Rf_mkString(request->book->name));
  SEXP numbers =
      PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)(bytes / sizeof(int))));
  memcpy(INTEGER(numbers), key, bytes);
  SEXP spec = keep(owner, ask("tape_rule", name, numbers));
  UNPROTECT(2);
  if (Rf_isString(spec)) {
    refuse_derivative(&the_session()->runtime, CHAR(Rf_asChar(spec)));
    return R_NilValue;
  }
  // A workspace of its own, as the owner's programs may be running.
  Workspace *workspace = POOL_NEW(&owner->pool, Workspace, 1);
  workspace->pool = &owner->pool;
  Rule *rule = POOL_NEW(&owner->pool, Rule, 1);
  *rule =
      (Rule){.key = *key,
             .back = read_sound_program(field(spec, "back"), workspace, NULL),
             .again = read_sound_program(field(spec, "again"), workspace, NULL),
             .width = int_field(spec, "width")};
  rule->store = POOL_NEW(&owner->pool, double, 4 * (size_t)rule->width);
  memcpy(rule->offset, INTEGER(field(spec, "offsets")),
         (size_t)(key->arity + 1) * sizeof(int));
  request->rule = rule;
  return R_NilValue;
}

static Rule *make_rule(const RuleBook *book, const RuleKey *key) {
  RuleRequest request = {book, key, NULL};
  session_call_r(read_rule, &request);
  return request.rule;
}

static RuleBook *read_books(SEXP names, LinkedRoutine *owner) {
  RuleBook *book = POOL_NEW(&owner->pool, RuleBook, Rf_length(names));
  for (int k = 0; k < Rf_length(names); k++)
    book[k] = (RuleBook){CHAR(STRING_ELT(names, k)), NULL, make_rule, owner};
  return book;
}

static void *read_twin_link(SEXP spec, Callee *plain, LinkedRoutine *owner) {
  if (Rf_isNull(spec)) return plain;
  Pool *pool = &owner->pool;
  const char *kind = CHAR(Rf_asChar(field(spec, "kind")));
  SEXP names = field(spec, "names");
  const char *name = CHAR(STRING_ELT(names, 0));
  if (strcmp(kind, "scalar") == 0)
    return recorded_function_new((ScalarFunction *)plain,
                                 read_books(names, owner), pool);
  if (strcmp(kind, "map") == 0)
    return recorded_map_new(plain, read_books(names, owner), pool);
  if (strcmp(kind, "dense") == 0)
    return recorded_dense_new(plain, read_books(names, owner), pool);
  if (strcmp(kind, "summary") == 0)
    return recorded_summary_new(plain, name, pool);
  if (strcmp(kind, "calculation") == 0)
    return recorded_calculation_new(plain, spec, pool);
  SEXP roles = field(spec, "roles");
  Callee *guard = guard_new(plain, name, INTEGER(roles), Rf_length(roles),
                            int_field(spec, "reads_state"), pool);
  return strcmp(kind, "nested") == 0 ? recorded_nested_new(guard, spec, pool)
                                     : guard;
}

static SEXP read_twin(void *data) {
  LinkedRoutine *linked = data;
  Routine *routine = &linked->routine;
  SEXP spec =
      keep(linked, ask("twin_spec", field(linked->spec, "twin"), linked->spec));
  SEXP links = field(spec, "links");
  SEXP stores = field(spec, "stores");
  SEXP native = field(spec, "native");
  Twin *twin = POOL_NEW(&linked->pool, Twin, 1);
  *twin = (Twin){.native = Rf_isNull(native) ? NULL : body_at(native),
                 .link = POOL_NEW(&linked->pool, void *, Rf_length(links)),
                 .n_stores = Rf_length(stores),
                 .store =
                     POOL_NEW(&linked->pool, const Store *, Rf_length(stores))};
  // One with no commands is foreign, and its twin is a guard on itself.
  if (!routine->code) twin->native = call_first_link;
  for (int k = 0; k < Rf_length(links); k++)
    twin->link[k] = read_twin_link(
        VECTOR_ELT(links, k),
        routine->code ? routine->link[k] : &routine->callee, linked);
  for (int k = 0; k < twin->n_stores; k++)
    twin->store[k] = R_ExternalPtrAddr(VECTOR_ELT(stores, k));
  routine->twin = twin;
  return R_NilValue;
}

bool make_twin(Routine *routine) {
  return session_call_r(read_twin, routine) != NULL;
}
