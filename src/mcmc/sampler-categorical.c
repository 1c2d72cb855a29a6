// Gibbs sampling over the values 1 to K.
#include <math.h>
#include <string.h>

#include "mcmc/samplers.h"

void update_categorical(Chain *chain, Batch *batch) {
  const int n = batch->n;
  const int n_categories = batch->class->settings.n_categories;
  const ptrdiff_t stride = n + LANE_PADDING;
  double *room = lane_room(chain, batch, (size_t)n_categories + 5);
  double *weight = take_room(&room, batch, (size_t)n_categories);
  double *current = take_room(&room, batch, 1);
  double *highest = take_room(&room, batch, 1);
  double *spare = take_room(&room, batch, 1);
  double *threshold = take_room(&room, batch, 1);
  double *store = chain->machine.store;
  targets_read(chain, batch, current);

  for (int l = 0; l < n; l++) highest[l] = -INFINITY;
  for (int k = 0; k < n_categories; k++) {
    double *density = weight + k * stride;
    for (int l = 0; l < n; l++) store[batch->cell[l]] = k + 1;
    batch_density(chain, batch, k == 0 ? PASS_FIRST : PASS_AGAIN, density);
    for (int l = 0; l < n; l++) {
      density[l] = density[l] > -INFINITY ? density[l] : -INFINITY;
      highest[l] = density[l] > highest[l] ? density[l] : highest[l];
    }
  }
  // Log densities become cumulative weights.
  for (int k = 0; k < n_categories; k++) {
    double *cumulative = weight + k * stride;
    chain->subtract(n, spare, (Lanes[]){{cumulative, 1}, {highest, 1}});
    chain->exp(n, cumulative, (Lanes[]){{spare, 1}});
    if (k > 0) chain->vector->add_to(n, cumulative, cumulative - stride);
  }
  const double *total = weight + (n_categories - 1) * stride;
  rng_fill_uniform(&chain->machine.rng, n, spare);
  chain->multiply(n, threshold, (Lanes[]){{spare, 1}, {total, 1}});
  double *passed = memset(highest, 0, (size_t)n * sizeof(double));
  for (int k = 0; k < n_categories - 1; k++) {
    chain->vector->flag_less(n, spare, weight + k * stride, threshold);
    chain->vector->add_to(n, passed, spare);
  }
  // Where no category is possible, the node stays for others to move first.
  for (int l = 0; l < n; l++)
    store[batch->cell[l]] = isnan(total[l]) ? current[l] : passed[l] + 1;
  batch_conclude(chain, batch);
}
