// R looks for a package's sources in this folder, so one must be here.
#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

#include "ad/shares.h"
#include "r/entries.h"

// The cast through `void (*)(void)` is the one that compilers accept silently.
#define REGISTER_ENTRY(name, arity)                                            \
  {#name, (DL_FUNC)(void (*)(void))r_##name, arity},

static const R_CallMethodDef entries[] = {
    ENTRIES(REGISTER_ENTRY){NULL, NULL, 0}};

attribute_visible void R_init_lithe(DllInfo *dll) {
  shares_note_process();
  R_registerRoutines(dll, NULL, entries, NULL, NULL);
  R_useDynamicSymbols(dll, FALSE);
  R_forceSymbols(dll, TRUE);
}
