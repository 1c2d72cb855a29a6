# Evaluates what is known when a model is defined: loop ranges and indices.
#
# `scope` is a statement with its `n` instances, its loop `indices` (a vector of
# length `n` for each) and the `constants` (an environment). A value "by
# instance" has length `n`, or length 1 if all instances share it.

refuse <- function(scope, kind, ..., instance = NULL) {
  abort(kind, ..., where = describe_statement(scope, instance))
}

# The functions that constant expressions see, over base R's.
static_functions <- function() {
  list2env(parent = topenv(), list(
    equals = nimEquals, step = nimStep, nimC = c, nimRep = rep, nimSeq = seq,
    nimDim = extents_of, dim = extents_of,
    numeric = filled_vector, nimNumeric = filled_vector,
    matrix = filled_matrix, nimMatrix = filled_matrix,
    array = filled_array, nimArray = filled_array,
    "[" = checked_subset
  ))
}

# These take R's arguments and NIMBLE's, and start from zeros as NIMBLE's do.
filled_vector <- function(length = 0, value = 0, init = TRUE) {
  rep_len(value, as_count(length, 0L))
}

filled_matrix <- function(value = data, ..., data = 0, init = TRUE) {
  matrix(value, ...)
}

filled_array <- function(value = data, dim = c(1, 1), data = 0, init = TRUE) {
  array(value, dim)
}

# R would drop a zero index, and exclude a negative one, without a word.
checked_subset <- function(x, ...) {
  given <- !vapply(as.list(substitute(list(...)))[-1L], is_empty_argument, NA)
  for (k in which(given)) {
    index <- ...elt(k)
    limit <- if (length(given) == 1L) length(x) else dim(x)[k]
    if (is.numeric(index) && !isTRUE(all(index %in% seq_len(limit)))) {
      stop("an index of ", quoted(as_text(substitute(x))), " is out of range")
    }
  }
  x[...]
}

vectorised_functions <- c(
  "(", "+", "-", "*", "/", "^", "%%", "%/%", "<", ">", "<=", ">=", "==", "!=",
  "&", "|", "!", "abs", "floor", "ceiling", "round", "trunc", "sqrt", "exp",
  "log", "pmin", "pmax", "pow", "equals", "step", "is.na", "as.integer"
)

summary_functions <- c(
  "sum", "prod", "min", "max", "mean", "length", "inprod", "nrow", "ncol",
  "any", "all", "which.min", "which.max", "sd", "var"
)

is_known <- function(names, scope) {
  names %in% names(scope$indices) |
    vapply(names, exists, NA, envir = scope$constants, inherits = FALSE)
}

is_static <- function(code, scope) all(is_known(all.vars(code), scope))

# Whether constant code gives one number at each instance, by its form alone.
is_single <- function(code, scope) {
  if (is.name(code)) {
    name <- as.character(code)
    return(nzchar(name) && (
      name %in% names(scope$indices) || length(scope$constants[[name]]) == 1L
    ))
  }
  kind <- head_name(code)
  parts <- as.list(code)[if (kind == "[") -(1:2) else -1L]
  if (kind %in% c("[", "ifelse", vectorised_functions)) {
    return(all(vapply(parts, is_single, NA, scope)))
  }
  !is.call(code) || kind %in% summary_functions
}

# One number by instance.
static_number <- function(code, scope) {
  if (is.numeric(code) && length(code) == 1L) {
    return(code)
  }
  if (!is_single(code, scope)) {
    return(only_numbers(code, scope))
  }
  if (is.name(code)) {
    name <- as.character(code)
    return(scope$indices[[name]] %||% as.vector(scope$constants[[name]]))
  }
  static_call(code, scope)
}

# A call that gives one number, for all instances at once where it can be.
static_call <- function(code, scope) {
  kind <- head_name(code)
  if (kind == "[" && is.name(code[[2L]]) && is_constant(code[[2L]], scope)) {
    return(constant_elements(code, scope))
  }
  if (kind %in% c("min", "max") && length(code) > 2L) {
    code[-1L] <- lapply(code[-1L], function(part) {
      if (is_single(part, scope)) part else call(kind, part)
    })
    kind <- paste0("p", kind)
  }
  if (!kind %in% vectorised_functions) {
    return(only_numbers(code, scope))
  }
  operands <- lapply(as.list(code)[-1L], static_number, scope)
  # Integers would overflow where a user's own arithmetic does not.
  if (kind == "*") operands[[1L]] <- as.double(operands[[1L]])
  do.call(kind, operands, envir = scope$constants)
}

is_constant <- function(name, scope) {
  name <- as.character(name)
  !name %in% names(scope$indices) &&
    exists(name, scope$constants, inherits = FALSE)
}

constant_elements <- function(code, scope) {
  access <- describe_access(code, scope)
  value <- scope$constants[[access$name]]
  dim <- fit_rank(extents_of(value), access, scope)
  value[locate(access, list(dim = dim, offset = 1L), scope)$base]
}

only_numbers <- function(code, scope) {
  result <- static_vectors(code, scope)
  wrong <- match(TRUE, result$extent != 1L)
  if (!is.na(wrong)) {
    refuse(
      scope, "size", quoted(as_text(code)), " must be one number, but has ",
      result$extent[[wrong]], ".",
      instance = wrong
    )
  }
  result$values[result$start + 1L]
}

# Any constant code, evaluated once for each combination of the loop indices in
# it: all the `values` in a row, and by instance their `start` (from 0) and
# `extent`. `dim` is that of the first result.
static_vectors <- function(code, scope, convert = as_numbers) {
  indices <- scope$indices[intersect(names(scope$indices), all.vars(code))]
  group <- row_groups(indices)
  instance <- 1L
  results <- withCallingHandlers(
    lapply(which(!duplicated(group)), function(first) {
      instance <<- first
      at <- lapply(indices, `[[`, first)
      convert(eval(code, at, scope$constants), as_text(code))
    }),
    error = function(error) {
      refuse(
        scope, "index", quoted(as_text(code)), " cannot be evaluated: ",
        conditionMessage(error),
        instance = instance
      )
    }
  )
  extent <- lengths(results)
  if (sum(as.double(extent)) > most_cells) {
    refuse(
      scope, "limit", quoted(as_text(code)), " has too many elements; the ",
      "limit is ", most_cells, "."
    )
  }
  list(
    values = unlist(results), start = (cumsum(extent) - extent)[group],
    extent = extent[group], dim = dim(results[[1L]])
  )
}

# Numbers the distinct rows of some columns, in order of first appearance.
row_groups <- function(columns) {
  group <- 1L
  for (column in columns) {
    code <- match(column, unique(column))
    pair <- as.double(group) * max(code, 0L) + code
    group <- match(pair, unique(pair))
  }
  group
}

# The ends of `a:b`, alone or shifted by a number; NULL for any other code.
static_range <- function(code, scope) {
  kind <- head_name(code)
  if (kind == "(") {
    return(static_range(code[[2L]], scope))
  }
  if (kind == ":") {
    ends <- list(from = code[[2L]], to = code[[3L]])
    return(lapply(ends, static_number, scope))
  }
  if (!kind %in% c("+", "-") || length(code) != 3L) {
    return(NULL)
  }
  if (kind == "+" && is_single(code[[2L]], scope)) code[2:3] <- code[3:2]
  ends <- if (is_single(code[[3L]], scope)) static_range(code[[2L]], scope)
  if (!is.null(ends)) lapply(ends, kind, static_number(code[[3L]], scope))
}

# Rounding, as in `0.1 * 30`, is forgiven. NA where a value is not whole.
as_whole <- function(x) {
  if (is.integer(x)) {
    return(x)
  }
  rounded <- round(x)
  rounded[!(abs(x - rounded) < 1e-8 & abs(x) <= .Machine$integer.max)] <- NA
  as.integer(rounded)
}
