# The R side of src/r/univariate.c. Vectors are recycled as in R.

apply_elementwise <- function(name, operands) {
  result <- .Call(C_apply_elementwise, name, as_operands(operands))
  if (is.null(result)) {
    abort(
      "unknown_function",
      "No operation `", name, "` takes ", length(operands), " operands."
    )
  }
  result
}

# In the order of `Function` in C.
distribution_functions <- c("density", "cdf", "quantile", "mass")

# `operands` holds the argument, or the two bounds of a mass, and then the
# distribution's `params`.
apply_distribution <- function(name, what, operands, log_p = FALSE,
                               lower_tail = TRUE) {
  as_flag(log_p, if (what == "density") "log" else "log.p")
  as_flag(lower_tail, "lower.tail")
  result <- .Call(
    C_apply_distribution, name, match(what, distribution_functions),
    as_operands(operands), lower_tail, log_p
  )
  if (is.null(result)) abort_unknown_distribution(name)
  result
}

# Draws from R's generator, or from the stream that the integer `key` names.
draw_distribution <- function(name, n, params = list(), bounds = NULL,
                              key = NULL) {
  if (!is.null(bounds)) bounds <- as_operands(bounds)
  result <- .Call(
    C_draw_distribution, name, as_draw_count(n), as_operands(params), bounds,
    key
  )
  if (is.null(result)) abort_unknown_distribution(name)
  result
}

abort_unknown_distribution <- function(name) {
  abort(
    "unknown_distribution",
    "No distribution `", name, "` takes these parameters."
  )
}

as_operands <- function(operands) {
  for (i in seq_along(operands)) {
    operand <- operands[[i]]
    if (!is.numeric(operand) && !is.logical(operand)) {
      label <- if (is.null(names(operands))) i else names(operands)[i]
      abort(
        "argument",
        "Argument `", label, "` must be numeric, not ", class(operand)[1], "."
      )
    }
  }
  lapply(operands, as.double)
}

# As in R's generators, a vector stands for its length.
as_draw_count <- function(n) {
  if (length(n) != 1) {
    return(length(n))
  }
  if (!is.numeric(n) || !isTRUE(n >= 0 && n < 2^52)) {
    abort("argument", "`n` must be a number of draws, 0 or more.")
  }
  n
}
