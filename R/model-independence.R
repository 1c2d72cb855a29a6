#' Conditionally independent sets of nodes
#'
#' Splits stochastic nodes into sets that share no density, given some others.
#'
#' @param model A model.
#' @param nodes Character vector of the nodes to split. By default, the
#'   unobserved nodes that have a stochastic parent and lead to a given node.
#' @param givenNodes Character vector of the nodes to hold fixed. By default,
#'   the data and the nodes with no stochastic parent.
#' @param omit Character vector of nodes that the search may not pass.
#' @param explore `"both"`, `"down"` or `"up"`: the way in which the search
#'   leaves `nodes`.
#' @param unknownAsGiven Logical: hold fixed the nodes that are in neither list.
#'   Otherwise they join the sets that they connect.
#' @param returnType `"names"` or `"ids"`.
#' @param returnScalarComponents Logical: name each element of a multivariate
#'   node.
#' @param endAsGiven Logical: add the end nodes to the default `givenNodes`.
#' @return A list of vectors of nodes, each in topological order.
#' @examples
#' model <- nimbleModel(nimbleCode({
#'   mu ~ dnorm(0, 1)
#'   for (i in 1:2) {
#'     x[i] ~ dnorm(mu, 1)
#'     y[i] ~ dnorm(x[i], 1)
#'   }
#' }), data = list(y = c(1, 2)))
#' getConditionallyIndependentSets(model)
#' @export
getConditionallyIndependentSets <- function(model, nodes, givenNodes,
                                            omit = integer(),
                                            explore = c("both", "down", "up"),
                                            unknownAsGiven = TRUE,
                                            returnType = "names",
                                            returnScalarComponents = FALSE,
                                            endAsGiven = FALSE) {
  state <- model_state(model)
  definition <- definition_of(state)
  explore <- as_choice(explore[[1L]], c("both", "down", "up"), "explore")
  stochastic <- definition$stochastic
  top <- is_top(definition)
  given <- if (missing(givenNodes)) {
    ends <- as_flag(endAsGiven) & is_end(definition)
    is_data(state) | stochastic & (top | ends)
  } else {
    flag_nodes(definition, user_nodes(definition, givenNodes))
  }
  omitted <- user_nodes(definition, omit)
  if (missing(nodes)) {
    leading <- flag_with_ancestors(definition, which(given))
    nodes <- which(stochastic & leading & !top & !given & !is_data(state))
  } else {
    nodes <- user_nodes(definition, nodes)
    if (missing(givenNodes)) given[nodes] <- FALSE
  }
  nodes <- setdiff(nodes[stochastic[nodes] & !given[nodes]], omitted)
  free <- if (as_flag(unknownAsGiven)) {
    flag_nodes(definition, nodes)
  } else {
    stochastic & !given
  }
  blocked <- c(omitted, which(given & !stochastic))
  sets <- connected_sets(definition, nodes, free, blocked, explore)
  lapply(sets, function(set) {
    report_items(definition, set, returnType, returnScalarComponents)
  })
}

# Grows a set from each node through the densities that `free` nodes share.
connected_sets <- function(definition, nodes, free, blocked, explore) {
  allowed <- !flag_nodes(definition, blocked)
  placed <- logical(definition$n_nodes)
  sets <- list()
  for (start in sort_items(definition, nodes)) {
    if (placed[[start]]) next
    members <- list()
    frontier <- start
    while (length(frontier) > 0L) {
      placed[frontier] <- TRUE
      is_first <- length(members) == 0L
      members[[length(members) + 1L]] <- frontier
      below <- if (!is_first || explore != "up") {
        cells <- node_cells(definition, frontier)
        nodes_below(definition, cells, "stochastic", allowed = allowed)
      }
      terms <- below[definition$stochastic[below]]
      if (!is_first || explore != "down") terms <- c(frontier, terms)
      above <- walk_up(definition, terms, "stochastic", allowed = allowed)$nodes
      found <- unique(c(terms, above))
      frontier <- found[free[found] & !placed[found]]
    }
    sets[[length(sets) + 1L]] <- sort_items(definition, unlist(members))
  }
  sets[order(node_ranks(definition)[vapply(sets, `[[`, 0L, 1L)])]
}
