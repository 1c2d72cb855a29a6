// The raw generator behind a stream, inline for the files that make variates.
#ifndef LITHE_MATH_RNG_BITS_H
#define LITHE_MATH_RNG_BITS_H

#include "math/rng.h"

static inline uint64_t rotate_left(uint64_t word, int count) {
  return (word << count) | (word >> (64 - count));
}

// xoshiro256++ (Blackman and Vigna 2021).
static inline uint64_t stream_bits(Rng *rng) {
  uint64_t *s = rng->state;
  const uint64_t result = rotate_left(s[0] + s[3], 23) + s[0];
  const uint64_t shifted = s[1] << 17;
  s[2] ^= s[0];
  s[3] ^= s[1];
  s[1] ^= s[2];
  s[0] ^= s[3];
  s[2] ^= shifted;
  s[3] = rotate_left(s[3], 45);
  return result;
}

// An odd multiple of 2^-53, so neither 0 nor 1.
static inline double stream_uniform(Rng *rng) {
  return (double)(int64_t)(stream_bits(rng) >> 11 | 1) * 0x1p-53;
}

#endif
