# Runs the tests against the installed package, and counts them.
# Usage: Rscript tools/test.R [FILTER]

filter <- commandArgs(trailingOnly = TRUE)[1L]
Sys.setenv(NOT_CRAN = "true")
options(testthat.summary.omit_dots = TRUE)

results <- testthat::test_dir(
  "tests/testthat",
  filter = if (!is.na(filter) && nzchar(filter)) filter,
  package = "lithe", load_package = "installed",
  reporter = testthat::SummaryReporter$new(show_praise = FALSE),
  stop_on_failure = FALSE
)

has_outcome <- function(classes) {
  vapply(results, function(test) {
    any(vapply(test$results, inherits, NA, classes))
  }, NA)
}
failed <- has_outcome(c("expectation_failure", "expectation_error"))
passed <- !failed & !has_outcome("expectation_skip")

cat(sprintf("%d passed, %d failed\n", sum(passed), sum(failed)))
quit(status = as.integer(any(failed) || !any(passed)))
