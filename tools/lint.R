# Lints all R code by the rules in .lintr. lithe must be installed, since that
# is where object_usage_linter looks up what other files define.

invisible(loadNamespace("lithe"))

files <- list.files(
  c("R", "tests", "bench", "tools", "inst", "vignettes"), "[.](R|Rmd)$",
  recursive = TRUE, full.names = TRUE
)
found <- parallel::mclapply(files, lintr::lint, mc.cores = 2L)

for (lints in Filter(length, found)) print(lints)
cat(sprintf("%d lints in %d files\n", sum(lengths(found)), length(files)))
quit(status = as.integer(sum(lengths(found)) > 0L))
