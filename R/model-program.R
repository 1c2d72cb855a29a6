# Trees to the straight-line programs that src/r/spec.c reads.

# The program that outputs the `trees` over a declaration's instances; with
# `store`, it writes its one tree to the declaration's own cells instead.
emit_program <- function(declaration, trees, store = FALSE) {
  op <- character()
  args <- list()
  detail <- numeric()
  used_refs <- integer()
  seen <- new.env(parent = emptyenv())

  # Equal instructions are emitted once.
  add <- function(name, operands, extra = 0) {
    key <- paste(c(name, sprintf("%a", extra), operands), collapse = " ")
    if (is.null(seen[[key]])) {
      seen[[key]] <- length(op)
      op <<- c(op, name)
      args <<- c(args, list(operands))
      detail <<- c(detail, extra)
    }
    seen[[key]]
  }
  ref_position <- function(k) {
    if (!k %in% used_refs) used_refs <<- c(used_refs, k)
    match(k, used_refs) - 1
  }
  visit <- function(tree) {
    if (!is.call(tree)) {
      return(add("literal", integer(), tree))
    }
    parts <- as.list(fuse_multiply(tree))
    name <- as.character(parts[[1L]])
    if (name != "load") {
      return(add(name, vapply(parts[-1L], visit, 0L, USE.NAMES = FALSE)))
    }
    indices <- vapply(parts[-(1:2)], visit, 0L, USE.NAMES = FALSE)
    add(name, indices, ref_position(parts[[2L]]))
  }

  outputs <- vapply(trees, visit, 0L, USE.NAMES = FALSE)
  if (store) add("store", outputs, ref_position(1L))
  list(
    n = declaration$n, refs = declaration$refs[used_refs], op = op, args = args,
    detail = detail, outputs = if (store) integer() else outputs
  )
}

# One pass instead of two. The result is still rounded twice, as in R.
fuse_multiply <- function(tree) {
  if (!identical(tree[[1L]], quote(add))) {
    return(tree)
  }
  for (side in 3:2) {
    product <- tree[[side]]
    if (is_call_to(product, "mul")) {
      return(call("muladd", product[[2L]], product[[3L]], tree[[5L - side]]))
    }
  }
  tree
}

# What `calculate` runs: a log density, or the storing of a value.
calculation_program <- function(declaration) {
  if (declaration$stochastic) {
    emit_program(declaration, list(density_tree(declaration)))
  } else {
    emit_program(declaration, list(declaration$value), store = TRUE)
  }
}

# A line for each instruction, for people to read.
format_program <- function(program) {
  operands <- vapply(program$args, function(x) toString(sprintf("%%%d", x)), "")
  has_ref <- program$op %in% c("load", "store")
  subject <- ifelse(program$op == "literal", paste0(" ", program$detail), "")
  subject[has_ref] <- vapply(
    program$refs[program$detail[has_ref] + 1],
    function(ref) paste0(" ", ref$name), ""
  )
  position <- seq_along(program$op) - 1L
  trimws(sprintf("%%%d = %s%s %s", position, program$op, subject, operands))
}

# Replaces each load, innermost first, with `replace(load)`.
map_loads <- function(tree, replace) {
  if (!is.call(tree)) {
    return(tree)
  }
  tree <- as.call(c(tree[[1L]], lapply(as.list(tree)[-1L], map_loads, replace)))
  if (is_call_to(tree, "load")) replace(tree) else tree
}

map_declaration_loads <- function(declaration, replace) {
  if (!declaration$stochastic) {
    declaration$value <- map_loads(declaration$value, replace)
    return(declaration)
  }
  declaration$given <- lapply(declaration$given, map_loads, replace)
  if (!is.null(declaration$truncation)) {
    declaration$truncation <- lapply(declaration$truncation, map_loads, replace)
  }
  declaration
}

# The references whose values, not just sizes, a tree reads.
refs_in <- function(tree) {
  if (!is.call(tree) || is_call_to(tree, c("length", "nrow", "ncol"))) {
    return(integer())
  }
  inner <- unlist(lapply(as.list(tree)[-1L], refs_in))
  if (is_call_to(tree, "load")) c(tree[[2L]], inner) else inner
}

# Whether the tree reads only constants and the variables flagged as `fixed`.
reads_only <- function(tree, declaration, fixed = logical()) {
  ids <- vapply(declaration$refs[refs_in(tree)], `[[`, 0L, "variable")
  all(ids %in% (c(0L, which(fixed)) - 1L))
}

# The tree's value at one `instance`, or its first element by instance.
evaluate_tree <- function(definition, values, declaration, tree,
                          instance = NULL) {
  if (is.numeric(tree)) {
    return(tree)
  }
  program <- emit_program(declaration, list(tree))
  .Call(C_evaluate, definition$engine, values, program, instance)
}
