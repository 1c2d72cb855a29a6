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

// A change in `size` of the inputs, from the `first`.
typedef struct {
  const double *at;
  int first, size;
} Direction;

// Asks for the gradient of the result's weighted sum. The inputs are the
// elements of the active operands, end to end. With a direction, both the
// gradient and the result give way to their rates of change along it.
typedef struct {
  uint32_t active; // a bit for each operand
  const double *weight;
  Direction along;
  double *out;
  int size; // of `out`: the number of inputs
} UserDerivative;

typedef struct {
  const UserOperand *operand;
  double *out;
  int size; // of `out`
  Rng *rng;
  const UserDerivative *derivative; // NULL for the result alone
} UserCall;

typedef struct UserFunction UserFunction;
struct UserFunction {
  // A failure fills `out` with NaN. False if it must be reported.
  bool (*call)(const UserFunction *self, const UserCall *call);
  const int *ranks; // of the result, and then of each operand
};

#endif
