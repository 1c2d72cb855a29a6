elementwise <- function(name, ...) apply_elementwise(name, list(...))

with_simd <- function(set, code) {
  previous <- Sys.getenv("LITHE_SIMD")
  on.exit(Sys.setenv(LITHE_SIMD = previous))
  Sys.setenv(LITHE_SIMD = set)
  code
}

# Every route by which an operation is computed: the kernels of both
# instruction sets, and the scalar function that serves a single lane.
elementwise_routes <- list(
  best = function(...) with_simd("", elementwise(...)),
  baseline = function(...) with_simd("baseline", elementwise(...)),
  scalar = function(name, ...) {
    one <- function(...) .Call(C_apply_elementwise, name, list(...))
    unlist(.mapply(one, lapply(list(...), as.double), NULL))
  }
)

# Compares element by element, relative to the larger of `want` and `floor`.
# Infinite and missing values must match, but NA and NaN count as alike.
expect_close <- function(got, want, tolerance, floor = 0, label = "") {
  error <- abs(got - want) / pmax(abs(want), floor, .Machine$double.xmin)
  same <- got == want | (is.na(got) & is.na(want)) | error <= tolerance
  wrong <- utils::head(which(!same | is.na(same)), 5)
  testthat::expect(
    length(got) == length(want) && length(wrong) == 0,
    paste0(
      label, sprintf(" [%d] %.17g, not %.17g", wrong, got[wrong], want[wrong]),
      collapse = "\n"
    )
  )
}

expect_operation <- function(name, reference, operands, ulps = 0, floor = 0) {
  operands <- unname(as.list(operands))
  want <- as.double(suppressWarnings(do.call(reference, operands)))
  for (route in names(elementwise_routes)) {
    got <- testthat::expect_silent(
      do.call(elementwise_routes[[route]], c(name, operands))
    )
    expect_close(got, want, ulps * 2^-52, floor, paste(name, route))
  }
}

# Evaluates an expression from `scalar_distributions` as a model would.
evaluate_table_expression <- function(expr, values, run = elementwise) {
  if (!is.call(expr)) {
    return(eval(expr, values, emptyenv()))
  }
  operands <- lapply(as.list(expr)[-1], evaluate_table_expression, values, run)
  name <- as.character(expr[[1]])
  name <- switch(name,
    "(" = return(operands[[1]]),
    "-" = if (length(operands) == 1) "neg" else "sub",
    "+" = "add",
    "*" = "mul",
    "/" = "div",
    "^" = "pow",
    name
  )
  do.call(run, c(name, operands))
}

# Adds the parameters that a form derives from those it is given.
complete_params <- function(form, values, run = elementwise) {
  given <- values[form$given]
  derived <- form[names(form) != "given"]
  c(given, lapply(derived, evaluate_table_expression, given, run))
}

# Every parameter's value, from those that the C distribution takes.
all_params <- function(name, params) {
  entry <- scalar_distributions[[name]]
  form <- Find(function(form) setequal(form$given, entry$params), entry$forms)
  complete_params(form, stats::setNames(params, entry$params))
}

table_density <- function(name, x, values, form = 1, run = elementwise) {
  entry <- scalar_distributions[[name]]
  params <- complete_params(entry$forms[[form]], values, run)
  evaluate_table_expression(entry$density, c(list(x = x), params), run)
}

r_family <- function(stem, ...) {
  find <- function(prefix) getExportedValue("stats", paste0(prefix, stem))
  list(d = find("d"), p = find("p"), r = find("r"), cases = list(...))
}

# For each proper distribution: its log density, cdf and generator in terms of
# R's, and sets of `params` that between them reach every method of drawing.
reference_families <- list(
  dbern = list(
    d = function(x, prob, log) dbinom(x, 1, prob, log = log),
    p = function(q, prob, ...) pbinom(q, 1, prob, ...),
    r = function(n, prob) rbinom(n, 1, prob),
    cases = list(0.3, 0.9)
  ),
  dbeta = r_family("beta", c(2.5, 4), c(0.3, 0.6), c(0.05, 3), c(900, 2000)),
  dbin = r_family(
    "binom", c(12, 0.3), c(9, 0.85), c(500, 0.01), c(21, 0.5), c(300, 0.8),
    c(1e7, 0.2)
  ),
  dchisq = r_family("chisq", 5, 0.7),
  ddexp = list(
    d = function(x, mu, s, log) dexp(abs(x - mu), 1 / s, log = TRUE) - log(2),
    p = function(q, mu, s) 0.5 + sign(q - mu) * pexp(abs(q - mu), 1 / s) / 2,
    r = function(n, mu, s) {
      replicate(n, mu + (if (runif(1) < 0.5) -1 else 1) * rexp(1, 1 / s))
    },
    cases = list(c(1, 2))
  ),
  dexp = r_family("exp", 2.5),
  dgamma = list(
    d = function(x, shape, s, log) dgamma(x, shape, scale = s, log = log),
    p = function(q, shape, s) pgamma(q, shape, scale = s),
    r = function(n, shape, s) rgamma(n, shape, scale = s),
    cases = list(c(3.5, 2), c(1, 0.5), c(0.05, 3), c(5000, 0.01))
  ),
  dinvgamma = list(
    d = function(x, shape, s, log) {
      inside <- dgamma(1 / x, shape, s, log = TRUE) - 2 * log(abs(x))
      ifelse(x > 0 & x < Inf, inside, -Inf)
    },
    p = function(q, shape, s) pgamma(1 / q, shape, s, lower.tail = FALSE),
    r = function(n, shape, s) 1 / rgamma(n, shape, s),
    cases = list(c(3.5, 2), c(0.4, 0.1))
  ),
  dlnorm = r_family("lnorm", c(0.5, 0.8)),
  dlogis = r_family("logis", c(-1, 2)),
  dnegbin = r_family("nbinom", c(3.5, 0.4), c(0.3, 0.02), c(200, 0.7)),
  dnorm = r_family("norm", c(1, 2)),
  dpois = r_family("pois", 3.2, 0.05, 9.9, 10, 140, 1e8),
  dsqrtinvgamma = list(
    d = function(x, shape, s, log) {
      inside <- dgamma(x^-2, shape, s, log = TRUE) + log(2 / abs(x)^3)
      ifelse(x > 0 & x < Inf, inside, -Inf)
    },
    p = function(q, shape, s) pgamma(q^-2, shape, s, lower.tail = FALSE),
    r = function(n, shape, s) sqrt(1 / rgamma(n, shape, s)),
    cases = list(c(3.5, 2))
  ),
  dt = list(
    d = function(x, df, mu, s, log) dt((x - mu) / s, df, log = TRUE) - log(s),
    p = function(q, df, mu, s) pt((q - mu) / s, df),
    r = function(n, df, mu, s) mu + s * rt(n, df),
    cases = list(c(4, 1, 2), c(0.6, 0, 1), c(1e9, 0, 3), c(Inf, 1, 2))
  ),
  dunif = r_family("unif", c(-1, 3)),
  dweib = r_family("weibull", c(1.7, 2), c(0.5, 0.1))
)

for_each_case <- function(check) {
  for (name in names(reference_families)) {
    family <- reference_families[[name]]
    for (case in family$cases) {
      check(name, family, as.list(case), paste(name, toString(case)))
    }
  }
}

# Kolmogorov's statistic against its 0.01% point. Counts are spread over the
# steps of the cdf, which makes them uniform too.
expect_distributed <- function(draws, cdf, discrete = FALSE, label = "") {
  n <- length(draws)
  u <- cdf(draws)
  if (discrete) u <- u - runif(n) * (u - cdf(draws - 1))
  distance <- max(abs(sort(u, na.last = TRUE) - (seq_len(n) - 0.5) / n))
  testthat::expect_lt(sqrt(n) * distance, 2.23, label = label)
}
