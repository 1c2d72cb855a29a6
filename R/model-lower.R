# Lowers a statement's expressions to trees. A tree is a number, `load(k, ...)`
# for the statement's kth access with its random indices, or a call to an
# operation.
#
# `scope$found` is an environment that collects the `accesses`, and
# `scope$tables` one that collects constant vectors made along the way.

lower <- function(code, scope) {
  if (is.name(code)) {
    return(lower_name(code, scope))
  }
  if (!is.call(code)) {
    return(lower_value(as_numbers(code, as_text(code)), scope))
  }
  name <- head_name(code)
  if (name == "[") {
    return(lower_subset(code, scope))
  }
  if (name == "$") {
    return(lower_decomposition(code, scope))
  }
  if (is_constructor(code, scope)) {
    return(lower_constructor(code, scope))
  }
  if (name %in% c("rep", "nimRep", "matrix", "nimMatrix")) {
    return(lower_repeat(code, scope))
  }
  rule <- if (nzchar(name)) model_functions[[name]] %||% distribution_function(name)
  if (is.null(rule)) {
    refuse_function(code, scope)
  }
  if (any(vapply(as.list(code), is_empty_argument, NA))) {
    refuse(scope, "code", "An argument of ", quoted(name), " is empty.")
  }
  apply_rule(rule, lapply(as.list(code)[-1L], lower, scope), code, scope)
}

apply_rule <- function(rule, operands, code, scope) {
  force(operands)
  withCallingHandlers(
    do.call(rule, operands, quote = TRUE),
    error = function(error) {
      refuse(
        scope, "code", "The arguments of ", quoted(as_text(code)),
        " do not fit the function: ", conditionMessage(error)
      )
    }
  )
}

refuse_function <- function(code, scope) {
  if (is_call_to(code, ":")) {
    refuse(
      scope, "index", "The ends of ", quoted(as_text(code)),
      " must be constants or loop indices."
    )
  }
  refuse(
    scope, "unknown", quoted(as_text(code[[1L]])),
    " is not a function that model code can use."
  )
}

add_access <- function(access, scope, random = list()) {
  found <- scope$found
  same <- function(other) identical(other$code, access$code)
  k <- Position(same, found$accesses[-1L]) + 1L
  if (is.na(k)) {
    k <- length(found$accesses) + 1L
    found$accesses[[k]] <- access
  }
  as.call(c(quote(load), k, random))
}

# An access to a new constant table.
add_table <- function(values, index, scope) {
  name <- paste0("table ", length(scope$tables) + 1L)
  scope$tables[[name]] <- values
  add_access(list(name = name, index = index, code = name), scope)
}

lower_value <- function(value, scope) {
  if (length(value) == 0L) {
    refuse(scope, "size", "A constant in the statement is empty.")
  }
  if (length(value) == 1L) as.double(value) else add_table(value, list(), scope)
}

lower_by_instance <- function(values, scope) {
  if (length(values) == 1L) {
    return(as.double(values))
  }
  distinct <- unique(values)
  index <- list(kind = "single", from = match(values, distinct))
  add_table(distinct, list(index), scope)
}

lower_name <- function(code, scope) {
  name <- as.character(code)
  if (name %in% names(scope$indices)) {
    return(lower_by_instance(scope$indices[[name]], scope))
  }
  if (is_constant(name, scope) && length(scope$constants[[name]]) == 1L) {
    return(as.double(scope$constants[[name]]))
  }
  add_access(describe_access(code, scope), scope)
}

# Constant vectors and sizes are left to R.
is_constructor <- function(code, scope) {
  name <- head_name(code)
  constructs <- name %in% c(
    ":", "c", "nimC", "seq", "nimSeq", "seq_len", "seq_along", "rep", "nimRep",
    "numeric", "nimNumeric", "matrix", "nimMatrix", "array", "identityMatrix",
    "dim", "nimDim", "nrow", "ncol", "which"
  )
  is_identity <- name == "diag" && length(code) > 1L &&
    is_single(code[[2L]], scope)
  (constructs || is_identity) && is_static(code, scope)
}

lower_constructor <- function(code, scope) {
  result <- static_vectors(code, scope)
  if (length(unique(result$start)) == 1L) {
    return(lower_value(structure(result$values, dim = result$dim), scope))
  }
  if (all(result$extent == 1L)) {
    return(lower_by_instance(result$values[result$start + 1L], scope))
  }
  if (length(result$dim) > 1L) {
    refuse(
      scope, "code", "The matrix ", quoted(as_text(code)), " cannot depend on ",
      "a loop index; declare its elements instead."
    )
  }
  index <- list(
    kind = "range", from = result$start + 1L,
    to = result$start + checked_extent(c(result, code = code), scope)
  )
  add_table(result$values, list(index), scope)
}

# `rep()` and `matrix()` of values that are not constant. The operations read
# their counts from the shape of a constant.
lower_repeat <- function(code, scope) {
  sized <- function(op, x, template) {
    if (!is_static(template, scope)) {
      refuse(
        scope, "code", "The sizes in ", quoted(as_text(code)),
        " must be constants."
      )
    }
    call(op, x, lower_constructor(template, scope))
  }
  vector <- function(x, times, length.out, each) {
    x <- call("flatten", lower(x, scope))
    if (!missing(each)) x <- sized("repeat_each", x, call("seq_len", each))
    if (!missing(length.out)) {
      return(sized("recycle", x, call("seq_len", length.out)))
    }
    if (missing(times)) x else sized("repeat_whole", x, call("seq_len", times))
  }
  matrix <- function(value, nrow, ncol) {
    sized("recycle", lower(value, scope), call("matrix", 0, nrow, ncol))
  }
  rule <- if (is_call_to(code, c("rep", "nimRep"))) vector else matrix
  apply_rule(rule, as.list(code)[-1L], code, scope)
}

lower_decomposition <- function(code, scope) {
  call <- code[[2L]]
  parts <- if (nzchar(head_name(call))) decompositions[[head_name(call)]]
  op <- unname(parts[as.character(code[[3L]])])
  if (length(op) == 0L || is.na(op) || length(call) < 2L) {
    refuse(
      scope, "code", "`$` can take only `values` or `vectors` from `eigen()`, ",
      "and `d`, `u` or `v` from `svd()`."
    )
  }
  call(op, lower(call[[2L]], scope))
}

lower_subset <- function(code, scope) {
  if (!is.name(code[[2L]])) {
    return(lower_computed_subset(code, scope))
  }
  access <- describe_access(code, scope)
  random <- access$index[index_kinds(access) == "random"]
  if (!any(vapply(random, function(index) is_slice(index$code), NA))) {
    indices <- lapply(random, function(index) lower(index$code, scope))
    return(add_access(access, scope, indices))
  }
  # A random vector of indices picks from the whole variable.
  whole <- code
  whole[-(1:2)] <- list(substitute())
  code[[2L]] <- whole
  lower_computed_subset(code, scope)
}

# Whether code gives a vector, by its form alone.
is_slice <- function(code) {
  is_empty_argument(code) || is_call_to(code, c(":", "c")) || (
    is_call_to(code, c("[", vectorised_functions)) &&
      any(vapply(as.list(code)[-1L], is_slice, NA))
  )
}

lower_computed_subset <- function(code, scope) {
  indices <- as.list(code)[-(1:2)]
  if (length(indices) > 2L) {
    refuse(
      scope, "code", quoted(as_text(code)), " has more than the two indices ",
      "that an expression or a random vector of indices allows."
    )
  }
  tree <- lower(code[[2L]], scope)
  if (length(indices) == 1L) tree <- call("flatten", tree)
  for (k in rev(seq_along(indices))) {
    if (is_empty_argument(indices[[k]])) next
    index <- lower(indices[[k]], scope)
    if (is_static(indices[[k]], scope)) {
      note_selection(code, index, call(c("nrow", "ncol")[[k]], tree), scope)
    }
    tree <- call(c("select_rows", "select_cols")[[k]], tree, index)
  }
  tree
}

# Leaves trees for `check_selections()`.
note_selection <- function(code, index, extent, scope) {
  valid <- instantiate(
    quote(all(index >= 1 & index <= extent & index == floor(index))),
    list(index = index, extent = extent)
  )
  found <- scope$found
  found$selections <- c(
    found$selections, list(list(code = code, valid = valid, extent = extent))
  )
}

# Adds the statement's `accesses`, the first being its left side, and either its
# `value` or its `distribution`, `given` parameters and `truncation`.
lower_statement <- function(scope, tables) {
  target <- describe_access(scope$left, scope)
  if (any(index_kinds(target) %in% c("random", "listed"))) {
    refuse(
      scope, "index", "Indices on the left side must be single numbers or ",
      "ranges, made of constants and loop indices."
    )
  }
  if (target$name %in% names(scope$indices)) {
    refuse(scope, "code", quoted(target$name), " is the index of its own loop.")
  }
  scope$tables <- tables
  scope$found <- list2env(list(accesses = list(target)), parent = emptyenv())
  lowered <- if (scope$stochastic) {
    lower_distribution(scope$right, scope)
  } else {
    list(value = lower(scope$right, scope))
  }
  c(scope[!names(scope) %in% c("tables", "found")], lowered, as.list(scope$found))
}
