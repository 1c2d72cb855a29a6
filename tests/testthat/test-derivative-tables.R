# Every entry of the tables of functions and distributions joins these tests by
# itself. One that needs operands other than two numbers in (0, 1) lists them.

operand_inits <- list(
  a = 0.6, b = 0.3, v = c(0.7, 1.6, -0.4), w = c(1.1, 0.2, 0.5),
  m = matrix(c(3, 0.5, 0.2, 0.9, 2, 0.4, 0.1, 0.7, 1), 3),
  r = matrix(c(1, 0.5, 0.3, -0.8, 2, 0.6), 2)
)

# The density is a nonlinear function of all the expression's elements.
expression_density <- function(text) {
  text <- gsub("\\b([vw])\\b(?!\\[)", "\\1[1:3]", text, perl = TRUE)
  text <- gsub("\\bm\\b(?!\\[)", "m[1:3, 1:3]", text, perl = TRUE)
  text <- gsub("\\br\\b(?!\\[)", "r[1:2, 1:3]", text, perl = TRUE)
  model <- quiet_model(c(
    "a ~ dflat(); b ~ dflat()",
    "for (i in 1:3) { v[i] ~ dflat(); w[i] ~ dflat() }",
    "for (j in 1:3) { for (i in 1:3) m[i, j] ~ dflat() }",
    "for (j in 1:3) { for (i in 1:2) r[i, j] ~ dflat() }",
    sprintf("y ~ dnorm(sum(sin(cumsum(%s))), 1)", text)
  ), data = list(y = 0.4), inits = operand_inits)
  logDensity(model, intersect(names(operand_inits), all.vars(str2lang(text))))
}

special_calls <- list(
  acosh = "acosh(1 + a)", "!" = "a + !b", "(" = "(a)",
  pow_int = "pow_int(a, 3)",
  "-" = c("-a", "a - b"), "+" = c("a + b", "v + a", "a * b + v"),
  "*" = c("a * b", "v * w", "a * m", "v * v"), "/" = c("a / v", "v / a"),
  "^" = c("a^b", "v^2", "v^3", "a^-2", "(a - 0.6)^2", "0^(1 + a)"),
  "%%" = "(a + 0.1) %% b", "%/%" = "(a + 0.1) %/% b", log = "log(a, 3 + b)",
  choose = "choose(5 + a, 2)", lchoose = "lchoose(5 + a, 2)",
  ifelse = c("ifelse(v > 0, sqrt(v), a)", "ifelse(a > b, v, w)"),
  besselK = c("besselK(a, b)", "besselK(a, 2 + b, 1)"),
  sum = c("sum(m)", "sum(v, a)"), min = "min(v, a)", max = "max(v)",
  prod = c("prod(v)", "prod(v - c(0.7, 0, 0))", "prod(v - c(0.7, 1.6, 0))"),
  pmin = "pmin(v, a)", pmax = "pmax(v, w)", mean = "mean(m)", sd = "sd(r)",
  var = "var(v)", cumsum = "cumsum(r)", inprod = "inprod(v, m[1, 1:3])",
  t = c("t(r)", "t(v)"), asRow = "asRow(v)", asCol = "asCol(v)",
  diag = c("diag(v)", "diag(r)"), c = "c(a, v, r)", nimC = "nimC(a, b)",
  "%*%" = c("r %*% m", "r %*% v", "v %*% m", "v %*% w", "v %*% t(w)"),
  "%o%" = "v %o% w", crossprod = "crossprod(r)", chol = "chol(m)",
  chol2inv = "chol2inv(m)", inverse = "inverse(m)", det = "det(m)",
  logdet = "logdet(m)", solve = c("solve(m, v)", "solve(m, t(r))"),
  forwardsolve = c("forwardsolve(m, v)", "forwardsolve(m, t(r))"),
  backsolve = c("backsolve(m, v)", "backsolve(m, t(r))"),
  PDinverse_logdet = "PDinverse_logdet(m)", expm = "expm(m / 3)",
  expAv = "expAv(m / 3, v)"
)

default_call <- function(name) {
  is_needed <- vapply(formals(model_functions[[name]]), is_empty_argument, NA)
  count <- sum(is_needed[names(is_needed) != "..."])
  deparse1(as.call(c(as.name(name), alist(a, b)[seq_len(count)])))
}

test_that("every function of model code has its derivatives", {
  for (name in names(model_functions)) {
    for (text in special_calls[[name]] %||% default_call(name)) {
      expect_derivatives(expression_density(text), text)
    }
  }
})

test_that("decompositions and rearrangements have their derivatives", {
  for (text in c(
    "eigen(m)$values", "eigen(m)$vectors^2", "eigen(t(m) %*% m)$vectors^2",
    "svd(r)$d", "svd(r)$u^2", "svd(r)$v^2", "(r %*% m)[2, 2:3]",
    "(m * a)[c(1, 1, 3), 2]", "rep(v, 2)", "rep(v, each = 2)",
    "matrix(v, 3, 2)", "m[c(3, 1, 3), 1:2]"
  )) {
    expect_derivatives(expression_density(text), text)
  }
})

# Values for the parameters of a scalar distribution, by name.
parameter_value <- function(name) {
  switch(name,
    prob = , mean = 0.4, sd = 0.2, min = 0.1, size = 7, df = 4.5, 1.7
  )
}

# A model in which each argument that can move is a node, as is `x` unless the
# distribution is discrete. `wrap` is a format for the right side.
distribution_density <- function(entry, given, wrap = "%s", x = 0.5) {
  moving <- setdiff(given, if (entry$name == "dbin") "size")
  arguments <- ifelse(given %in% moving, paste0(given, "_"), "7")
  right <- sprintf("%s(%s)", entry$name, toString(paste(given, "=", arguments)[
    seq_along(given)
  ]))
  nodes <- c(sprintf("%s_", moving), "low", "high")
  bounds <- if (entry$discrete) c(0.5, 4.5) else c(0.2, 0.7)
  values <- c(lapply(moving, parameter_value), bounds)
  own <- list(x = if (entry$discrete) 1 else x)
  model <- quiet_model(
    c(paste(nodes, "~ dflat()"), paste("x ~", sprintf(wrap, right))),
    data = if (entry$discrete) own else list(),
    inits = c(stats::setNames(values, nodes), if (!entry$discrete) own)
  )
  logDensity(model)
}

test_that("every form of every scalar distribution has its derivatives", {
  for (entry in Filter(is_scalar_distribution, distributions())) {
    for (form in entry$forms) {
      label <- paste(entry$name, toString(form$given))
      expect_derivatives(distribution_density(entry, form$given), label)
    }
    for (wrap in c("T(%s, low, high)", "T(%s, low, )", "T(%s, , high)")) {
      density <- distribution_density(entry, entry$forms[[1L]]$given, wrap)
      expect_derivatives(density, sprintf(wrap, entry$name))
    }
  }
})

test_that("R's d, p and q functions have their derivatives", {
  for (text in c(
    "dnorm(a, b, 1 + a)", "dgamma(a, 1 + b, 2, log = TRUE)", "dpois(2, a)",
    "pnorm(a, b, 1 + a)", "pgamma(a, 1 + b, a, lower.tail = FALSE)",
    "pbeta(a, 1 + b, 2 * a, log.p = TRUE)", "pt(a, 3 + b)", "ppois(2, a)",
    "pbinom(2, 5, a)", "pnorm(-70 * a, log.p = TRUE) / 900",
    "qnorm(a, b, 1 + b)",
    "qgamma(a, 1 + b, a, lower.tail = FALSE)", "qexp(-a, 1 + b, log.p = TRUE)"
  )) {
    expect_derivatives(expression_density(text), text)
  }
})

spread <- crossprod(operand_inits$m) / 4
array_values <- list(
  ddirch = 1:3 / 6, dmulti = c(2, 0, 3), dcat = 2, dmnorm = 1:3, dmvt = 1:3,
  dinterval = 1, dconstraint = 1, dwish = spread, dinvwish = spread,
  dlkj_corr_cholesky = chol(cov2cor(spread))
)

array_argument <- function(name, rank, flag) {
  switch(name,
    cholesky = "m[1:3, 1:3]", size = "5", p = "3", cond = "a > 0", t = "a",
    c = "cumsum(w[2:3])", prec_param = , scale_param = flag,
    c("4 * a + 1", "w[1:3]", "t(m[1:3, 1:3]) %*% m[1:3, 1:3]")[[rank + 1]]
  )
}

expect_array_derivatives <- function(entry, given, flag) {
  own <- list(x = array_values[[entry$name]])
  arguments <- Map(array_argument, given, entry$ranks[given], flag)
  line <- sprintf(
    "%s ~ %s(%s)", c("x", "x[1:3]", "x[1:3, 1:3]")[entry$ranks[["value"]] + 1],
    entry$name, toString(paste(given, "=", arguments))
  )
  model <- quiet_model(
    c(
      line, "a ~ dflat(); for (i in 1:3) w[i] ~ dflat()",
      "for (i in 1:3) for (j in 1:3) m[i, j] ~ dflat()"
    ),
    data = own[entry$discrete],
    inits = c(operand_inits[c("a", "w", "m")], own[!entry$discrete])
  )
  expect_derivatives(logDensity(model), line)
}

test_that("every form of every array distribution has its derivatives", {
  for (entry in Filter(Negate(is_scalar_distribution), distributions())) {
    for (form in entry$forms) {
      for (flag in c("0", if ("cholesky" %in% form$given) "1")) {
        expect_array_derivatives(entry, form$given, flag)
      }
    }
  }
})
