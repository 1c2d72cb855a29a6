# Trees to the straight-line programs that src/r/spec.c reads.

# `combine(node, results)` for every node of a tree, operands first and from the
# left. `open(node)` gives the node to use in its place. It does not recurse,
# since a long sum is a deep tree.
fold_tree <- function(tree, combine, open = identity) {
  pending <- list(tree)
  nodes <- list()
  top <- 1L
  while (top > 0L) {
    node <- open(pending[[top]])
    nodes[length(nodes) + 1L] <- list(node)
    operands <- operands_of(node)
    pending[top - 1L + seq_along(operands)] <- operands
    top <- top - 1L + length(operands)
  }
  for (node in rev(nodes)) {
    count <- if (is.call(node)) length(node) - 1L - is_load(node) else 0L
    top <- top - count + 1L
    pending[top] <- list(combine(node, pending[top - 1L + seq_len(count)]))
  }
  pending[[1L]]
}

is_load <- function(tree) is.call(tree) && identical(tree[[1L]], quote(load))

operands_of <- function(tree) {
  if (is.call(tree)) as.vector(tree, "list")[-seq_len(1L + is_load(tree))]
}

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
    cached(seen, key, {
      op <<- c(op, name)
      args <<- c(args, list(operands))
      detail <<- c(detail, extra)
      length(op) - 1L
    })
  }
  ref_position <- function(k) {
    if (!k %in% used_refs) used_refs <<- c(used_refs, k)
    match(k, used_refs) - 1
  }
  emit <- function(tree, operands) {
    if (!is.call(tree)) {
      return(add("literal", integer(), tree))
    }
    extra <- if (is_load(tree)) ref_position(tree[[2L]]) else 0
    operands <- as.integer(unlist(operands, use.names = FALSE))
    add(as.character(tree[[1L]]), operands, extra)
  }

  outputs <- vapply(unname(trees), fold_tree, 0L, emit, fuse_multiply)
  if (store) add("store", outputs, ref_position(1L))
  list(
    n = declaration$n, refs = declaration$refs[used_refs], op = op, args = args,
    functions = link_user_calls(op, declaration$user$functions),
    detail = detail, outputs = if (store) integer() else outputs
  )
}

# One pass instead of two. The result is still rounded twice, as in R.
fuse_multiply <- function(tree) {
  if (!is.call(tree) || !identical(tree[[1L]], quote(add))) {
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
  fold_tree(tree, function(node, operands) {
    if (!is.call(node)) {
      return(node)
    }
    head <- as.list(node)[seq_len(1L + is_load(node))]
    node <- as.call(c(head, operands))
    if (is_load(node)) replace(node) else node
  })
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
  fold_tree(tree, function(node, inner) {
    if (is_call_to(node, c("length", "nrow", "ncol"))) {
      return(integer())
    }
    as.integer(c(if (is_load(node)) node[[2L]], unlist(inner)))
  })
}

# Whether the tree reads only constants and the variables flagged as `fixed`.
reads_only <- function(tree, declaration, fixed = logical()) {
  ids <- vapply(declaration$refs[refs_in(tree)], `[[`, 0L, "variable")
  all(ids %in% (c(0L, which(fixed)) - 1L))
}

# The tree's value at one `instance`, or its first element by instance. NULL if
# the sizes in the tree do not fit together.
evaluate_tree <- function(definition, values, declaration, tree,
                          instance = NULL) {
  if (is.numeric(tree)) {
    return(tree)
  }
  program <- emit_program(declaration, list(tree))
  evaluate_program(definition, values, program, instance)
}

evaluate_program <- function(definition, values, program, instance = NULL) {
  # Cut down to the instance, since reading a program takes time for each one.
  if (!is.null(instance)) {
    program$refs <- lapply(program$refs, reorder_ref, instance)
    program$n <- instance <- 1L
  }
  .Call(C_evaluate, definition$engine, values, program, instance)
}
