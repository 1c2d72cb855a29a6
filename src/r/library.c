// Loads generated code. R's own loader has room for only some hundreds of
// libraries in a session.
#ifdef _WIN32
#include <windows.h>
#undef TRUE
#undef FALSE
#define OPEN_LIBRARY(path) LoadLibraryA(path)
#define FIND_SYMBOL(library, name) GetProcAddress(library, name)
#define CLOSE_LIBRARY(library) FreeLibrary(library)
#define LAST_ERROR "the library could not be loaded"
#else
#include <dlfcn.h>
#define OPEN_LIBRARY(path) dlopen(path, RTLD_NOW | RTLD_LOCAL)
#define FIND_SYMBOL(library, name) dlsym(library, name)
#define CLOSE_LIBRARY(library) dlclose(library)
#define LAST_ERROR dlerror()
#endif

#include "r/entries.h"

static void close_library(SEXP handle) {
  CLOSE_LIBRARY(R_ExternalPtrAddr(handle));
}

// A list of the symbols' addresses, or a string that says what went wrong. The
// library stays open for as long as any of the addresses lives.
SEXP r_load_library(SEXP path, SEXP symbols) {
  void *library = OPEN_LIBRARY(Rf_translateChar(STRING_ELT(path, 0)));
  if (!library) return Rf_mkString(LAST_ERROR);
  SEXP handle = PROTECT(R_MakeExternalPtr(library, R_NilValue, R_NilValue));
  R_RegisterCFinalizer(handle, close_library);
  SEXP addresses = PROTECT(Rf_allocVector(VECSXP, Rf_length(symbols)));
  for (int k = 0; k < Rf_length(symbols); k++) {
    DL_FUNC address = NULL;
    // ISO C has no cast from an object pointer to a function pointer.
    *(void **)&address =
        (void *)FIND_SYMBOL(library, CHAR(STRING_ELT(symbols, k)));
    if (!address) {
      UNPROTECT(2);
      return Rf_mkString(LAST_ERROR);
    }
    SET_VECTOR_ELT(addresses, k,
                   R_MakeExternalPtrFn(address, R_NilValue, handle));
  }
  UNPROTECT(2);
  return addresses;
}
