# A program while it is being differentiated: a graph whose nodes are numbered
# from 1, operands first. Equal nodes are made once.
#
# op, args, detail  by node, as in a program; a ref's `detail` counts from 1
# scalar            it is sure to be one number
# active            it may have a derivative that is wanted
# formula           the node that stands in for it when differentiating, or 0

# `is_active` flags the variables; `where` is a declaration, for errors.
new_graph <- function(is_active, where) {
  list2env(parent = emptyenv(), list(
    op = character(), args = list(), detail = numeric(), scalar = logical(),
    active = logical(), formula = integer(), refs = list(), functions = list(),
    seen = new.env(parent = emptyenv()), is_active = is_active, where = where,
    adds_formulas = TRUE
  ))
}

scalar_operations <- c(
  "sum", "prod", "min", "max", "length", "nrow", "ncol", "inprod", "det",
  "logdet", "interval_density", "constraint_density", "lkj_log_integral",
  "log_multinomial_coefficient", "log_multivariate_gamma",
  "log_diagonal_sum", "var", "sd", "categorical_density", "multinomial_kernel",
  "dirichlet_kernel", "log_multivariate_beta", "lkj_kernel", "mnorm_density",
  "mvt_log_constant", "mvt_density", "wish_density", "invwish_density"
)

# Whether `op` is `elementwise`, with its `rules` or its `equivalent` if any.
derivative_of <- function(op) {
  cached(method_cache, paste("derivative", op), {
    partials <- partial_rules[[op]] %||% family_partials(op)
    family <- family_equivalent(op)
    formula <- equivalent_rules[[op]]
    list(
      elementwise = !is.null(partials) || !is.null(family),
      rules = partials %||% adjoint_rules[[op]],
      equivalent = if (is.null(formula)) family else formula_tree(formula)
    )
  })
}

# A function from trees to the tree of a function's one expression.
formula_tree <- function(formula) {
  code <- body(formula)
  if (is_call_to(code, "{")) code <- code[[2L]]
  function(trees) {
    instantiate(code, stats::setNames(trees, names(formals(formula))))
  }
}

add_node <- function(graph, op, args, detail = 0) {
  key <- paste(op, sprintf("%a", detail), paste(args, collapse = " "))
  node <- graph$seen[[key]]
  if (!is.null(node)) {
    return(node)
  }
  derivative <- derivative_of(op)
  active <- is_active_node(graph, op, args, detail, derivative$rules)
  formula <- 0L
  if (active && graph$adds_formulas && !is.null(derivative$equivalent)) {
    tree <- derivative$equivalent(lapply(args, node_tree, graph = graph))
    formula <- add_tree(graph, tree)
  }
  node <- length(graph$op) + 1L
  graph$op[[node]] <- op
  graph$args[node] <- list(args)
  graph$detail[[node]] <- detail
  graph$active[[node]] <- active
  graph$formula[[node]] <- formula
  graph$scalar[[node]] <- switch(op,
    literal = TRUE,
    load = length(graph$refs[[detail]]$extents) == 0L,
    fit = ,
    gather = graph$scalar[[args[[2L]]]],
    if (derivative$elementwise) {
      all(graph$scalar[args])
    } else {
      op %in% scalar_operations
    }
  )
  graph$seen[[key]] <- node
}

is_active_node <- function(graph, op, args, detail, rules) {
  if (op == "load") {
    return(is_active_ref(graph, graph$refs[[detail]]))
  }
  if (!is.null(rules)) args <- args[!vapply(rules, identical, NA, 0)]
  any(graph$active[args])
}

is_active_ref <- function(graph, ref) {
  ref$variable >= 0L && graph$is_active[[ref$variable + 1L]]
}

add_literal <- function(graph, x) add_node(graph, "literal", integer(), x)

# A node as a leaf of a tree: its number as a name, unless it is a literal.
node_tree <- function(graph, node) {
  if (graph$op[[node]] == "literal") graph$detail[[node]] else as.name(node)
}

# NA unless the node is a literal.
literal_of <- function(graph, node) {
  if (graph$op[[node]] == "literal") graph$detail[[node]] else NA
}

add_tree <- function(graph, tree) {
  if (is.name(tree)) {
    return(as.integer(as.character(tree)))
  }
  if (!is.call(tree)) {
    return(add_literal(graph, tree))
  }
  op <- as.character(tree[[1L]])
  if (op == "ifelse" && isTRUE(is.numeric(tree[[2L]]) && tree[[2L]] %in% 0:1)) {
    return(add_tree(graph, tree[[4L - tree[[2L]]]]))
  }
  args <- vapply(as.list(tree)[-1L], add_tree, 0L, graph = graph)
  step <- formula_steps[[op]]
  if (is.null(step)) {
    return(add_operation(graph, op, unname(args)))
  }
  add_tree(graph, formula_tree(step)(lapply(args, node_tree, graph = graph)))
}

# A node for `code`, with its names bound to nodes.
add_code <- function(graph, code, nodes) {
  add_tree(graph, instantiate(code, lapply(nodes, node_tree, graph = graph)))
}

# As add_node(), but leaving out work that changes nothing.
add_operation <- function(graph, op, args) {
  simpler <- switch(op,
    mul = ,
    chain = simpler_product(graph, args),
    add = simpler_sum(graph, args),
    neg = if (graph$op[[args]] == "neg") graph$args[[args]],
    fit = if (all(graph$scalar[args]) || args[[1L]] == args[[2L]]) args[[1L]]
  )
  simpler %||% add_node(graph, op, args)
}

simpler_product <- function(graph, args) {
  factors <- vapply(args, literal_of, 0, graph = graph)
  if (!anyNA(factors) && all(is.finite(factors))) {
    return(add_literal(graph, prod(factors)))
  }
  unit <- match(TRUE, abs(factors) == 1)
  if (!is.na(unit)) {
    other <- args[[3L - unit]]
    if (factors[[unit]] > 0) other else add_operation(graph, "neg", other)
  }
}

simpler_sum <- function(graph, args) {
  negated <- match("neg", graph$op[args])
  if (!is.na(negated)) {
    operands <- c(args[[3L - negated]], graph$args[[args[[negated]]]])
    add_node(graph, "sub", operands)
  }
}

add_ref <- function(graph, ref) {
  graph$refs[[length(graph$refs) + 1L]] <- ref
  length(graph$refs)
}

# Adds a program's instructions, and gives their nodes.
read_into_graph <- function(graph, program) {
  shift <- length(graph$refs)
  graph$refs <- c(graph$refs, program$refs)
  nodes <- integer(length(program$op))
  for (i in seq_along(nodes)) {
    op <- program$op[[i]]
    args <- nodes[program$args[[i]] + 1L]
    graph$functions[[op]] <- program$functions[[i]]
    has_ref <- op %in% c("load", "store", "accumulate")
    detail <- program$detail[[i]] + if (has_ref) shift + 1L else 0L
    if (op == "accumulate") {
      factors <- length(args) - 1:0
      args <- c(args[-factors], add_operation(graph, "chain", args[factors]))
    }
    nodes[[i]] <- add_node(graph, op, args, detail)
  }
  nodes
}

# In a program, `accumulate` takes its value as two factors.
with_factors <- function(graph, node) {
  args <- graph$args[[node]]
  value <- args[[length(args)]]
  # It fits its value to the cells by itself.
  while (graph$op[[value]] == "fit") {
    inner <- graph$args[[value]]
    like <- inner[[2L]]
    is_own <- graph$op[[like]] == "load" &&
      identical(graph$refs[[graph$detail[[node]]]]$primal, graph$detail[[like]])
    if (!is_own) break
    value <- inner[[1L]]
  }
  factors <- switch(graph$op[[value]],
    mul = ,
    chain = graph$args[[value]],
    neg = c(graph$args[[value]], add_literal(graph, -1)),
    c(value, add_literal(graph, 1))
  )
  c(args[-length(args)], factors)
}

# The program that runs the `sinks` and gives the `outputs`, over `n` instances.
graph_program <- function(graph, n, sinks, outputs = integer()) {
  adding <- sinks[graph$op[sinks] == "accumulate"]
  factored <- lapply(adding, with_factors, graph = graph)
  args <- replace(graph$args, adding, factored)
  is_needed <- replace(logical(length(args)), c(sinks, outputs), TRUE)
  is_literal <- graph$op == "literal"
  for (node in rev(seq_along(args))) {
    if (is_needed[[node]]) is_needed[args[[node]]] <- TRUE
  }
  # A factor may be a literal that was made after its sink.
  kept <- c(which(is_needed & is_literal), which(is_needed & !is_literal))
  place <- replace(integer(length(args)), kept, seq_along(kept) - 1L)
  op <- graph$op[kept]
  detail <- graph$detail[kept]
  has_ref <- op %in% c("load", "store", "accumulate")
  refs <- unique(detail[has_ref])
  detail[has_ref] <- match(detail[has_ref], refs) - 1
  list(
    n = n, refs = graph$refs[refs], op = op,
    args = lapply(args[kept], function(nodes) place[nodes]),
    functions = lapply(op, function(name) graph$functions[[name]]),
    detail = detail, outputs = place[outputs]
  )
}
