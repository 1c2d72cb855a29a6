# `mcmc$mvSamples`: a modelValues that shows the draws of one set of monitors.
# The draws are kept by column, so its rows are filled only if code needs them.

recorded_samples <- function(mcmc, set) {
  field <- numbered_field("mvSamples", set)
  if (is.null(mcmc$samples[[field]])) {
    definition <- definition_of(mcmc$conf$model)
    monitors <- mcmc$conf[[numbered_field("monitors", set)]]
    sizes <- same_names(monitors, function(name) {
      find_variable(definition, name)$extents
    })
    state <- new_state(
      mcmc = mcmc, set = set, sizes = sizes, rows = numeric(), n_rows = 0L
    )
    samples <- new_handle(state, c("lithe_samples", "modelValuesBaseClass"))
    mcmc$samples <- c(mcmc$samples, stats::setNames(list(samples), field))
  }
  mcmc$samples[[field]]
}

is_samples <- function(x) inherits(x, "lithe_samples")

# The `draws` as one matrix, the `names` of its columns, and each variable's
# `extents`.
sample_table <- function(samples) {
  state <- state_of(samples)
  mcmc <- state$mcmc
  names <- cached(cache_of(state), "columns", {
    definition <- definition_of(mcmc$conf$model)
    monitors <- as.character(names(state$sizes))
    cell_names(definition, parse_names(definition, monitors)$cells)
  })
  parts <- mcmc$draws[[state$set]]
  if (length(parts) != 1L) {
    parts <- list(do.call(rbind, c(list(matrix(0, 0L, length(names))), parts)))
    mcmc$draws[[state$set]] <- parts
  }
  list(draws = parts[[1L]], names = names, extents = state$sizes)
}

refresh_samples <- function(samples) {
  state <- state_of(samples)
  if (!is.null(cache_of(state)$store)) {
    draws <- sample_table(samples)$draws
    set_row_count(samples, nrow(draws))
    if (length(draws) > 0L) .Call(C_write_cells, state$rows, 1L, c(t(draws)))
  }
}

resize_samples <- function(samples, k) {
  state <- state_of(samples)
  mcmc <- state$mcmc
  draws <- sample_table(samples)$draws
  rows <- match(seq_len(k), seq_len(nrow(draws)))
  mcmc$draws[[state$set]] <- list(draws[rows, , drop = FALSE])
  refresh_samples(samples)
}

sample_columns <- function(samples, variable) {
  sizes <- vapply(samples$extents, prod, 0)
  place <- match(as_choice(variable, names(sizes)), names(sizes))
  seq.int(to = sum(sizes[seq_len(place)]), length.out = sizes[[place]])
}

#' @export
as.matrix.lithe_samples <- function(x, varNames, ...) {
  x <- sample_table(x)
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
  x <- sample_table(x)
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
  x <- sample_table(x)
  columns <- sample_columns(x, variable)
  extents <- x$extents[[variable]]
  chosen <- if (missing(rows)) seq_len(nrow(x$draws)) else rows
  draws <- lapply(chosen, function(row) {
    structure(x$draws[row, columns], dim = if (length(extents) > 1L) extents)
  })
  if (!missing(rows) && length(rows) == 1L) draws[[1L]] else draws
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
  if (!is_model_values(container)) {
    abort("argument", "`container` must be a modelValues or an MCMC's draws.")
  }
  state <- state_of(container)
  if (!is_samples(container)) {
    return(state$n_rows)
  }
  sum(vapply(state$mcmc$draws[[state$set]], nrow, 0L))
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
