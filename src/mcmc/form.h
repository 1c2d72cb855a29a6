// What can be proved about a value as a function of one target node, t.
#ifndef LITHE_MCMC_FORM_H
#define LITHE_MCMC_FORM_H

#include "vm/program.h"

// All zero for a value that does not depend on t.
typedef struct {
  bool depends;
  bool affine;     // every element is a + b t
  bool unit_slope; // and b is 1
  bool identity;   // the value is t itself
  // Each element is c t^power. For an array t, the whole value is a number
  // times t or times its inverse. 0 if neither holds.
  float power;
  // A random index may instead select a value that does not depend on t.
  bool switched;
  bool bare; // the multiplier c is 1
} Form;

static const Form FORM_OF_TARGET = {true, true, true, true, 1, false, true};

// A value that is one of the two, as a random index decides.
Form form_either(Form a, Form b);
// An array that holds elements of both.
Form form_both(Form a, Form b, bool scalar_target);
// Some elements of a value, or all of them rearranged.
Form form_part(Form a, bool scalar_target);

typedef Form FormRule(const Instruction *instruction, const Form *arg,
                      bool scalar_target);

// For any instruction but a load.
FormRule *form_rule(const Instruction *instruction);

#endif
