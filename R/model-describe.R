# The methods that say what kind of node each is.

# The method that applies `describe(state, d, nodes)` to the nodes of each
# declaration. Inputs get `otherwise`, as do deterministic nodes if
# `stochastic_only`.
node_property <- function(describe, otherwise, stochastic_only = TRUE,
                          named = TRUE) {
  force(describe)
  function(.state, nodes, ...) {
    definition <- definition_of(.state)
    items <- items_by_name(definition, nodes)
    described <- items > 0L
    if (stochastic_only) {
      described[described] <- definition$stochastic[items[described]]
    }
    nodes <- items[described]
    result <- rep(otherwise, length(items))
    result[described] <- by_group(
      nodes, definition$declaration_of[nodes], result[described],
      function(nodes, d) describe(.state, definition$declarations[[d]], nodes)
    )
    if (named) names(result) <- report_items(definition, items)
    result
  }
}

is_multivariate <- function(declaration) {
  distribution_ranks(entry_of(declaration))[["value"]] > 0
}

# Whether each of the declaration's `nodes` can only be 0 or 1.
is_binary <- function(state, declaration, nodes) {
  size <- declaration$given$size
  if (declaration$distribution != "dbin" || !reads_only(size, declaration)) {
    return(declaration$distribution == "dbern")
  }
  definition <- definition_of(state)
  size <- evaluate_tree(definition, state$values, declaration, size)
  at_instance(size, instance_of(definition, nodes)) %in% 1
}

describing_methods <- function() {
  of_declaration <- function(describe, ...) {
    node_property(function(state, x, nodes) describe(x), ...)
  }
  list(
    isStoch = of_declaration(function(x) TRUE, FALSE),
    isDeterm = of_declaration(function(x) !x$stochastic, FALSE, FALSE),
    isDiscrete = of_declaration(function(x) entry_of(x)$discrete, NA),
    isMultivariate = of_declaration(is_multivariate, NA),
    isUnivariate = of_declaration(Negate(is_multivariate), NA),
    isTruncated = of_declaration(function(x) !is.null(x$truncation), FALSE),
    isBinary = node_property(is_binary, NA),
    getDistribution = of_declaration(function(x) x$distribution, NA_character_),
    getNodeType = of_declaration(
      function(x) if (x$stochastic) "stoch" else "determ", "RHSonly",
      stochastic_only = FALSE, named = FALSE
    ),
    isEndNode = node_property(
      function(state, declaration, nodes) is_end(definition_of(state))[nodes],
      FALSE,
      stochastic_only = FALSE
    ),
    isData = function(.state, nodes) {
      items <- items_by_name(definition_of(.state), nodes)
      ifelse(
        items > 0L, is_data(.state)[pmax(items, 1L)],
        .state$observed[pmax(-items, 1L)]
      )
    },
    getDimension = function(.state, node, ...) {
      definition <- definition_of(.state)
      node <- one_stochastic_node(definition, node)
      getDimension(declaration_at(definition, node)$distribution, ...)
    }
  )
}

named_distribution <- function(dist) {
  entry <- if (is.character(dist) && length(dist) == 1L) {
    find_distribution(dist) %||% find_user_distribution(dist, globalenv())
  }
  entry %||% abort(
    "unknown", quoted(toString(dist)), " is not a distribution that lithe has."
  )
}

#' Facts about a distribution
#'
#' @param dist A string: the distribution's name in model code.
#' @param params Character vector of parameter names, or `"value"`.
#' @param valueOnly Logical: describe only the value.
#' @param includeParams Logical: describe the parameters too.
#' @param includeValue Logical: list `"value"` with the parameters.
#' @return `getDimension()` gives numbers of dimensions and `getType()` storage
#'   types, by name. `getParamNames()` gives the names that [getParam()]
#'   accepts.
#'   `getDistributionInfo()` gives a list with the `BUGSdistName`, `discrete`,
#'   `pqAvail`, `range`, `paramNames` and `parameterizations`. The others give
#'   `TRUE` or `FALSE`.
#' @examples
#' getParamNames("dgamma")
#' getDimension("dmnorm", includeParams = TRUE)
#' isDiscrete("dpois")
#' @name distributionInfo
#' @export
getDistributionInfo <- function(dist) {
  entry <- named_distribution(dist)
  list(
    BUGSdistName = entry$name, discrete = entry$discrete,
    pqAvail = has_cdf(entry), range = entry[c("lower", "upper")],
    paramNames = parameter_names(entry),
    parameterizations = lapply(entry$forms, `[[`, "given")
  )
}

#' @rdname distributionInfo
#' @export
getDimension <- function(dist, params = NULL,
                         valueOnly = is.null(params) && !includeParams,
                         includeParams = !is.null(params)) {
  ranks <- distribution_ranks(named_distribution(dist))
  if (as_flag(valueOnly)) params <- "value"
  for (param in params) as_choice(param, names(ranks), "params")
  ranks[params %||% names(ranks)]
}

#' @rdname distributionInfo
#' @export
getType <- function(dist, params = NULL,
                    valueOnly = is.null(params) && !includeParams,
                    includeParams = !is.null(params)) {
  vapply(getDimension(dist, params, valueOnly), function(rank) "double", "")
}

#' @rdname distributionInfo
#' @export
getParamNames <- function(dist, includeValue = TRUE) {
  names <- parameter_names(named_distribution(dist))
  c(if (as_flag(includeValue)) "value", names)
}

#' @rdname distributionInfo
#' @export
isDiscrete <- function(dist) named_distribution(dist)$discrete

#' @rdname distributionInfo
#' @export
pqDefined <- function(dist) has_cdf(named_distribution(dist))

# `model$getNodeInfo()[[node]]` has the methods above, bound to that node.
#' @export
`[[.lithe_node_info` <- function(x, i) {
  if (is.numeric(i)) {
    return(.subset2(x, i))
  }
  lapply(describing_methods(), function(method) {
    function(...) unname(method(state_of(x), i, ...))
  })
}
