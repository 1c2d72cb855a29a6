# A function that calls run.R in a new process on one thread. It returns the
# result as a list, or NULL if the engine cannot fit the workload.
function(folder, engine, workload, seeds, scale) {
  output <- system2(
    file.path(R.home("bin"), "Rscript"),
    c(shQuote(file.path(folder, "run.R")), engine, workload, seeds, scale),
    env = c("OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1"), stdout = TRUE
  )
  if (!is.null(attr(output, "status"))) stop(engine, " failed on ", workload)
  json <- grep("^[{]", output, value = TRUE)
  if (length(json) > 0L) {
    lapply(jsonlite::fromJSON(json), function(x) if (is.null(x)) NA else x)
  }
}
