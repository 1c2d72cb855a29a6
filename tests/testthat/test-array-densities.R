log_det <- function(x) c(determinant(x)$modulus)

# Each way to give a spread `s`: by name, by its inverse, and by either factor.
spread_forms <- function(s, name, inverse_name, flag, flag_for_s) {
  list(
    setNames(list(s), name),
    setNames(list(solve(s)), inverse_name),
    setNames(list(chol(s), flag_for_s), c("cholesky", flag)),
    setNames(list(chol(solve(s)), 1 - flag_for_s), c("cholesky", flag))
  )
}

expect_forms <- function(name, x, common, forms, expected) {
  matrices <- c(forms[[1]], forms[[2]])
  for (form in forms) {
    given <- c(common, form)
    expect_equal(do.call(array_log_density, c(list(name, x), given)), expected)
    expect_equal(array_parameters(name, given)[names(matrices)], matrices)
  }
}

test_that("every form defines every parameter from those it is given", {
  for (entry in array_distributions) {
    parameters <- setdiff(names(entry$ranks), "value")
    for (form in entry$forms) {
      derived <- form[names(form) != "given"]
      expect_setequal(c(form$given, names(derived)), parameters)
      expect_true(all(unlist(lapply(derived, all.vars)) %in% form$given))
    }
    for (mapping in entry$r_calls) {
      args <- lapply(names(formals(mapping)), as.name)
      given <- names(do.call(mapping, args, quote = TRUE))
      matches <- function(form) setequal(form$given, given)
      expect_length(Filter(matches, entry$forms), 1)
    }
  }
})

test_that("normal and t densities are right in every form", {
  set.seed(1)
  for (n in dense_orders) {
    s <- random_covariance(n)
    x <- rnorm(n)
    mu <- rnorm(n)
    distance <- mahalanobis(x, mu, s)
    normal <- -(n * log(2 * pi) + log_det(s) + distance) / 2
    student <- lgamma((3.5 + n) / 2) - lgamma(3.5 / 2) - log_det(s) / 2 -
      n / 2 * log(3.5 * pi) - (3.5 + n) / 2 * log(1 + distance / 3.5)
    forms <- spread_forms(s, "cov", "prec", "prec_param", 0)
    expect_forms("dmnorm", x, list(mean = mu), forms, normal)
    forms <- spread_forms(s, "scale", "prec", "prec_param", 0)
    expect_forms("dmvt", x, list(mu = mu, df = 3.5), forms, student)

    expect_equal(dmnorm_chol(t(x), matrix(mu), chol(s), FALSE, TRUE), normal)
    expect_equal(dmnorm_inv_ld(x, mu, s, PDinverse_logdet(s), 0, TRUE), normal)
    expect_equal(dmvt_chol(x, mu, chol(solve(s)), 3.5, log = TRUE), student)
    expect_equal(dmvt_chol(x, mu, chol(s), 1e14, FALSE, TRUE), normal)
    expect_equal(dmvt_chol(x, mu, chol(s), Inf, FALSE, TRUE), normal)
  }
  expect_equal(dmnorm_chol(1:2, 0, diag(2)), prod(dnorm(1:2)))
})

test_that("Wishart densities are right in every form", {
  set.seed(2)
  for (n in dense_orders) {
    s <- random_covariance(n)
    x <- random_covariance(n)
    df <- n - 0.5
    wishart <- function(x, s) {
      ((df - n - 1) * log_det(x) - sum(solve(s) * x) - df * n * log(2) -
        df * log_det(s)) / 2 -
        n * (n - 1) / 4 * log(pi) - sum(lgamma((df + 1 - seq_len(n)) / 2))
    }
    inverted <- wishart(solve(x), solve(s)) - (n + 1) * log_det(x)
    forms <- spread_forms(s, "S", "R", "scale_param", 1)
    expect_forms("dwish", x, list(df = df), forms, wishart(x, s))
    expect_forms("dinvwish", x, list(df = df), forms, inverted)
    expect_equal(dwish_chol(x, chol(s), df, log = TRUE), wishart(x, s))
    expect_equal(dinvwish_chol(x, chol(s), df, log = TRUE), inverted)
  }
  expect_equal(dwish_chol(2.5, 1, 4), dchisq(2.5, 4))
})

test_that("the LKJ density is that of its partial correlations", {
  set.seed(3)
  for (p in c(1, 2, 3, 6)) {
    u <- chol(cov2cor(random_covariance(p)))
    expected <- 0
    for (j in seq_len(p)) {
      for (i in seq_len(j - 1)) {
        room <- sqrt(sum(u[i:j, j]^2))
        shape <- 1.7 + (p - 1 - i) / 2
        expected <- expected - log(2 * room) +
          dbeta((u[i, j] / room + 1) / 2, shape, shape, log = TRUE)
      }
    }
    expect_equal(dlkj_corr_cholesky(u, 1.7, p, log = TRUE), expected)
  }
})

test_that("categorical densities agree with R", {
  expect_equal(dcat(c(3, 1), c(1, 2, 5)), c(5, 1) / 8)
  expect_equal(dcat(1, 0.3), 1)
  expect_equal(dmulti(c(2, 0, 5), prob = 1:3), dmultinom(c(2, 0, 5), 7, 1:3))
  expect_equal(ddirch(c(0.3, 0.7), c(0.5, 4)), dbeta(0.3, 0.5, 4))
  expect_equal(
    ddirch(c(0.2, 0.3, 0.5), c(2, 3, 4)),
    dbeta(0.2, 2, 7) * dbeta(0.3 / 0.8, 3, 4) / 0.8
  )
})

test_that("intervals are closed on the right, and constraints must match", {
  expect_equal(rinterval(5, c(-Inf, 1, 1.5, 2, 3), 1:2), c(0, 0, 1, 1, 2))
  expect_equal(dinterval(0:2, 2, 1:2), c(0, 1, 0))
  expect_equal(dinterval(1, c(0, 3), 2, log = TRUE), c(-Inf, 0))
  expect_equal(dconstraint(1, TRUE), 1)
  expect_equal(dconstraint(1, FALSE), 0)
  expect_equal(rconstraint(1, FALSE), 0)
})

test_that("0 * log(0) counts as 0", {
  prob <- c(0.25, 0, 0.75)
  expect_equal(dmulti(c(1, 0, 3), 4, prob), 4 * 0.25 * 0.75^3)
  expect_equal(dmulti(c(0, 0, 0), 0, prob), 1)
  expect_equal(ddirch(c(0, 0.4, 0.6), c(1, 2, 2)), 24 * 0.4 * 0.6)
  expect_equal(ddirch(c(0, 1), c(0.5, 1)), Inf)
})

test_that("the density is 0 outside the support", {
  prob <- c(0.25, 0, 0.75)
  outside <- c(
    dcat(c(0, 1.5, 2, 4, Inf), prob),
    dmulti(c(1, 1, 2), 4, prob), dmulti(c(1, 0, 2), 4, prob),
    dmulti(c(1.5, 0, 2.5), 4, prob), dmulti(c(2, -1, 3), 4, prob),
    dmulti(c(Inf, 0, 0), 4, c(1, 0, 0)),
    ddirch(c(0.5, 0.6), 1:2), ddirch(c(-0.5, 1.5), 1:2),
    ddirch(c(0, 0, 1), c(0.5, 2, 1)),
    dmnorm_chol(c(Inf, -Inf), 0, diag(2)), dmvt_chol(c(1, Inf), 0, diag(2), 3),
    dwish_chol(diag(c(1, -1)), diag(2), 3),
    dinvwish_chol(matrix(c(2, 0, 1, 2), 2), diag(2), 3),
    dlkj_corr_cholesky(diag(2, 2), 1, 2),
    dlkj_corr_cholesky(matrix(c(1, 0.5, 0, 1), 2), 1, 2)
  )
  expect_identical(outside, numeric(length(outside)))
})

test_that("missing values and invalid parameters give NaN", {
  indefinite <- matrix(c(1, 2, 2, 1), 2)
  expect_all_nan(expect_silent(c(
    dcat(NA, 1:2), dcat(1, c(2, -1)), dcat(5, c(0, 0)), dcat(1, c(1, NA)),
    dmulti(c(1, NA), 2, 1:2), dmulti(1:2, 2.5, 1:2), dmulti(c(0, 0), 0, -1:0),
    ddirch(c(NA, 1), 1:2), ddirch(c(2, 2), 0:1),
    dinterval(1, NA, 1), dinterval(0, 0, c(1, NA)), dconstraint(1, NA),
    dmnorm_chol(c(NA, 1), 0, diag(2)), dmnorm_chol(1:2, 0, diag(2), NA),
    dmnorm_chol(1:2, 0, diag(0:1)), dmvt_chol(1:2, 0, diag(2), 0),
    array_log_density("dmnorm", 1:2, mean = 1:2, cov = indefinite),
    array_log_density("dwish", diag(2), R = indefinite, df = 3),
    dwish_chol(diag(2), diag(2), 1), dinvwish_chol(diag(NaN, 2), diag(2), 3),
    dlkj_corr_cholesky(diag(2), 0, 2), dlkj_corr_cholesky(diag(2), 1, 3)
  )))
})

test_that("sizes that do not fit are refused", {
  expect_error(
    dmnorm_chol(1:3, 1:2, diag(2)),
    "`x` has length 3, `mean` has length 2, `cholesky` is 2 by 2",
    class = "lithe_error_size"
  )
  calls <- alist(
    dcat(1, diag(2)), dmulti(1:2, 3, 1:3), dmulti(1:2, 1:2, 1:2),
    ddirch(1:2 / 3, 1:3), dinterval(1, 1, diag(2)), dconstraint(0:1, TRUE),
    rinterval(1, numeric(), 1), rmnorm_chol(1, 1:3, diag(2)),
    dmvt_chol(1:2, 1:2, diag(3), 4), rmvt_chol(1, 1:2, diag(2), 3:4),
    dwish_chol(diag(2), diag(3), 4), rinvwish_chol(1, matrix(1:6, 2), 4),
    dlkj_corr_cholesky(matrix(1:6, 2), 1, 2)
  )
  for (call in calls) {
    expect_error(eval(call), class = "lithe_error_size")
  }
  expect_error(dcat(1, 1:2, log = NA), class = "lithe_error_argument")
})
