# Between names such as "y[2, 1:3]" and cells or nodes. Names are made and read
# only on request. Cells count from 1; the log density kept at a cell is that
# cell, negated.

log_prob_prefix <- "logProb_"

variable_at <- function(definition, cells) {
  findInterval(abs(cells) - 1L, definition$offsets)
}

# "x[i, j:k]" for boxes within one variable, given by their first and last cells.
box_names <- function(variable, first, last = first, sliced = FALSE) {
  if (length(variable$dim) == 0L) {
    return(rep(variable$name, length(first)))
  }
  from <- arrayInd(first - variable$offset, variable$dim)
  to <- if (any(sliced)) arrayInd(last - variable$offset, variable$dim)
  sliced <- rep_len(sliced, length(variable$dim))
  parts <- lapply(seq_along(sliced), function(k) {
    if (sliced[[k]]) sprintf("%d:%d", from[, k], to[, k]) else from[, k]
  })
  pattern <- toString(ifelse(sliced, "%s", "%d"))
  paste0(variable$name, do.call(sprintf, c(paste0("[", pattern, "]"), parts)))
}

# `f(members, group)` for each group, with the results back in their places.
by_group <- function(x, group, result, f) {
  for (places in split(seq_along(x), group)) {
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
      target <- reorder_ref(declaration$refs[[1L]], instance_of(definition, nodes))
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

# The variable of that name, or NULL. One for log densities has the `extents`
# that its nodes' first cells need, and `sign` -1.
find_variable <- function(definition, name) {
  variable <- definition$variables[[name]]
  if (!is.null(variable)) {
    return(c(variable, list(extents = variable$dim, sign = 1L)))
  }
  if (!startsWith(name, log_prob_prefix)) {
    return(NULL)
  }
  variable <- definition$variables[[substring(name, nchar(log_prob_prefix) + 1L)]]
  if (!isTRUE(variable$stochastic)) {
    return(NULL)
  }
  nodes <- unique(definition$owner[variable_cells(variable)])
  nodes <- nodes[nodes > 0L][definition$stochastic[nodes]]
  extents <- if (length(variable$dim) > 0L) {
    first <- first_cells(definition, nodes) - variable$offset
    apply(arrayInd(first, variable$dim), 2L, max)
  }
  c(variable, list(extents = as.integer(extents), sign = -1L))
}

# The `cells` that each name covers, in order, with their `counts`. `extents`
# are those of the last name's dimensions that a range or empty index keeps.
# Unless `strict`, what the model does not have is left out.
parse_names <- function(definition, names, strict = TRUE, env = emptyenv()) {
  if (!is.character(names) || anyNA(names)) {
    abort("argument", "Nodes must be given by name, as a character vector.")
  }
  text <- gsub("[[:space:]]", "", names, perl = TRUE)
  bracket <- regexpr("[", text, fixed = TRUE)
  stems <- substr(text, 1L, ifelse(bracket > 0L, bracket - 1L, nchar(text)))
  inner <- ifelse(bracket > 0L, substring(text, bracket), "")
  # Names of one variable that list plain numbers and ranges are read together.
  plain <- grepl("^\\[\\d{1,9}(:\\d{1,9})?(,\\d{1,9}(:\\d{1,9})?)*\\]$", inner,
    perl = TRUE
  )
  group <- row_groups(list(stems, ifelse(plain, 0L, seq_along(text))))
  parts <- lapply(split(seq_along(text), group), function(places) {
    variable <- if (nzchar(stems[[places[[1L]]]])) {
      find_variable(definition, stems[[places[[1L]]]])
    }
    found <- if (is.null(variable)) {
      list(absent = 1L)
    } else if (plain[[places[[1L]]]]) {
      cells_of_boxes(variable, inner[places])
    } else {
      cells_of_indices(variable, inner[[places]], env)
    }
    if (strict && length(found$absent) > 0L) {
      refuse_name(names[[places[[found$absent[[1L]]]]]], variable)
    }
    c(found, list(place = places[found$name]))
  })
  place <- as.integer(unlist(lapply(parts, `[[`, "place"), use.names = FALSE))
  cells <- as.integer(unlist(lapply(parts, `[[`, "cells"), use.names = FALSE))
  list(
    cells = if (is.unsorted(place)) cells[order(place)] else cells,
    counts = tabulate(place, length(names)),
    extents = if (length(names) == 1L) parts[[1L]]$extents
  )
}

refuse_name <- function(name, variable) {
  if (is.null(variable)) {
    abort("unknown", quoted(name), " is not a variable of the model.")
  }
  abort(
    "index", quoted(name), " is not in the model, where ", quoted(variable$name),
    " is ", describe_extents(variable$dim), "."
  )
}

# Each returns the `cells`, the `name` that each came from, and which names are
# `absent` in whole or in part.
cells_of_boxes <- function(variable, inner) {
  dim <- if (length(variable$dim) > 0L) variable$dim else 1L
  tokens <- strsplit(substr(inner, 2L, nchar(inner) - 1L), ",", fixed = TRUE)
  fits <- lengths(tokens) == length(dim)
  tokens <- as.character(unlist(tokens[fits]))
  colon <- regexpr(":", tokens, fixed = TRUE)
  to <- from <- strtoi(substring(tokens, colon + 1L), 10L)
  from[colon > 0L] <- strtoi(substr(tokens, 1L, colon - 1L)[colon > 0L], 10L)
  dim(from) <- dim(to) <- c(length(dim), sum(fits))
  outside <- colSums(from < 1L | to > dim | to < from) > 0L
  from[] <- pmax(from, 1L)
  counts <- pmax(pmin(to, dim) - from + 1L, 0L)
  box <- seq_len(sum(fits))
  cells <- rep(variable$offset + 1L, length(box))
  for (k in rev(seq_along(dim))) {
    stride <- as.integer(prod(dim[seq_len(k - 1L)]))
    along <- sequence(counts[k, box], from[k, box])
    cells <- rep.int(cells, counts[k, box]) + (along - 1L) * stride
    box <- rep.int(box, counts[k, box])
  }
  list(
    cells = variable$sign * cells, name = which(fits)[box],
    absent = c(which(!fits), which(fits)[outside]),
    extents = counts[counts > 1L]
  )
}

cells_of_indices <- function(variable, inner, env) {
  extents <- variable$extents
  if (!nzchar(inner) && variable$sign > 0L) {
    cells <- variable_cells(variable)
    return(list(cells = cells, name = rep(1L, length(cells)), extents = extents))
  }
  indices <- if (nzchar(inner)) read_indices(variable$name, inner, env)
  indices <- indices %||% vector("list", length(extents))
  if (length(indices) != length(extents)) {
    return(list(absent = 1L))
  }
  indices <- Map(function(index, n) index %||% seq_len(n), indices, extents)
  cells <- variable$offset + 1L
  for (k in seq_along(indices)) {
    if (!all(indices[[k]] %in% seq_len(variable$dim[[k]]))) {
      return(list(absent = 1L))
    }
    stride <- prod(variable$dim[seq_len(k - 1L)])
    cells <- outer(cells, (indices[[k]] - 1L) * stride, `+`)
  }
  kept <- lengths(indices) > 1L | !nzchar(inner)
  list(
    cells = variable$sign * as.integer(cells), name = rep(1L, length(cells)),
    extents = lengths(indices)[kept]
  )
}

# The values of the indices in "[...]", NULL for an empty one. A name is text,
# so it may do arithmetic on numbers from `env` but run no other code.
read_indices <- function(name, inner, env) {
  allowed <- c("c", "seq", ":", "(", "+", "-", "*", "/")
  evaluate <- function(code) {
    if (is_call_to(code, allowed)) {
      operands <- lapply(as.list(code)[-1L], evaluate)
      return(do.call(head_name(code), operands, envir = baseenv()))
    }
    if (is.name(code)) code <- get(as.character(code), env)
    if (is.numeric(code)) code else stop("not a number")
  }
  tryCatch(
    {
      code <- str2lang(paste0("x", inner))
      stopifnot(is_call_to(code, "["), is.name(code[[2L]]))
      lapply(as.list(code)[-(1:2)], function(index) {
        if (!is_empty_argument(index)) evaluate(index)
      })
    },
    error = function(error) {
      abort("argument", quoted(paste0(name, inner)), " is not the name of a node.")
    }
  )
}
