# Puts a model's definition together from its recipe: the `code`, the
# `constants`, and the extents (`dimensions`) known for its variables.
#
# A definition is an environment, shared by all copies of a model and never
# saved. Nodes are numbered by declaration and then by instance.

# Kernels may read a vector past the last cell.
store_padding <- 8L

define_model <- function(recipe) {
  constants <- list2env(recipe$constants, parent = static_functions())
  tables <- new.env(parent = emptyenv())
  statements <- lapply(parse_statements(recipe$code), expand_loops, constants)
  statements <- Filter(function(statement) statement$n > 0L, statements)
  user <- recipe[intersect(c("functions", "distributions"), names(recipe))]
  statements <- lapply(statements, c, list(user = user))
  statements <- lapply(statements, lower_statement, tables, recipe$dimensions)
  fixed <- c(recipe$constants, as.list(tables))
  layout <- lay_out(statements, recipe$dimensions, fixed)
  is_constant <- vapply(layout, `[[`, NA, "constant")
  variables <- layout[!is_constant]
  size_of <- function(variables) sum(vapply(variables, `[[`, 0L, "size"))

  definition <- list2env(parent = emptyenv(), list(
    variables = variables,
    offsets = vapply(variables, `[[`, 0L, "offset", USE.NAMES = FALSE),
    n_cells = size_of(variables),
    n_stochastic_cells = size_of(Filter(function(x) x$stochastic, variables)),
    constants = fixed[names(layout)[is_constant]],
    declarations = lapply(statements, place_statement, layout)
  ))
  linking(link_definition(definition))
  check_selections(definition)
  definition
}

# A store that holds `values` for the variables.
new_store <- function(definition, values = rep(NA_real_, definition$n_cells)) {
  unlist(
    c(list(values), definition$constants, list(numeric(store_padding))),
    use.names = FALSE
  )
}

# Turns accesses into `refs`, and orders the instances so that those of one
# shape are together and their cells follow one another. `loop_rank` is then
# each instance's place in the user's loops.
place_statement <- function(statement, layout) {
  refs <- lapply(statement$accesses, function(access) {
    locate(access, layout[[access$name]], statement)
  })
  statement$sliced <- index_kinds(statement$accesses[[1L]]) != "single"
  statement$accesses <- NULL
  check_scalar_target(statement, refs[[1L]])
  keys <- c(unlist(lapply(refs, `[[`, "extents"), FALSE), list(refs[[1L]]$base))
  keys <- keys[lengths(keys) > 1L]
  order <- if (length(keys) > 0L) do.call(order, keys)
  if (is.unsorted(order)) {
    refs <- lapply(refs, reorder_ref, order)
    statement$indices <- lapply(statement$indices, `[`, order)
    statement$loop_rank <- order
  }
  statement$indices <- lapply(statement$indices, compact_range)
  refs <- lapply(refs, function(ref) {
    replace(ref, "base", list(compact_range(ref$base)))
  })
  c(statement, list(refs = refs))
}

# R holds `a:b` as its two ends.
compact_range <- function(x) {
  n <- length(x)
  is_range <- is.integer(x) && n > 1L && x[[n]] - x[[1L]] == n - 1L &&
    !is.unsorted(x, strictly = TRUE)
  if (is_range) x[[1L]]:x[[n]] else x
}

check_scalar_target <- function(statement, target) {
  if (!statement$stochastic) {
    return(invisible())
  }
  sizes <- ref_sizes(target)
  if (!is_multivariate(statement) && any(sizes > 1L)) {
    refuse(
      statement, "size", quoted(statement$distribution), " gives one number, ",
      "but the left side has ", sizes[sizes > 1L][[1L]], ". Use a loop.",
      instance = which(sizes > 1L)[[1L]]
    )
  }
}

# Builds the engine for the definition's declarations, and adds its tables.
link_definition <- function(definition) {
  declarations <- definition$declarations
  counts <- vapply(declarations, `[[`, 0L, "n")
  definition$first_node <- cumsum(counts) - counts + 1L
  definition$n_nodes <- sum(counts)
  definition$declaration_of <- rep.int(seq_along(counts), counts)
  definition$stochastic <-
    rep.int(vapply(declarations, `[[`, NA, "stochastic"), counts)
  collect_garbage(definition)
  built <- .Call(C_engine_new, list(
    n_variables = length(definition$variables), n_cells = definition$n_cells,
    declarations = lapply(declarations, engine_declaration)
  ))
  definition$engine <- built$pointer
  if (!is.null(built$misfit)) {
    refuse_misfit(definition, declarations[[built$declaration]], built$misfit)
  }
  if (!is.null(built$failure)) refuse_graph(definition, built$failure)
  list2env(built[c("owner", "depth", "computed_depth")], definition)
}

engine_declaration <- function(declaration) {
  list(
    n = declaration$n, stochastic = declaration$stochastic,
    target = declaration$refs[1L],
    parents = Filter(function(ref) {
      !is.null(ref) && ref$variable >= 0L
    }, declaration$refs[-1L]),
    calculate = calculation_program(declaration),
    simulate = if (declaration$stochastic) {
      emit_program(declaration, list(draw_tree(declaration)), store = TRUE)
    }
  )
}

declaration_at <- function(definition, node) {
  definition$declarations[[definition$declaration_of[[node]]]]
}

declared_name <- function(declaration) declaration$refs[[1L]]$name

instance_of <- function(definition, nodes) {
  nodes - definition$first_node[definition$declaration_of[nodes]] + 1L
}

declaration_nodes <- function(definition, d) {
  count <- definition$declarations[[d]]$n
  seq.int(definition$first_node[[d]], length.out = count)
}

describe_node <- function(definition, node) {
  describe_statement(
    declaration_at(definition, node), instance_of(definition, node)
  )
}

refuse_node <- function(definition, node, kind, ...) {
  abort(kind, ..., where = describe_node(definition, node))
}
