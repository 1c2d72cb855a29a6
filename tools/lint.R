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
# A second definition would silently replace the first.
defined_twice <- function(pattern) {
  code <- unlist(lapply(Sys.glob(pattern), function(file) as.list(parse(file))))
  assignments <- Filter(function(x) is.call(x) && x[[1L]] == "<-", code)
  names <- vapply(assignments, function(x) deparse1(x[[2L]]), "")
  names[duplicated(names)]
}
twice <- unlist(lapply(c("R/*.R", "tests/testthat/helper-*.R"), defined_twice))
cat(sprintf("`%s` is defined twice\n", twice), sep = "")
found <- c(found, list(twice))

cat(sprintf("%d lints in %d files\n", sum(lengths(found)), length(files)))
quit(status = as.integer(sum(lengths(found)) > 0L))
