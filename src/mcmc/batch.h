// A batch: samplers of one class whose targets share no density. Each is a
// lane, and all lanes are evaluated in one pass.
#ifndef LITHE_MCMC_BATCH_H
#define LITHE_MCMC_BATCH_H

#include "mcmc/chain.h"
#include "vm/cursor.h"

// The instances of one declaration that depend on the batch.
typedef struct {
  ChainDeclaration *declaration;
  Program *program;
  Span span;
  Index lane;   // whose target each instance depends on
  int position; // of its first instance among all of the batch's
  Schedule first, again;
  size_t stash_start;
  // The part that unfinished lanes need; see batch_narrow().
  Cursor active;
  Index active_lane;
  bool whole; // nothing is left out of it
} Segment;

struct Batch {
  const SamplerClass *class;
  int n;
  int *sampler, *tuning; // by lane
  int *cell;             // `width` for each lane
  Span own;              // the targets' instances, by lane
  // Deterministic segments in order, then stochastic ones.
  Segment *segment;
  int n_computed, n_segments;
  int n_positions;
  size_t stash_size;
  // The cells that the deterministic segments write, and the lane of each.
  int n_written;
  Index written_cell, written_lane;
};

static inline double *lane_tuning(const Chain *chain, const Batch *batch,
                                  int lane) {
  return chain->tuning + batch->tuning[lane];
}

// Room for `per_lane` doubles for each lane, valid during one update.
static inline double *lane_room(Chain *chain, const Batch *batch,
                                size_t per_lane) {
  const size_t count = per_lane * ((size_t)batch->n + LANE_PADDING);
  if (count <= chain->lane_room.capacity) return chain->lane_room.at;
  return buffer_reserve(&chain->lane_room, chain->pool, count);
}

// Cuts the next `per_lane` doubles for each lane from lane_room().
static inline double *take_room(double **room, const Batch *batch,
                                size_t per_lane) {
  double *taken = *room;
  *room += per_lane * ((size_t)batch->n + LANE_PADDING);
  return taken;
}

// total[lane of each instance] += its value, for the cursor's block.
void add_by_lane(const Chain *chain, const Index *lane, const Cursor *cursor,
                 Value value, double *total);

// Metropolis: save, write the proposals to the targets, ask for the change in
// each lane's log density, put back the rejected targets, and settle.
void batch_save(Chain *chain, Batch *batch);
void batch_change(Chain *chain, Batch *batch, double *change);
void batch_settle(Chain *chain, Batch *batch, const double *accepted);

// Repeated evaluation: after a first pass, only the targets may move.
typedef enum { PASS_FIRST, PASS_AGAIN } Pass;

void batch_compute(Chain *chain, Batch *batch, Pass pass);
static inline Cursor *segment_open(Segment *segment, Pass pass) {
  return cursor_rewind(&segment->active,
                       pass == PASS_FIRST ? &segment->first : &segment->again);
}
// Each lane's log density, deterministic nodes recomputed first.
void batch_density(Chain *chain, Batch *batch, Pass pass, double *density);
// Until the next first pass, later ones may skip lanes that are not `wanted`.
void batch_narrow(Chain *chain, Batch *batch, const bool *wanted);
// Ends an update that left the stored densities behind.
void batch_conclude(Chain *chain, Batch *batch);

// Copies the outputs of the class's own program: `out[k]` gets output k, each
// lane's elements together.
void batch_own_outputs(Chain *chain, const Batch *batch, double *const *out);

#endif
