# From `x[...]` to cells of the store, in two steps: an access says what each
# index is, and a reference says where that lies once sizes are known.

most_cells <- 1000000000L

# An access has the variable's `name` and an `index` for each dimension, whose
# `kind` is "single" (`from`), "range" (`from`, `to`), "listed" (as from
# `static_vectors()`), "all" or "random".
describe_access <- function(code, scope) {
  if (is.name(code)) {
    return(list(name = as.character(code), index = list(), code = code))
  }
  indices <- as.list(code)[-(1:2)]
  if (any(nzchar(names(indices)))) {
    refuse(scope, "code", quoted(as_text(code)), " has a named index.")
  }
  list(
    name = as.character(code[[2L]]),
    index = lapply(indices, describe_index, scope), code = code
  )
}

describe_index <- function(code, scope) {
  if (is_empty_argument(code)) {
    return(list(kind = "all"))
  }
  if (!is_static(code, scope)) {
    return(list(kind = "random", code = code))
  }
  if (is_single(code, scope)) {
    from <- static_number(code, scope)
    return(list(kind = "single", code = code, from = from))
  }
  ends <- static_range(code, scope)
  if (is.null(ends)) {
    listed <- static_vectors(code, scope, as_positions)
    return(c(list(kind = "listed", code = code), listed))
  }
  backwards <- match(TRUE, ends$to < ends$from)
  if (!is.na(backwards)) {
    refuse(
      scope, "index", "The range ", quoted(as_text(code)), " runs backwards, ",
      "from ", at_instance(ends$from, backwards), " to ",
      at_instance(ends$to, backwards), ".",
      instance = backwards
    )
  }
  c(list(kind = "range", code = code), ends)
}

# A logical vector selects the places where it holds, as in R.
as_positions <- function(x, name) {
  if (is.logical(x) && !anyNA(x)) x <- which(x)
  as_numbers(x, name)
}

at_instance <- function(x, instance) if (length(x) == 1L) x else x[instance]

index_kinds <- function(access) vapply(access$index, `[[`, "", "kind")

# The least extents that the access needs; 0 where it does not say.
reach_of <- function(access) {
  vapply(access$index, function(index) {
    reached <- index$to %||% index$from %||% index$values
    if (is.null(reached)) 0 else ceiling(max(reached, 1, na.rm = TRUE) - 1e-8)
  }, 0)
}

# A value's extents in the rank that an access uses, which may differ only by
# extents of 1.
fit_rank <- function(extents, access, scope) {
  rank <- length(access$index)
  if (rank == 0L) {
    return(if (prod(extents) == 1) integer() else extents)
  }
  if (length(extents) == rank) {
    return(extents)
  }
  long <- extents[extents != 1L]
  if (length(long) == rank) {
    return(long)
  }
  fitted <- ifelse(reach_of(access) == 1, 1L, NA)
  if (length(long) == 0L) fitted[] <- 1L
  if (sum(is.na(fitted)) != length(long)) {
    refuse(
      scope, "size", quoted(as_text(access$code)), " has ", rank,
      if (rank == 1L) " index" else " indices", ", but ", quoted(access$name),
      " is ", describe_extents(extents), "."
    )
  }
  replace(fitted, is.na(fitted), long)
}

describe_extents <- function(extents) {
  if (length(extents) > 1L) {
    return(paste(extents, collapse = " by "))
  }
  if (prod(extents) == 1) "one number" else paste("a vector of", extents)
}

# The values of an index as integers, if all are whole and within `extent`.
checked_index <- function(values, index, extent, access, scope) {
  whole <- as_whole(values)
  if (!anyNA(whole) && min(whole, 1L) == 1L && max(whole, 1L) <= extent) {
    return(whole)
  }
  bad <- match(TRUE, is.na(whole) | whole < 1L | whole > extent)
  instance <- if (index$kind == "listed") {
    match(TRUE, index$start < bad & bad <= index$start + index$extent)
  } else {
    bad
  }
  refuse(
    scope, "index", name_index(index$code, scope, instance),
    if (index$kind == "single") " is " else " includes ", values[[bad]],
    ", but ", quoted(access$name), " is indexed by whole numbers from 1 to ",
    extent, ".",
    instance = instance
  )
}

# An element of a constant is named as such, so that the user can look it up.
name_index <- function(code, scope, instance) {
  if (is_call_to(code, "[")) {
    at <- lapply(scope$indices, function(x) as.double(x[[instance]]))
    return(quoted(as_text(do.call(substitute, list(code, at)))))
  }
  if (is.language(code)) quoted(as_text(code)) else "An index"
}

# The reference that src/vm/ref.h describes. `variable` has `dim` and `offset`.
locate <- function(access, variable, scope) {
  dim <- variable$dim
  strides <- as.integer(cumprod(c(1, dim)))
  ref <- list(
    name = access$name, variable = variable$id %||% -1L, base = variable$offset,
    extents = list(), strides = integer(), choices = list(),
    choice_strides = integer()
  )
  lists <- list()
  for (k in seq_along(dim)) {
    index <- if (length(access$index) > 0L) access$index[[k]]
    check <- function(x) checked_index(x, index, dim[[k]], access, scope)
    kind <- index$kind %||% "all"
    if (kind == "random") {
      ref$choices <- c(ref$choices, dim[[k]])
      ref$choice_strides <- c(ref$choice_strides, strides[[k]])
      next
    }
    from <- if (kind %in% c("single", "range")) check(index$from) else 1L
    ref$base <- ref$base + (from - 1L) * strides[[k]]
    if (kind == "single") next
    extent <- switch(kind,
      all = dim[[k]],
      range = check(index$to) - from + 1L,
      listed = checked_extent(index, scope)
    )
    ref$extents <- c(ref$extents, list(collapse_equal(extent)))
    ref$strides <- c(ref$strides, strides[[k]])
    if (kind == "listed") {
      lists[[as.character(length(ref$extents))]] <-
        list(values = check(index$values), start = index$start)
    }
  }
  if (length(lists) > 0L) list_cells(ref, lists) else ref
}

checked_extent <- function(index, scope) {
  if (any(index$extent == 0L)) {
    refuse(
      scope, "index", "The index ", quoted(as_text(index$code)), " is empty.",
      instance = match(0L, index$extent)
    )
  }
  index$extent
}

collapse_equal <- function(x) if (all(x == x[[1L]])) x[[1L]] else x

# Spells out the cells of a slice that is no box.
list_cells <- function(ref, lists) {
  n <- max(lengths(c(ref$extents, lapply(lists, `[[`, "start"))))
  instance <- seq_len(n)
  offsets <- integer(n)
  # The last axis first, so that the first varies fastest.
  for (k in rev(seq_along(ref$extents))) {
    counts <- rep_len(ref$extents[[k]], n)[instance]
    instance <- rep.int(instance, counts)
    position <- sequence(counts)
    listed <- lists[[as.character(k)]]
    if (!is.null(listed)) {
      position <- listed$values[at_instance(listed$start, instance) + position]
    }
    offsets <- rep.int(offsets, counts) + (position - 1L) * ref$strides[[k]]
  }
  c(ref, list(offsets = offsets, starts = match(seq_len(n), instance) - 1L))
}

# The reference as the given instances see it, in their order.
reorder_ref <- function(ref, instances) {
  ref$base <- at_instance(ref$base, instances)
  ref$extents <- lapply(ref$extents, at_instance, instances)
  if (!is.null(ref$starts)) ref$starts <- at_instance(ref$starts, instances)
  ref
}

ref_sizes <- function(ref) Reduce(`*`, ref$extents, 1L)
