# From the names that users give to cells.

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
  stem <- substring(name, nchar(log_prob_prefix) + 1L)
  variable <- definition$variables[[stem]]
  if (!isTRUE(variable$stochastic)) {
    return(NULL)
  }
  extents <- cached(definition, name, log_prob_extents(definition, variable))
  c(variable, list(extents = extents, sign = -1L))
}

log_prob_extents <- function(definition, variable) {
  if (length(variable$dim) == 0L) {
    return(integer())
  }
  nodes <- unique(definition$owner[variable_cells(variable)])
  nodes <- nodes[nodes > 0L]
  first <- first_cells(definition, nodes[definition$stochastic[nodes]])
  apply(arrayInd(first - variable$offset, variable$dim), 2L, max)
}

# The `cells` that each name covers, in order, with their `counts`. `extents`
# are those of the last name's dimensions that a range or empty index keeps.
# Unless `strict`, what the model does not have is left out.
parse_names <- function(definition, names, strict = TRUE, env = emptyenv()) {
  if (!is.character(names) || anyNA(names)) {
    abort("argument", "Nodes must be given by name, as a character vector.")
  }
  text <- gsub("[[:space:]]", "", names, perl = TRUE)
  element <- if (length(text) == 1L) parse_element(definition, text)
  element %||% parse_any_names(definition, names, text, strict, env)
}

# A short cut for what loops ask for most: one element that the model has.
parse_element <- function(definition, text) {
  if (!grepl("^[^[]+\\[\\d{1,9}(,\\d{1,9})*\\]$", text, perl = TRUE)) {
    return(NULL)
  }
  tokens <- strsplit(text, "[][,]", perl = TRUE)[[1L]]
  variable <- find_variable(definition, tokens[[1L]])
  index <- strtoi(tokens[-1L], 10L)
  dim <- variable$dim
  if (length(index) != length(dim) || !isTRUE(all(index > 0L & index <= dim))) {
    return(NULL)
  }
  strides <- cumprod(c(1, dim))[seq_along(dim)]
  cell <- variable$offset + 1L + as.integer(sum((index - 1L) * strides))
  list(cells = variable$sign * cell, counts = 1L, extents = integer())
}

parse_any_names <- function(definition, names, text, strict, env) {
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
    "index", quoted(name), " is not in the model, where ",
    quoted(variable$name), " is ", describe_extents(variable$dim), "."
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
    name <- rep(1L, length(cells))
    return(list(cells = cells, name = name, extents = extents))
  }
  indices <- if (nzchar(inner)) read_indices(variable$name, inner, env)
  indices <- indices %||% vector("list", length(extents))
  if (length(indices) != length(extents)) {
    return(list(absent = 1L))
  }
  indices <- Map(function(index, n) index %||% seq_len(n), indices, extents)
  kept <- lengths(indices) > 1L | !nzchar(inner)
  inside <- Map(indices_within, indices, variable$dim)
  cells <- variable$offset + 1L
  for (k in seq_along(inside)) {
    stride <- prod(variable$dim[seq_len(k - 1L)])
    cells <- outer(cells, (inside[[k]] - 1L) * stride, `+`)
  }
  list(
    cells = variable$sign * as.integer(cells), name = rep(1L, length(cells)),
    absent = if (any(lengths(inside) < lengths(indices))) 1L,
    extents = lengths(indices)[kept]
  )
}

# A range far longer than the variable is cut short before it takes any memory.
indices_within <- function(index, extent) {
  if (length(index) > extent + 1e6) index <- index[seq_len(extent + 1e6)]
  index[which(index >= 1 & index <= extent & index == floor(index))]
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
      text <- paste0(name, inner)
      abort("argument", quoted(text), " is not the name of a node.")
    }
  )
}
