// The operations of routine.h as they are while a routine is differentiated.
#ifndef LITHE_RECORD_H
#define LITHE_RECORD_H

#include "lithe/tape.h"

#undef VALUE
#undef OP_add
#undef OP_sub
#undef OP_mul
#undef OP_div
#undef OP_neg
#undef OP_square
#undef OP_sqrt
#undef OP_exp
#undef OP_log
#undef OP_abs

#define VALUE(a) tape_value(runtime->tape, a)
#define OP_add(d, a, b, c) d = tape_add(runtime->tape, a, b);
#define OP_sub(d, a, b, c) d = tape_sub(runtime->tape, a, b);
#define OP_mul(d, a, b, c) d = tape_mul(runtime->tape, a, b);
#define OP_div(d, a, b, c) d = tape_div(runtime->tape, a, b);
#define OP_neg(d, a, b, c) d = tape_neg(runtime->tape, a);
#define OP_square(d, a, b, c) d = tape_square(runtime->tape, a);
#define OP_sqrt(d, a, b, c) d = tape_sqrt(runtime->tape, a);
#define OP_exp(d, a, b, c) d = tape_exp(runtime->tape, a);
#define OP_log(d, a, b, c) d = tape_log(runtime->tape, a);
#define OP_abs(d, a, b, c) d = tape_abs(runtime->tape, a);

#endif
