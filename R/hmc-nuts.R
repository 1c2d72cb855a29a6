#' The No-U-Turn sampler
#'
#' The `"NUTS"` sampler moves continuous nodes together along the gradient of
#' their log density. Bounded, Dirichlet, Wishart and LKJ nodes move on an
#' unconstrained scale. [buildHMC()] and [addHMC()] assign it.
#'
#' During a warm-up it adapts its step and its metric, which are then fixed. The
#' metric is fitted to draws and their gradients, as in nutpie (Seyboldt,
#' Carlson and Carpenter): a scale for each coordinate, and corrections along
#' those directions of strong correlation that repay their cost.
#'
#' A step is the two-stage one of Blanes, Casas and Sanz-Serna (2014). It takes
#' two gradients, and is two to three times as long as a leapfrog step.
#'
#' @section Control options:
#' * `warmupMode`, `warmup`: the length of the warm-up, set when a run resets.
#'   `"default"` takes `nburnin`, or half of `niter` if that is 0; `"burnin"`
#'   takes `nburnin`; `"fraction"` takes `warmup * niter`; `"iterations"` takes
#'   `warmup`. Only `nburnin` decides which draws are discarded. Inside a user's
#'   sampler, any mode but the last takes 1,000 iterations.
#' * `delta` (0.8): the acceptance probability to aim for. Raising it shortens
#'   the step, which may remove divergences.
#' * `maxTreeDepth` (10): the most doublings of a trajectory, up to 20.
#' * `deltaMax` (1000): the error in energy that counts as a divergence.
#' * `epsilon`, `M`: the first step, and the first diagonal of the mass matrix.
#'   Both are found from the model by default.
#' * `adaptive`, `adaptEpsilon`, `adaptM` (all `TRUE`): adapt at all; adapt the
#'   step; adapt the metric.
#' * `maxRank` (32): the most directions to correct; 0 keeps the metric
#'   diagonal. This option is lithe's own.
#' * `initializeEpsilon` (`TRUE`): search for a step after each new metric.
#' * `gamma` (0.05), `t0` (10), `kappa` (0.75): the constants of dual averaging
#'   (Hoffman and Gelman, 2014).
#' * `initBuffer` (75): the opening iterations, which refit the scales after
#'   every ten. `adaptWindow` (25): the next window; later ones double.
#'   `termBuffer` (50): the closing iterations, which adapt only the step, and
#'   are at least an eighth of the warm-up. A short warm-up shrinks all three.
#' * `messages` (`TRUE`): after a run, note any divergences and trajectories
#'   that were cut short.
#'
#' @section Diagnostics:
#' `mcmc$samplerFunctions[[i]]` has these, since the last reset:
#'
#' * `numDivergences`, `numTimesMaxTreeDepth`, and `treeDepths`, the number of
#'   trajectories of each depth from 1. None counts the warm-up.
#' * `numGradients`: the gradients in all trajectories, warm-up included.
#' * `nwarmup`; the step `epsilon`; the metric's diagonal part `M` and `rank`.
#' @name NUTS
#' @aliases nuts HMC hmc
NULL

most_tree_depth <- 20L

# A sampler's tuning is its position, then these, as in src/hmc/nuts.h.
nuts_fields <- c(
  "epsilon", "nwarmup", "iterations", "rank", "numGradients", "numDivergences",
  "numTimesMaxTreeDepth", rep("treeDepths", most_tree_depth),
  rep("averaging", 4L)
)

nuts_places <- function(start, size, fields) {
  start + size + which(nuts_fields %in% fields)
}

check_nuts_control <- function(control) {
  flags <- c(
    "messages", "adaptive", "adaptEpsilon", "adaptM", "initializeEpsilon"
  )
  control <- check_options(control, flags, as_flag)
  control <- check_options(control, c("gamma", "deltaMax"), as_positive)
  control <- check_options(control, c("delta", "kappa"), as_fraction)
  control <- check_options(control, "maxTreeDepth", as_count)
  control <- check_options(control, "adaptWindow", as_count, least = 2L)
  counts <- c("initBuffer", "termBuffer", "maxRank")
  control <- check_options(control, counts, as_count, least = 0L)
  for (name in c("epsilon", "t0")) {
    if (!is_number(control[[name]]) || control[[name]] != 0) {
      as_positive(control[[name]], name)
    }
  }
  if (control$maxTreeDepth > most_tree_depth) {
    abort("argument", "`maxTreeDepth` cannot exceed ", most_tree_depth, ".")
  }
  warmup_length(control, 0L, 0L)
  control
}

warmup_length <- function(control, niter, nburnin) {
  modes <- c("default", "burnin", "fraction", "iterations")
  warmup <- control[["warmup"]]
  length <- switch(as_choice(control$warmupMode, modes, "warmupMode"),
    default = if (nburnin > 0L) nburnin else niter %/% 2L,
    burnin = nburnin,
    iterations = as_count(warmup, 0L),
    fraction = {
      is_whole <- is_number(warmup) && warmup %in% 0:1
      floor(niter * if (is_whole) warmup else as_fraction(warmup, "warmup"))
    }
  )
  length * control$adaptive
}

# Fitting directions costs the cube of the lesser of `size` and twice the draws
# that are kept. Those must also fit in memory.
nuts_settings <- function(control, size) {
  kept <- min(200L, 2^22 %/% size)
  adapts <- control$adaptive && control$adaptM
  rank <- if (adapts && kept >= 30L && size > 1L) {
    min(control$maxRank, size, kept)
  } else {
    0L
  }
  list(
    max_rank = rank, n_kept = if (rank > 0L) kept else 0L,
    has_metric = !is.null(control[["M"]])
  )
}

nuts_tuning <- function(control, size) {
  room <- nuts_settings(control, size)
  fields <- numeric(length(nuts_fields))
  fields[nuts_fields == "epsilon"] <- control$epsilon + (control$epsilon == 0)
  fields[nuts_fields == "nwarmup"] <- if (control$warmupMode == "fraction") {
    1000 * control$adaptive
  } else {
    warmup_length(control, 1000L, 1000L)
  }
  c(
    numeric(size), fields, 1 / as_diagonal(control[["M"]] %||% 1, size, "M"),
    numeric(room$max_rank * (size + 1) + size * (4 + 2 * room$n_kept))
  )
}

nuts_type <- list(
  control = list(
    messages = TRUE, epsilon = 0, gamma = 0.05, t0 = 10, kappa = 0.75,
    delta = 0.8, deltaMax = 1000, M = NULL, warmupMode = "default",
    warmup = NULL, maxTreeDepth = 10L, adaptWindow = 25L, initBuffer = 75L,
    termBuffer = 50L, adaptive = TRUE, adaptEpsilon = TRUE, adaptM = TRUE,
    initializeEpsilon = TRUE, maxRank = 32L
  ),
  values = "continuous", gradient = check_nuts_control,
  settings = nuts_settings, tuning = nuts_tuning
)

show_nuts <- function(tuning, start, size) {
  fields <- setdiff(nuts_fields, c("iterations", "averaging"))
  shown <- lapply(stats::setNames(nm = fields), function(field) {
    tuning[nuts_places(start, size, field)]
  })
  depths <- shown$treeDepths
  shown$treeDepths <- depths[seq_len(max(0L, which(depths > 0)))]
  variances <- tuning[start + size + length(nuts_fields) + seq_len(size)]
  c(shown, list(M = 1 / variances))
}

nuts_densities <- function(chain) {
  Filter(function(density) density$type == "NUTS", chain$densities)
}

nuts_control <- function(conf, row) {
  complete_control("NUTS", control_of(conf, conf$samplers, row))
}

plan_warmups <- function(conf, chain, tuning, niter, nburnin) {
  for (nuts in nuts_densities(chain)) {
    tuning[nuts_places(nuts$start, nuts$spec$size, "nwarmup")] <-
      warmup_length(nuts_control(conf, nuts$row), niter, nburnin)
  }
  tuning
}

# For each NUTS sampler, its `row` and its counts so far.
count_troubles <- function(chain, tuning) {
  lapply(nuts_densities(chain), function(nuts) {
    count <- function(field) {
      sum(tuning[nuts_places(nuts$start, nuts$spec$size, field)])
    }
    c(
      row = nuts$row, all = count("treeDepths"),
      divergent = count("numDivergences"), cut = count("numTimesMaxTreeDepth")
    )
  })
}

report_troubles <- function(conf, after, before) {
  for (k in seq_along(after)) {
    row <- after[[k]][["row"]]
    added <- after[[k]] - before[[k]]
    control <- nuts_control(conf, row)
    tell <- function(kind, ...) {
      if (added[[kind]] == 0 || !control$messages) {
        return()
      }
      rows <- take_rows(conf$samplers, row)
      targets <- row_targets(definition_of(conf$model), rows)[[1L]]
      counts <- sprintf("%.0f of %.0f", added[[kind]], max(added))
      note(
        "NUTS on ", some_of(quoted(targets), 3L), ": ", counts,
        " trajectories after warm-up ", ...
      )
    }
    tell(
      "divergent", "diverged, so the draws may be biased. Raise `delta` from ",
      control$delta, ", or reparameterise the model."
    )
    tell(
      "cut", "were cut short, which slows mixing. Raise `maxTreeDepth` from ",
      control$maxTreeDepth, ", or reparameterise the model."
    )
  }
}
