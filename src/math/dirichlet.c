#include "math/dirichlet.h"

#include <math.h>

// Gamma variates of small shape underflow, so these are drawn as logs and
// scaled to make the largest 1.
static void draw_scaled_gammas(Rng *rng, int n, const double *alpha,
                               double *out) {
  double largest = -INFINITY;
  for (int i = 0; i < n; i++) {
    out[i] = rng_log_gamma(rng, alpha[i]);
    if (out[i] > largest) largest = out[i];
  }
  for (int i = 0; i < n; i++) out[i] = exp(out[i] - largest);
}

void dirichlet_draw(Rng *rng, int n, const double *alpha, double *out) {
  // One shape of this size keeps the sum of the gammas clear of underflow.
  const double safe_shape = 0.1;
  bool safe = false;
  for (int i = 0; i < n; i++) safe |= alpha[i] >= safe_shape;
  if (safe)
    for (int i = 0; i < n; i++) out[i] = rng_gamma(rng, alpha[i], 1);
  else
    draw_scaled_gammas(rng, n, alpha, out);

  double total = 0;
  for (int i = 0; i < n; i++) total += out[i];
  for (int i = 0; i < n; i++) out[i] /= total;
}
