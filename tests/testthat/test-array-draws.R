expect_distributed <- function(x, cdf, ...) {
  expect_gt(ks.test(x, cdf, ...)$p.value, 1e-4)
}

expect_frequencies <- function(x, values, prob) {
  counts <- table(factor(x, values))
  expect_equal(sum(counts), length(x))
  expect_gt(chisq.test(counts, p = prob)$p.value, 1e-4)
}

test_generators <- function(description, check) {
  test_that(paste(description, "from R's generator"), {
    check(NULL)
  })
  test_that(paste(description, "from a stream"), {
    check(7L)
  })
}

test_generators("categories and counts are right", function(stream) {
  set.seed(1)
  prob <- c(0, 2, 1, 0, 5, 0)
  x <- array_draws("dcat", list(prob = prob), stream)
  expect_frequencies(x, c(2, 3, 5), c(2, 1, 5) / 8)
  x <- array_draws("dmulti", list(prob = prob, size = 3), stream)
  expect_true(all(colSums(x) == 3) && all(x[prob == 0, ] == 0))
  for (i in which(prob > 0)) {
    expect_frequencies(x[i, ], 0:3, dbinom(0:3, 3, prob[i] / 8))
  }
})

test_generators("Dirichlet draws are right", function(stream) {
  set.seed(2)
  alpha <- c(0.7, 2, 5)
  x <- array_draws("ddirch", list(alpha = alpha), stream)
  for (i in 1:3) {
    expect_distributed(x[i, ], pbeta, alpha[i], sum(alpha[-i]))
  }
  x <- array_draws("ddirch", list(alpha = c(1, 3, 4) * 1e-4), stream)
  expect_equal(colSums(x), rep(1, ncol(x)))
  expect_frequencies(max.col(t(x), "first"), 1:3, c(1, 3, 4) / 8)
})

test_generators("normal and t draws are right", function(stream) {
  set.seed(3)
  for (n in c(3, 14)) {
    s <- random_covariance(n)
    mu <- rnorm(n)
    for (form in list(list(cov = s), list(prec = solve(s)))) {
      x <- array_draws("dmnorm", c(list(mean = mu), form), stream)
      expect_distributed(colSums(x), pnorm, sum(mu), sqrt(sum(s)))
      expect_distributed(mahalanobis(t(x), mu, s), pchisq, n)
    }
    for (form in list(list(scale = s), list(prec = solve(s)))) {
      x <- array_draws("dmvt", c(list(mu = mu, df = 2.5), form), stream)
      expect_distributed(colSums(x - mu) / sqrt(sum(s)), pt, 2.5)
      expect_distributed(mahalanobis(t(x), mu, s) / n, pf, n, 2.5)
    }
  }
})

test_generators("Wishart draws are right", function(stream) {
  set.seed(4)
  for (n in c(3, 14)) {
    s <- random_covariance(n)
    df <- n + 1.5
    for (form in list(list(S = s), list(R = solve(s)))) {
      x <- array_draws("dwish", c(form, df = df), stream)
      y <- array_draws("dinvwish", c(form, df = df), stream)
      for (a in list(rnorm(n), diag(n)[, n])) {
        weights <- c(tcrossprod(a))
        scale <- sum(weights * s)
        expect_distributed(colSums(weights * x) / scale, pchisq, df)
        expect_distributed(scale / colSums(weights * y), pchisq, df - n + 1)
      }
      expect_identical(matrix(x[, 1], n), t(matrix(x[, 1], n)))
    }
  }
})

test_generators("LKJ draws are right", function(stream) {
  set.seed(5)
  given <- list(eta = 1.5, p = 4)
  u <- array_draws("dlkj_corr_cholesky", given, stream, x = diag(4))
  correlations <- apply(u, 2, function(u) crossprod(matrix(u, 4)))
  expect_equal(range(correlations[diag(4) == 1, ]), c(1, 1))
  for (cell in which(upper.tri(diag(4)))) {
    expect_distributed((correlations[cell, ] + 1) / 2, pbeta, 2.5, 2.5)
  }
})

test_that("draws in R follow R's own under a seed", {
  seeded <- function(draw) {
    set.seed(6)
    list(draw, runif(1))
  }
  s <- matrix(c(2, 1, 1, 3), 2)
  expect_equal(seeded(rmulti(1, 20, 1:4)), seeded(c(rmultinom(1, 20, 1:4))))
  expect_equal(
    seeded(rwish_chol(1, chol(s), 4)), seeded(rWishart(1, 4, s)[, , 1])
  )
  expect_equal(
    seeded(rmnorm_inv_ld(1, 1:2, s, PDinverse_logdet(s), FALSE)),
    seeded(1:2 + c(rnorm(2) %*% chol(s)))
  )
  expect_equal(seeded(rcat(9, c(1, 1))), seeded(1 + (runif(9) > 0.5)))
})

test_that("invalid parameters give draws of NaN", {
  expect_all_nan(expect_silent(c(
    rcat(2, c(0, 0)), rmulti(1, 1.5, 1:2), rmulti(1, 2, c(2, -1)),
    rdirch(1, c(1, NA)), rmnorm_chol(1, 0, diag(0:1)),
    rmvt_chol(1, 0, diag(2), -1), rwish_chol(1, diag(3), 2),
    rinvwish_chol(1, diag(NaN, 2), 4), rlkj_corr_cholesky(1, 0, 3)
  )))
})

test_that("the number of draws is checked", {
  expect_length(rcat(0, 1:2), 0)
  expect_error(rcat(-1, 1:2), class = "lithe_error_argument")
  expect_warning(x <- rdirch(5, 1:3), class = "lithe_warning_argument")
  expect_length(x, 3)
})
