#include "mcmc/form.h"

#include <string.h>

static const Form UNKNOWN = {.depends = true};

Form form_either(Form a, Form b) {
  if (!a.depends || !b.depends) {
    Form form = a.depends ? a : b;
    form.switched = form.depends;
    return form;
  }
  return (Form){true,
                a.affine && b.affine,
                a.unit_slope && b.unit_slope,
                a.identity && b.identity,
                a.power == b.power ? a.power : 0,
                a.switched || b.switched,
                a.bare && b.bare};
}

Form form_both(Form a, Form b, bool scalar_target) {
  if (!a.depends && !b.depends) return a;
  const bool same_power =
      scalar_target && a.power == b.power && !a.switched && !b.switched;
  return (Form){.depends = true,
                .affine = (a.affine || !a.depends) && (b.affine || !b.depends),
                .power = same_power ? a.power : 0};
}

Form form_part(Form a, bool scalar_target) {
  a.identity = a.unit_slope = a.bare = false;
  if (!scalar_target) a.power = 0;
  return a;
}

static Form raise(Form a, double exponent, bool scalar_target) {
  if (!a.depends || exponent == 1) return a;
  const double power = a.power * exponent;
  // A rounded power could pass for an exact one.
  if (!scalar_target || (float)power != power) return UNKNOWN;
  // Powers hold only for a positive t, so none proves a link affine: the root
  // of a square is an absolute value.
  return (Form){.depends = true,
                .power = (float)power,
                .switched = a.switched,
                .bare = a.bare};
}

// `by_number` says that the factor that is free of t is a single number.
static Form product(Form a, Form b, bool by_number, bool scalar_target) {
  if (!a.depends || !b.depends)
    return form_part(a.depends ? a : b, scalar_target || by_number);
  if (!scalar_target || a.switched || b.switched || a.power == 0 ||
      b.power == 0)
    return UNKNOWN;
  const double power = (double)a.power + b.power;
  return (float)power == power ? (Form){.depends = true, .power = (float)power}
                               : UNKNOWN;
}

static Form sum(Form a, Form b, bool scalar_target) {
  Form form = form_both(a, b, scalar_target);
  form.unit_slope = a.depends != b.depends && (a.unit_slope || b.unit_slope);
  return form;
}

static bool has_number_factor(const Instruction *self, const Form *arg) {
  return self->arg[arg[0].depends]->shape.rank == 0;
}

static Form div_rule(const Instruction *self, const Form *arg,
                     bool scalar_target) {
  const Form reciprocal = raise(arg[1], -1, scalar_target);
  const Instruction *numerator = self->arg[0];
  if (numerator->operation->kind == OP_LITERAL && numerator->literal == 1)
    return reciprocal;
  return product(arg[0], reciprocal, has_number_factor(self, arg),
                 scalar_target);
}

static Form unknown_rule(const Instruction *self, const Form *arg,
                         bool scalar_target) {
  (void)scalar_target;
  for (int k = 0; k < self->arity; k++)
    if (arg[k].depends) return UNKNOWN;
  return (Form){0};
}

#define DEFINE_RULE(name, result)                                              \
  static Form name(const Instruction *self, const Form *arg, bool scalar) {    \
    (void)self, (void)arg, (void)scalar;                                       \
    return result;                                                             \
  }

DEFINE_RULE(constant_rule, (Form){0})
DEFINE_RULE(same_rule, arg[0])
DEFINE_RULE(linear_rule, form_part(arg[0], scalar))
DEFINE_RULE(select_rule, arg[1].depends ? UNKNOWN : form_part(arg[0], scalar))
DEFINE_RULE(concat_rule, form_both(arg[0], arg[1], scalar))
DEFINE_RULE(add_rule, sum(arg[0], arg[1], scalar))
DEFINE_RULE(sub_rule, sum(arg[0], form_part(arg[1], scalar), scalar))
DEFINE_RULE(mul_rule,
            product(arg[0], arg[1], has_number_factor(self, arg), scalar))
DEFINE_RULE(muladd_rule, sum(mul_rule(self, arg, scalar), arg[2], scalar))
DEFINE_RULE(bilinear_rule, product(arg[0], arg[1], false, scalar))
DEFINE_RULE(square_rule, raise(arg[0], 2, scalar))
DEFINE_RULE(sqrt_rule, raise(arg[0], 0.5, scalar))
DEFINE_RULE(inverse_square_rule, raise(arg[0], -2, scalar))
DEFINE_RULE(pow_rule, self->arg[1]->operation->kind == OP_LITERAL
                          ? raise(arg[0], self->arg[1]->literal, scalar)
                          : unknown_rule(self, arg, scalar))
DEFINE_RULE(inverse_rule, ((Form){.depends = arg[0].depends,
                                  .power = -arg[0].power,
                                  .switched = arg[0].switched,
                                  .bare = arg[0].bare}))

FormRule *form_rule(const Instruction *instruction) {
  static const struct {
    const char *name;
    FormRule *rule;
  } rules[] = {{"length", constant_rule},
               {"store", same_rule},
               {"add", add_rule},
               {"sub", sub_rule},
               {"mul", mul_rule},
               {"div", div_rule},
               {"muladd", muladd_rule},
               {"neg", linear_rule},
               {"square", square_rule},
               {"sqrt", sqrt_rule},
               {"inverse_square", inverse_square_rule},
               {"pow", pow_rule},
               {"inverse", inverse_rule},
               {"sum", linear_rule},
               {"t", linear_rule},
               {"asRow", linear_rule},
               {"asCol", linear_rule},
               {"flatten", linear_rule},
               {"inprod", bilinear_rule},
               {"matmul", bilinear_rule},
               {"select_rows", select_rule},
               {"select_cols", select_rule},
               {"recycle", select_rule},
               {"repeat_whole", select_rule},
               {"repeat_each", select_rule},
               {"concat", concat_rule}};
  for (size_t r = 0; r < sizeof rules / sizeof *rules; r++)
    if (strcmp(instruction->name, rules[r].name) == 0) return rules[r].rule;
  return unknown_rule;
}
