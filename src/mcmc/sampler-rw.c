// Random walks on a scalar and on a simplex.
#include <math.h>

#include "mcmc/metropolis.h"

// Where the posterior fills its interval, no scale lowers the acceptance rate,
// so adaptation raises it until a folded step would have no digits left.
enum { MOST_WIDTHS_IN_SCALE = 16 };

// Folds `x` into the interval as if it bounced between the ends.
static double reflect(double x, double lower, double upper) {
  if (x >= lower && x <= upper) return x;
  if (!isfinite(upper - lower))
    return x < lower ? 2 * lower - x : 2 * upper - x;
  const double width = upper - lower;
  const double folded = fmod(fabs(x - lower), 2 * width);
  return lower + (folded > width ? 2 * width - folded : folded);
}

static void adapt_lanes(Chain *chain, const Batch *batch, int offset,
                        const double *accepted) {
  const Settings *settings = &batch->class->settings;
  const int quick_length = quick_start_length(settings);
  if (!settings->adaptive) return;
  for (int l = 0; l < batch->n; l++) {
    double *tuning = lane_tuning(chain, batch, l) + offset;
    if (count_proposal(tuning, settings, quick_length, accepted[l]))
      adapt_scale(tuning, settings, 1);
  }
}

// Uniform steps waste fewer proposals on tiny moves, and give about a fifth
// more effective samples. A user's scale means a normal step.
static void draw_steps(Chain *chain, const Batch *batch, int offset,
                       double *step) {
  const Settings *settings = &batch->class->settings;
  const bool is_uniform = settings->quick_start && settings->adaptive;
  const double centre = is_uniform ? 0.5 : 0, unit = is_uniform ? sqrt(12) : 1;
  (is_uniform ? rng_fill_uniform : rng_fill_normal)(&chain->machine.rng,
                                                    batch->n, step);
  for (int l = 0; l < batch->n; l++)
    step[l] = (step[l] - centre) * unit *
              lane_tuning(chain, batch, l)[offset + TUNING_SCALE];
}

static void propose_reflected(Chain *chain, Batch *batch, const double *current,
                              double *proposal, double *room) {
  double *lower = take_room(&room, batch, 1);
  double *upper = take_room(&room, batch, 1);
  batch_own_outputs(chain, batch, (double *[]){lower, upper});
  rng_fill_normal(&chain->machine.rng, batch->n, proposal);
  for (int l = 0; l < batch->n; l++) {
    const double scale = fmin(lane_tuning(chain, batch, l)[TUNING_SCALE],
                              MOST_WIDTHS_IN_SCALE * (upper[l] - lower[l]));
    proposal[l] = reflect(current[l] + scale * proposal[l], lower[l], upper[l]);
  }
}

void update_rw(Chain *chain, Batch *batch) {
  const Settings *settings = &batch->class->settings;
  const int n = batch->n;
  double *room = lane_room(chain, batch, 5 + METROPOLIS_ROOM);
  double *current = take_room(&room, batch, 1);
  double *proposal = take_room(&room, batch, 1);
  double *step = take_room(&room, batch, 1);
  targets_read(chain, batch, current);
  if (settings->reflective) {
    propose_reflected(chain, batch, current, proposal, room);
  } else if (settings->log_scale) {
    draw_steps(chain, batch, 0, step);
    chain->exp(n, proposal, (Lanes[]){{step, 1}});
    for (int l = 0; l < n; l++) proposal[l] *= current[l];
  } else {
    draw_steps(chain, batch, 0, step);
    for (int l = 0; l < n; l++) proposal[l] = current[l] + step[l];
  }
  adapt_lanes(chain, batch, 0,
              metropolis_step(chain, batch, current, proposal,
                              settings->log_scale ? step : NULL, room));
}

// Each component in turn is multiplied by exp(step) and the whole renormalised.
// That is a symmetric move in log ratios, whose Jacobian is the product of the
// components.
void update_rw_dirichlet(Chain *chain, Batch *batch) {
  const int width = batch->class->width;
  double *room =
      lane_room(chain, batch, 2 * (size_t)width + 2 + METROPOLIS_ROOM);
  double *current = take_room(&room, batch, (size_t)width);
  double *proposal = take_room(&room, batch, (size_t)width);
  double *step = take_room(&room, batch, 1);
  double *log_jacobian = take_room(&room, batch, 1);
  targets_read(chain, batch, current);
  for (int k = 0; k < width; k++) {
    draw_steps(chain, batch, k * SCALE_TUNING_SIZE, step);
    for (int l = 0; l < batch->n; l++) {
      const double *from = current + (ptrdiff_t)l * width;
      double *to = proposal + (ptrdiff_t)l * width;
      double total = 0;
      for (int e = 0; e < width; e++) {
        to[e] = e == k ? from[e] * exp(step[l]) : from[e];
        total += to[e];
      }
      log_jacobian[l] = step[l] - width * log(total);
      for (int e = 0; e < width; e++) {
        to[e] /= total;
        // A component that underflowed could never grow again.
        if (to[e] == 0 && from[e] != 0) log_jacobian[l] = NAN;
      }
    }
    adapt_lanes(
        chain, batch, k * SCALE_TUNING_SIZE,
        metropolis_step(chain, batch, current, proposal, log_jacobian, room));
  }
}
