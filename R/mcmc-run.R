# One run of one chain. C works in slices of time, between which all state is
# whole, so that R can show progress and take an interrupt.

slice_seconds <- 0.05

run_mcmc <- function(.state, niter, reset = TRUE, resetMV = FALSE, time = FALSE,
                     progressBar = TRUE, nburnin = 0, thin = -1, thin2 = -1,
                     resetWAIC = TRUE, initializeModel = TRUE, chain = 1) {
  mcmc <- .state
  niter <- as_count(niter, 0L)
  nburnin <- as_count(nburnin, 0L)
  if (nburnin > niter) abort("argument", "`nburnin` cannot exceed `niter`.")
  thins <- c(
    as_thin(thin, mcmc$conf$thin, "thin"),
    as_thin(thin2, mcmc$conf$thin2, "thin2")
  )
  reset <- as_flag(reset) || is.null(mcmc$stream)
  keep_draws <- !reset && !as_flag(resetMV)
  time <- as_flag(time)
  show <- as_flag(progressBar) && isTRUE(getNimbleOption("MCMCprogressBar"))

  number <- as_count(chain)
  chain <- chain_of(mcmc)
  model <- mcmc$conf$model
  if (reset || !identical(mcmc$writes, model$writes)) {
    if (as_flag(initializeModel)) {
      initialize_model(model, chain$live, chain$changing)
    } else {
      calculate_all(model)
    }
  }
  if (reset) {
    check_gradients(model, chain)
    collect_garbage(definition_of(model))
    tell_guests(mcmc, "reset")
    tell_guests(mcmc, "before_chain", niter, nburnin, number)
  }
  save_model(mcmc)
  run <- c(
    starting_state(mcmc, chain, reset, time),
    list(
      values = model$values, log_prob = model$log_prob, burnin = nburnin,
      progress = integer(3L), guests = guest_routines(mcmc),
      monitors = Map(empty_draws, chain$monitors, thins, niter - nburnin)
    )
  )
  if (reset || is.null(mcmc$tuning)) {
    run$tuning <- plan_warmups(mcmc$conf, chain, run$tuning, niter, nburnin)
  }
  troubles <- count_troubles(chain, run$tuning)
  on.exit(suspendInterrupts(finish_run(mcmc, chain, run, keep_draws)))
  advance_run(chain, run, niter, if (show) progress_bar(niter))
  tell_guests(mcmc, "after_chain")
  report_troubles(mcmc$conf, count_troubles(chain, run$tuning), troubles)
  invisible()
}

# -1 stands for the configuration's.
as_thin <- function(thin, configured, name) {
  if (is_number(thin) && thin == -1) configured else as_count(thin, 1L, name)
}

starting_state <- function(mcmc, chain, reset, time) {
  tuning <- if (!reset) mcmc$tuning
  stream <- if (reset) .Call(C_stream_new, floor(stats::runif(2L) * 2^32))
  seconds <- if (!reset) mcmc$seconds
  n <- count_rows(mcmc$conf$samplers)
  if (!is.null(tuning) && length(tuning) != length(chain$tuning$values)) {
    abort("format", "The saved MCMC is damaged: its tuning does not fit.")
  }
  if (length(seconds) != n) seconds <- if (time) numeric(n)
  list(
    tuning = private_copy(tuning %||% chain$tuning$values),
    stream = stream %||% private_copy(mcmc$stream),
    seconds = if (time) private_copy(seconds),
    earlier = if (reset) 0 else mcmc$iterations
  )
}

empty_draws <- function(cells, thin, iterations) {
  list(
    cells = c_cells(cells), thin = thin,
    draws = matrix(NA_real_, iterations %/% thin, length(cells))
  )
}

advance_run <- function(chain, run, niter, report) {
  done <- 0
  step <- 1
  while (done < niter) {
    done <- min(done + step, niter)
    start <- proc.time()[[3L]]
    .Call(C_chain_advance, chain$pointer, run, as.integer(done))
    seconds <- proc.time()[[3L]] - start
    step <- ceiling(step * min(8, slice_seconds / max(seconds, 0)))
    if (!is.null(report)) report(done)
    # R looks for interrupts only every thousand or so calls, unless it sleeps.
    if (done < niter) Sys.sleep(0)
  }
}

# A function that takes the iterations done. Short runs show nothing.
progress_bar <- function(total) {
  start <- proc.time()[[3L]]
  bar <- NULL
  function(done) {
    if (is.null(bar) && done < total && proc.time()[[3L]] - start > 1) {
      bar <<- utils::txtProgressBar(
        0, total,
        width = 50, style = 3, file = stderr()
      )
    }
    if (is.null(bar)) {
      return(invisible())
    }
    utils::setTxtProgressBar(bar, done)
    if (done == total) close(bar)
  }
}

finish_run <- function(mcmc, chain, run, keep_draws) {
  model <- mcmc$conf$model
  done <- run$progress[[1L]]
  was_halted <- run$progress[[3L]] > 0L
  if (was_halted) restore_model(mcmc)
  model$writes <- model$writes + 1
  # After a fault, the next run calculates the model afresh.
  mcmc$writes <- if (!was_halted) model$writes
  mcmc$iterations <- run$earlier + done
  mcmc$tuning <- run$tuning
  mcmc$stream <- run$stream
  mcmc$seconds <- run$seconds
  for (set in 1:2) {
    monitors <- run$monitors[[set]]
    n <- max(done - run$burnin, 0L) %/% monitors$thin
    draws <- monitors$draws
    if (n < nrow(draws)) draws <- draws[seq_len(n), , drop = FALSE]
    if (!keep_draws) mcmc$draws[[set]] <- list()
    mcmc$draws[[set]][[length(mcmc$draws[[set]]) + 1L]] <- draws
  }
  lapply(mcmc$samples, refresh_samples)
  .Call(C_chain_finish, chain$pointer, run)
  save_model(mcmc)
  failed <- run$progress[[2L]]
  if (failed > 0L) {
    definition <- definition_of(model)
    node <- definition$owner[[mcmc$conf$samplers$cell[[failed]]]]
    warn(
      "improper", quoted(node_names(definition, node)), " kept its value at ",
      "some iterations, because its conditional distribution was improper.",
      where = describe_node(definition, node)
    )
  }
}
