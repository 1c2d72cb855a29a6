# Installs those of lithe's imports, and of the packages named, that R lacks.
# Usage: Rscript tools/dependencies.R LIBRARY [PACKAGE ...]

imports <- function() {
  entries <- strsplit(read.dcf("DESCRIPTION", "Imports"), ",")[[1L]]
  trimws(sub("[(].*", "", entries))
}

absent <- function(packages) {
  Filter(function(name) !nzchar(system.file(package = name)), packages)
}

args <- commandArgs(trailingOnly = TRUE)
destination <- args[[1L]]
dir.create(destination, recursive = TRUE, showWarnings = FALSE)
.libPaths(c(destination, .libPaths()))

wanted <- absent(c(imports(), args[-1L]))
if (length(wanted) > 0L) {
  repositories <- getOption("repos")
  if (length(repositories) == 0L || "@CRAN@" %in% repositories) {
    chooseCRANmirror(ind = 1L, local.only = TRUE)
  }
  cores <- max(parallel::detectCores(), 1L, na.rm = TRUE)
  install.packages(wanted, lib = destination, Ncpus = cores)
}
# install.packages() only warns when it fails.
if (length(absent(wanted)) > 0L) {
  stop("could not install ", toString(absent(wanted)), call. = FALSE)
}
