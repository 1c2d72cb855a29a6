#include "math/distribution-calls.h"

#include <string.h>

static double call_density(const Distribution *distribution, Rng *rng,
                           const double *arg) {
  (void)rng;
  return distribution->log_density(arg[0], arg + 1);
}

static double call_cdf(const Distribution *distribution, Rng *rng,
                       const double *arg) {
  (void)rng;
  return distribution->cdf(arg[0], arg + 3, arg[1] != 0, arg[2] != 0);
}

static double call_quantile(const Distribution *distribution, Rng *rng,
                            const double *arg) {
  (void)rng;
  return distribution->quantile(arg[0], arg + 3, arg[1] != 0, arg[2] != 0);
}

static double call_mass(const Distribution *distribution, Rng *rng,
                        const double *arg) {
  (void)rng;
  return truncated_log_mass(distribution, arg[0], arg[1], arg + 2);
}

static double call_draw(const Distribution *distribution, Rng *rng,
                        const double *arg) {
  return distribution->draw(rng, arg);
}

static double call_truncated_draw(const Distribution *distribution, Rng *rng,
                                  const double *arg) {
  return truncated_draw(distribution, rng, arg[0], arg[1], arg + 2);
}

// A call named prefix + distribution takes `n_leading` operands and
// then the distribution's parameters.
typedef struct {
  const char *prefix;
  int n_leading;
  bool random, needs_cdf;
  DistributionFunction *call;
} Family;

static const Family families[] = {
    {"density:", 1, false, false, call_density},
    {"cdf:", 3, false, true, call_cdf},
    {"quantile:", 3, false, true, call_quantile},
    {"mass:", 2, false, false, call_mass},
    {"draw:", 0, true, false, call_draw},
    {"truncated_draw:", 2, true, false, call_truncated_draw}};

static const Family *find_family(const char *name) {
  for (size_t f = 0; f < sizeof families / sizeof *families; f++)
    if (strncmp(name, families[f].prefix, strlen(families[f].prefix)) == 0)
      return &families[f];
  return NULL;
}

bool distribution_call_find(const char *name, int arity,
                            DistributionCall *call) {
  const Family *family = find_family(name);
  if (!family) return false;
  const Distribution *distribution =
      distribution_find(name + strlen(family->prefix));
  *call = (DistributionCall){distribution, family->call, family->random};
  return distribution && (!family->needs_cdf || distribution->cdf) &&
         arity == family->n_leading + distribution->n_params;
}
