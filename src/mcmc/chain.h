// One Markov chain: its samplers, grouped into batches that update together.
#ifndef LITHE_MCMC_CHAIN_H
#define LITHE_MCMC_CHAIN_H

#include "ad/density.h"
#include "hmc/barker.h"
#include "hmc/nuts.h"
#include "mcmc/conjugacy.h"
#include "model/plan.h"

typedef struct Chain Chain;
typedef struct Batch Batch;
typedef struct Foothold Foothold;

typedef struct {
  bool adaptive, scale_only, log_scale, reflective, discrete;
  bool quick_start; // the user gave no scale or width, so tuning is lithe's
  int adapt_interval, tries, max_steps, max_contractions, n_categories;
  double adapt_exponent;
  Probe probe;
  double power;
  NutsSettings nuts;
  BarkerSettings barker;
} Settings;

// How a sampler reads the densities that depend on its targets.
typedef enum {
  READS_CHANGE,     // once for each proposal, against the stored densities
  READS_REPEATEDLY, // at many values of the targets
  READS_NOTHING,    // a guest, which evaluates the model for itself
  READS_GRADIENT,   // through a density of its own
  READS_STATISTICS  // through conjugate forms, leaving out the targets' own
} Reading;

typedef struct {
  const char *name;
  Reading reading;
  void (*update)(Chain *chain, Batch *batch);
} SamplerType;

// NULL if the name is unknown.
const SamplerType *sampler_type_find(const char *name);

// Samplers that differ only in their targets and their tuning.
typedef struct {
  const SamplerType *type;
  Settings settings;
  int width;        // cells in each target
  int max_lanes;    // in a batch
  Program *own;     // about the targets: prior parameters or bounds; or NULL
  Program **terms;  // by declaration, for READS_STATISTICS
  Density *density; // for READS_GRADIENT, where a class has one sampler
  Foothold *foothold;
  int n_samplers;
  const int *sampler; // each one's number in the configuration
  const int *cell;    // `width` for each
  const int *tuning;  // where each one's tuning starts
} SamplerClass;

Foothold *foothold_new(Pool *pool, const Density *density, int width);

// A declaration as samplers evaluate it.
typedef struct {
  // Stores a value, or outputs a log density. NULL where there is nothing to
  // do, because no density needs the value or its reader computes it in place.
  Program *program;
  double *log_density; // by instance
  bool stale;          // some of the log densities are out of date
  Span live;
} ChainDeclaration;

struct Chain {
  const Model *model;
  Pool *pool;
  const VectorHelpers *vector;
  Kernel *subtract, *multiply, *exp, *ilogit;
  ChainDeclaration *declaration;
  int n_programs;
  Program **program;
  const int *live; // by node: it is, or leads to, data or a sampler's target
  const double *frozen_store; // what the fixed terms were computed from
  uint64_t sweeps;            // by this chain, in any run
  int n_batches;
  Batch **batch;
  Plan predict;         // simulates the predictive nodes
  bool predict_is_live; // other samplers read some of them
  bool predict_is_monitored;
  Plan before_record; // brings what is monitored up to date
  Plan finish;        // brings all stored state up to date
  // Room that batches take turns in.
  Buffer lane_room, position_room, stash_room, saved_room, narrowed_room;
  Buffer matrix_room;
  // Owned by the caller, and set for each call.
  Machine machine;
  double *log_prob, *tuning;
  double *seconds; // by sampler, or NULL
  void **guest;    // by the number that stands in for a guest's tuning
  bool (*run_guest)(void *guest, Rng *rng); // false if it failed
  int failed_sampler; // one whose conjugate posterior was improper, or -1
};

// The cells that one set of monitors records, and where it puts them.
typedef struct {
  const int *cell; // of the store; or, complemented, of the log densities
  int n_cells;
  int thin;
  double *draws; // column-major
  int n_rows;
} Monitors;

enum { N_MONITOR_SETS = 2 };

typedef struct {
  uint64_t key;
  uint64_t earlier; // iterations before this run
  int burnin;
  Monitors monitors[N_MONITOR_SETS];
} Run;

// Both pools may be released once the last class has been added.
typedef struct Planner Planner;
Planner *planner_new(Chain *chain, Walk *walk, Pool *scratch, Pool *brief);

// Appends batches to the chain, which has room for one for each sampler. With
// `keep_order`, running them equals running the samplers in the order given.
void planner_add_class(Planner *planner, const SamplerClass *class,
                       bool keep_order);

// Takes note of the store as it now stands.
void chain_start(Chain *chain);
// Runs each sampler once, for a caller that may have changed any variable.
void chain_run_once(Chain *chain);
// Does iterations `from` + 1 to `to` of the run, and returns the last that it
// completed: a user's function may halt it.
int chain_advance(Chain *chain, const Run *run, int from, int to);
// Leaves the values and log densities as a full calculation would.
void chain_finish(Chain *chain, const Run *run, int done);

#endif
