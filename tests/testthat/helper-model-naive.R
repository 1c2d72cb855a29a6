# An evaluator of model code that unrolls every loop and leaves the arithmetic
# to R. It shares no code with the package. Variables are vectors or matrices.

naive_densities <- list(
  dnorm = function(x, mean, tau, sd = 1 / sqrt(tau)) {
    dnorm(x, mean, sd, log = TRUE)
  },
  dpois = function(x, lambda) dpois(x, lambda, log = TRUE),
  dbern = function(x, prob) dbinom(x, 1, prob, log = TRUE),
  dcat = function(x, prob) log(prob[x] / sum(prob)),
  dmnorm = function(x, mean, cov) {
    distance <- mahalanobis(x, mean, cov)
    -(length(x) * log(2 * pi) + log(det(cov)) + distance) / 2
  }
)

naive_unroll <- function(code, at, constants) {
  unroll <- function(code, at) naive_unroll(code, at, constants)
  switch(as.character(code[[1]]),
    "{" = do.call(c, lapply(as.list(code)[-1], unroll, at)),
    "for" = {
      ends <- vapply(as.list(code[[3]])[-1], eval, 0, c(at, constants))
      do.call(c, lapply(seq_len(max(diff(ends) + 1, 0)), function(k) {
        at[[as.character(code[[2]])]] <- ends[[1]] + k - 1
        unroll(code[[4]], at)
      }))
    },
    list(do.call(substitute, list(code, at)))
  )
}

# The elements that code can read: all along a dimension with a random index.
naive_reads <- function(code, values, constants) {
  if (!is.call(code)) {
    return(intersect(all.vars(code), names(values)))
  }
  parts <- as.list(code)[-1]
  if (!identical(code[[1]], as.name("[")) || is.call(parts[[1]])) {
    return(unlist(lapply(parts, naive_reads, values, constants)))
  }
  name <- as.character(parts[[1]])
  inner <- unlist(lapply(parts[-1], naive_reads, values, constants))
  if (!name %in% names(values)) {
    return(inner)
  }
  indices <- Map(function(index, extent) {
    is_random <- any(all.vars(index) %in% names(values))
    if (is_random) seq_len(extent) else eval(index, constants)
  }, parts[-1], dim(as.array(values[[name]])))
  cells <- do.call(paste, c(expand.grid(indices), sep = ", "))
  c(inner, paste0(name, "[", cells, "]"))
}

naive_name <- function(left, constants) {
  if (is.name(left)) {
    return(as.character(left))
  }
  parts <- vapply(as.list(left)[-(1:2)], function(index) {
    value <- eval(index, constants)
    if (grepl(":", deparse(index))) value <- range(value)
    paste(value, collapse = ":")
  }, "")
  paste0(left[[2]], "[", toString(parts), "]")
}

naive_node <- function(code, values, constants) {
  left <- code[[2]]
  right <- code[[3]]
  if (is.call(left) && !identical(left[[1]], as.name("["))) {
    right <- call(c(log = "exp", logit = "plogis")[[deparse(left[[1]])]], right)
    left <- left[[2]]
  }
  list(
    name = naive_name(left, constants), left = left, right = right,
    stochastic = identical(code[[1]], as.name("~")),
    writes = naive_reads(left, values, constants),
    reads = naive_reads(right, values, constants)
  )
}

# `edge[a, b]` says that node b reads node a.
naive_model <- function(code, values, constants) {
  statements <- naive_unroll(code, list(), constants)
  nodes <- lapply(statements, naive_node, values, constants)
  names(nodes) <- vapply(nodes, `[[`, "", "name")
  edge <- sapply(nodes, function(child) {
    vapply(nodes, function(parent) any(parent$writes %in% child$reads), NA)
  })
  stochastic <- vapply(nodes, `[[`, NA, "stochastic")
  list(nodes = nodes, edge = edge, stochastic = stochastic)
}

# The log density of each stochastic node, with the nodes run as written.
naive_calculate <- function(naive, values, constants) {
  env <- list2env(c(values, constants, inprod = function(x, y) sum(x * y)))
  unlist(lapply(naive$nodes, function(node) {
    if (!node$stochastic) {
      eval(call("<-", node$left, node$right), env)
      return(NULL)
    }
    density <- naive_densities[[as.character(node$right[[1]])]]
    eval(as.call(c(density, node$left, as.list(node$right)[-1])), env)
  }))
}

# The nodes that `edge` leads to from `start`, passing only those in `through`.
naive_reach <- function(edge, start, through) {
  found <- edge[start, ]
  repeat {
    more <- found | colSums(edge[found & through, , drop = FALSE]) > 0
    if (identical(more, found)) {
      return(names(which(found)))
    }
    found <- more
  }
}
