# Matrix algebra, through the dense operations of model code.

dense_rank <- function(op, ranks) {
  matrices <- c(
    "matmul", "t", "chol", "inverse", "asRow", "asCol", "chol2inv", "expm",
    "eigen_vectors", "svd_u", "svd_v", "svd_u_thin", "svd_v_thin",
    "from_cholesky", "wish_draw", "invwish_draw"
  )
  vectors <- c(
    "cumsum", "eigen_values", "svd_d", "expAv", "PDinverse_logdet",
    "mnorm_draw", "mvt_draw", "dirichlet_draw", "multinomial_draw"
  )
  if (op %in% c("solve", "forwardsolve", "backsolve")) {
    return(max(ranks[[2L]], 1L))
  }
  if (op == "diag") {
    return(3L - ranks[[1L]])
  }
  2L * (op %in% matrices) + (op %in% vectors)
}

apply_dense_step <- function(cx, op, values) {
  ranks <- vapply(values, `[[`, 0L, "rank")
  if (any(ranks > 2L) && !op %in% c("sd", "var", "cumsum")) {
    reject(cx, "size", "Matrix algebra takes at most two dimensions.")
  }
  registers <- vapply(values, operand_register, 0L, cx = cx)
  type <- if (op == "t") values[[1L]]$type else "double"
  result <- new_array(cx, dense_rank(op, ranks), type)
  work <- cached(cx$memo, "work", new_array(cx, 1L))
  link <- fixed_link(
    cx,
    kind = "dense", name = op, ranks = c(result$rank, ranks)
  )
  n_numbers <- as.integer(result$rank == 0L)
  emit_call(cx, link, c(result$reg, work$reg, registers), n_numbers)
  result
}

# `wanted` is added to the call when only one field is read.
compile_decomposition <- function(cx, code) {
  parts <- decompositions[[head_name(code)]]
  wanted <- code$wanted %||% names(parts)
  code$wanted <- NULL
  is_eigen <- "values" %in% names(parts)
  arguments <- match_arguments(cx, if (is_eigen) nimEigen else nimSvd, code)
  vectors <- tolower(setup_value(cx, arguments$vectors %||% "full"))
  if (vectors == "none" || setup_value(cx, arguments$only.values %||% FALSE)) {
    wanted <- intersect(wanted, names(parts)[[1L]])
  }
  if (vectors == "thin") parts[-1L] <- paste0(parts[-1L], "_thin")
  x <- with_rank(cx, compile(cx, arguments$x), 2L)
  if (setup_value(cx, arguments$symmetric %||% FALSE)) {
    x <- helper_result(cx, "symmetrise", 2L, x$reg)
  }
  fields <- Map(function(op, name) {
    if (name %in% wanted) {
      return(apply_dense_step(cx, op, list(x)))
    }
    empty_of(cx, make_type("double", dense_rank(op, 2L)))
  }, parts, names(parts))
  c(list_type(fields), temporary = TRUE)
}
