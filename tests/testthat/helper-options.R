quietly <- function(code, ...) {
  withNimbleOptions(list(verbose = FALSE, MCMCprogressBar = FALSE, ...), code)
}
