// C++: lends an array to a user's function as a pointer to its element type.
#ifndef LITHE_EXTERNAL_H
#define LITHE_EXTERNAL_H

#include "routine.h"

// Holds a converted copy, and writes it back when the call is over.
template <typename T> struct Lent {
  Array *array;
  T *at;
  explicit Lent(Array *from) : array(from), at(new T[from->size]) {
    for (ptrdiff_t i = 0; i < array->size; i++) at[i] = (T)array->at[i];
  }
  // Untouched elements are left alone: they may be R's own.
  ~Lent() {
    for (ptrdiff_t i = 0; i < array->size; i++)
      if (at[i] != (T)array->at[i]) array->at[i] = at[i];
    delete[] at;
  }
};

template <> struct Lent<double> {
  double *at;
  explicit Lent(Array *from) : at(from->at) {}
};

#endif
