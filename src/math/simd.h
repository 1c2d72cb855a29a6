// Vectors of doubles, as wide as the instruction set being compiled for: see
// kernels.h, which is the way in to this file and to those that build on it.
#ifdef USE_AVX2
enum { WIDTH = 4 };
#else
enum { WIDTH = 2 };
#endif

typedef double Vec __attribute__((vector_size(8 * WIDTH)));
typedef uint64_t Bits __attribute__((vector_size(8 * WIDTH)));
// All ones or all zeros in each lane. The elements are narrower than a lane
// because GCC takes 64-bit masks apart under SSE2, which cannot compare them.
typedef int32_t Mask __attribute__((vector_size(8 * WIDTH)));

#define INLINE static inline __attribute__((always_inline))
#define WHERE(comparison) ((Mask)(comparison))
#ifdef __clang__
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

static const uint64_t sign_bit = UINT64_C(1) << 63;
// R's NA is the NaN whose low word is 1954.
static const uint64_t na_bits = UINT64_C(0x7ff80000000007a2);

INLINE Vec load(const double *at) {
  Vec v;
  memcpy(&v, at, sizeof v);
  return v;
}

INLINE void store(double *at, Vec v) {
  memcpy(at, &v, sizeof v);
}

#ifdef USE_AVX2
INLINE Vec splat(double x) {
  return (Vec){x, x, x, x};
}

INLINE Vec look_up(const double *table, Bits index) {
  return (Vec){table[index[0]], table[index[1]], table[index[2]],
               table[index[3]]};
}

INLINE Vec pick(Mask mask, Vec yes, Vec no) {
  return _mm256_blendv_pd(no, yes, (Vec)mask);
}

// One bit for each lane, the first lowest.
INLINE unsigned lane_flags(Mask mask) {
  return (unsigned)_mm256_movemask_pd((Vec)mask);
}

INLINE Vec vec_sqrt(Vec x) {
  return _mm256_sqrt_pd(x);
}
#else
INLINE Vec splat(double x) {
  return (Vec){x, x};
}

INLINE Vec look_up(const double *table, Bits index) {
  return (Vec){table[index[0]], table[index[1]]};
}

INLINE Vec pick(Mask mask, Vec yes, Vec no) {
  return (Vec)((mask & (Mask)yes) | (~mask & (Mask)no));
}

INLINE unsigned lane_flags(Mask mask) {
#ifdef __SSE2__
  return (unsigned)_mm_movemask_pd((Vec)mask);
#else
  return (mask[0] & 1) | (mask[2] & 2);
#endif
}

INLINE Vec vec_sqrt(Vec x) {
#ifdef __SSE2__
  return _mm_sqrt_pd(x);
#else
  return (Vec){sqrt(x[0]), sqrt(x[1])};
#endif
}
#endif

// Hides a product from the optimiser, which would fuse it with a later sum.
INLINE Vec rounded(Vec x) {
#ifdef __SSE2__
  __asm__("" : "+x"(x));
#elif defined(__aarch64__)
  __asm__("" : "+w"(x));
#else
  __asm__("" : "+m"(x));
#endif
  return x;
}

INLINE Vec zero_unless(Mask mask, Vec x) {
  return (Vec)(mask & (Mask)x);
}

INLINE Vec nan_unless(Mask mask, Vec x) {
  return (Vec)(~mask | (Mask)x);
}

INLINE Vec negated_where(Mask mask, Vec x) {
  return (Vec)((Bits)x ^ ((Bits)mask & sign_bit));
}

INLINE Vec minus_infinity_where(Mask mask, Vec x) {
  return pick(mask, splat(-INFINITY), x);
}

INLINE Mask where_nan(Vec x) {
  return WHERE(x != x);
}

INLINE Vec vec_abs(Vec x) {
  return (Vec)((Bits)x & ~sign_bit);
}

// Halves go to the even neighbour, as in R.
INLINE Vec vec_round(Vec x) {
  const Vec size = vec_abs(x), nearest = (size + 0x1p52) - 0x1p52;
  return pick(WHERE(size < 0x1p52), (Vec)((Bits)nearest | ((Bits)x & sign_bit)),
              x);
}

INLINE Mask where_whole(Vec x) {
  return WHERE(vec_round(x) == x);
}
