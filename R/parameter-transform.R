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

# The `kind` of each node, as the methods below number them.
transform_kinds <- c(
  free = 1, above = 2, below = 3, between = 4, ddirch = 5, dwish = 6,
  dinvwish = 6, dlkj_corr_cholesky = 7
)

# A row for each node: its kind, its bounds, its `size`, and its `order` if it
# is a matrix. A free node has a row for each element.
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
  list(
    table = cbind(table, order, deparse.level = 0L), n_values = sum(size),
    n_free = sum(free[cbind(seq_along(size), pmax(table[, 1L] - 3, 1))])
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

# nolint start: object_usage_linter.
transformer <- function() {
  nimbleFunction(
    setup = function(table, n_values, n_free) NULL,
    methods = list(
      getOriginalLength = function() {
        returnType(double(0))
        return(n_values)
      },
      getTransformedLength = function() {
        returnType(double(0))
        return(n_free)
      },
      transform = to_free_scale,
      inverseTransform = function(transformedValues = double(1)) {
        returnType(double(1))
        return(withJacobian(transformedValues)[seq_len(n_values)])
      },
      logDetJacobian = function(transformedValues = double(1)) {
        returnType(double(0))
        return(withJacobian(transformedValues)[n_values + 1])
      },
      withJacobian = from_free_scale
    ),
    where = topenv()
  )
}

# `i` and `k` count the elements of `x` and `u` that are done.
to_free_scale <- function(nodeValuesFromModel = double(1)) {
  returnType(double(1))
  x <- nodeValuesFromModel
  if (length(x) != n_values) stop("There must be ", n_values, " values.")
  u <- numeric(n_free)
  i <- 0
  k <- 0
  for (row in seq_len(dim(table)[1])) {
    kind <- table[row, 1]
    size <- table[row, 4]
    p <- table[row, 5]
    if (kind <= 4) {
      k <- k + 1
      u[k] <- if (kind == 1) x[i + 1] else 0
      if (kind %% 2 == 0) u[k] <- log(x[i + 1] - table[row, 2])
      if (kind == 3) u[k] <- log(table[row, 3] - x[i + 1])
      if (kind == 4) u[k] <- u[k] - log(table[row, 3] - x[i + 1])
    } else if (kind == 5) {
      for (j in seq_len(size - 1)) {
        u[k + j] <- log(x[i + j] / sum(x[(i + j + 1):(i + size)]))
      }
      k <- k + size - 1
    } else {
      root <- matrix(x[(i + 1):(i + size)], p, p)
      if (kind == 6) root <- chol(root)
      for (j in 1:p) {
        for (l in seq_len(j - 1)) {
          u[k + l] <- root[l, j]
          if (kind == 7) {
            u[k + l] <- atanh(root[l, j] / sqrt(sum(root[l:j, j]^2)))
          }
        }
        k <- k + j - (kind == 7)
        if (kind == 6) u[k] <- log(root[j, j])
      }
    }
    i <- i + size
  }
  return(u)
}

# The values, and then the log of the Jacobian.
from_free_scale <- function(u = double(1)) {
  returnType(double(1))
  if (length(u) != n_free) stop("There must be ", n_free, " free values.")
  x <- numeric(n_values)
  total <- 0
  i <- 0
  k <- 0
  for (row in seq_len(dim(table)[1])) {
    kind <- table[row, 1]
    size <- table[row, 4]
    p <- table[row, 5]
    if (kind <= 3) {
      k <- k + 1
      x[i + 1] <- u[k]
      if (kind > 1) total <- total + u[k]
      if (kind == 2) x[i + 1] <- table[row, 2] + exp(u[k])
      if (kind == 3) x[i + 1] <- table[row, 3] - exp(u[k])
    } else if (kind <= 5) {
      # An interval is a stick that is broken once.
      left <- if (kind == 4) table[row, 3] - table[row, 2] else 1
      for (j in seq_len(size - (kind == 5))) {
        k <- k + 1
        x[i + j] <- table[row, 2] + left * ilogit(u[k])
        total <- total + log(left) + dlogis(u[k], log = TRUE)
        left <- left * ilogit(-u[k])
      }
      if (kind == 5) x[i + size] <- left
    } else {
      root <- matrix(0, p, p)
      for (j in 1:p) {
        left <- 1
        for (l in seq_len(j - 1)) {
          root[l, j] <- if (kind == 6) u[k + l] else left * tanh(u[k + l])
          if (kind == 7) {
            total <- total + log(left) - 2 * log(cosh(u[k + l]))
            left <- left / cosh(u[k + l])
          }
        }
        k <- k + j - (kind == 7)
        root[j, j] <- if (kind == 6) exp(u[k]) else left
        if (kind == 6) total <- total + log(2) + (p - j + 2) * u[k]
      }
      if (kind == 6) root <- t(root) %*% root
      x[(i + 1):(i + size)] <- c(root)
    }
    i <- i + size
  }
  return(c(x, total))
}
# nolint end
