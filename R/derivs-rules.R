# The programs that differentiate one entry of a tape. They come from the rules
# of model code, and src/ad/tape-rule.h describes their store.

# As MAP_BLOCK in src/routine/library.h.
rule_lanes <- 256L

# Called from C with a RuleKey. Where there is no derivative, the result is a
# string that says of what.
tape_rule <- function(name, key) {
  cached(method_cache, paste("tape rule", name, toString(key)), {
    active <- bitwAnd(key[[2L]], 2L^(seq_len(key[[1L]]) - 1L)) > 0L
    tryCatch(
      rule_programs(name, active, key[[3L]], matrix(key[-(1:3)], 3L)),
      lithe_error_derivative = function(error) operation_subject(name)
    )
  })
}

operation_subject <- function(name) {
  family <- if (grepl("^(draw|cdf|quantile):", name)) sub(":.*", "", name)
  subject <- quoted(sub(".*:", "", name))
  if (is.null(family)) subject else paste("The", family, "of", subject)
}

# `shapes` has a column of rank, rows and columns for each operand, and then one
# for the result.
rule_programs <- function(name, active, order, shapes) {
  n_ids <- ncol(shapes)
  lanes <- if (all(shapes[1L, ] == 0L)) rule_lanes else 1L
  sizes <- lanes * shapes[2L, ] * shapes[3L, ] + store_padding
  offsets <- as.integer(cumsum(sizes) - sizes)
  refs <- lapply(seq_len(n_ids), function(k) {
    axes <- seq_len(min(shapes[1L, k], 2L))
    list(
      name = name, variable = k - 1L, base = offsets[[k]] + seq_len(lanes) - 1L,
      extents = as.list(shapes[-1L, k][axes]),
      strides = c(1L, shapes[2L, k])[axes]
    )
  })
  where <- list(code = as.name(name))
  width <- as.integer(sum(sizes))
  level <- list(cells = width, ids = n_ids, active = c(active, TRUE))
  back <- adjoint_program(operation_program(name, refs, lanes), level, where)
  again <- if (order == 2L && !is.null(back)) {
    level <- list(
      cells = 2L * width, ids = 2L * n_ids, active = rep(level$active, 2L)
    )
    adjoint_program(back, level, where)
  }
  list(back = back, again = again, width = width, offsets = offsets)
}

# The program that stores, to the last of the `refs`, the result of the others.
operation_program <- function(name, refs, n) {
  graph <- new_graph(logical(length(refs)), NULL)
  graph$refs <- refs
  operands <- lapply(seq_len(length(refs) - 1L), function(k) {
    as.name(add_node(graph, "load", integer(), k))
  })
  value <- add_tree(graph, operation_tree(name, operands))
  graph_program(graph, n, add_node(graph, "store", value, length(refs)))
}

# A function of run code, in the operations of model code.
operation_tree <- function(name, operands) {
  x <- operands[[1L]]
  if (startsWith(name, "d:")) {
    op <- as.name(sub("^d", "density", name))
    density <- as.call(c(op, operands[-2L]))
    return(call("ifelse", operands[[2L]], density, call("exp", density)))
  }
  switch(name,
    log2 = call("div", call("log", x), log(2)),
    log10 = call("div", call("log", x), log(10)),
    round_to = call("round", x),
    as.call(c(as.name(sub("^lanes:", "", name)), operands))
  )
}
