# A configuration's samplers, as a table with no R object for each row.
#
# type        a name in `sampler_types`, or of one of NIMBLE's other samplers
# name        as printed
# cell        the target's first cell
# cells       all of its cells; NULL if the target is the node that owns `cell`
# target      the user's names for it; NULL likewise
# control     a position in the configuration's list of controls
# is_default  whether lithe chose the sampler

sampler_rows <- function(type = character(), cell = integer(), control = 1L,
                         name = type, cells = list(NULL), target = list(NULL),
                         is_default = FALSE) {
  columns <- list(
    type = type, name = name, cell = cell, cells = cells, target = target,
    control = control, is_default = is_default
  )
  lapply(columns, rep_len, length(cell))
}

take_rows <- function(rows, which) lapply(rows, `[`, which)

join_rows <- function(...) Map(c, ...)

count_rows <- function(rows) length(rows$cell)

control_of <- function(conf, rows, row) conf$controls[[rows$control[[row]]]]

# The `cells` of each row in turn, and the `row` of each cell.
row_cells <- function(definition, rows) {
  whole <- lengths(rows$cells) == 0L
  nodes <- definition$owner[rows$cell[whole]]
  found <- .Call(C_node_cells, definition$engine, nodes)
  sizes <- replace(lengths(rows$cells), whole, found$sizes)
  from_node <- rep.int(whole, sizes)
  cells <- integer(length(from_node))
  cells[from_node] <- found$cells
  cells[!from_node] <- unlist(rows$cells)
  list(cells = cells, row = rep.int(seq_along(sizes), sizes), sizes = sizes)
}

# A character vector for each row.
row_targets <- function(definition, rows) {
  unnamed <- lengths(rows$target) == 0L
  names <- node_names(definition, definition$owner[rows$cell[unnamed]])
  replace(rows$target, unnamed, as.list(names))
}

# The samplers that NIMBLE would give to `nodes`. `choices` holds the arguments
# of `configureMCMC()` that bear on that.
default_rows <- function(model, nodes, choices, control = 1L) {
  definition <- definition_of(model)
  nodes <- sort_items(definition, needing_samplers(model, nodes))
  predictive <- is_predictive(model)[nodes]
  heads <- nodes[predictive & choices$samplePredictiveNodes]
  if (isTRUE(getNimbleOption("MCMCusePosteriorPredictiveSampler"))) {
    heads <- setdiff(
      heads, nodes_below(definition, node_cells(definition, heads), "all")
    )
    nodes <- nodes[!predictive]
  } else {
    nodes <- c(nodes[!predictive], heads)
    heads <- integer()
  }
  type <- default_types(model, nodes, choices)
  open <- which(!startsWith(type, "!") & choices$useConjugacy)
  name <- type <- sub("!", "", type, fixed = TRUE)
  if (length(open) > 0L) {
    special <- with_fixed_indices(model)
    live <- flag_with_ancestors(special, c(which(is_data(model)), nodes))
    collect_garbage(definition)
    proofs <- prove_conjugacy(special, nodes[open], live)
    proved <- !is.na(proofs$family)
    type[open[proved]] <- "conjugate"
    name[open[proved]] <- proofs$name[proved]
  }
  rows <- join_rows(
    sampler_rows(type, first_cells(definition, nodes), control, name),
    sampler_rows(
      "posterior_predictive", first_cells(definition, heads), control
    )
  )
  rows$is_default[] <- TRUE
  if (choices$multivariateNodesAsScalars) {
    rows <- split_into_scalars(
      definition, rows, rows$type == "RW_block",
      if (choices$onlySlice) "slice" else "RW"
    )
  }
  rows
}

# The stochastic nodes that have an element which is not observed.
unobserved_nodes <- function(model) {
  definition <- definition_of(model)
  cached_by(cache_of(model), "unobserved_nodes", model$observed, {
    cells <- which(!model$observed[seq_len(definition$n_stochastic_cells)])
    nodes <- setdiff(definition$owner[cells], 0L)
    nodes[definition$stochastic[nodes]]
  })
}

needing_samplers <- function(model, nodes) {
  unobserved <- unobserved_nodes(model)
  unique(nodes[flag_nodes(definition_of(model), unobserved)[nodes]])
}

# A leading "!" rules out a conjugate sampler.
default_types <- function(model, nodes, choices) {
  by_group(
    nodes, definition_of(model)$declaration_of[nodes], character(length(nodes)),
    function(nodes, d) default_type(model, nodes, choices)
  )
}

# For nodes of one declaration.
default_type <- function(model, nodes, choices) {
  declaration <- declaration_at(definition_of(model), nodes[[1L]])
  entry <- entry_of(declaration)
  if (is_multivariate(declaration)) {
    type <- switch(entry$name,
      ddirch = "RW_dirichlet",
      dmulti = "RW_multinomial",
      dwish = ,
      dinvwish = "RW_wishart",
      dlkj_corr_cholesky = "RW_block_lkj_corr_cholesky",
      "RW_block"
    )
    return(ifelse(is_data(model)[nodes], "!partial_mvn", type))
  }
  if (choices$onlySlice || choices$onlyRW) {
    return(if (choices$onlyRW && !entry$discrete) "!RW" else "!slice")
  }
  if (!entry$discrete) {
    return("RW")
  }
  if (entry$name == "dcat") {
    return("categorical")
  }
  ifelse(is_binary(model, declaration, nodes), "binary", "slice")
}

# Gives each element of the `chosen` rows a row of its own.
split_into_scalars <- function(definition, rows, chosen, type = NULL) {
  found <- row_cells(definition, take_rows(rows, chosen))
  counts <- replace(rep(1L, length(chosen)), chosen, found$sizes)
  rows <- take_rows(rows, rep.int(seq_along(counts), counts))
  parts <- rep.int(chosen, counts)
  rows$cell[parts] <- found$cells
  rows$cells[parts] <- as.list(found$cells)
  rows$target[parts] <- as.list(cell_names(definition, found$cells))
  if (!is.null(type)) rows$type[parts] <- rows$name[parts] <- type
  rows
}
