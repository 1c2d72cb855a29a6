# The short cuts of inst/include/lithe/small.h, printed ahead of their calls.

# These round alike in a loop and in a vector kernel.
exact_operations <- c(
  "add", "sub", "mul", "div", "neg", "square", "sqrt", "abs"
)

# C that ends in `else`, or "". `r` names the call's registers. Code that
# `records` can use only those that move numbers, or that use its operations.
c_short_cut <- function(link, r, records) {
  # Only a link that is the same for every object can be printed.
  spec <- if (is.null(link$make)) link$spec
  if (identical(spec$kind, "map")) {
    return(c_small_map(spec, r))
  }
  is_named <- isTRUE(spec$kind %in% c("helper", "dense", "scalar"))
  is_allowed <- is_named &&
    (!records || spec$name %in% c("move", "subset", "assign", "t"))
  attempt <- if (is_allowed) c_attempt(spec, r)
  if (length(attempt) == 1L) sprintf("if (%s) {} else", attempt) else ""
}

c_attempt <- function(spec, r) {
  ranks <- spec$ranks[-1L]
  switch(spec$name,
    move = sprintf("small_move(%s, %s)", r[[1L]], r[[2L]]),
    sum = sprintf("small_sum(runtime, &%s, %s)", r[[1L]], r[[2L]]),
    "d:dbin" = sprintf(
      "runtime->in_model && %s != 0 && binomial_zero(&%s)", r[[3L]],
      toString(r[-3L])
    ),
    subset = sprintf(
      "small_read(%s, %s)", r[[1L]], c_line(spec$code, r[[2L]], r[-(1:2)])
    ),
    assign = sprintf(
      "small_write(%s, %s)", r[[2L]], c_line(spec$code, r[[1L]], r[-(1:2)])
    ),
    t = if (ranks == 2L) {
      sprintf("small_transpose(%s, %s)", r[[1L]], r[[3L]])
    },
    matmul = if (all(ranks > 0L)) {
      operands <- toString(rbind(r[3:4], ranks))
      sprintf("small_product(runtime, %s, %s)", r[[1L]], operands)
    }
  )
}

# The Line that the indices pick from `x`; NULL if they pick something else.
c_line <- function(code, x, indices) {
  kinds <- names(index_codes)[match(code[-1L], index_codes)]
  if (code[[1L]] != 0L) {
    return(NULL)
  }
  whole <- function(k) c("1", sprintf("%s->dim[%d]", x, k))
  operands <- switch(paste(kinds, collapse = " "),
    "range" = indices,
    "single all" = c(0L, indices, whole(1L)),
    "all single" = c(1L, indices, whole(0L)),
    "single range" = c(0L, indices),
    "range single" = c(1L, indices[c(3L, 1L, 2L)])
  )
  name <- if (length(kinds) == 1L) "vector_line" else "matrix_line"
  if (!is.null(operands)) sprintf("%s(%s, %s)", name, x, toString(operands))
}

c_small_map <- function(spec, r) {
  leaves <- seq_len(spec$n_leaves)
  is_array <- spec$code[leaves] == 1L
  rank <- unique(spec$ranks[is_array])
  if (!all(spec$names %in% exact_operations) || !isTRUE(rank <= 2L)) {
    return("")
  }
  arrays <- r[-1L][is_array]
  results <- sprintf("v%d", seq_along(spec$names))
  values <- c(paste0(r[-1L], ifelse(is_array, "->at[i]", "")), results)
  operands <- split(
    values[spec$code[-leaves] + 1L], rep(seq_along(results), spec$arities)
  )
  steps <- sprintf(
    "double %s; OP_%s(%s, %s, 0)", results, spec$names, results,
    vapply(operands, function(x) toString(c(x, "0")[1:2]), "")
  )
  conditions <- c(
    sprintf("small_same(%s, %s, %d)", arrays[[1L]], arrays[-1L], rank),
    sprintf("small_like(%s, %s, %d)", r[[1L]], arrays[[1L]], rank)
  )
  sprintf(
    "if (%s) for (int i = 0; i < %s->size; i++) { %s %s->at[i] = %s; } else",
    paste(conditions, collapse = " && "), r[[1L]], paste(steps, collapse = " "),
    r[[1L]], results[[length(results)]]
  )
}
