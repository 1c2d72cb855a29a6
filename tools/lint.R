# Lints all R code by the rules in .lintr. lithe must be installed, since that
# is where object_usage_linter looks up what other files define.

invisible(lapply(c("lithe", "lintr"), loadNamespace))

files <- list.files(
  c("R", "tests", "bench", "tools", "inst", "vignettes"), "[.](R|Rmd)$",
  recursive = TRUE, full.names = TRUE
)
found <- parallel::mclapply(files, lintr::lint, mc.cores = 2L)

for (lints in found) {
  if (inherits(lints, "try-error")) cat(lints) else lapply(lints, print)
}
cat(sprintf("%d lints in %d files\n", sum(lengths(found)), length(files)))
quit(status = as.integer(sum(lengths(found)) > 0L))
