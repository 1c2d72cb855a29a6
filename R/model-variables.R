# Sizes the variables and constants, and lays them out in one store: variables
# with stochastic nodes, the other variables, then constants.
#
# A variable has its `name`, `dim` (empty for a scalar), `size`, `offset` (the
# cells before it), `id` (from 0; NULL for a constant) and whether any of it is
# `stochastic` or `computed`.

# Each access with the number of its statement, by name.
group_accesses <- function(statements) {
  if (length(statements) == 0L) {
    return(stats::setNames(list(), character()))
  }
  uses <- unlist(recursive = FALSE, Map(function(statement, s) {
    Map(function(access, k) {
      list(access = access, statement = s, is_target = k == 1L)
    }, statement$accesses, seq_along(statement$accesses))
  }, statements, seq_along(statements)))
  names <- vapply(uses, function(use) use$access$name, "")
  declared <- vapply(uses, `[[`, NA, "is_target")
  split(uses, factor(names, unique(c(names[declared], names))))
}

# The first use that has indices or is declared, after checking that all such
# uses agree on the number of indices.
ranking_use <- function(uses, statements) {
  ranks <- vapply(uses, function(use) length(use$access$index), 0L)
  telling <- which(ranks > 0L | vapply(uses, `[[`, NA, "is_target"))
  first <- uses[[c(telling, 1L)[[1L]]]]
  for (use in uses[telling]) {
    if (length(use$access$index) != length(first$access$index)) {
      refuse(
        statements[[use$statement]], "size", quoted(as_text(use$access$code)),
        " and ", quoted(as_text(first$access$code)),
        " have different numbers of indices."
      )
    }
  }
  first
}

# `given` are the extents of what the user supplied, or NULL, in which case the
# variable is as large as its uses need.
size_variable <- function(uses, given, statements) {
  first <- ranking_use(uses, statements)
  scope <- statements[[first$statement]]
  rank <- length(first$access$index)
  is_target <- vapply(uses, `[[`, NA, "is_target")
  reach <- function(uses) {
    reaches <- lapply(uses, function(use) reach_of(use$access))
    do.call(pmax, c(reaches[lengths(reaches) > 0L], list(numeric(rank))))
  }
  if (any(is_target) && rank == 0L) {
    return(integer())
  }
  declared <- reach(uses[is_target])
  if (!is.null(given)) given <- fit_rank(given, first$access, scope)
  dim <- given %||% reach(uses)
  if (any(dim < declared)) {
    refuse(
      statements[[uses[is_target][[1L]]$statement]], "size",
      quoted(first$access$name), " is given as ", describe_extents(dim),
      ", but declared as ", describe_extents(declared), "."
    )
  }
  check_dim(dim, first$access$name, scope)
}

check_dim <- function(dim, name, scope) {
  if (any(dim < 1)) {
    refuse(
      scope, "size", "The size of ", quoted(name), " is not known. Declare ",
      "it, or give it in `constants`, `data`, `inits` or `dimensions`."
    )
  }
  if (prod(dim) > most_cells) {
    refuse(
      scope, "limit", quoted(name), " has ", format(prod(dim)), " elements; ",
      "the limit is ", most_cells, "."
    )
  }
  as.integer(dim)
}

# `given` has the extents of the user's values, and `fixed` the constants and
# tables.
lay_out <- function(statements, given, fixed) {
  variables <- lapply(group_accesses(statements), function(uses) {
    name <- uses[[1L]]$access$name
    declaring <- unlist(lapply(uses, function(use) {
      if (use$is_target) statements[[use$statement]]$stochastic
    }))
    value <- fixed[[name]]
    extents <- if (is.null(value)) given[[name]] else extents_of(value)
    dim <- size_variable(uses, extents, statements)
    list(
      name = name, dim = dim, size = as.integer(prod(dim)),
      constant = !is.null(value), stochastic = any(declaring),
      computed = !all(declaring)
    )
  })
  flag <- function(field) vapply(variables, `[[`, NA, field)
  variables <- variables[order(flag("constant"), !flag("stochastic"))]
  ends <- cumsum(vapply(variables, `[[`, 0, "size"))
  if (any(ends > most_cells)) {
    abort("limit", "The model has more than ", most_cells, " values.")
  }
  Map(function(variable, end, id) {
    variable$offset <- as.integer(end) - variable$size
    if (!variable$constant) variable$id <- id
    variable
  }, variables, ends, seq_along(variables) - 1L)
}

variable_cells <- function(variable) {
  seq.int(variable$offset + 1L, length.out = variable$size)
}
