// Streams, and their uniform, normal and exponential variates.
#include <R_ext/Random.h>
#include <math.h>

#include "math/rng-bits.h"

// The output function of splitmix64, a bijection.
static uint64_t scramble(uint64_t z) {
  z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
  z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
  return z ^ (z >> 31);
}

// A Feistel network over the pair: distinct pairs give distinct states, and
// every word depends on both the key and the counter.
Rng rng_stream(uint64_t key, uint64_t counter) {
  const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
  uint64_t older = key, newer = counter ^ scramble(key + golden);
  Rng rng = {.from_r = false};
  for (int i = 0; i < 4; i++) {
    rng.state[i] = older ^ scramble(newer + (uint64_t)(i + 2) * golden);
    older = newer;
    newer = rng.state[i];
  }
  return rng;
}

// Marsaglia and Tsang (2000): layers of equal area under a falling density.
// Layer i is edge[i] wide and spans height[i] to height[i + 1]. Layer 0 stands
// for the base together with the tail beyond edge[1].
enum { LAYERS = 256 };
typedef struct {
  double edge[LAYERS + 1], height[LAYERS + 1];
} Ziggurat;

static Ziggurat normal_layers, exponential_layers;

static double normal_at_height(double y) {
  return sqrt(-2 * log(y));
}

static double exponential_at_height(double y) {
  return -log(y);
}

static void stack_layers(Ziggurat *z, double tail_start, double tail_height,
                         double tail_area, double (*at_height)(double)) {
  const double area = tail_start * tail_height + tail_area;
  z->edge[0] = area / tail_height;
  z->height[0] = 0;
  z->edge[1] = tail_start;
  z->height[1] = tail_height;
  for (int i = 2; i < LAYERS; i++) {
    z->height[i] = z->height[i - 1] + area / z->edge[i - 1];
    z->edge[i] = at_height(z->height[i]);
  }
  z->edge[LAYERS] = 0;
  z->height[LAYERS] = 1;
}

// Built at load, so that a stream restored from a file finds them too.
__attribute__((constructor)) static void build_ziggurats(void) {
  const double n = 3.6541528853610088, e = 7.69711747013104972;
  const double root_half_pi = 1.2533141373155003;
  stack_layers(&normal_layers, n, exp(-n * n / 2),
               root_half_pi * erfc(n / sqrt(2)), normal_at_height);
  stack_layers(&exponential_layers, e, exp(-e), exp(-e), exponential_at_height);
}

static double height_in_layer(Rng *rng, const Ziggurat *z, int layer) {
  const double bottom = z->height[layer], top = z->height[layer + 1];
  return bottom + stream_uniform(rng) * (top - bottom);
}

// The low byte picks the layer and the high 53 bits the point along it. True
// if the point lies wholly under the next layer, as 98% or more do.
static inline bool propose_normal(Rng *rng, int *layer, double *x) {
  const uint64_t bits = stream_bits(rng);
  *layer = (int)(bits % LAYERS);
  *x = (double)((int64_t)bits >> 11 | 1) * 0x1p-52 * normal_layers.edge[*layer];
  return fabs(*x) < normal_layers.edge[*layer + 1];
}

static inline bool propose_exponential(Rng *rng, int *layer, double *x) {
  const uint64_t bits = stream_bits(rng);
  *layer = (int)(bits % LAYERS);
  *x = (double)(int64_t)(bits >> 11 | 1) * 0x1p-53 *
       exponential_layers.edge[*layer];
  return *x < exponential_layers.edge[*layer + 1];
}

static double normal_tail(Rng *rng) {
  const double start = normal_layers.edge[1];
  for (;;) {
    const double excess = rng_exponential(rng) / start;
    if (2 * rng_exponential(rng) > excess * excess) return start + excess;
  }
}

__attribute__((noinline)) static double settle_normal(Rng *rng, int layer,
                                                      double x) {
  do {
    if (layer == 0) return copysign(normal_tail(rng), x);
    if (height_in_layer(rng, &normal_layers, layer) < exp(-x * x / 2)) break;
  } while (!propose_normal(rng, &layer, &x));
  return x;
}

__attribute__((noinline)) static double settle_exponential(Rng *rng, int layer,
                                                           double x) {
  do {
    if (layer == 0)
      return exponential_layers.edge[1] - log(stream_uniform(rng));
    if (height_in_layer(rng, &exponential_layers, layer) < exp(-x)) break;
  } while (!propose_exponential(rng, &layer, &x));
  return x;
}

double rng_uniform(Rng *rng) {
  return rng->from_r ? unif_rand() : stream_uniform(rng);
}

double rng_normal(Rng *rng) {
  if (rng->from_r) return norm_rand();
  int layer;
  double x;
  return propose_normal(rng, &layer, &x) ? x : settle_normal(rng, layer, x);
}

double rng_exponential(Rng *rng) {
  if (rng->from_r) return exp_rand();
  int layer;
  double x;
  return propose_exponential(rng, &layer, &x)
             ? x
             : settle_exponential(rng, layer, x);
}

void rng_fill_uniform(Rng *rng, int n, double *out) {
  Rng local = *rng;
  for (int i = 0; i < n; i++)
    out[i] = local.from_r ? unif_rand() : stream_uniform(&local);
  *rng = local;
}

// The address of `local` never escapes, so the state stays in registers.
static inline void fill_from_stream(Rng *rng, int n, double *out,
                                    bool (*propose)(Rng *, int *, double *),
                                    double (*settle)(Rng *, int, double)) {
  Rng local = *rng;
  for (int i = 0; i < n; i++) {
    int layer;
    double x;
    if (!propose(&local, &layer, &x)) {
      *rng = local;
      x = settle(rng, layer, x);
      local = *rng;
    }
    out[i] = x;
  }
  *rng = local;
}

void rng_fill_normal(Rng *rng, int n, double *out) {
  if (rng->from_r)
    for (int i = 0; i < n; i++) out[i] = norm_rand();
  else
    fill_from_stream(rng, n, out, propose_normal, settle_normal);
}

void rng_fill_exponential(Rng *rng, int n, double *out) {
  if (rng->from_r)
    for (int i = 0; i < n; i++) out[i] = exp_rand();
  else
    fill_from_stream(rng, n, out, propose_exponential, settle_exponential);
}
