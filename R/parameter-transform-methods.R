# The run code of `parameterTransform()`. A row of `table` has a node's kind,
# its two bounds, its size, its order if it is a matrix, and its free size.

# nolint start: object_usage_linter.
transformer <- function() {
  nimbleFunction(
    setup = function(table, n_values, n_free) NULL,
    methods = c(
      public_transforms, free_scale_steps, free_array_steps, own_scale_steps,
      own_node_steps, own_array_steps
    ),
    where = topenv()
  )
}

public_transforms <- list(
  getOriginalLength = function() {
    returnType(double(0))
    return(n_values)
  },
  getTransformedLength = function() {
    returnType(double(0))
    return(n_free)
  },
  inverseTransform = function(transformedValues = double(1)) {
    returnType(double(1))
    return(with_jacobian(transformedValues)[seq_len(n_values)])
  },
  logDetJacobian = function(transformedValues = double(1)) {
    returnType(double(0))
    return(with_jacobian(transformedValues)[n_values + 1])
  },
  transform = function(nodeValuesFromModel = double(1)) {
    returnType(double(1))
    if (length(nodeValuesFromModel) != n_values) {
      stop("There must be ", n_values, " values.")
    }
    u <- numeric(n_free)
    read <- 0
    written <- 0
    for (row in seq_len(dim(table)[1])) {
      x <- nodeValuesFromModel[read + 1:table[row, 4]]
      part <- to_free(x, table[row, ])
      u[written + seq_along(part)] <- part
      read <- read + length(x)
      written <- written + length(part)
    }
    return(u)
  }
)

free_scale_steps <- list(
  to_free = function(x = double(1), node = double(1)) {
    returnType(double(1))
    if (node[1] == 1) return(x)
    if (node[1] == 2) return(log(x - node[2]))
    if (node[1] == 3) return(log(node[3] - x))
    if (node[1] == 4) return(log((x - node[2]) / (node[3] - x)))
    if (node[1] == 5) return(stick_shares(x))
    if (node[1] == 6) return(log_cholesky(chol(matrix(x, node[5]))))
    return(partial_correlations(matrix(x, node[5])))
  }
)

free_array_steps <- list(
  stick_shares = function(x = double(1)) {
    returnType(double(1))
    u <- numeric(length(x) - 1)
    for (j in seq_along(u)) u[j] <- log(x[j] / sum(x[(j + 1):length(x)]))
    return(u)
  },
  log_cholesky = function(root = double(2)) {
    returnType(double(1))
    u <- numeric(0)
    for (j in seq_len(dim(root)[1])) {
      u <- c(u, root[seq_len(j - 1), j], log(root[j, j]))
    }
    return(u)
  },
  partial_correlations = function(root = double(2)) {
    returnType(double(1))
    u <- numeric(0)
    for (j in seq_len(dim(root)[1])) {
      for (i in seq_len(j - 1)) {
        u <- c(u, atanh(root[i, j] / sqrt(sum(root[i:j, j]^2))))
      }
    }
    return(u)
  }
)

# These and the rest give the values, and then the log of the Jacobian.
own_scale_steps <- list(
  with_jacobian = function(u = double(1)) {
    returnType(double(1))
    if (length(u) != n_free) stop("There must be ", n_free, " free values.")
    x <- numeric(n_values + 1)
    read <- 0
    written <- 0
    for (row in seq_len(dim(table)[1])) {
      size <- table[row, 4]
      part <- from_free(u[read + seq_len(table[row, 6])], table[row, ])
      x[written + 1:size] <- part[1:size]
      x[n_values + 1] <- x[n_values + 1] + part[size + 1]
      read <- read + table[row, 6]
      written <- written + size
    }
    return(x)
  }
)

own_node_steps <- list(
  from_free = function(u = double(1), node = double(1)) {
    returnType(double(1))
    if (node[1] == 1) return(c(u, 0))
    if (node[1] == 2) return(c(node[2] + exp(u), u))
    if (node[1] == 3) return(c(node[3] - exp(u), u))
    if (node[1] == 5) return(broken_stick(u))
    if (node[1] == 6) return(covariance_of(u, node[5]))
    if (node[1] == 7) return(correlation_factor(u, node[5]))
    width <- node[3] - node[2]
    return(c(node[2] + width * ilogit(u), log(width) + dlogis(u, log = TRUE)))
  }
)

own_array_steps <- list(
  broken_stick = function(u = double(1)) {
    returnType(double(1))
    x <- numeric(length(u))
    left <- 1
    total <- 0
    for (j in seq_along(u)) {
      x[j] <- left * ilogit(u[j])
      total <- total + log(left) + dlogis(u[j], log = TRUE)
      left <- left * ilogit(-u[j])
    }
    return(c(x, left, total))
  },
  covariance_of = function(u = double(1), p = double(0)) {
    returnType(double(1))
    root <- matrix(0, p, p)
    total <- p * log(2)
    for (j in 1:p) {
      root[1:j, j] <- u[j * (j - 1) / 2 + 1:j]
      total <- total + (p - j + 2) * root[j, j]
      root[j, j] <- exp(root[j, j])
    }
    return(c(t(root) %*% root, total))
  },
  correlation_factor = function(u = double(1), p = double(0)) {
    returnType(double(1))
    root <- matrix(0, p, p)
    total <- 0
    k <- 0
    for (j in 1:p) {
      left <- 1
      for (i in seq_len(j - 1)) {
        k <- k + 1
        root[i, j] <- left * tanh(u[k])
        total <- total + log(left) - 2 * log(cosh(u[k]))
        left <- left / cosh(u[k])
      }
      root[j, j] <- left
    }
    return(c(root, total))
  }
)
# nolint end
