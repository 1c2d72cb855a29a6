# The methods that list nodes and their relatives.

# Keeps the items that the flags, as NIMBLE names them, ask for.
filter_items <- function(state, items, determOnly, stochOnly, includeData,
                         dataOnly, includeRHSonly, includePredictive = TRUE,
                         predictiveOnly = FALSE) {
  stochastic <- definition_of(state)$stochastic
  nodes <- items[items > 0L]
  if (as_flag(determOnly)) nodes <- nodes[!stochastic[nodes]]
  if (as_flag(stochOnly)) nodes <- nodes[stochastic[nodes]]
  if (!as_flag(includeData)) nodes <- nodes[!is_data(state)[nodes]]
  if (as_flag(dataOnly)) nodes <- nodes[is_data(state)[nodes]]
  if (!as_flag(includePredictive)) nodes <- nodes[!is_predictive(state)[nodes]]
  if (as_flag(predictiveOnly)) nodes <- nodes[is_predictive(state)[nodes]]
  only_nodes <- any(determOnly, stochOnly, dataOnly, predictiveOnly)
  inputs <- if (as_flag(includeRHSonly) && !only_nodes) items[items < 0L]
  sort_items(definition_of(state), c(inputs, nodes))
}

get_node_names <- function(.state, determOnly = FALSE, stochOnly = FALSE,
                           includeData = TRUE, dataOnly = FALSE,
                           includeRHSonly = FALSE, topOnly = FALSE,
                           latentOnly = FALSE, endOnly = FALSE,
                           includePredictive = TRUE, predictiveOnly = FALSE,
                           returnType = "names",
                           returnScalarComponents = FALSE) {
  definition <- definition_of(.state)
  kept <- rep(TRUE, definition$n_nodes)
  if (as_flag(topOnly)) kept <- kept & is_top(definition)
  if (as_flag(endOnly)) kept <- kept & is_end(definition)
  if (as_flag(latentOnly)) {
    kept <- kept & !is_top(definition) & !is_end(definition)
  }
  inputs <- if (as_flag(includeRHSonly) && !any(topOnly, endOnly, latentOnly)) {
    -which(is_input(definition))
  }
  items <- filter_items(
    .state, c(inputs, which(kept)), determOnly, stochOnly, includeData,
    dataOnly, includeRHSonly, includePredictive, predictiveOnly
  )
  report_items(definition, items, returnType, returnScalarComponents)
}

get_dependencies <- function(.state, nodes, omit = character(), self = TRUE,
                             determOnly = FALSE, stochOnly = FALSE,
                             includeData = TRUE, dataOnly = FALSE,
                             includePredictive = getNimbleOption(
                               "getDependenciesIncludesPredictiveNodes"
                             ),
                             predictiveOnly = FALSE, includeRHSonly = FALSE,
                             downstream = FALSE, returnType = "names",
                             returnScalarComponents = FALSE) {
  definition <- definition_of(.state)
  omitted <- user_nodes(definition, omit)
  cells <- abs(user_cells(definition, nodes))
  cells <- cells[!definition$owner[cells] %in% omitted]
  own <- unique(cell_items(definition, cells))
  reach <- if (as_flag(downstream)) "all" else "stochastic"
  below <- nodes_below(definition, cells, reach, omitted)
  items <- filter_items(
    .state, if (as_flag(self)) union(own, below) else setdiff(below, own),
    determOnly, stochOnly, includeData, dataOnly, includeRHSonly,
    includePredictive, predictiveOnly
  )
  report_items(definition, items, returnType, returnScalarComponents)
}

get_parents <- function(.state, nodes, omit = character(), self = FALSE,
                        determOnly = FALSE, stochOnly = FALSE,
                        includeData = TRUE, dataOnly = FALSE,
                        includeRHSonly = FALSE, upstream = FALSE,
                        immediateOnly = FALSE, returnType = "names",
                        returnScalarComponents = FALSE) {
  definition <- definition_of(.state)
  omitted <- user_nodes(definition, omit)
  own <- setdiff(user_nodes(definition, nodes), omitted)
  reach <- if (as_flag(upstream)) "all" else "stochastic"
  if (as_flag(immediateOnly)) reach <- "neighbours"
  above <- walk_up(definition, own, reach, omitted)
  found <- c(-above$inputs, above$nodes)
  items <- filter_items(
    .state, if (as_flag(self)) union(own, found) else setdiff(found, own),
    determOnly, stochOnly, includeData, dataOnly, includeRHSonly
  )
  report_items(definition, items, returnType, returnScalarComponents)
}

expand_node_names <- function(.state, nodes, env = parent.frame(2L),
                              returnScalarComponents = FALSE,
                              returnType = "names", sort = FALSE,
                              unique = TRUE) {
  definition <- definition_of(.state)
  if (!as_flag(unique) && length(nodes) > 1L) {
    force(env)
    return(unlist(lapply(nodes, function(node) {
      expand_node_names(.state, node, env, returnScalarComponents, returnType)
    })))
  }
  cells <- abs(user_cells(definition, nodes, strict = FALSE, env = env))
  if (as_flag(returnScalarComponents) && identical(returnType, "names")) {
    owner <- definition$owner[cells]
    kept <- (owner > 0L | is_input(definition)[cells]) & !duplicated(cells)
    rank <- if (as_flag(sort)) c(0L, node_ranks(definition))[owner[kept] + 1L]
    return(cell_names(definition, cells[kept][order(rank %||% which(kept))]))
  }
  items <- base::unique(cell_items(definition, cells))
  if (as_flag(sort)) items <- sort_items(definition, items)
  report_items(definition, items, returnType)
}

sort_nodes <- function(.state, nodes, returnType = "names") {
  definition <- definition_of(.state)
  items <- sort_items(definition, user_items(definition, nodes))
  report_items(definition, items, returnType)
}

get_var_names <- function(.state, includeLogProb = FALSE, nodes) {
  definition <- definition_of(.state)
  variables <- definition$variables
  if (missing(nodes)) {
    declared <- vapply(definition$declarations, declared_name, "")
    variables <- variables[union(declared, names(variables))]
  } else {
    cells <- user_cells(definition, nodes)
    variables <- variables[unique(variable_at(definition, cells))]
  }
  stochastic <- names(Filter(function(x) x$stochastic, variables))
  c(
    names(variables),
    if (as_flag(includeLogProb)) sprintf("%s%s", log_prob_prefix, stochastic)
  )
}

get_var_info <- function(.state, name, includeLogProb = TRUE) {
  definition <- definition_of(.state)
  if (missing(name)) {
    names <- get_var_names(.state, includeLogProb)
    return(same_names(names, function(name) get_var_info(.state, name)))
  }
  variable <- find_variable(definition, as_string(name))
  if (is.null(variable)) refuse_name(name, NULL)
  rank <- length(variable$extents)
  list(
    varName = name, nDim = rank, mins = rep(1, rank), maxs = variable$extents,
    anyStoch = variable$stochastic
  )
}

# The method that lists, for every item, those that `neighbours` finds.
neighbour_lists <- function(neighbours) {
  force(neighbours)
  function(.state, returnNames = TRUE, sort = TRUE) {
    definition <- definition_of(.state)
    type <- if (as_flag(returnNames)) "names" else "ids"
    items <- c(-which(is_input(definition)), seq_len(definition$n_nodes))
    items <- sort_items(definition, items)
    found <- lapply(items, function(item) {
      sort_items(definition, neighbours(definition, item))
    })
    labels <- report_items(definition, items, type)
    owner <- factor(rep.int(seq_along(items), lengths(found)), seq_along(items))
    stats::setNames(split(labels[match(unlist(found), items)], owner), labels)
  }
}

children_of <- function(definition, item) {
  nodes_below(definition, item_cells(definition, item), "neighbours")
}

parents_of <- function(definition, item) {
  above <- walk_up(definition, item[item > 0L], "neighbours")
  c(-above$inputs, above$nodes)
}
