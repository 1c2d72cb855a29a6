# Random small models. Statements come in an order in which they can be run.

one_of <- function(choices) choices[[sample.int(length(choices), 1L)]]

# One number, at loop index `i`, from the vectors named in `sources`.
random_term <- function(sources) {
  term <- one_of(alist(
    v[i], v[n + 1 - i], v[g[i]], v[g[g[i]]], v[k[i]], v[k[g[i]]], v[g[k[i]]],
    v[2], sum(v[1:len[i]]), mean(v[len[i]:n]), max(v[c(1, g[i])]),
    inprod(v[1:n], cov[i, 1:n]), sum(v[k[1:2]]), top, cov[k[i], i], i / 4,
    grid[k[i], 2], sum(grid[k[i], 1:2]), (v[1:n] * 2)[g[i]]
  ))
  do.call(substitute, list(term, list(v = as.name(one_of(sources)))))
}

random_expression <- function(sources) {
  a <- random_term(sources)
  b <- random_term(sources)
  call("sin", one_of(list(
    a, bquote(.(a) + .(b)), bquote(.(a) * .(b) + top), bquote(.(a) - .(b)^2)
  )))
}

# Each declares `x[1:n]`, and perhaps part of the matrix `m`.
plain_layers <- alist(
  for (i in 1:n) x[i] ~ dnorm(a, sd = exp(b)),
  for (i in 1:n) x[i] ~ dpois(exp(a)),
  for (i in 1:n) x[i] <- a + b,
  for (i in 1:n) log(x[i]) <- a,
  x[1:n] ~ dmnorm(v[1:n], cov = cov[1:n, 1:n]),
  x[1:n] <- (cov[1:n, 1:n] %*% v[1:n])[1:n, 1] + top
)

split_layers <- alist(
  {
    x[1] ~ dnorm(top, 1)
    for (i in 2:n) x[i] ~ dnorm(x[i - 1] + a, 2)
  },
  {
    x[1] <- top
    for (i in 2:n) x[i] <- x[i - 1] / 2 + a
  },
  {
    for (i in 1:2) x[i] <- a
    for (i in 3:n) x[i] ~ dnorm(b, 1)
  }
)

ragged_layers <- alist(
  for (i in 1:n) {
    logit(x[i]) <- a
    for (j in 2:len[i]) m[i, j] ~ dbern(x[i] / j)
  },
  for (i in 1:n) {
    m[i, 1:len[i]] <- cov[i, 1:len[i]] * a
    x[i] ~ dnorm(sum(m[i, 1:len[i]]), 1)
  }
)

random_layers <- c(plain_layers, split_layers, ragged_layers)

random_root <- quote({
  top ~ dnorm(0, 1)
  for (i in 1:n) {
    k[i] ~ dcat(cov[i, 1:n])
    x0[i] ~ dnorm(top, 1)
    for (j in 1:2) grid[i, j] ~ dnorm(0, j)
  }
})

random_model <- function() {
  n <- sample(3:5, 1L)
  values <- list(
    top = rnorm(1), k = sample(n, replace = TRUE), x0 = rnorm(n),
    grid = matrix(rnorm(2 * n), n)
  )
  lines <- list(random_root)
  for (layer in seq_len(sample(2:4, 1L))) {
    sources <- paste0("x", seq_len(layer) - 1L)
    x <- paste0("x", layer)
    m <- paste0("m", layer)
    line <- do.call(substitute, list(one_of(random_layers), list(
      x = as.name(x), m = as.name(m), v = as.name(one_of(sources)),
      a = random_expression(sources), b = random_expression(sources)
    )))
    lines <- c(lines, line)
    values[[x]] <- rpois(n, 2)
    if (m %in% all.vars(line)) values[[m]] <- matrix(rbinom(n^2, 1, 0.5), n)
  }
  constants <- list(
    n = n, g = sample(n, replace = TRUE), len = sample(n, replace = TRUE),
    cov = diag(n) + crossprod(matrix(runif(n^2), n)) / n
  )
  list(lines = lines, values = values, constants = constants)
}
