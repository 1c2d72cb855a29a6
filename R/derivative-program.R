# Reverse-mode differentiation of a program, giving another program. A block of
# instances is thus differentiated as soon as it is evaluated, and leaves
# nothing behind but its sums.
#
# A `level` says where adjoints are: `cells` further on in the store, in
# variables numbered `ids` higher. It flags the variables that are `active`.

# The cells' adjoints. `primal` tells whose they are.
adjoint_ref <- function(graph, k, level) {
  cached(graph$seen, paste("adjoint of", k), {
    ref <- shift_ref(graph$refs[[k]], level$cells, level$ids)
    add_ref(graph, replace(ref, "primal", k))
  })
}

shift_ref <- function(ref, cells, ids) {
  ref$base <- compact_range(ref$base + cells)
  ref$variable <- ref$variable + ids
  ref$primal <- NULL
  ref
}

refuse_derivative <- function(graph, node) {
  name <- quoted(sub(".*:", "", graph$op[[node]]))
  refuse(graph$where, "derivative", name, " has no derivative.")
}

# What the node's adjoint `g` adds to each operand's: a node, or NULL.
operand_adjoints <- function(graph, node, g) {
  args <- graph$args[[node]]
  if (startsWith(graph$op[[node]], "call")) {
    return(call_adjoints(graph, node, g))
  }
  derivative <- derivative_of(graph$op[[node]])
  rules <- derivative$rules %||% refuse_derivative(graph, node)
  nodes <- c(stats::setNames(args, names(rules)), y = node, g = g)
  Map(function(rule, operand) {
    if (!graph$active[[operand]] || identical(rule, 0)) {
      return(NULL)
    }
    adjoint <- add_code(graph, rule, nodes)
    if (derivative$elementwise) {
      adjoint <- add_operation(graph, "chain", c(g, adjoint))
    }
    add_operation(graph, "fit", c(adjoint, operand))
  }, rules, args)
}

add_nodes <- function(graph, nodes) {
  Reduce(function(a, b) add_operation(graph, "add", c(a, b)), nodes)
}

# Takes `terms`, a list by node of the parts of its adjoint, back through the
# graph. The loads keep theirs.
propagate <- function(graph, terms) {
  graph$adds_formulas <- FALSE
  for (node in rev(seq_along(terms))) {
    if (length(terms[[node]]) == 0L || graph$op[[node]] == "load") next
    operands <- graph$formula[[node]]
    adjoints <- terms[node]
    if (operands == 0L) {
      operands <- graph$args[[node]]
      adjoints <- operand_adjoints(graph, node, add_nodes(graph, terms[[node]]))
    }
    for (k in which(graph$active[operands] & lengths(adjoints) > 0L)) {
      terms[[operands[[k]]]] <- c(terms[[operands[[k]]]], adjoints[[k]])
    }
  }
  terms
}

# The adjoint of what a store or an `accumulate` takes.
sink_adjoint <- function(graph, sink, level) {
  args <- graph$args[[sink]]
  ref <- graph$detail[[sink]]
  if (identical(graph$refs[[ref]]$variable, level$total)) {
    g <- add_literal(graph, 1)
  } else if (is_active_ref(graph, graph$refs[[ref]])) {
    choices <- args[-length(args)]
    g <- add_node(graph, "load", choices, adjoint_ref(graph, ref, level))
  } else {
    return(NULL)
  }
  add_operation(graph, "fit", c(g, args[[length(args)]]))
}

# The sinks that add a load's `terms` to the adjoints of its cells.
load_adjoints <- function(graph, load, terms, level) {
  ref <- graph$refs[[graph$detail[[load]]]]
  # Scattered additions are dear, but a product is summed for nothing.
  if (graph$scalar[[load]] && length(ref$base) + length(ref$choices) > 1L) {
    terms <- add_nodes(graph, terms)
  }
  if (anyDuplicated(terms) > 0L) terms <- add_nodes(graph, terms)
  target <- adjoint_ref(graph, graph$detail[[load]], level)
  vapply(terms, function(term) {
    add_node(graph, "accumulate", c(graph$args[[load]], term), target)
  }, 0L)
}

# The program that passes the adjoints of what `program` writes to those of
# what it reads; with `keep`, it does the writing too. NULL if it does nothing.
adjoint_program <- function(program, level, where, keep = FALSE) {
  graph <- new_graph(c(level$active, logical(level$ids)), where)
  nodes <- read_into_graph(graph, program)
  sinks <- nodes[program$op %in% c("store", "accumulate")]
  terms <- vector("list", length(graph$op))
  for (sink in sinks) {
    value <- utils::tail(graph$args[[sink]], 1L)
    if (!graph$active[[value]]) next
    terms[value] <- list(c(terms[[value]], sink_adjoint(graph, sink, level)))
  }
  terms <- propagate(graph, terms)
  loads <- which(graph$op[seq_along(terms)] == "load" & lengths(terms) > 0L)
  added <- unlist(lapply(loads, function(load) {
    load_adjoints(graph, load, terms[[load]], level)
  }))
  sinks <- c(if (keep) sinks, added)
  if (length(sinks) > 0L) graph_program(graph, program$n, sinks)
}
