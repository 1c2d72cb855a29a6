#include "hmc/step-size.h"

#include <math.h>

// Keeps the step finite and positive on a flat or a broken density.
static const double most_log_step = 200;

Averaging averaging_start(double step) {
  return (Averaging){.centre = log(step), .average = log(step)};
}

double averaging_update(Averaging *averaging, const AveragingSettings *settings,
                        double acceptance) {
  const double count = ++averaging->count;
  averaging->shortfall +=
      (settings->delta - acceptance - averaging->shortfall) /
      (count + settings->t0);
  const double wanted =
      averaging->centre - averaging->shortfall * sqrt(count) / settings->gamma;
  const double log_step = fmax(-most_log_step, fmin(wanted, most_log_step));
  averaging->average +=
      (log_step - averaging->average) * pow(count, -settings->kappa);
  return exp(log_step);
}

double step_search(const Dynamics *dynamics, double step, const Site *site,
                   Rng *rng, double *work) {
  enum { MOST_TRIES = 60 };
  Point from = point_new(&dynamics->metric, &work);
  Point to = point_new(&dynamics->metric, &work);
  point_launch(dynamics, site, rng, &from);
  bool grows = false;
  for (int tries = 0; tries < MOST_TRIES; tries++) {
    leapfrog(dynamics, step, &from, &to);
    const bool is_short = fabs(to.energy - from.energy) < 0.5;
    if (tries == 0) grows = is_short;
    if (is_short != grows) return grows ? step / 2 : step;
    if (fabs(log(step)) > most_log_step) break;
    step *= grows ? 2 : 0.5;
  }
  return step;
}
