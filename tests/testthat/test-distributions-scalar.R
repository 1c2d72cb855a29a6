test_points <- function(family, params) {
  c(do.call(family$r, c(12, params)), -3, 0, 0.5, 1, 2, 30, Inf, -Inf, NA)
}

reference_density <- function(family, x, params) {
  suppressWarnings(do.call(family$d, c(list(x), params, log = TRUE)))
}

test_that("the table covers the distributions and its forms agree", {
  expect_setequal(
    names(scalar_distributions),
    c(names(reference_families), "dflat", "dhalfflat")
  )
  for_each_case(function(name, family, params, label) {
    values <- all_params(name, params)
    for (form in scalar_distributions[[name]]$forms) {
      derived <- complete_params(form, values)
      expect_setequal(names(derived), names(values))
      expect_close(unlist(derived[names(values)]), unlist(values), 1e-12)
    }
  })
})

test_that("derived means, deviations and variances are the moments", {
  for (name in c("dbeta", "ddexp", "dgamma", "dinvgamma", "dnorm", "dunif")) {
    params <- as.list(reference_families[[name]]$cases[[1]])
    values <- all_params(name, params)
    moment <- function(power) {
      quantile <- \(p) apply_distribution(name, "quantile", c(list(p), params))
      integrate(\(p) quantile(p)^power, 0, 1, rel.tol = 1e-8)$value
    }
    variance <- moment(2) - moment(1)^2
    want <- c(mean = moment(1), sd = sqrt(variance), var = variance)
    shared <- intersect(names(want), names(values))
    expect_close(unlist(values[shared]), want[shared], 1e-6, label = name)
  }
})

test_that("densities equal R's in every form and by every route", {
  set.seed(1)
  for_each_case(function(name, family, params, label) {
    x <- test_points(family, params)
    want <- reference_density(family, x, params)
    got <- apply_distribution(name, "density", c(list(x), params), TRUE)
    expect_close(got, want, 1e-11, 1, label)
    values <- all_params(name, params)
    for (form in seq_along(scalar_distributions[[name]]$forms)) {
      # Converting parameters rounds them, which can move a boundary.
      rounded <- form > 1 && name == "dgamma"
      kept <- !rounded | !x %in% 0
      for (run in elementwise_routes) {
        got <- table_density(name, x, values, form, run)
        expect_close(got[kept], want[kept], 1e-10, 1, paste(label, form))
      }
    }
  })
})

test_that("kernels agree with the scalar densities at every boundary", {
  edges <- c(-1, 0, 0.3, 1, 2, 7, Inf, NA)
  for (name in names(reference_families)) {
    entry <- scalar_distributions[[name]]
    columns <- c("x", entry$params)
    grid <- as.list(expand.grid(sapply(columns, \(.) edges, simplify = FALSE)))
    want <- apply_distribution(name, "density", grid, TRUE)
    values <- all_params(name, grid[-1])
    form <- Position(\(form) setequal(form$given, entry$params), entry$forms)
    # The Weibull kernel cannot recover a scale from an infinite shape.
    kept <- if (name == "dweib") !grid$shape %in% Inf else TRUE
    for (run in elementwise_routes[1:2]) {
      got <- expect_silent(table_density(name, grid$x, values, form, run))
      expect_close(got[kept], want[kept], 1e-12, 1, name)
    }
  }
})

test_that("certain outcomes have log density 0 and impossible ones -Inf", {
  for (run in elementwise_routes) {
    density <- \(name, x, ...) table_density(name, x, list(...), run = run)
    expect_identical(
      density("dbin", c(6, 0, 5, 1, 7, -1), prob = 1:0, size = 6),
      c(0, 0, -Inf, -Inf, -Inf, -Inf)
    )
    expect_identical(density("dbin", 0:1, prob = 1, size = 0), c(0, -Inf))
    expect_identical(density("dbern", c(1, 0, 2), prob = 1), c(0, -Inf, -Inf))
    expect_identical(density("dbern", 0:1, prob = 0), c(0, -Inf))
    expect_identical(density("dpois", c(0, 2), lambda = 0), c(0, -Inf))
    expect_identical(density("dnegbin", 0:1, prob = 1, size = 3), c(0, -Inf))
    expect_identical(density("dnegbin", 0:1, prob = 0.2, size = 0), c(0, -Inf))
    expect_equal(density("dbeta", 0:1, shape1 = 1, shape2 = 4), log(c(4, 0)))
    expect_equal(density("dgamma", 0, shape = 1:2, rate = 2.5), log(c(2.5, 0)))
    expect_equal(density("dweib", 0, shape = 1:2, lambda = 2), log(c(2, 0)))
    expect_identical(density("dflat", c(-1, Inf, NA)), c(0, 0, NA))
    expect_identical(density("dhalfflat", c(-1, 0, NA)), c(-Inf, 0, NA))
  }
})

test_that("a negative scale or shape gives NaN in every form", {
  free <- c("location", "meanlog", "mu", "min", "max")
  for (name in names(reference_families)) {
    entry <- scalar_distributions[[name]]
    values <- all_params(name, as.list(reference_families[[name]]$cases[[1]]))
    for (form in seq_along(entry$forms)) {
      positive <- setdiff(entry$forms[[form]]$given, free)
      if (name %in% c("dnorm", "dunif")) positive <- setdiff(positive, "mean")
      for (param in positive) {
        invalid <- replace(values, param, -values[[param]])
        got <- table_density(name, c(-1, 0, 0.5, 1), invalid, form)
        expect_true(all(is.nan(got)), label = paste(name, form, param))
      }
    }
  }
})

test_that("large counts and shapes do not cancel", {
  n <- 10^seq(2, 13, by = 0.25)
  k <- round(n + sqrt(n))
  for (run in elementwise_routes) {
    check <- function(name, x, want, ...) {
      got <- table_density(name, x, list(...), run = run)
      expect_lt(max(abs(got - want)), 1e-9, label = name)
    }
    check("dpois", k, dpois(k, n, TRUE), lambda = n)
    check("dbin", k, dbinom(k, 4 * k, 0.25, TRUE), prob = 0.25, size = 4 * k)
    check("dbin", 3, dbinom(3, k, 1 / n, TRUE), prob = 1 / n, size = k)
    check("dnegbin", k, dnbinom(k, n, 0.5, log = TRUE), prob = 0.5, size = n)
    check("dgamma", k, dgamma(k, n, log = TRUE), shape = n, rate = 1)
    check("dbeta", 0.5, dbeta(0.5, n, k, log = TRUE), shape1 = n, shape2 = k)
    check("dt", 2, dt(2, n, log = TRUE), mu = 0, tau = 1, df = n)
  }
})

test_that("Bernoulli densities are accurate for rare and for sure outcomes", {
  set.seed(2)
  grid <- expand.grid(0:1, c(10^-runif(200, 0, 300), runif(200), 1e-310))
  reference <- \(x, prob) ifelse(x == 1, log(prob), log1p(-prob))
  expect_operation("bernoulli_density", reference, grid, 2)

  eta <- c(rnorm(200), runif(200, -800, 800), Inf, -Inf, NA)
  reference <- function(x, eta) {
    ifelse(x %in% 0:1, plogis((2 * x - 1) * eta, log.p = TRUE), -Inf) +
      0 * sign(x) * sign(eta)
  }
  grid <- expand.grid(c(0, 1, 2, 0.5, NA), eta)
  expect_operation("bernoulli_logit_density", reference, grid, 4)
})

test_that("quantiles invert distribution functions, which equal R's", {
  set.seed(3)
  for_each_case(function(name, family, params, label) {
    x <- do.call(family$r, c(20, params))
    apply <- function(what, x, ...) {
      apply_distribution(name, what, c(list(x), params), ...)
    }
    want <- do.call(family$p, c(list(x), params))
    expect_close(apply("cdf", x), want, 1e-12, label = label)
    expect_close(apply("cdf", x, TRUE, FALSE), log1p(-want), 1e-9, 1, label)
    for (log_p in c(FALSE, TRUE)) {
      p <- apply("cdf", x, log_p, lower_tail = !log_p)
      got <- apply("quantile", p, log_p, lower_tail = !log_p)
      expect_close(got, x, 1e-8, label = label)
    }
    ends <- scalar_distributions[[name]][c("lower", "upper")]
    ends <- vapply(ends, eval, 0, all_params(name, params))
    expect_close(apply("quantile", c(0, 1, 2)), c(ends, NaN), 0, label = label)
  })
})

test_that("far tails are finite and raise no warning", {
  log_sum <- function(terms) max(terms) + log(sum(exp(terms - max(terms))))
  expect_close(
    expect_silent(apply_distribution("dbin", "cdf", list(25, 5000, 0.6), TRUE)),
    log_sum(dbinom(0:25, 5000, 0.6, log = TRUE)), 1e-13
  )
  expect_silent(apply_distribution("dbeta", "quantile", list(0.5, 3e-4, 24)))
  for_each_case(function(name, family, params, label) {
    for (lower_tail in c(TRUE, FALSE)) {
      apply <- function(what, x) {
        apply_distribution(name, what, c(list(x), params), TRUE, lower_tail)
      }
      p <- expect_silent(apply("cdf", apply("quantile", -10^c(-30, -9, 2:5))))
      expect_false(anyNA(p), label = label)
    }
  })
})

test_that("conjugate forms give the density's dependence on a parameter", {
  kernels <- list(
    normal = function(theta, value, tau) -tau * (value - theta)^2 / 2,
    gamma = function(theta, a, b) a * log(theta) - b * theta,
    beta = function(theta, a, b) a * log(theta) + b * log1p(-theta)
  )
  set.seed(4)
  theta <- c(0.2, 0.5, 0.9)
  for (name in names(reference_families)) {
    entry <- scalar_distributions[[name]]
    params <- as.list(reference_families[[name]]$cases[[1]])
    x <- do.call(reference_families[[name]]$r, c(1, params))
    for (kind in names(entry$conjugate)) {
      terms <- entry$conjugate[[kind]]
      target <- as.character(terms[[1]])
      values <- replace(all_params(name, params), target, list(theta))
      form <- Position(function(form) target %in% form$given, entry$forms)
      terms <- lapply(terms, evaluate_table_expression, c(values, x = x))
      rest <- table_density(name, x, values, form) -
        do.call(kernels[[kind]], terms)
      expect_lt(diff(range(rest)), 1e-12, label = paste(name, kind))
    }
  }
})

test_that("priors are the members of their families that they claim to be", {
  x <- c(0.2, 0.5, 0.9)
  for (name in c("dbeta", "dgamma", "dinvgamma", "dnorm")) {
    prior <- scalar_distributions[[name]]$prior
    values <- all_params(name, as.list(reference_families[[name]]$cases[[1]]))
    p <- vapply(prior$params, eval, 0, values)
    want <- switch(prior$family,
      normal = dnorm(x, p[1], p[2]^-0.5),
      beta = dbeta(x, p[1], p[2]),
      gamma = dgamma(x^prior$power, p[1], p[2]) * x^(prior$power - 1)
    )
    expect_equal(table_density(name, x, values), log(want))
  }
})

# Arguments for one call, or for two if the function has rival parameters.
call_arguments <- function(formal) {
  rivals <- Find(
    function(pair) all(pair %in% formal),
    list(c("rate", "scale"), c("prob", "mu")),
    nomatch = ""
  )
  lapply(rivals, function(unused) {
    given <- setdiff(formal, unused)
    values <- ifelse(given == "max", 5, c(3, 0.4, 2))
    as.list(stats::setNames(values, given))
  })
}

test_that("calls of R's functions map onto the C parameters", {
  for (name in names(scalar_distributions)) {
    entry <- scalar_distributions[[name]]
    x <- if (entry$discrete) 2 else c(0.5, 4)
    for (stem in names(entry$r_calls)) {
      convert <- entry$r_calls[[stem]]
      for (args in call_arguments(names(formals(convert)))) {
        params <- lapply(do.call(convert, args), eval)
        expect_equal(
          apply_distribution(name, "density", c(list(x), params)),
          do.call(paste0("d", stem), c(list(x), args))
        )
      }
    }
  }
})
