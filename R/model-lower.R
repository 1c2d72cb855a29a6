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
    return(lower_literal(code, scope))
  }
  if (is_constructor(code, scope)) {
    return(lower_constructor(code, scope))
  }
  lower_call <- switch(head_name(code),
    "[" = lower_subset,
    "$" = lower_decomposition,
    "+" = ,
    "-" = lower_sum,
    if (is_call_to(code, names(builders))) lower_builder else lower_function
  )
  lower_call(code, scope)
}

lower_function <- function(code, scope) {
  if (is_call_to(code, map_names)) {
    is_whole <- identical(code, scope$right)
    code <- as_mapping_call(code)
    if (is_whole) scope$right <- code
  }
  name <- head_name(code)
  if (!is.null(scope$user$functions[[name]])) {
    return(lower_user_call(code, scope))
  }
  rule <- model_functions[[name]] %||% distribution_function(name)
  if (is.null(rule)) {
    refuse_function(code, scope)
  }
  if (any(vapply(as.list(code), is_empty_argument, NA))) {
    refuse(scope, "code", "An argument of ", quoted(name), " is empty.")
  }
  apply_rule(rule, lapply(as.list(code)[-1L], lower, scope), code, scope)
}

# A generated linear predictor may have more terms than R's stack has room for.
lower_sum <- function(code, scope) {
  steps <- list()
  while (is_call_to(code, c("+", "-")) && length(code) == 3L) {
    steps[[length(steps) + 1L]] <- as.list(code)[-2L]
    code <- code[[2L]]
  }
  if (length(steps) == 0L) {
    return(lower_function(code, scope))
  }
  total <- lower(code, scope)
  for (step in rev(steps)) {
    combine <- model_functions[[as.character(step[[1L]])]]
    total <- combine(total, lower(step[[2L]], scope))
  }
  total
}

apply_rule <- function(rule, operands, code, scope) {
  force(operands)
  withCallingHandlers(
    do.call(rule, operands, quote = TRUE),
    # R's own message would show trees in place of the user's arguments.
    simpleError = function(error) {
      refuse(
        scope, "code", "The arguments in ", quoted(as_text(code)),
        " are not those that ", quoted(head_name(code)),
        " takes in model code."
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
    " is not a function of model code, nor a nimbleFunction."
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

lower_literal <- function(value, scope) {
  if (!is.numeric(value) && !is.logical(value)) {
    refuse(scope, "code", quoted(as_text(value)), " is not a number.")
  }
  lower_value(as_numbers(value, as_text(value)), scope)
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
  kinds <- index_kinds(access)
  indices <- as.list(code)[-(1:2)]
  picks <- kinds == "random"
  picks[picks] <- vapply(indices[picks], is_slice, NA, scope)
  if (!any(picks)) {
    random <- lapply(indices[kinds == "random"], lower, scope)
    return(add_access(access, scope, random))
  }
  # A random vector of indices picks from the whole of its dimension.
  empty <- list(substitute())
  kept <- picks | !kinds %in% c("single", "random")
  whole <- as.call(c(as.list(code)[1:2], replace(indices, picks, empty)))
  picked <- c(code[[1L]], whole, replace(indices, !picks, empty)[kept])
  lower_computed_subset(as.call(picked), scope)
}

# Whether code gives a vector, by its form and the sizes that the user gave.
is_slice <- function(code, scope) {
  if (is.name(code)) {
    name <- as.character(code)
    is_index <- name %in% names(scope$indices)
    return(!nzchar(name) || !is_index && prod(scope$dimensions[[name]]) > 1)
  }
  if (!is_call_to(code, c("[", vectorised_functions))) {
    return(is_call_to(code, c(":", "c", names(builders))))
  }
  parts <- as.list(code)[if (is_call_to(code, "[")) -(1:2) else -1L]
  any(vapply(parts, is_slice, NA, scope))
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
    index <- lower_selector(indices[[k]], scope)
    if (is_static(indices[[k]], scope)) {
      note_selection(code, index, call(c("nrow", "ncol")[[k]], tree), scope)
    }
    tree <- call(c("select_rows", "select_cols")[[k]], tree, index)
  }
  tree
}

logical_operations <- c(
  "lt", "le", "gt", "ge", "eq", "ne", "and", "or", "not", "is_na", "is_nan"
)

lower_selector <- function(code, scope) {
  if (is_static(code, scope) && !is_single(code, scope)) {
    return(lower_constructor(code, scope, as_positions))
  }
  tree <- lower(code, scope)
  if (is_call_to(tree, logical_operations) && is_slice(code, scope)) {
    refuse(
      scope, "index", "The logical index ", quoted(as_text(code)), " must be ",
      "constant, so that the size of what it selects is known."
    )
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
lower_statement <- function(scope, tables, dimensions) {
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
  scope$dimensions <- dimensions
  scope$found <- list2env(list(accesses = list(target)), parent = emptyenv())
  lowered <- if (scope$stochastic) {
    lower_distribution(scope$right, scope)
  } else {
    list(value = lower(scope$right, scope))
  }
  lasting <- !names(scope) %in% c("tables", "dimensions", "found")
  c(scope[lasting], lowered, as.list(scope$found))
}
