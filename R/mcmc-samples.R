# `mcmc$mvSamples`: the draws of one set of monitors, as they stood when read.

recorded_samples <- function(mcmc, set) {
  definition <- definition_of(mcmc$conf$model)
  monitors <- mcmc$conf[[numbered_field("monitors", set)]]
  names <- cached(cache_of(mcmc), paste0("columns", set), {
    cell_names(definition, parse_names(definition, monitors)$cells)
  })
  parts <- mcmc$draws[[set]]
  if (length(parts) != 1L) {
    parts <- list(do.call(rbind, c(list(matrix(0, 0L, length(names))), parts)))
    mcmc$draws[[set]] <- parts
  }
  extents <- same_names(monitors, function(name) {
    find_variable(definition, name)$extents
  })
  structure(
    list(draws = parts[[1L]], names = names, extents = extents),
    class = "lithe_samples"
  )
}

sample_columns <- function(samples, variable) {
  sizes <- vapply(samples$extents, prod, 0)
  place <- match(as_choice(variable, names(sizes)), names(sizes))
  seq.int(to = sum(sizes[seq_len(place)]), length.out = sizes[[place]])
}

#' @export
as.matrix.lithe_samples <- function(x, varNames, ...) {
  x <- unclass(x)
  draws <- x$draws
  dimnames(draws) <- list(NULL, x$names)
  if (missing(varNames)) {
    return(draws)
  }
  draws[, unlist(lapply(varNames, sample_columns, samples = x)), drop = FALSE]
}

#' @export
as.list.lithe_samples <- function(x, varNames, iterationAsLastIndex = FALSE,
                                  ...) {
  x <- unclass(x)
  if (missing(varNames)) varNames <- names(x$extents)
  same_names(varNames, function(variable) {
    draws <- x$draws[, sample_columns(x, variable), drop = FALSE]
    extents <- x$extents[[variable]]
    if (length(extents) == 0L) extents <- 1L
    if (as_flag(iterationAsLastIndex)) {
      array(t(draws), c(extents, nrow(draws)))
    } else {
      array(draws, c(nrow(draws), extents))
    }
  })
}

#' @export
`[.lithe_samples` <- function(x, variable, rows) {
  x <- unclass(x)
  columns <- sample_columns(x, variable)
  extents <- x$extents[[variable]]
  chosen <- if (missing(rows)) seq_len(nrow(x$draws)) else rows
  draws <- lapply(chosen, function(row) {
    structure(x$draws[row, columns], dim = if (length(extents) > 1L) extents)
  })
  if (!missing(rows) && length(rows) == 1L) draws[[1L]] else draws
}

#' @export
`[[.lithe_samples` <- function(x, i) if (is.numeric(i)) .subset2(x, i) else x[i]

#' @export
`$.lithe_samples` <- function(x, name) {
  switch(name,
    varNames = names(.subset2(x, "extents")),
    getSize = function() getsize(x),
    x[name]
  )
}

#' @export
print.lithe_samples <- function(x, ...) {
  cat("<", getsize(x), " draws of ", some_of(x$varNames, 20L), ">\n", sep = "")
  invisible(x)
}

#' Number of recorded draws
#'
#' @param container A [modelValues()], or an MCMC's `mvSamples` or `mvSamples2`.
#' @return A whole number.
#' @examples
#' mcmc <- buildMCMC(nimbleModel(nimbleCode(x ~ dnorm(0, 1))), print = FALSE)
#' mcmc$run(10)
#' getsize(mcmc$mvSamples)
#' @export
getsize <- function(container) {
  if (is_model_values(container)) {
    return(state_of(container)$n_rows)
  }
  if (!inherits(container, "lithe_samples")) {
    abort("argument", "`container` must be a modelValues or an MCMC's draws.")
  }
  nrow(.subset2(container, "draws"))
}

#' Summarise draws
#'
#' @param samples A numeric matrix with a row for each draw.
#' @param round A whole number of decimal places; by default, no rounding.
#' @return A matrix with a row for each column of `samples`, and the columns
#'   `Mean`, `Median`, `St.Dev.`, `95%CI_low` and `95%CI_upp`. The row for a
#'   column with missing values is `NA`.
#' @examples
#' samplesSummary(cbind(a = rnorm(100), b = rexp(100)), round = 2)
#' @export
samplesSummary <- function(samples, round) {
  samples <- as.matrix(samples)
  if (!is.numeric(samples)) {
    abort("argument", "`samples` must be a numeric matrix.")
  }
  summary <- t(vapply(seq_len(ncol(samples)), function(column) {
    x <- samples[, column]
    if (anyNA(x)) {
      return(rep(NA_real_, 5L))
    }
    points <- stats::quantile(x, c(0.5, 0.025, 0.975), names = FALSE)
    c(mean(x), points[[1L]], stats::sd(x), points[-1L])
  }, numeric(5L)))
  dimnames(summary) <- list(
    colnames(samples), c("Mean", "Median", "St.Dev.", "95%CI_low", "95%CI_upp")
  )
  if (missing(round)) summary else base::round(summary, as_count(round, 0L))
}
