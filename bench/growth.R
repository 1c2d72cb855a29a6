# How lithe's set-up grows with the data: glmm with 100,000 observations and
# with a million, beside NIMBLE's set-up for the ten observations of pump.
# Usage: Rscript bench/growth.R

script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
here <- dirname(normalizePath(script))
measure <- source(file.path(here, "measure.R"))$value

# The run whose time is the median.
set_up <- function(engine, workload, scale, runs = 1L) {
  fits <- lapply(seq_len(runs), function(run) {
    measure(here, engine, workload, "none", scale)
  })
  fit <- fits[[order(vapply(fits, `[[`, 0, "setup_s"))[[(runs + 1L) %/% 2L]]]]
  data.frame(fit[c("engine", "workload", "scale", "setup_s", "peak_mb")])
}

small <- set_up("lithe", "glmm", 20, 5L)
large <- set_up("lithe", "glmm", 200, 5L)
peer <- if (nzchar(system.file(package = "nimble"))) set_up("nimble", "pump", 1)

print(rbind(small, large, peer), digits = 3L, row.names = FALSE)
cat(sprintf(
  "\nScale 200 takes %.1f times as long as scale 20.\n",
  large$setup_s / small$setup_s
))
if (is.null(peer)) {
  cat("NIMBLE is not installed.\n")
} else {
  cat(sprintf(
    "It takes %.3f of NIMBLE's time for pump.\n", large$setup_s / peer$setup_s
  ))
}
