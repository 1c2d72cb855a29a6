# From cells and nodes to names such as "y[2, 1:3]", which are made only on
# request. Cells count from 1; the log density kept at a cell is that cell,
# negated.

log_prob_prefix <- "logProb_"

variable_at <- function(definition, cells) {
  findInterval(abs(cells) - 1L, definition$offsets)
}

# "x[i, j:k]" for boxes in one variable, given by their first and last cells.
box_names <- function(variable, first, last = first, sliced = FALSE) {
  if (length(variable$dim) == 0L) {
    return(rep(variable$name, length(first)))
  }
  sliced <- rep_len(sliced, length(variable$dim))
  from <- first - variable$offset - 1L
  to <- last - variable$offset - 1L
  parts <- vector("list", length(sliced))
  for (k in seq_along(sliced)) {
    extent <- variable$dim[[k]]
    parts[[k]] <- from %% extent + 1L
    if (sliced[[k]]) parts[[k]] <- paste0(parts[[k]], ":", to %% extent + 1L)
    from <- from %/% extent
    to <- to %/% extent
  }
  pattern <- paste(c("%d", "%s")[sliced + 1L], collapse = ", ")
  do.call(sprintf, c(paste0("%s[", pattern, "]"), variable$name, parts))
}

# `f(members, group)` for each group, with the results back in their places.
by_group <- function(x, group, result, f) {
  # `split()` costs far more than a few names do.
  groups <- if (length(x) > 100L) {
    split(seq_along(x), group)
  } else {
    lapply(unique(group), function(each) which(group == each))
  }
  for (places in groups) {
    result[places] <- f(x[places], group[[places[[1L]]]])
  }
  result
}

cell_names <- function(definition, cells) {
  names <- by_group(
    abs(cells), variable_at(definition, cells), character(length(cells)),
    function(cells, v) box_names(definition$variables[[v]], cells)
  )
  names[cells < 0L] <- paste0(log_prob_prefix, names[cells < 0L])
  names
}

node_names <- function(definition, nodes) {
  by_group(
    nodes, definition$declaration_of[nodes], character(length(nodes)),
    function(nodes, d) {
      declaration <- definition$declarations[[d]]
      instances <- instance_of(definition, nodes)
      target <- reorder_ref(declaration$refs[[1L]], instances)
      first <- last <- rep_len(target$base + 1L, length(nodes))
      for (k in seq_along(target$extents)) {
        last <- last + (target$extents[[k]] - 1L) * target$strides[[k]]
      }
      box_names(
        definition$variables[[target$name]], first, last, declaration$sliced
      )
    }
  )
}

node_cells <- function(definition, nodes) {
  .Call(C_node_cells, definition$engine, nodes)$cells
}

node_sizes <- function(definition, nodes) {
  .Call(C_node_cells, definition$engine, nodes)$sizes
}

# A node's first cell identifies it in saved objects, and holds its log density.
first_cells <- function(definition, nodes) {
  found <- .Call(C_node_cells, definition$engine, nodes)
  found$cells[cumsum(found$sizes) - found$sizes + 1L]
}
