// Functions of numbers. Where base R has the function, a call from R gives R's
// result to the last bit; inside a model or a chain, speed comes first.
#include <Rmath.h>
#include <math.h>
#include <string.h>

#include "math/special.h"
#include "routine/library.h"

static double r_power(const double *arg) {
  return R_pow(arg[0], arg[1]);
}
static double r_round(const double *arg) {
  return fround(arg[0], arg[1]);
}

static double r_log2(const double *arg) {
  return log2(arg[0]);
}
static double r_log10(const double *arg) {
  return log10(arg[0]);
}

// Rmath may warn, and so jump, outside these ranges.
static double r_lgamma(const double *arg) {
  return arg[0] > 0 && arg[0] < 1e300 ? lgammafn(arg[0]) : log_gamma(arg[0]);
}

static double r_lfactorial(const double *arg) {
  return r_lgamma(&(double){arg[0] + 1});
}

// `arg` is x, the flag for a log, and then the parameters of lithe's table.
#define DEFINE_DENSITY(name, call)                                             \
  static double r_##name(const double *arg) {                                  \
    const double x = arg[0], *p = arg + 2;                                     \
    const int as_log = arg[1] != 0;                                            \
    return call;                                                               \
  }

DEFINE_DENSITY(beta, dbeta(x, p[0], p[1], as_log))
DEFINE_DENSITY(binomial, dbinom(x, p[0], p[1], as_log))
DEFINE_DENSITY(chi_square, dchisq(x, p[0], as_log))
DEFINE_DENSITY(exponential, dexp(x, 1 / p[0], as_log))
DEFINE_DENSITY(gamma, dgamma(x, p[0], p[1], as_log))
DEFINE_DENSITY(logistic, dlogis(x, p[0], p[1], as_log))
DEFINE_DENSITY(lognormal, dlnorm(x, p[0], p[1], as_log))
DEFINE_DENSITY(negative_binomial, dnbinom(x, p[0], p[1], as_log))
DEFINE_DENSITY(normal, dnorm(x, p[0], p[1], as_log))
DEFINE_DENSITY(poisson, dpois(x, p[0], as_log))
DEFINE_DENSITY(uniform, dunif(x, p[0], p[1], as_log))
DEFINE_DENSITY(weibull, dweibull(x, p[0], p[1], as_log))

typedef double Scalar(const double *arg);

static Scalar *find_in_rmath(const char *name) {
  static const struct {
    const char *name;
    Scalar *function;
  } table[] = {{"pow", r_power},           {"round_to", r_round},
               {"log2", r_log2},           {"log10", r_log10},
               {"lgamma", r_lgamma},       {"lfactorial", r_lfactorial},
               {"d:dbeta", r_beta},        {"d:dbin", r_binomial},
               {"d:dchisq", r_chi_square}, {"d:dexp", r_exponential},
               {"d:dgamma", r_gamma},      {"d:dlogis", r_logistic},
               {"d:dlnorm", r_lognormal},  {"d:dnegbin", r_negative_binomial},
               {"d:dnorm", r_normal},      {"d:dpois", r_poisson},
               {"d:dunif", r_uniform},     {"d:dweib", r_weibull}};
  for (size_t i = 0; i < sizeof table / sizeof *table; i++)
    if (strcmp(name, table[i].name) == 0) return table[i].function;
  return NULL;
}

// Slots are as wide as doubles, so the operands lie side by side.
static bool run_plain(Callee *self, Runtime *runtime, Slot *io) {
  (void)runtime;
  io[0].real = ((ScalarFunction *)self)->scalar(&io[1].real);
  return true;
}

// lithe's own R functions use the kernel, whose rounding is its own.
static bool run_kernel(Callee *self, Runtime *runtime, Slot *io) {
  (void)runtime;
  double out[LANE_PADDING];
  ((ScalarFunction *)self)->kernel(1, out, (Lanes[]){{&io[1].real, 0}});
  io[0].real = out[0];
  return true;
}

static bool run_density(Callee *self, Runtime *runtime, Slot *io) {
  const ScalarFunction *function = (ScalarFunction *)self;
  const Distribution *distribution = function->distribution.distribution;
  const Session *session = session_of(runtime);
  const double x = io[1].real;
  if (!session->runtime.in_model && session->rng->from_r && function->scalar &&
      (!distribution->discrete || x == floor(x)))
    return run_plain(self, runtime, io);
  const double density = distribution->log_density(x, &io[3].real);
  io[0].real = io[2].real != 0 ? density : exp(density);
  return true;
}

static bool run_distribution(Callee *self, Runtime *runtime, Slot *io) {
  const DistributionCall *call = &((ScalarFunction *)self)->distribution;
  io[0].real =
      call->function(call->distribution,
                     call->random ? session_rng(runtime) : NULL, &io[1].real);
  return true;
}

// Simulations spend most of their time here, so the usual case goes straight.
static bool run_normal_draw(Callee *self, Runtime *runtime, Slot *io) {
  const double mean = io[1].real, sd = io[2].real;
  if (!(sd > 0 && isfinite(mean + sd)))
    return run_distribution(self, runtime, io);
  io[0].real = mean + sd * rng_normal(session_rng(runtime));
  return true;
}

static bool resolve(ScalarFunction *function, const char *name) {
  const bool by_kernel = strncmp(name, "lanes:", 6) == 0;
  const ElementwiseOp *op = elementwise_find(by_kernel ? name + 6 : name);
  function->scalar = find_in_rmath(name);
  function->callee.run = by_kernel ? run_kernel : run_plain;
  if (strncmp(name, "d:", 2) == 0) {
    function->callee.run = run_density;
    function->distribution.distribution = distribution_find(name + 2);
    return function->distribution.distribution != NULL;
  }
  if (function->scalar) return true;
  if (op) {
    function->kernel = op->kernel;
    function->scalar = op->scalar;
    return op->arity == function->arity;
  }
  function->callee.run =
      strcmp(name, "draw:dnorm") == 0 ? run_normal_draw : run_distribution;
  return distribution_call_find(name, function->arity, &function->distribution);
}

ScalarFunction *scalar_function_new(const char *name, int arity, Pool *pool) {
  ScalarFunction *function = POOL_NEW(pool, ScalarFunction, 1);
  function->arity = arity;
  return arity <= MAX_OPERANDS && resolve(function, name) ? function : NULL;
}
