# Statements, and the variables that they leave unobserved.
gaussian_models <- list(
  "a chain" = list("x", "
    x[1] ~ dnorm(0, 1)
    for (i in 2:12) x[i] ~ dnorm(0.7 * x[i - 1], 1)
    for (i in 1:12) y[i] ~ dnorm(x[i], 1)"),
  "crossed effects" = list(c("a", "b"), "
    for (j in 1:4) a[j] ~ dnorm(0, 2)
    for (j in 1:3) b[j] ~ dnorm(0, 2)
    for (i in 1:12) { m[i] <- a[g[i]] + b[h[i]]; y[i] ~ dnorm(m[i], 1) }"),
  "stored deterministic nodes" = list("a", "
    for (j in 1:4) { a[j] ~ dnorm(0, 1); m[j] <- 2 * a[j] + j }
    for (i in 1:12) y[i] ~ dnorm(m[g[i]] - m[h[i]] / 2, 1)"),
  "layers of inlined nodes" = list(c("a", "s"), "
    s ~ dnorm(0, 4); twice <- 2 * s
    for (i in 1:12) {
      a[i] ~ dnorm(s, 1); m[i] <- a[i] - twice; n[i] <- m[13 - i] / 2
      y[i] ~ dnorm(n[i], 1)
    }"),
  "a recursion" = list("e", "
    for (i in 1:12) { e[i] ~ dnorm(0, 2); y[i] ~ dnorm(x[i], 1) }
    x[1] <- e[1]
    for (i in 2:12) { kept[i] <- x[i - 1] / 2; x[i] <- kept[i] + e[i] }"),
  "recursions across individuals" = list("a", "
    for (j in 1:4) {
      a[j] ~ dnorm(0, 1); x[j, 1] <- a[j]
      for (i in 2:4) {
        x[j, i] <- x[j, i - 1] / 2 + a[j]
        y[3 * j + i - 4] ~ dnorm(x[j, i], 1)
      }
    }"),
  "ragged vector nodes" = list("a", "
    for (j in 1:3) {
      a[j] ~ dnorm(0, 1)
      m[from[j]:to[j]] <- a[j] * h[from[j]:to[j]]
      y[from[j]:to[j]] ~ dmnorm(m[from[j]:to[j]], P[1:(j + 2), 1:(j + 2)])
    }"),
  "ragged sums" = list("a", "
    for (i in 1:12) { a[i] ~ dnorm(0, 1); y[i] ~ dnorm(total[i], 0.2) }
    for (i in 1:12) total[i] <- sum(a[(i - g[i] + 1):i])")
)

gaussian_model <- function(code) {
  quiet_model(
    code,
    list(
      g = rep(1:4, 3), h = rep(1:3, each = 4), from = c(1, 4, 8),
      to = c(3, 7, 12), P = diag(5) + 0.2
    ),
    list(y = 2 * sin(1:12))
  )
}

for (name in names(gaussian_models)) {
  test_that(paste("batched and lone updates are exact on", name), {
    case <- gaussian_models[[name]]
    model <- gaussian_model(case[[2L]])
    cells <- model$expandNodeNames(case[[1L]])
    exact <- gaussian_posterior(model, cells)
    for (choice in c("useConjugacy", "onlyRW", "onlySlice")) {
      conf <- do.call(quiet_conf, c(
        list(model, monitors = case[[1L]]), stats::setNames(list(TRUE), choice)
      ))
      for (batches in c(TRUE, FALSE)) {
        draws <- posterior_draws(conf, batches = batches)[, cells]
        expect_moments(draws, exact$mean, exact$variance, choice)
      }
    }
  })
}

test_that("independent nodes share a batch, and a chain needs two", {
  conf <- quiet_conf(gaussian_model(gaussian_models[["a chain"]][[2L]]))
  conf$replaceSamplers("x[2:12]", "RW", targetByNode = TRUE)
  expect_output(print(quiet_mcmc(conf)), "12 samplers in 3 batches")
  expect_output(print(quiet_mcmc(conf, FALSE)), "12 samplers in 12 batches")
})

test_that("long plates with missing data are exact on both kernel sets", {
  set.seed(5)
  y <- matrix(rpois(900, 3), 300)
  y[sample(900, 200)] <- NA
  shape <- 2 + rowSums(y, na.rm = TRUE)
  rate <- 1 + 1.5 * rowSums(!is.na(y))
  for (simd in c("", "baseline")) {
    for (type in c("conjugate", "RW", "slice")) {
      draws <- with_simd(simd, {
        model <- quiet_model(
          "for (i in 1:300) {
            t[i] ~ dgamma(2, 1)
            for (j in 1:3) { m[i, j] <- 1.5 * t[i]; y[i, j] ~ dpois(m[i, j]) }
          }",
          data = list(y = y)
        )
        conf <- quiet_conf(model)
        conf$replaceSamplers("t", type, targetByNode = TRUE)
        posterior_draws(conf, 4000)
      })
      expect_means(draws, shape / rate, type)
      scores <- t((t(draws) - shape / rate)^2 * rate^2 / shape)
      expect_means(rowMeans(scores), 1, type)
    }
  }
})

# Each node reads two earlier ones, directly, through a deterministic node or
# through a random index.
random_discrete_model <- function() {
  code <- "x1 ~ dbern(0.4)"
  support <- list(x1 = 0:1)
  for (k in 2:8) {
    parents <- sample(names(support), 2L, replace = TRUE)
    link <- sample(c("%s - %s / 2", "%s * %s - 1", "w[%s + 1] + %s / 2"), 1L)
    link <- sprintf(link, parents[[1L]], parents[[2L]])
    if (stats::runif(1L) < 0.5) {
      code <- c(code, sprintf("d%d <- %s", k, link))
      link <- paste0("d", k)
    }
    kind <- sample(3L, 1L)
    forms <- c("dbern(P)", "dbin(P, 2)", "dcat(c(P, 0.5, 1 - P))")
    form <- gsub("P", sprintf("(0.2 + 0.6 * ilogit(%s))", link), forms[[kind]])
    code <- c(code, sprintf("x%d ~ %s", k, form))
    support[[paste0("x", k)]] <- list(0:1, 0:2, 1:3)[[kind]]
  }
  observed <- sample(names(support), 3L)
  data <- lapply(support[observed], sample, 1L)
  list(
    model = quiet_model(code, list(w = c(-1, 1, 0, 2)), data),
    support = support[setdiff(names(support), observed)]
  )
}

# One statement for all of a random graph's nodes, so that they can be batched.
random_discrete_plate <- function() {
  earlier <- function() c(1, vapply(1:6, sample.int, 0L, size = 1L))
  model <- quiet_model(
    "x[1] ~ dbern(0.4)
    for (i in 2:7) x[i] ~ dbern(ilogit(2 * x[a[i]] - x[b[i]] - 0.5))
    for (i in 1:7) {
      m[i] <- x[i] - w[x[b[i]] + 1]
      y[i] ~ dnorm(m[i], 1)
    }",
    list(a = earlier(), b = earlier(), w = c(0.5, -0.2)),
    list(y = stats::rnorm(7))
  )
  support <- stats::setNames(rep(list(0:1), 7), sprintf("x[%d]", 1:7))
  list(model = model, support = support)
}

test_that("random discrete models match enumeration", {
  for (seed in 1:30) {
    set.seed(seed)
    case <- if (seed %% 2) random_discrete_model() else random_discrete_plate()
    exact <- enumerated_posterior(case$model, case$support)
    conf <- quiet_conf(
      case$model,
      monitors = names(case$support), onlySlice = seed %% 3 == 0
    )
    features <- function(x) cbind(x, x * x[, c(2:ncol(x), 1L)])
    truth <- colSums(exact$weight * features(exact$states))
    variance <- colSums(exact$weight * features(exact$states)^2) - truth^2
    for (batches in c(TRUE, FALSE)) {
      draws <- posterior_draws(conf, batches = batches)[, names(case$support)]
      expect_means(features(draws), truth, paste("seed", seed), variance)
    }
  }
})

test_that("a mixture's centres learn only from the points that select them", {
  y <- c(-1.4, 0.2, 0.9, 2.6)
  model <- quiet_model(
    "for (k in 1:2) centre[k] ~ dnorm(3 * k - 4, 2)
    for (i in 1:4) { low[i] ~ dbern(0.4); y[i] ~ dnorm(centre[2 - low[i]], 1) }
    total <- sum(low[1:4])",
    data = list(y = y)
  )
  states <- apply(expand.grid(rep(list(0:1), 4)), 1L, function(low) {
    gaps <- list(y[low == 1] + 1, y[low == 0] - 2)
    precision <- 2 + lengths(gaps)
    sums <- vapply(gaps, sum, 0)
    weight <- prod(dbinom(low, 1, 0.4)) / sqrt(prod(precision)) *
      exp((sum(sums^2 / precision) - sum(unlist(gaps)^2)) / 2)
    weight * c(1, c(-1, 2) + sums / precision, sum(low))
  })
  draws <- posterior_draws(quiet_conf(model, monitors = c("centre", "total")))
  expect_means(draws, rowSums(states)[-1L] / sum(states[1L, ]))
})
