# Maps from the whole real line onto a node's support. Each has the `value` at
# the free `u`, its `log_jacobian`, and the `inverse` from the value `x`.
#
# A node has as many free cells as cells. `has_coordinate(size)` picks those
# that move; the others stay at 0.

# The mask of a square matrix's upper triangle, given its number of cells.
upper_cells <- function(diagonal) {
  function(size) c(upper.tri(diag(sqrt(size)), diagonal))
}

covariance_transform <- list(
  value = quote(from_cholesky(upper(u, 0) + diag(exp(diag(u))), 0)),
  log_jacobian = quote(
    sum((nrow(u) + 2 - positions(diag(u))) * diag(u)) + nrow(u) * log(2)
  ),
  inverse = quote(upper(chol(x), 0) + diag(log(diag(chol(x))))),
  has_coordinate = upper_cells(TRUE)
)

# Columns of unit length, from a matrix with 1 on its diagonal. `sinh` gives the
# free scale light tails.
correlation_transform <- local({
  v <- quote(sinh(upper(u, 0)) + diag(fit(1, diag(u))))
  squares <- bquote(diag(t(.(v)) %*% .(v)))
  list(
    value = bquote(.(v) %*% diag(1 / sqrt(.(squares)))),
    log_jacobian = bquote(
      sum(log(cosh(upper(u, 0)))) -
        sum((positions(diag(u)) + 1) * log(.(squares))) / 2
    ),
    inverse = quote(asinh(upper(x %*% diag(1 / diag(x)), 0))),
    has_coordinate = upper_cells(FALSE)
  )
})

array_transforms <- list(
  # The logs of the ratios to the last element.
  ddirch = list(
    value = quote(exp(u - max(u)) / sum(exp(u - max(u)))),
    log_jacobian = quote(sum(u - max(u) - log(sum(exp(u - max(u)))))),
    inverse = quote(log(x) - log(gather(x, length(x)))),
    has_coordinate = function(size) seq_len(size) < size
  ),
  dwish = covariance_transform,
  dinvwish = covariance_transform,
  dlkj_corr_cholesky = correlation_transform
)

bounded_transforms <- list(
  above = alist(
    value = lower + exp(u), log_jacobian = u, inverse = log(x - lower)
  ),
  below = alist(
    value = upper - exp(-u), log_jacobian = -u, inverse = -log(upper - x)
  ),
  between = alist(
    value = lower + (upper - lower) * ilogit(u),
    log_jacobian = log(upper - lower) + 2 * log_ilogit(u) - u,
    inverse = log(x - lower) - log(upper - x)
  ),
  free = alist(value = u, log_jacobian = 0, inverse = x)
)

# A bound that is not a number may be infinite at some instances or some times.
bounded_transform <- function(bounds) {
  either <- function(bound, finite, infinite) {
    value <- bounds[[bound]]
    if (is.numeric(value)) {
      return(if (is.finite(value)) finite else infinite)
    }
    test <- bquote(abs(.(as.name(bound))) < Inf)
    Map(function(yes, no) call("ifelse", test, yes, no), finite, infinite)
  }
  forms <- bounded_transforms
  either(
    "lower", either("upper", forms$between, forms$above),
    either("upper", forms$below, forms$free)
  )
}

# With the limits that are numbers worked out.
support_bounds <- function(declaration) {
  lapply(bound_trees(declaration), function(tree) {
    ends <- if (is_call_to(tree, c("pmin", "pmax"))) as.list(tree)[-1L]
    is_fixed <- length(ends) > 0L && all(vapply(ends, is.numeric, NA))
    if (is_fixed) eval(tree, baseenv()) else tree
  })
}

# The transform of a declaration's nodes, with the trees of any `bounds`; NULL
# if they are free already.
transform_of <- function(declaration) {
  transform <- array_transforms[[declaration$distribution]]
  if (!is.null(transform)) {
    return(transform)
  }
  bounds <- support_bounds(declaration)
  if (!identical(unname(bounds), list(-Inf, Inf))) {
    c(bounded_transform(bounds), list(bounds = bounds))
  }
}

# Those of the `cells` that have a coordinate on the free scale.
free_cells <- function(definition, cells) {
  nodes <- definition$owner[cells]
  if (!all(nodes > 0L) || !all(definition$stochastic[nodes])) {
    abort("argument", "Only stochastic nodes have a free scale.")
  }
  fixed <- lapply(split(nodes, definition$declaration_of[nodes]), function(x) {
    cells_without_coordinate(definition, unique(x), cells)
  })
  cells[!cells %in% unlist(fixed)]
}

# For `nodes` of one declaration.
cells_without_coordinate <- function(definition, nodes, cells) {
  declaration <- declaration_at(definition, nodes[[1L]])
  refuse_target <- function(node, ...) {
    name <- quoted(node_names(definition, node))
    refuse_node(definition, node, "derivative", name, ...)
  }
  if (entry_of(declaration)$discrete) {
    refuse_target(nodes[[1L]], " is discrete, so has no gradient.")
  }
  if (!is_multivariate(declaration) || is.null(transform_of(declaration))) {
    return(NULL)
  }
  own <- node_cells(definition, nodes)
  left_out <- match(FALSE, own %in% cells)
  if (!is.na(left_out)) {
    refuse_target(
      definition$owner[[own[[left_out]]]],
      " is constrained, so must be taken whole."
    )
  }
  moves <- array_transforms[[declaration$distribution]]$has_coordinate
  sizes <- node_sizes(definition, nodes)
  if (!is.null(moves)) own[!unlist(lapply(sizes, moves))]
}
