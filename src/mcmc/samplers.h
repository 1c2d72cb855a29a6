// The built-in samplers. Each updates every lane of a batch once.
#ifndef LITHE_MCMC_SAMPLERS_H
#define LITHE_MCMC_SAMPLERS_H

#include "mcmc/batch.h"

void update_rw(Chain *chain, Batch *batch);
void update_rw_block(Chain *chain, Batch *batch);
void update_rw_dirichlet(Chain *chain, Batch *batch);
void update_binary(Chain *chain, Batch *batch);
void update_slice(Chain *chain, Batch *batch);
void update_categorical(Chain *chain, Batch *batch);
void update_nuts(Chain *chain, Batch *batch);
void update_barker(Chain *chain, Batch *batch);
void update_conjugate_normal(Chain *chain, Batch *batch);
void update_conjugate_mnormal(Chain *chain, Batch *batch);
void update_conjugate_gamma(Chain *chain, Batch *batch);
void update_conjugate_beta(Chain *chain, Batch *batch);
void update_conjugate_dirichlet(Chain *chain, Batch *batch);
void update_conjugate_wishart(Chain *chain, Batch *batch);

// Takes note of the store as it stands at the start of a run.
void start_gradient_sampler(Chain *chain, const Batch *batch);

// Copies every target's cells, each lane's together.
void targets_read(const Chain *chain, const Batch *batch, double *values);
void targets_write(Chain *chain, const Batch *batch, const double *values);

// Writes a conjugate draw to one lane's target; or, if the draw failed, writes
// back `former` and notes the failure.
void target_write_draw(Chain *chain, const Batch *batch, int lane,
                       const double *draw, const double *former);

#endif
