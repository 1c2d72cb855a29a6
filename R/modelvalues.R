#' Rows of values for a model's variables
#'
#' A modelValues holds several sets of values. One made from a model has its
#' variables and their log densities; one made from `modelValuesConf()` has the
#' variables that it lists. `mv["x", i]` and `mv[["x"]][[i]]` read and set a
#' row, and `as.matrix()` gives them all. It is a reference, like a model.
#'
#' @param conf A model, or the result of `modelValuesConf()`.
#' @param m,k A whole number of rows.
#' @param vars Character vector of names.
#' @param types Accepted, with no effect: every value is a double.
#' @param sizes Named list with each variable's extents.
#' @param container A modelValues.
#' @param ... Accepted, with no effect.
#' @return A modelValues, or its description. `resize()` changes the number of
#'   rows in place, and keeps those that remain.
#' @examples
#' mv <- modelValues(modelValuesConf(vars = "x", sizes = list(x = 2)), 3)
#' mv["x", 2] <- c(5, 6)
#' as.matrix(mv)
#' @export
modelValues <- function(conf, m = 1) {
  state <- new_state(rows = numeric(), n_rows = 0L)
  if (is.model(conf)) {
    state$model <- state_of(conf)
  } else if (inherits(conf, "modelValuesConf")) {
    state$sizes <- unclass(conf)
  } else {
    abort(
      "argument", "`conf` must be a model or come from `modelValuesConf()`."
    )
  }
  result <- new_handle(state, "modelValuesBaseClass")
  resize(result, m)
  result
}

#' @rdname modelValues
#' @export
modelValuesConf <- function(..., vars, types, sizes) {
  if (is.numeric(sizes) && length(vars) == 1L) sizes <- list(sizes)
  sizes <- if (is_named(sizes)) as.list(sizes)[vars] else as.list(sizes)
  if (length(sizes) != length(vars) || any(vapply(sizes, is.null, NA))) {
    abort("argument", "`sizes` must give the extents of each of `vars`.")
  }
  sizes <- lapply(sizes, function(x) vapply(x, as_count, 0L, name = "sizes"))
  structure(stats::setNames(sizes, vars), class = "modelValuesConf")
}

is_model_values <- function(x) inherits(x, "modelValuesBaseClass")

is_container <- function(x) is.model(x) || is_model_values(x)

# As much of a definition as names need, for a model or a modelValues.
layout_of <- function(container) {
  state <- state_of(container)
  if (is.model(container) || !is.null(state$model)) {
    return(definition_of(if (is.model(container)) state else state$model))
  }
  cached(cache_of(state), "layout", {
    sizes <- vapply(state$sizes, function(x) as.integer(prod(x)), 0L)
    offsets <- cumsum(sizes) - sizes
    variables <- Map(function(name, dim, size, offset) {
      list(name = name, dim = dim, size = size, offset = offset)
    }, names(sizes), state$sizes, sizes, offsets)
    list2env(list(
      variables = variables, offsets = unname(offsets), n_cells = sum(sizes),
      n_stochastic_cells = 0L
    ))
  })
}

# A row is the variables' cells, and then their log densities.
row_size <- function(layout) layout$n_cells + layout$n_stochastic_cells

# What C knows the container by.
store_of <- function(container) {
  state <- state_of(container)
  cache <- cache_of(state)
  if (is.null(cache$store)) {
    cache$store <- .Call(C_store_new)
    if (is_samples(container)) {
      refresh_samples(container)
    } else {
      point_store(container)
    }
  }
  cache$store
}

point_store <- function(container) {
  state <- state_of(container)
  layout <- layout_of(container)
  sizes <- as.integer(c(layout$n_cells, row_size(layout)))
  store <- store_of(container)
  if (is.model(container)) {
    .Call(C_store_set, store, state$values, state$log_prob, 1L, sizes)
  } else {
    .Call(C_store_set, store, state$rows, NULL, state$n_rows, sizes)
  }
}

#' @rdname modelValues
#' @export
resize <- function(container, k) {
  if (!is_model_values(container)) {
    abort("argument", "`container` must be a modelValues.")
  }
  k <- as_count(k, 0L)
  if (is_samples(container)) {
    resize_samples(container, k)
  } else {
    set_row_count(container, k)
  }
  invisible()
}

# Room is doubled when it runs out, so adding rows one by one takes linear time.
set_row_count <- function(container, k) {
  state <- state_of(container)
  size <- as.double(row_size(layout_of(container)))
  used <- state$n_rows * size
  room <- length(state$rows)
  if (k * size > room) {
    rows <- state$rows[seq_len(used)]
    state$rows <- `length<-`(rows, max(k * size, 2 * room))
  } else if (k * size > used) {
    blank <- rep(NA_real_, k * size - used)
    .Call(C_write_cells, state$rows, as.integer(used + 1), blank)
  }
  state$n_rows <- k
  point_store(container)
}

check_writable <- function(container) {
  if (is_samples(container)) {
    abort("argument", "An MCMC's draws can be read, but not changed.")
  }
}

read_row <- function(container, row, cells) {
  .Call(
    C_store_read, store_of(container), checked_row(container, row),
    c_cells(cells)
  )
}

write_row <- function(container, row, cells, value) {
  check_writable(container)
  row <- checked_row(container, row)
  .Call(
    C_store_write, store_of(container), row, c_cells(cells), as.double(value)
  )
  if (is.model(container)) note_writes(list(state_of(container)))
}

# C counts cells from 0, and complements those of log densities.
c_cells <- function(cells) cells - (cells > 0L)

checked_row <- function(container, row) {
  if (is.model(container) || identical(is.na(row), TRUE)) row <- 1L
  n <- if (is.model(container)) 1L else getsize(container)
  if (!is_number(row) || row < 1 || row > n) {
    abort(
      "index", "Row ", toString(row), " was asked for, but there are ", n, "."
    )
  }
  as.integer(row)
}

#' @export
`[.modelValuesBaseClass` <- function(x, variable, rows) {
  found <- parse_names(layout_of(x), as_string(variable))
  read <- function(row) {
    extents <- if (length(found$extents) > 1L) found$extents
    structure(read_row(x, row, found$cells), dim = extents)
  }
  if (missing(rows)) {
    return(lapply(seq_len(getsize(x)), read))
  }
  if (length(rows) == 1L) read(rows) else lapply(rows, read)
}

#' @export
`[<-.modelValuesBaseClass` <- function(x, variable, rows, value) {
  found <- parse_names(layout_of(x), as_string(variable))
  if (missing(rows)) rows <- seq_len(getsize(x))
  if (!is.list(value)) value <- list(value)
  Map(function(row, value) {
    value <- as_numbers(value, variable)
    if (length(value) != 1L) check_extents(value, found$extents, variable)
    write_row(x, row, found$cells, rep_len(value, length(found$cells)))
  }, rows, value)
  x
}

#' @export
`[[.modelValuesBaseClass` <- function(x, i) {
  if (is.numeric(i)) .subset2(x, i) else x[i]
}

#' @export
`[[<-.modelValuesBaseClass` <- function(x, i, value) `[<-`(x, i, value = value)

#' @export
`$.modelValuesBaseClass` <- function(x, name) {
  switch(name,
    varNames = container_names(x),
    getVarNames = function(includeLogProb = FALSE) {
      if (includeLogProb) container_names(x) else names(layout_of(x)$variables)
    },
    sizes = same_names(container_names(x), function(name) {
      extents <- find_variable(layout_of(x), name)$extents
      if (length(extents) > 0L) extents else 1L
    }),
    getSize = function() getsize(x),
    resize = function(k) resize(x, k),
    x[name]
  )
}

#' @export
`$<-.modelValuesBaseClass` <- function(x, name, value) {
  `[<-`(x, name, value = value)
}

container_names <- function(container) {
  variables <- layout_of(container)$variables
  stochastic <- names(Filter(function(x) isTRUE(x$stochastic), variables))
  c(names(variables), sprintf("%s%s", log_prob_prefix, stochastic))
}

#' @export
as.matrix.modelValuesBaseClass <- function(x, varNames = x$varNames, ...) {
  layout <- layout_of(x)
  cells <- parse_names(layout, varNames)$cells
  rows <- vapply(seq_len(getsize(x)), read_row, numeric(length(cells)),
    container = x, cells = cells
  )
  matrix(rows,
    ncol = length(cells), byrow = TRUE,
    dimnames = list(NULL, cell_names(layout, cells))
  )
}

#' @export
print.modelValuesBaseClass <- function(x, ...) {
  cat("<", getsize(x), " rows of ", some_of(x$varNames, 20L), ">\n", sep = "")
  invisible(x)
}

# The `cells` that a copy of the named nodes touches, with their `counts` by
# name.
copied_cells <- function(container, nodes, logProb, logProbOnly) {
  layout <- layout_of(container)
  # A sampler asks the same for both sides of its two copies.
  cached_by(
    layout, "copied_cells", list(nodes, logProb, logProbOnly),
    find_copied_cells(layout, nodes, logProb, logProbOnly)
  )
}

find_copied_cells <- function(layout, nodes, logProb, logProbOnly) {
  found <- parse_names(layout, nodes)
  if (!as_flag(logProb) && !as_flag(logProbOnly)) {
    return(found)
  }
  if (is.null(layout$owner)) {
    abort("argument", "Only a model and its modelValues have log densities.")
  }
  name <- rep.int(seq_along(found$counts), found$counts)
  owner <- layout$owner[abs(found$cells)]
  has <- owner > 0L & !duplicated(as.double(name) * layout$n_nodes + owner)
  has[has] <- layout$stochastic[owner[has]]
  kept <- !rep_len(as.logical(logProbOnly), length(name))
  cells <- c(found$cells[kept], -first_cells(layout, owner[has]))
  name <- c(name[kept], name[has])
  list(
    cells = cells[order(name)], counts = tabulate(name, length(found$counts))
  )
}

# With no names, the variables that both have.
shared_variables <- function(from, to) {
  intersect(names(layout_of(from)$variables), names(layout_of(to)$variables))
}

#' Copy values between models and modelValues
#'
#' In run code, `copy()` means this function.
#'
#' @param from,to Each a model or a [modelValues()].
#' @param nodes,nodesTo Character vectors: what to read, and where to write it.
#'   By default, every variable that both have, to the same place.
#' @param row,rowTo Whole numbers: rows of a modelValues. Each defaults to the
#'   other, or to 1.
#' @param logProb,logProbOnly Logical: copy the stored log densities too; copy
#'   only those.
#' @return `NULL`.
#' @examples
#' model <- nimbleModel(nimbleCode(x ~ dnorm(0, 1)), inits = list(x = 2))
#' saved <- modelValues(model)
#' nimCopy(model, saved, "x", row = 1, logProb = TRUE)
#' saved["logProb_x", 1]
#' @export
nimCopy <- function(from, to, nodes = NULL, nodesTo = NULL, row = NA,
                    rowTo = NA, logProb = FALSE, logProbOnly = FALSE) {
  if (!is_container(from) || !is_container(to)) {
    abort("argument", "`from` and `to` must each be a model or a modelValues.")
  }
  nodes <- nodes %||% shared_variables(from, to)
  source <- copied_cells(from, nodes, logProb, logProbOnly)$cells
  target <- copied_cells(to, nodesTo %||% nodes, logProb, logProbOnly)$cells
  value <- read_row(from, if (is.na(row)) rowTo else row, source)
  check_extents(value, length(target), "nodesTo")
  write_row(to, if (is.na(rowTo)) row else rowTo, target, value)
  invisible()
}
