// How a model's program calls a user's function, one lane at a time.
#ifndef LITHE_VM_CALL_H
#define LITHE_VM_CALL_H

#include "math/rng.h"
#include "vm/pool.h"

enum { MOST_USER_OPERANDS = 32, MOST_USER_DIMS = 6 };

typedef struct {
  const double *at;
  int size;
  int extent[MOST_USER_DIMS]; // as many as the function's rank for it
} UserOperand;

typedef struct {
  const UserOperand *operand;
  double *out;
  int size; // of `out`
  Rng *rng;
} UserCall;

typedef struct UserFunction UserFunction;
struct UserFunction {
  // A failure fills `out` with NaN. False if it must be reported.
  bool (*call)(const UserFunction *self, const UserCall *call);
  const int *ranks; // of the result, and then of each operand
};

#endif
