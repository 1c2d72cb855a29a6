# Questions about the graph, in terms of nodes and cells.
#
# An item is a node, or a negated cell that no declaration defines: an input,
# which NIMBLE calls a right-hand-side-only node.

# As in src/model/walk.h.
reaches <- c(neighbours = 0L, stochastic = 1L, all = 2L)

# `allowed` flags the nodes that may be found.
nodes_below <- function(definition, cells, reach, omit = integer(),
                        allowed = NULL) {
  .Call(C_walk_down, definition$engine, cells, reaches[[reach]], omit, allowed)
}

# The `nodes` found, and the cells of `inputs`.
walk_up <- function(definition, nodes, reach, omit = integer(),
                    allowed = NULL) {
  .Call(C_walk_up, definition$engine, nodes, reaches[[reach]], omit, allowed)
}

flag_nodes <- function(definition, nodes) {
  replace(logical(definition$n_nodes), nodes, TRUE)
}

# Flags the nodes and all their ancestors.
flag_with_ancestors <- function(definition, nodes) {
  flag_nodes(definition, c(nodes, walk_up(definition, nodes, "all")$nodes))
}

stochastic_nodes <- function(definition) {
  cached(definition, "stochastic_nodes", which(definition$stochastic))
}

is_end <- function(definition) {
  cached(definition, "is_end", {
    above <- walk_up(definition, stochastic_nodes(definition), "stochastic")
    !flag_nodes(definition, above$nodes)
  })
}

is_top <- function(definition) {
  cached(definition, "is_top", {
    cells <- node_cells(definition, stochastic_nodes(definition))
    !flag_nodes(definition, nodes_below(definition, cells, "stochastic"))
  })
}

# Flags the cells that are read but not declared.
is_input <- function(definition) {
  cached(definition, "is_input", {
    found <- walk_up(definition, seq_len(definition$n_nodes), "neighbours")
    replace(logical(definition$n_cells), found$inputs, TRUE)
  })
}

# Each node's place in the order that users see: by depth, then as written.
node_ranks <- function(definition) {
  cached(definition, "node_ranks", {
    as_written <- unlist(Map(function(declaration, first) {
      first + (declaration$loop_rank %||% seq_len(declaration$n))
    }, definition$declarations, definition$first_node))
    ranks <- integer(definition$n_nodes)
    ranks[order(definition$depth, as.integer(as_written))] <- seq_along(ranks)
    ranks
  })
}

# Inputs first, then nodes in topological order.
sort_items <- function(definition, items) {
  nodes <- items[items > 0L]
  inputs <- items[items < 0L]
  if (length(inputs) > 1L) inputs <- sort(inputs, decreasing = TRUE)
  ranks <- if (length(nodes) > 1L) node_ranks(definition)[nodes]
  if (is.unsorted(ranks)) nodes <- nodes[order(ranks)]
  c(inputs, nodes)
}

# The order that makes the longest vectors: values by depth, then densities.
calculation_order <- function(definition, nodes) {
  stochastic <- definition$stochastic[nodes]
  depth <- definition$computed_depth[nodes] * !stochastic
  nodes[order(stochastic, depth, nodes)]
}

simulation_order <- function(definition, nodes) {
  nodes[order(definition$depth[nodes], nodes)]
}

# The item of each cell; cells that the model does not use have none.
cell_items <- function(definition, cells) {
  cells <- abs(cells)
  items <- definition$owner[cells]
  if (all(items > 0L)) {
    return(items)
  }
  items[items == 0L] <- -(cells * is_input(definition)[cells])[items == 0L]
  items[items != 0L]
}

item_cells <- function(definition, items) {
  is_node <- items > 0L
  if (all(is_node)) {
    return(node_cells(definition, items))
  }
  found <- .Call(C_node_cells, definition$engine, items[is_node])
  sizes <- replace(rep(1L, length(items)), is_node, found$sizes)
  replace(rep.int(-items, sizes), rep.int(is_node, sizes), found$cells)
}

# The cells that a user's `nodes` cover: names, or the ids that methods return.
# The last few requests are remembered, since loops repeat them.
user_cells <- function(definition, nodes, ...) {
  if (length(nodes) == 0L) {
    return(integer())
  }
  if (is.numeric(nodes)) {
    return(item_cells(definition, items_of_ids(definition, nodes)))
  }
  if (is.list(nodes)) nodes <- unlist(nodes)
  if (...length() > 0L) {
    return(parse_names(definition, nodes, ...)$cells)
  }
  remembered_names(definition, nodes)$cells
}

remembered_names <- function(definition, names) {
  if (!is.character(names) || length(names) == 0L) {
    return(parse_names(definition, names))
  }
  memory <- cached(definition, "name_memory", new.env(parent = emptyenv()))
  # R limits the length of a variable's name.
  key <- substr(paste(length(names), names[1L], names[length(names)]), 1L, 999L)
  found <- memory[[key]]
  if (identical(found$names, names)) {
    return(found)
  }
  found <- parse_names(definition, names)
  found$items <- unique(cell_items(definition, found$cells))
  found$ordered <- order_within_names(definition, found)
  found$names <- names
  memory[[key]] <- found
  # Emptied when it outgrows the model, so that it cannot grow without end. An
  # entry itself takes about as much room as a hundred cells.
  definition$remembered <- sum(definition$remembered, length(found$cells), 100)
  if (definition$remembered > 4 * definition$n_cells + 1e6) {
    definition$name_memory <- definition$remembered <- NULL
  }
  found
}

order_within_names <- function(definition, found) {
  nodes <- definition$owner[abs(found$cells)]
  kept <- nodes > 0L & !duplicated(nodes)
  name <- rep.int(seq_along(found$counts), found$counts)[kept]
  nodes <- nodes[kept]
  if (anyDuplicated(name)) nodes <- nodes[order(name, definition$depth[nodes])]
  nodes
}

user_items <- function(definition, nodes, ...) {
  if (is.character(nodes) && length(nodes) > 0L && ...length() == 0L) {
    return(remembered_names(definition, nodes)$items)
  }
  unique(cell_items(definition, user_cells(definition, nodes, ...)))
}

# As `user_items()`, but an item comes once for each name that covers it, so
# that answers line up with the names asked about.
items_by_name <- function(definition, nodes) {
  if (!is.character(nodes) || length(nodes) < 2L) {
    return(user_items(definition, nodes))
  }
  found <- remembered_names(definition, nodes)
  cells <- abs(found$cells)
  used <- definition$owner[cells] > 0L
  if (!all(used)) used <- used | is_input(definition)[cells]
  name <- rep.int(seq_along(nodes), found$counts)[used]
  items <- cell_items(definition, cells[used])
  items[!duplicated(row_groups(list(name, items)))]
}

user_nodes <- function(definition, nodes, ...) {
  items <- user_items(definition, nodes, ...)
  items[items > 0L]
}

# A node's id is its rank; an input's follows those of all the nodes.
items_of_ids <- function(definition, ids) {
  n <- definition$n_nodes
  ids <- as_whole(ids)
  if (anyNA(ids) || any(ids < 1L | ids > n + definition$n_cells)) {
    abort("index", "The model has no node with such an id.")
  }
  ranked <- cached(definition, "ranked_nodes", order(node_ranks(definition)))
  ifelse(ids <= n, ranked[ids], n - ids)
}

# What methods return for `items`, as their `returnType` and
# `returnScalarComponents` ask.
report_items <- function(definition, items, type = "names", scalars = FALSE) {
  is_node <- items > 0L
  if (as_choice(type, c("names", "ids"), "returnType") == "ids") {
    ids <- definition$n_nodes - items
    return(replace(ids, is_node, node_ranks(definition)[items[is_node]]))
  }
  if (as_flag(scalars, "returnScalarComponents")) {
    return(cell_names(definition, item_cells(definition, items)))
  }
  names <- character(length(items))
  names[is_node] <- node_names(definition, items[is_node])
  if (!all(is_node)) names[!is_node] <- cell_names(definition, -items[!is_node])
  names
}
