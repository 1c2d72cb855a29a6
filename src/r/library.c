// Loads generated code. R's own loader has room for only some hundreds of
// libraries in a session.
#ifdef _WIN32
#include <windows.h>
#undef TRUE
#undef FALSE
#define OPEN_LIBRARY(path) LoadLibraryA(path)
#define FIND_SYMBOL(library, name) GetProcAddress(library, name)
#define LAST_ERROR "the library could not be loaded"
#else
#include <dlfcn.h>
#define OPEN_LIBRARY(path) dlopen(path, RTLD_NOW | RTLD_LOCAL)
#define FIND_SYMBOL(library, name) dlsym(library, name)
#define LAST_ERROR dlerror()
#endif

#include "r/entries.h"

// A list of the symbols' addresses, or a string that says what went wrong.
SEXP r_load_library(SEXP path, SEXP symbols) {
  void *library = OPEN_LIBRARY(Rf_translateChar(STRING_ELT(path, 0)));
  if (!library) return Rf_mkString(LAST_ERROR);
  SEXP addresses = PROTECT(Rf_allocVector(VECSXP, Rf_length(symbols)));
  for (int k = 0; k < Rf_length(symbols); k++) {
    DL_FUNC address = NULL;
    // ISO C has no cast from an object pointer to a function pointer.
    *(void **)&address =
        (void *)FIND_SYMBOL(library, CHAR(STRING_ELT(symbols, k)));
    if (!address) {
      UNPROTECT(1);
      return Rf_mkString(LAST_ERROR);
    }
    SET_VECTOR_ELT(addresses, k,
                   R_MakeExternalPtrFn(address, R_NilValue, R_NilValue));
  }
  UNPROTECT(1);
  return addresses;
}
