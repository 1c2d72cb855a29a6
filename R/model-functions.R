# The functions of model code. Each entry takes its arguments as trees, and
# returns a tree: a number, or a call to one of the operations in src/vm.

unary <- function(op) {
  force(op)
  function(x) call(op, x)
}

binary <- function(op) {
  force(op)
  function(x, y) call(op, x, y)
}

# Arithmetic on numbers is done at once, so that an exponent such as -1/2 is a
# number to the conjugacy prover.
arithmetic <- function(op, fold) {
  force(op)
  force(fold)
  function(x, y) {
    if (is.numeric(x) && is.numeric(y)) fold(x, y) else call(op, x, y)
  }
}

add <- arithmetic("add", `+`)
subtract <- arithmetic("sub", `-`)
multiply <- arithmetic("mul", `*`)
divide <- arithmetic("div", `/`)
negate <- function(x) if (is.numeric(x)) -x else call("neg", x)

raise <- function(a, b) {
  if (is.numeric(a) && is.numeric(b)) {
    return(a^b)
  }
  if (identical(b, 2)) {
    return(call("square", a))
  }
  if (identical(b, -2)) call("div", 1, call("square", a)) else call("pow", a, b)
}

# A summary of any number of arrays, as R's `sum()` and `max()` are. With
# no `op`, it combines them element by element.
summary_of <- function(op, combine) {
  each <- if (is.null(op)) identity else unary(op)
  force(combine)
  function(x, ...) {
    stopifnot(!nzchar(...names()))
    Reduce(binary(combine), lapply(list(x, ...), each))
  }
}

round_to <- function(x, digits = 0) {
  if (identical(digits, 0)) {
    return(call("round", x))
  }
  divide(call("round", multiply(x, raise(10, digits))), raise(10, digits))
}

model_functions <- c(
  same_names(make = unary, c(
    "abs", "sign", "sqrt", "exp", "expm1", "log1p", "ilogit", "logit", "phi",
    "probit", "cloglog", "icloglog", "sin", "cos", "tan", "asin", "acos",
    "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "gamma",
    "lgamma", "factorial", "lfactorial", "digamma", "trigamma", "floor",
    "ceiling", "trunc", "step", "length", "nrow", "ncol", "t", "chol",
    "inverse", "det", "logdet", "diag", "asRow", "asCol", "sd", "var",
    "chol2inv", "cumsum"
  )),
  lapply(FUN = unary, c(
    "!" = "not", expit = "ilogit", iprobit = "phi", loggam = "lgamma",
    logfact = "lfactorial", nimStep = "step", is.na = "is_na",
    is.nan = "is_nan", as.integer = "trunc", as.numeric = "flatten",
    as.vector = "flatten"
  )),
  same_names(make = binary, c(
    "inprod", "lbeta", "choose", "lchoose", "forwardsolve", "backsolve"
  )),
  lapply(FUN = binary, c(
    "<" = "lt", "<=" = "le", ">" = "gt", ">=" = "ge", "==" = "eq", "!=" = "ne",
    "&" = "and", "&&" = "and", "|" = "or", "||" = "or", "%%" = "mod",
    "%/%" = "idiv", "%*%" = "matmul", equals = "eq", nimEquals = "eq"
  )),
  list(
    "(" = identity,
    "+" = function(x, y) if (missing(y)) x else add(x, y),
    "-" = function(x, y) if (missing(y)) negate(x) else subtract(x, y),
    "*" = multiply,
    "/" = divide,
    "^" = raise,
    pow = raise,
    pow_int = function(a, b) raise(a, call("round", b)),
    cube = function(x) multiply(raise(x, 2), x),
    log = function(x, base) {
      natural <- call("log", x)
      if (missing(base)) natural else divide(natural, call("log", base))
    },
    beta = function(a, b) call("exp", call("lbeta", a, b)),
    log2 = function(x) divide(call("log", x), log(2)),
    log10 = function(x) divide(call("log", x), log(10)),
    round = round_to,
    nimRound = round_to,
    ifelse = function(test, yes, no) call("ifelse", test, yes, no),
    besselK = function(x, nu, expon.scaled = 0) {
      call("besselK", x, nu, expon.scaled)
    },
    sum = summary_of("sum", "add"),
    prod = summary_of("prod", "mul"),
    min = summary_of("min", "pmin"),
    max = summary_of("max", "pmax"),
    pmin = summary_of(NULL, "pmin"),
    pmax = summary_of(NULL, "pmax"),
    mean = function(x) call("div", call("sum", x), call("length", x)),
    any = function(x) call("max", call("ne", x, 0)),
    all = function(x) call("min", call("ne", x, 0)),
    any_na = function(x) call("max", call("is_na", x)),
    any_nan = function(x) call("max", call("is_nan", x)),
    solve = function(a, b) {
      if (missing(b)) call("inverse", a) else call("solve", a, b)
    },
    PDinverse_logdet = function(mat) call("PDinverse_logdet", mat),
    crossprod = function(x, y = x) call("matmul", call("t", x), y),
    "%o%" = function(x, y) call("matmul", call("asCol", x), call("asRow", y)),
    expm = function(A, tol) call("expm", A),
    expAv = function(A, v, ...) {
      call("flatten", call("matmul", call("expm", A), v))
    },
    c = function(x, ...) Reduce(binary("concat"), list(...), call("flatten", x))
  )
)
model_functions$nimC <- model_functions$c

# `eigen(x)$values` and the like, by function and then by part.
decompositions <- list(
  eigen = c(values = "eigen_values", vectors = "eigen_vectors"),
  svd = c(d = "svd_d", u = "svd_u", v = "svd_v")
)
decompositions$nimEigen <- decompositions$eigen
decompositions$nimSvd <- decompositions$svd

# Code from the table of distributions as a tree, with its names bound to trees.
# It may call any operation.
instantiate <- function(template, bindings) {
  if (!is.call(template)) {
    if (!is.name(template)) {
      return(as.double(template))
    }
    return(bindings[[as.character(template)]])
  }
  name <- as.character(template[[1L]])
  operands <- lapply(as.list(template)[-1L], instantiate, bindings)
  rule <- density_rules[[name]] %||% model_functions[[name]]
  if (is.null(rule)) {
    return(as.call(c(template[[1L]], operands)))
  }
  do.call(rule, operands, quote = TRUE)
}

# Inside a density, a link and its logarithm cancel. Users' own arithmetic is
# never rewritten.
density_rules <- list(
  log = function(x) {
    switch(head_name(x),
      exp = x[[2L]],
      ilogit = call("log_ilogit", x[[2L]]),
      call("log", x)
    )
  },
  log1m = function(x) {
    switch(head_name(x),
      ilogit = call("sub", call("log_ilogit", x[[2L]]), x[[2L]]),
      call("log1m", x)
    )
  }
)
