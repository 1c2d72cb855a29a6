# Runs engines side by side, and compares the first with each of the others and
# with the reference posteriors.
# Usage: Rscript bench/compare.R [ENGINE,...] [WORKLOAD,...] [SEED,...] [SCALE]

script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
here <- dirname(normalizePath(script))
measure <- source(file.path(here, "measure.R"))$value
reference <- read.delim(file.path(here, "reference.tsv"))

# gp spends its time in LAPACK, which is the same for every engine, and scr
# in a user's function.
left_out_of_mean <- c("gp", "scr")
greatest_z <- 5

# The largest distance from the reference, in Monte Carlo standard errors.
max_z <- function(fit) {
  known <- reference[reference$workload == fit$workload, ]
  if (fit$scale != 1 || nrow(known) == 0L) {
    return(NA)
  }
  got <- function(field) vapply(fit[[field]][known$parameter], as.numeric, 0)
  z <- function(field, error) {
    abs(got(field) - known[[field]]) / sqrt(got(error)^2 + known[[error]]^2)
  }
  max(z("mean", "mcse_mean"), z("sd", "mcse_sd"))
}

measure_workload <- function(workload, engines, seeds, scale) {
  columns <- c(
    "workload", "engine", "setup_s", "iter_us", "gradient_us", "min_ess",
    "ess_per_s", "peak_mb"
  )
  rows <- NULL
  for (engine in engines) {
    message(workload, ": ", engine)
    fit <- measure(here, engine, workload, seeds, scale)
    if (is.null(fit)) {
      message("  skipped: ", engine, " cannot fit it")
      if (is.null(rows)) break
    } else {
      rows <- rbind(rows, data.frame(fit[columns], max_z = max_z(fit)))
    }
  }
  rows
}

show_table <- function(table) {
  numbers <- vapply(table, is.numeric, NA)
  table[numbers] <- lapply(table[numbers], function(x) {
    formatC(signif(x, 3L), format = "fg", big.mark = ",")
  })
  print(table, row.names = FALSE)
}

show_ratios <- function(rows, first, peer) {
  theirs <- rows[rows$engine == peer, ]
  ours <- rows[rows$engine == first, ]
  ours <- ours[match(theirs$workload, ours$workload), ]
  ratios <- data.frame(
    workload = ours$workload,
    ess_per_s = ours$ess_per_s / theirs$ess_per_s,
    iteration = theirs$iter_us / ours$iter_us,
    gradient = theirs$gradient_us / ours$gradient_us,
    setup = theirs$setup_s / ours$setup_s
  )
  cat(sprintf("\nHow many times faster %s is than %s\n", first, peer))
  show_table(cbind(ratios, max_z = ours$max_z))
  counted <- ratios[!ratios$workload %in% left_out_of_mean, ]
  show_summary(counted, "ess_per_s")
  show_summary(counted, "iteration")
  show_summary(counted, "gradient")
  show_summary(ratios, "setup")
}

show_summary <- function(ratios, column) {
  x <- ratios[[column]]
  if (length(x) > 0L && !anyNA(x)) {
    cat(sprintf(
      "%s: geometric mean %.1f over %d workloads, lowest %.1f (%s)\n", column,
      exp(mean(log(x))), length(x), min(x), ratios$workload[[which.min(x)]]
    ))
  }
}

args <- c(engines = "lithe", workloads = "all", seeds = "1", scale = "1")
given <- commandArgs(trailingOnly = TRUE)
args[seq_along(given)] <- given
engines <- strsplit(args[["engines"]], ",")[[1L]]
workloads <- strsplit(args[["workloads"]], ",")[[1L]]
if (identical(workloads, "all")) {
  workloads <- sub("[.]R$", "", list.files(file.path(here, "workloads")))
}

rows <- do.call(rbind, lapply(
  workloads, measure_workload, engines, args[["seeds"]], args[["scale"]]
))
if (is.null(rows)) stop(engines[[1L]], " can fit none of these workloads")
show_table(rows)
for (peer in intersect(engines[-1L], rows$engine)) {
  show_ratios(rows, engines[[1L]], peer)
}
if (any(rows$max_z[rows$engine == engines[[1L]]] > greatest_z, na.rm = TRUE)) {
  stop(engines[[1L]], " disagrees with the reference")
}
