#' Move nodes' values to a free scale and back
#'
#' An object whose methods map the values of continuous nodes to numbers with no
#' constraints. Run code can call its methods, and [nimDerivs()] can
#' differentiate them.
#'
#' | support | free scale |
#' |---|---|
#' | one bound | the log of the distance from it |
#' | two bounds | the logit of the place between them |
#' | `ddirch` | the logits of the shares in breaking a stick |
#' | `dwish`, `dinvwish` | the Cholesky factor, with the log of its diagonal |
#' | `dlkj_corr_cholesky` | `atanh()` of the partial correlations |
#'
#' Bounds are read once, so those that depend on other nodes are refused.
#' [logDensity()] has no such limit.
#'
#' @param model A model.
#' @param nodes Character: continuous stochastic nodes.
#' @param control A list. With `allowDeterm = TRUE`, deterministic nodes are
#'   taken too, and count as free.
#' @return An object with the methods `transform(x)`, `inverseTransform(u)`,
#'   `logDetJacobian(u)` (of the inverse), `getOriginalLength()` and
#'   `getTransformedLength()`.
#' @examples
#' model <- nimbleModel(nimbleCode({
#'   rate ~ dgamma(1, 1)
#'   p[1:3] ~ ddirch(c(1, 1, 1))
#' }))
#' scale <- parameterTransform(model, c("rate", "p"))
#' u <- scale$transform(c(2, 0.2, 0.3, 0.5))
#' scale$inverseTransform(u)
#' @export
parameterTransform <- function(model, nodes = character(0), control = list()) {
  layout <- transform_layout(
    model_state(model), nodes, as_flag(control$allowDeterm %||% FALSE)
  )
  made_once(
    "parameterTransform", transformer(), layout$table, layout$n_values,
    layout$n_free
  )
}

# The kinds of node, as R/parameter-transform-methods.R numbers them.
transform_kinds <- c(
  free = 1, above = 2, below = 3, between = 4, ddirch = 5, dwish = 6,
  dinvwish = 6, dlkj_corr_cholesky = 7
)

# The `table` of those methods, and its totals. A node that is free or merely
# bounded has a row for each element.
transform_layout <- function(state, names, allows_computed) {
  definition <- definition_of(state)
  nodes <- if (length(names) > 0L) user_nodes(definition, names)
  rows <- lapply(nodes, function(node) {
    size <- node_sizes(definition, node)
    kind <- transform_kind(state, node, allows_computed)
    if (kind[[1L]] <= transform_kinds[["between"]]) {
      return(matrix(c(kind, 1), size, 4L, byrow = TRUE))
    }
    c(kind, size)
  })
  table <- do.call(rbind, c(list(matrix(0, 0L, 4L)), rows))
  size <- table[, 4L]
  order <- round(sqrt(size))
  free <- cbind(size, size - 1, (size + order) / 2, (size - order) / 2)
  free <- free[cbind(seq_along(size), pmax(table[, 1L] - 3, 1))]
  list(
    table = cbind(table, order, free, deparse.level = 0L),
    n_values = sum(size), n_free = sum(free)
  )
}

# The node's kind and its two bounds.
transform_kind <- function(state, node, allows_computed) {
  definition <- definition_of(state)
  declaration <- declaration_at(definition, node)
  refuse_transform <- function(...) {
    name <- quoted(node_names(definition, node))
    refuse_node(definition, node, "argument", name, ...)
  }
  if (!declaration$stochastic) {
    if (!allows_computed) refuse_transform(" is not stochastic.")
    return(c(transform_kinds[["free"]], 0, 0))
  }
  if (entry_of(declaration)$discrete) refuse_transform(" is discrete.")
  if (declaration$distribution %in% names(transform_kinds)) {
    return(c(transform_kinds[[declaration$distribution]], 0, 0))
  }
  bounds <- vapply(bound_trees(declaration), function(tree) {
    if (!reads_only(tree, declaration)) {
      refuse_transform(" has a bound that is not a constant.")
    }
    evaluate_tree(
      definition, state$values, declaration, tree, instance_of(definition, node)
    )
  }, 0, USE.NAMES = FALSE)
  c(1 + sum(is.finite(bounds) * 1:2), bounds)
}
