# Checks of users' arguments. Each returns the value in the type that it names.

as_flag <- function(x, name = deparse1(substitute(x))) {
  if (!(is.logical(x) || is.numeric(x)) || length(x) != 1L || is.na(x)) {
    abort("argument", quoted(name), " must be TRUE or FALSE.")
  }
  as.logical(x)
}

is_number <- function(x) is.numeric(x) && length(x) == 1L && is.finite(x)

as_count <- function(x, least = 1L, name = deparse1(substitute(x))) {
  whole <- is_number(x) && abs(x - round(x)) < 1e-8
  if (!whole || x < least || x > .Machine$integer.max) {
    abort(
      "argument", quoted(name), " must be a whole number from ", least, " to ",
      .Machine$integer.max, "."
    )
  }
  as.integer(round(x))
}

as_positive <- function(x, name = deparse1(substitute(x))) {
  if (!is_number(x) || x <= 0) {
    abort("argument", quoted(name), " must be a positive number.")
  }
  as.double(x)
}

as_string <- function(x, name = deparse1(substitute(x))) {
  if (!is.character(x) || length(x) != 1L || is.na(x) || !nzchar(x)) {
    abort("argument", quoted(name), " must be one string.")
  }
  x
}

as_choice <- function(x, choices, name = deparse1(substitute(x))) {
  if (!is.character(x) || length(x) != 1L || !x %in% choices) {
    abort(
      "argument", quoted(name), " must be one of ",
      paste0("\"", choices, "\"", collapse = ", "), "."
    )
  }
  x
}

is_named <- function(x) {
  length(x) == 0L || (!is.null(names(x)) && all(nzchar(names(x))))
}

# Where a name is repeated, the first counts, as with `$`.
as_named_list <- function(x, name = deparse1(substitute(x))) {
  if (is.null(x)) {
    return(list())
  }
  if (!(is.list(x) || is.numeric(x)) || !is_named(x)) {
    abort("argument", quoted(name), " must be a list with every element named.")
  }
  as.list(x)[!duplicated(names(x))]
}

# A user's values for a variable, as a plain vector or array of numbers.
as_numbers <- function(x, name) {
  if (is.data.frame(x)) x <- as.matrix(x)
  if (!(is.numeric(x) || is.logical(x) || is.factor(x))) {
    kind <- if (is.array(x)) typeof(x) else class(x)[[1L]]
    abort(
      "argument", "The value of ", quoted(name), " must be numeric, not ",
      kind, "."
    )
  }
  if (inherits(x, "integer64")) x <- as.double(x)
  if (is.logical(x)) storage.mode(x) <- "integer"
  if (!all(names(attributes(x)) == "dim")) attributes(x) <- list(dim = dim(x))
  x
}

extents_of <- function(x) if (is.null(dim(x))) length(x) else dim(x)

`%||%` <- function(x, y) if (is.null(x)) y else x

# A list with an element for each of the `names`, called by it.
same_names <- function(names, make) sapply(names, make, simplify = FALSE)
