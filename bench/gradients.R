# Gradients through a user's hidden Markov density beside NIMBLE's, which are
# those that nimbleHMC uses; and threads on a million observations.
# Usage: Rscript bench/gradients.R [hmm | threads]

script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
here <- dirname(normalizePath(script))
args <- commandArgs(trailingOnly = TRUE)

# The least of several batches' seconds for one call.
time_each <- function(f, calls) {
  min(replicate(7L, system.time(f(calls))[["elapsed"]])) / calls
}

repeated_gradient <- function(model) {
  density <- lithe::logDensity(model)
  function(calls) {
    for (i in seq_len(calls)) gradient <- density$gr(density$par)
    gradient
  }
}

# Prints the seconds for a gradient, and its length.
measure_hmm <- function(engine) {
  library(engine, character.only = TRUE)
  set.seed(1)
  work <- source(file.path(here, "gradients", "hmm.R"))$value
  f <- if (engine == "lithe") repeated_gradient(work$model) else work$peer()
  cat("measured", time_each(f, 300L), sqrt(sum(f(1L)^2)), "\n")
}

compare_hmm <- function() {
  figures <- vapply(c("lithe", "nimble"), function(engine) {
    output <- system2(
      file.path(R.home("bin"), "Rscript"), c(shQuote(script), engine),
      stdout = TRUE, stderr = FALSE
    )
    line <- grep("^measured", output, value = TRUE)
    scan(text = sub("measured", "", line), quiet = TRUE)
  }, c(seconds = 0, length = 0))
  print(figures)
  stopifnot(abs(diff(log(figures["length", ]))) < 1e-6)
  ratio <- figures[["seconds", "nimble"]] / figures[["seconds", "lithe"]]
  cat(sprintf("lithe is %.2f times as fast.\n", ratio))
}

compare_threads <- function() {
  set.seed(1)
  file <- file.path(here, "workloads", "glmm.R")
  work <- source(file, local = list2env(list(scale = 200)))$value
  model <- lithe::nimbleModel(work$code, work$constants, work$data, work$inits)
  seconds <- vapply(1:2, function(threads) {
    lithe::nimbleOptions(threads = threads)
    time_each(repeated_gradient(model), 40L)
  }, 0)
  cat(sprintf(
    "%.2f ms on one thread, %.2f ms on two: %.2f times as fast.\n",
    1000 * seconds[[1L]], 1000 * seconds[[2L]], seconds[[1L]] / seconds[[2L]]
  ))
}

if (any(args %in% c("lithe", "nimble"))) measure_hmm(args)
if (length(args) == 0L || args == "hmm") compare_hmm()
if (length(args) == 0L || args == "threads") compare_threads()
