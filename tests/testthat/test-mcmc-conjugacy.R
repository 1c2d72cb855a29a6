priors <- list(
  "dbeta(2, 3)" = list(0, 1, function(t) dbeta(t, 2, 3)),
  "dgamma(3, 2)" = list(0, 40, function(t) dgamma(t, 3, 2)),
  "dinvgamma(4, 3)" = list(0, 80, function(t) dgamma(1 / t, 4, 3) / t^2),
  "dhalfflat()" = list(0, 80, function(t) 1),
  "dnorm(1, 0.5)" = list(-15, 15, function(t) dnorm(t, 1, sqrt(2))),
  "dflat()" = list(-15, 15, function(t) 1)
)

# The prior, a dependant of the link `L`, its value, and its likelihood in R.
pair <- function(prior, dependant, y, likelihood) {
  list(
    prior = prior, dependant = dependant, y = y,
    likelihood = substitute(likelihood)
  )
}
pairs <- list(
  pair(1, "dbern(L)", 1, l),
  pair(1, "dbin(L, 5)", 4, dbinom(4, 5, l)),
  pair(1, "dnegbin(L, 3)", 1, dnbinom(1, 3, l)),
  pair(2, "dpois(L)", 4, dpois(4, l)),
  pair(2, "dnorm(1, L)", 3, dnorm(3, 1, l^-0.5)),
  pair(2, "dnorm(1, sd = 1 / sqrt(L))", 3, dnorm(3, 1, l^-0.5)),
  pair(2, "dlnorm(1, L)", 0.5, dlnorm(0.5, 1, l^-0.5)),
  pair(2, "dgamma(2, L)", 3, dgamma(3, 2, l)),
  pair(2, "dinvgamma(2, L)", 0.4, dgamma(2.5, 2, l)),
  pair(2, "dexp(L)", 2, dexp(2, l)),
  pair(2, "dweib(2, L)", 1.5, dweibull(1.5, 2, l^-0.5)),
  pair(2, "ddexp(1, rate = L)", -1, dexp(2, l)),
  pair(3, "dnorm(1, var = L)", 3, dnorm(3, 1, sqrt(l))),
  pair(3, "dlnorm(1, varlog = L)", 0.5, dlnorm(0.5, 1, sqrt(l))),
  pair(3, "dgamma(2, scale = L)", 5, dgamma(5, 2, 1 / l)),
  pair(3, "dinvgamma(2, rate = L)", 0.2, dgamma(5, 2, 1 / l)),
  pair(3, "dexp(scale = L)", 3, dexp(3, 1 / l)),
  pair(3, "ddexp(1, scale = L)", -2, dexp(3, 1 / l)),
  pair(4, "dnorm(1, sd = L)", 2, dnorm(2, 1, l)),
  pair(4, "dlnorm(1, sdlog = L)", 1, dlnorm(1, 1, l)),
  pair(4, "dpois(L)", 2, dpois(2, l)),
  pair(5, "dnorm(L, 2)", -1, dnorm(-1, l, sqrt(0.5))),
  pair(5, "dlnorm(L, 2)", 0.5, dlnorm(0.5, l, sqrt(0.5))),
  pair(6, "dnorm(L, 2)", -1, dnorm(-1, l, sqrt(0.5))),
  pair(6, "dlnorm(L, 2)", 0.5, dlnorm(0.5, l, sqrt(0.5)))
)

# Nine lanes each of identity links, scaled links, and random choices between
# two nodes that also have observations of their own.
pair_model <- function(pair, link) {
  given <- function(name, ...) {
    paste(name, "~", sub("L", paste0("(", ..., ")"), pair$dependant))
  }
  scaled <- function(node) sub("t", node, link, fixed = TRUE)
  prior <- names(priors)[[pair$prior]]
  code <- c(
    "for (i in 1:9) {", paste(c("a[i]", "b[i]"), "~", prior),
    "for (k in 1:2) {", paste("s[i, k] ~", prior),
    "for (j in 1:5)", given("ys[i, k, j]", "s[i, k]"), "}",
    "for (j in 1:5) {",
    given("ya[i, j]", "a[i]"), given("yb[i, j]", scaled("b[i]")), "}",
    "z[i] ~ dcat(w[1:2])", given("yz[i]", scaled("s[i, z[i]]")), "}"
  )
  extents <- list(ya = c(9, 5), yb = c(9, 5), ys = c(9, 2, 5), yz = 9)
  quiet_model(
    code, list(w = c(0.3, 0.7)), lapply(extents, array, data = pair$y),
    list(a = rep(0.5, 9), b = rep(0.5, 9), s = matrix(0.5, 9, 2))
  )
}

for (pair in pairs) {
  name <- paste(names(priors)[[pair$prior]], "with", pair$dependant)
  test_that(paste(name, "has its exact posterior"), {
    link <- c("t", "t * 3", "t / 2", "2 * t", "1 - 2 * t", "t + 2")[pair$prior]
    conf <- quiet_conf(pair_model(pair, link), monitors = c("a", "b", "s"))
    expect_match(sampler_names(conf, c("a", "b", "s")), "^conjugate")
    draws <- posterior_draws(conf, 4000)
    prior <- priors[[pair$prior]]
    t <- midpoints(prior[[1L]], prior[[2L]])
    plain <- prior[[3L]](t) * eval(pair$likelihood, list(l = t))^5
    linked <- eval(pair$likelihood, list(l = eval(str2lang(link))))
    expect_density(draws[, 1:9], t, plain)
    expect_density(draws[, 10:18], t, prior[[3L]](t) * linked^5)
    chosen <- plain * linked / sum(plain * linked)
    expect_density(draws[, 19:27], t, 0.3 * chosen + 0.7 * plain / sum(plain))
  })
}

spd <- matrix(c(2, 0.6, 0.6, 1), 2)

test_that("Dirichlet nodes have their exact posterior", {
  model <- quiet_model(
    "for (i in 1:9) {
      for (k in 1:2) p[1:3, i, k] ~ ddirch(alpha[1:3])
      z[i] ~ dbern(0.25)
      for (k in 1:2) n[1:3, i, k] ~ dmulti(p[1:3, i, k], 4)
      y[i] ~ dcat(p[1:3, i, z[i] + 1])
    }",
    list(alpha = c(1, 2, 0.5)),
    list(n = array(c(3, 0, 1), c(3, 9, 2)), y = rep(3, 9))
  )
  conf <- quiet_conf(model, monitors = "p")
  expect_match(sampler_names(conf, "p"), "^conjugate_ddirch")
  truth <- 0.75 * c(4, 2, 2.5) / 8.5 + 0.25 * c(4, 2, 1.5) / 7.5
  expect_means(posterior_draws(conf, 5000)[, 1:27], truth)
})

test_that("multivariate normal nodes have their exact posterior", {
  model <- quiet_model(
    "for (i in 1:3) {
      a[1:2, i] ~ dmnorm(m[1:2], cov = S[1:2, 1:2])
      b[1:2, i] ~ dmnorm(a[1:2, i], S[1:2, 1:2])
      mu[1:3, i] <- m[1:3] + (X[1:3, 1:2] %*% b[1:2, i])[, 1]
      y[1:3, i] ~ dmnorm(mu[1:3, i], cholesky = U[1:3, 1:3], prec_param = 0)
    }",
    list(m = c(1, -1, 2), S = spd, X = matrix(-2:3, 3), U = chol(diag(3) + 1)),
    list(y = matrix(1:9, 3))
  )
  conf <- quiet_conf(model, monitors = c("a", "b"))
  expect_match(sampler_names(conf), "^conjugate_dmnorm")
  draws <- posterior_draws(conf)
  exact <- gaussian_posterior(model, colnames(draws))
  expect_moments(draws, exact$mean, exact$variance)
})

test_that("a randomly chosen multivariate normal learns only when chosen", {
  model <- quiet_model(
    "for (k in 1:2) a[1:2, k] ~ dmnorm(m[1:2], S[1:2, 1:2])
    z ~ dbern(0.25)
    y[1:2] ~ dmnorm(a[1:2, z + 1], S[1:2, 1:2])",
    list(m = c(0, 0), S = spd), list(y = c(2, -1))
  )
  conf <- quiet_conf(model, monitors = "a")
  expect_match(sampler_names(conf, "a"), "^conjugate_dmnorm")
  expect_means(posterior_draws(conf), c(c(1, -0.5) %o% c(0.75, 0.25)))
})

test_that("Wishart and inverse Wishart nodes have their exact posterior", {
  y <- c(1, -2)
  for (inverse in c(FALSE, TRUE)) {
    code <- "for (i in 1:3) {
      for (k in 1:2) W[1:2, 1:2, i, k] ~ PRIOR(S[1:2, 1:2], 12)
      for (k in 1:2) Z[1:2, 1:2, i, k] ~ PRIOR(S[1:2, 1:2], 12)
      y[1:2, i, 1] ~ dmnorm(m[1:2], FORM = W[1:2, 1:2, i, 1])
      V[1:2, 1:2, i] <- 3 * W[1:2, 1:2, i, 2]
      y[1:2, i, 2] ~ dmnorm(m[1:2], FORM = V[1:2, 1:2, i])
      z[i] ~ dbern(0.25)
      y[1:2, i, 3] ~ dmnorm(m[1:2], FORM = Z[1:2, 1:2, i, z[i] + 1])
    }"
    code <- gsub("PRIOR", if (inverse) "dinvwish" else "dwish", code)
    code <- gsub("FORM", if (inverse) "cov" else "prec", code)
    model <- quiet_model(
      code, list(m = c(0, 0), S = spd), list(y = array(y, c(2, 3, 3)))
    )
    conf <- quiet_conf(model, monitors = c("W", "Z"))
    expect_match(sampler_names(conf, c("W", "Z")), "^conjugate")
    mean_of <- function(weight) {
      rate <- spd + weight * y %o% y
      df <- 12 + (weight > 0)
      rep(if (inverse) rate / (df - 3) else df * solve(rate), 3)
    }
    expect_means(posterior_draws(conf, 40000)[, 1:36], c(
      mean_of(1), mean_of(if (inverse) 1 / 3 else 3),
      0.75 * mean_of(1) + 0.25 * mean_of(0)
    ))
  }
})

default_for <- function(prior, dependant) {
  model <- quiet_model(
    c(prior, dependant), list(w = c(0.5, 0.5), A = spd),
    calculate = FALSE
  )
  model$setData(y = rep(1, length(model$y)))
  sampler_names(quiet_conf(model), "t")[[1L]]
}

test_that("conjugacy is not claimed where it fails", {
  false_links <- list(
    "t ~ dnorm(0, 1)" = c(
      "y ~ dnorm(t * t, 1)", "y ~ dnorm(t^2, 1)", "y ~ dnorm(sqrt(t^2), 1)",
      "u <- t * t; y ~ dnorm(u^0.5, 1)", "y ~ dnorm(t, exp(t))",
      "y ~ dnorm(1 / t, 1)", "y ~ T(dnorm(t, 1), 0, 3)", "y ~ dt(t, 1, 3)",
      "y ~ dnorm(t + w[1 + step(t)], 1)", "u <- 2 * t; y ~ dnorm(u * t, 1)",
      "u[1:2] <- t * w[1:2]; y ~ dnorm(inprod(u[1:2], u[1:2]), 1)",
      "u[1] <- t; u[2] <- 1; y ~ dnorm(u[1 + step(t)], 1)"
    ),
    "t ~ T(dnorm(0, 1), 0, )" = "y ~ dnorm(t, 1)",
    "t ~ dgamma(1, 1)" = c(
      "y ~ dpois(t + 1)", "y ~ dpois(t * t)", "y ~ dpois(t + t^2)",
      "y ~ dnorm(t, t)", "y ~ dgamma(t, t)", "y ~ dnorm(0, sd = t)",
      "y ~ dgamma(mean = t, sd = 1)", "y ~ dweib(2, scale = t)",
      "u[1] <- t; u[2] <- 1; y ~ dpois(sum(u[1:2]))",
      "u[1] <- t; u[2] <- 1; y ~ dpois(inprod(u[1:2], w[1:2]))",
      "u[1] <- t; u[2] <- 1; z ~ dcat(w[1:2]); y ~ dpois(u[z] + t)",
      "u[1] <- t; u[2] <- t^2; z ~ dcat(w[1:2]); y ~ dpois(u[z])"
    ),
    "t ~ dbeta(1, 1)" = c(
      "y ~ dbern(1 - t)", "y ~ dbern(t / 2)", "y ~ dbern(t^2)",
      "z ~ dbern(0.5); y ~ dbern(z * t)"
    ),
    "t[1:2] ~ ddirch(w[1:2])" = c(
      "y ~ dbern(t[1])", "u[1] <- t[2]; u[2] <- t[1]; y ~ dcat(u[1:2])",
      "y ~ dcat(t[c(2, 1)])", "y ~ dcat(t[1:2] * A[1, 1:2])"
    ),
    "t[1:3] ~ ddirch(c(1, 1, 1))" = "y ~ dcat(t[1:2])",
    "t[1:2] ~ dmnorm(w[1:2], A[1:2, 1:2])" =
      "y[1:2] ~ dmnorm(t[1:2] * t[1], A[1:2, 1:2])",
    "t[1:2, 1:2] ~ dwish(A[1:2, 1:2], 3)" = paste0("y[1:2] ~ dmnorm(", c(
      "w[1:2], cov = t[1:2, 1:2])", "w[1:2], t[1:2, 1:2] * A[1:2, 1:2])",
      "w[1:2], t[1:2, 1:2] + A[1:2, 1:2])", "t[1, 1:2], t[1:2, 1:2])",
      "w[1:2], t[1:2, 1:2] * t[1, 1])", "w[1:2], t[c(2, 1), c(2, 1)])",
      "w[1:2], t(A[1:2, 1:2]) %*% t[1:2, 1:2] %*% A[1:2, 1:2])"
    ))
  )
  for (prior in names(false_links)) {
    for (dependant in false_links[[prior]]) {
      expect_match(default_for(prior, dependant), "^RW", info = dependant)
    }
  }
})

test_that("conjugate samplers are named by their links", {
  expect_identical(
    c(
      default_for("t ~ dinvgamma(1, 1)", "y ~ dnorm(0, var = t)"),
      default_for("t ~ dhalfflat()", "y ~ dnorm(0, sd = t)"),
      default_for("t ~ dgamma(1, 1)", "y ~ dpois(2 * t)"),
      default_for("t ~ dnorm(0, 1)", "y ~ dnorm(t + 1, 1)"),
      default_for("t ~ dflat()", "y ~ dlnorm(1 - t / 2, 1)")
    ),
    paste0("conjugate_", c(
      "dinvgamma_dnorm_identity", "dhalfflat_dnorm_identity",
      "dgamma_dpois_multiplicative", "dnorm_dnorm_additive",
      "dflat_dlnorm_linear"
    ))
  )
})

test_that("a link of 1 or 0 at the first observation hides no others", {
  model <- quiet_model(
    "a ~ dnorm(0, sd = 2); b ~ dnorm(1, sd = 2)
    for (i in 1:3) {
      u[i] ~ dnorm(load[i] * a, sd = 1.5); v[i] ~ dnorm(tare[i] + b, sd = 1.5)
    }",
    list(load = c(1, 2.5, -1.5), tare = c(0, 1.2, 2.7)),
    list(u = c(0.4, 2.9, -0.8), v = c(1.1, 2, 4.4))
  )
  exact <- gaussian_posterior(model, c("a", "b"))
  expect_moments(posterior_draws(quiet_conf(model)), exact$mean, exact$variance)
})

test_that("an improper conditional keeps the value and warns", {
  model <- quiet_model(
    "t ~ dflat(); y ~ dnorm(x * t, 1)",
    data = list(x = 0, y = 1), inits = list(t = 2)
  )
  expect_warning(
    draws <- run_draws(quiet_mcmc(model), 5),
    class = "lithe_warning_improper"
  )
  expect_equal(c(draws), rep(2, 5))
})
