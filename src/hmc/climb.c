#include "hmc/climb.h"

#include <math.h>
#include <string.h>

#include "linalg/linalg.h"

// Only a step that removes a good share of the deficit is taken. Plain ascent
// would run down the neck of a hierarchical model's funnel.
static bool step_up(const Target *target, Site *site, Site *trial) {
  enum { MOST_HALVINGS = 30 };
  const int n = target->size;
  double steepest = 0;
  for (int i = 0; i < n; i++)
    steepest = fmax(steepest, fabs(site->gradient[i]));
  for (int k = 0; k < MOST_HALVINGS && steepest > 0; k++) {
    for (int i = 0; i < n; i++)
      trial->position[i] =
          site->position[i] + ldexp(site->gradient[i] / steepest, -k);
    const double found =
        target->log_density(target->context, trial->position, trial->gradient);
    if (!isfinite(found) || found < 0.9 * site->log_density ||
        !linalg_all_finite(n, trial->gradient))
      continue;
    memcpy(site->position, trial->position, (size_t)n * sizeof(double));
    memcpy(site->gradient, trial->gradient, (size_t)n * sizeof(double));
    site->log_density = found;
    return true;
  }
  return false;
}

void climb(const Target *target, Site *site, double *work) {
  const double far_out = -1e3 * (10.0 + target->size);
  Site trial = {work, work + target->size, 0};
  while (site->log_density < far_out)
    if (!step_up(target, site, &trial)) return;
}
