# Arithmetic, summaries and distributions. Calls go through the tables of model
# code, whose trees are then compiled an operation at a time.

inline_operations <- c(
  "add", "sub", "mul", "div", "neg", "square", "sqrt", "exp", "log", "abs",
  "floor", "lt", "le", "gt", "ge", "eq", "ne", "not", "and", "or", "is_na"
)

# lithe's R functions for these call the vector kernel, even for one number.
kernel_operations <- c(
  "ilogit", "logit", "phi", "probit", "cloglog", "icloglog"
)

most_fused_steps <- 16L

# Where model code takes a short cut that R does not.
exact_rules <- function() {
  power <- function(a, b) {
    if (identical(b, 2)) call("square", a) else call("pow", a, b)
  }
  rounding <- function(x, digits = 0) {
    if (identical(digits, 0)) call("round", x) else call("round_to", x, digits)
  }
  list(
    "^" = power, pow = function(x1, x2) power(x1, x2),
    cube = function(x) power(x, 3),
    pow_int = function(a, b) power(a, call("round", b)),
    round = rounding, nimRound = rounding,
    log2 = unary("log2"), log10 = unary("log10"),
    mean = unary("mean"), any = unary("any"), all = unary("all"),
    any_na = function(x) call("any", call("is_na", x)),
    anyNA = function(x) call("any", call("is_na", x)),
    any_nan = function(x) call("any", call("is_nan", x)),
    is.finite = function(x) call("not", call("is_na", call("sub", x, x))),
    is.infinite = function(x) {
      bquote(and(not(is_na(.(x))), is_na(sub(.(x), .(x)))))
    },
    is.na.vec = function(x) call("any", call("is_na", x)),
    is.nan.vec = function(x) call("any", call("is_nan", x)),
    as.integer = function(x) call("trunc", call("flatten", x)),
    as.double = unary("as_double"), as.numeric = unary("as_double"),
    as.logical = function(x) call("ne", call("flatten", x), 0),
    forwardsolve = function(l, x) call("forwardsolve", l, x),
    backsolve = function(r, x) call("backsolve", r, x),
    inprod = function(v1, v2) call("inprod", v1, v2),
    logdet = function(m) call("logdet", m),
    choose = function(n, k) call("choose", n, k),
    lchoose = function(n, k) call("lchoose", n, k),
    lbeta = function(a, b) call("lbeta", a, b),
    xor = function(x, y) call("ne", call("not", x), call("not", y)),
    expAv = function(A, v, ...) call("expAv", A, v)
  )
}

math_rule <- function(name) {
  cached(method_cache, "exact_rules", exact_rules())[[name]] %||%
    model_functions[[name]] %||% distribution_rule(name)
}

# A scalar density takes its `log` flag as an operand, as R's does.
distribution_rule <- function(name) {
  stem <- substring(name, 2L)
  entry <- distribution_of_stem(stem)
  is_scalar <- !is.null(entry) && is_scalar_distribution(entry)
  if (!is_scalar || !startsWith(name, "d")) {
    return(distribution_function(name))
  }
  function(...) {
    given <- match_dpq(list(...), "d", stem)
    parameters <- convert_parameters(entry$r_calls[[stem]], given$parameters)
    family_call("d", entry, c(given$x, given$flags, parameters))
  }
}

compile_math <- function(cx, code) {
  name <- head_name(code)
  entry <- distribution_of_stem(substring(name, 2L))
  if (startsWith(name, "r") && !is.null(entry)) {
    return(compile_draw(cx, code))
  }
  rule <- math_rule(name) %||% reject_function(cx, name)
  arguments <- as.list(code)[-1L]
  if (name %in% c("dmnorm_chol", "dmvt_chol")) {
    arguments <- match_arguments(cx, get(name, topenv()), code)
  }
  values <- with_whole_mean(cx, compile_all(cx, arguments))
  compile_tree(cx, apply_math_rule(cx, rule, values, code), values)
}

# One number can stand for a multivariate mean, as long as the Cholesky factor.
with_whole_mean <- function(cx, values) {
  name <- intersect(c("mean", "mu"), names(values))
  has_both <- length(name) == 1L && "cholesky" %in% names(values)
  if (has_both && values[[name]]$rank == 0L) {
    values$cholesky <- lasting(cx, values$cholesky)
    size <- as_real(cx, extent_of(cx, values$cholesky, 1L))
    operands <- c(as_real(cx, values[[name]]), size)
    values[[name]] <- helper_result(cx, "fill", 1L, operands, c(1L, 0L, 0L))
  }
  values
}

reject_function <- function(cx, name) {
  is_r <- is.function(get0(name, cx$object$members, "function"))
  reject(
    cx, if (is_r) "unsupported" else "unknown", quoted(name),
    " is not a function that compiled code can use.",
    if (is_r && make.names(name) == name) {
      " `nimbleRcall()` can call R functions."
    }
  )
}

# The rule's tree, whose leaves are numbers or stand for the values by position.
apply_math_rule <- function(cx, rule, values, code) {
  leaves <- Map(function(value, k) {
    require_numbers(cx, value)$literal %||% as.name(k)
  }, values, seq_along(values))
  tryCatch(do.call(rule, leaves, quote = TRUE), simpleError = function(error) {
    reject(
      cx, "code", "The arguments in ", quoted(as_text(code)),
      " are not those that ",
      quoted(head_name(code)), " takes in compiled code."
    )
  })
}

compile_tree <- function(cx, tree, values) {
  # A value that the tree takes twice cannot be given away.
  uses <- as.integer(all.vars(tree, unique = FALSE))
  repeated <- unique(uses[duplicated(uses)])
  values[repeated] <- lapply(values[repeated], lasting, cx = cx)
  visit <- function(tree) {
    if (is.name(tree)) {
      return(values[[as.integer(as.character(tree))]])
    }
    if (!is.call(tree)) {
      return(literal(tree))
    }
    operands <- lapply(unname(as.list(tree)[-1L]), visit)
    apply_operation(cx, head_name(tree), operands)
  }
  visit(tree)
}

is_elementwise <- function(op, arity) {
  grepl(":", op, fixed = TRUE) || op %in% c("round_to", "log2", "log10") ||
    !is.null(.Call(C_apply_elementwise, op, rep(list(numeric()), arity)))
}

apply_operation <- function(cx, op, values) {
  x <- values[[1L]]
  switch(op,
    length = length_of(cx, x),
    nrow = extent_of(cx, x, 1L),
    ncol = extent_of(cx, x, 2L),
    flatten = if (x$rank > 1L) concatenate(cx, values) else x,
    as_double = as_number(cx, apply_operation(cx, "flatten", values)),
    sum = ,
    prod = ,
    mean = ,
    min = ,
    max = ,
    any = ,
    all = summarise(cx, op, x),
    inprod = helper_result(cx, op, 0L, vapply(values, as_array, 0L, cx = cx)),
    if (is_elementwise(op, length(values))) {
      apply_elementwise_step(cx, op, values)
    } else {
      apply_dense_step(cx, op, values)
    }
  )
}

summarise <- function(cx, op, x) {
  is_logical <- op %in% c("any", "all")
  x <- as_number(cx, x)
  if (x$rank == 0L) {
    return(if (is_logical) is_nonzero(cx, x) else x)
  }
  helper <- switch(op, min = , max = "extreme", any = , all = "quantify", op)
  code <- switch(op, min = -1L, all = 0L, 1L)
  type <- if (is_logical) "logical" else "double"
  helper_result(cx, helper, 0L, as_array(cx, x), code, type)
}

is_nonzero <- function(cx, x) apply_operation(cx, "ne", list(x, literal(0)))

as_number <- function(cx, x) {
  check_arithmetic(cx, "as_double", list(x))
  replace(x, "type", "double")
}

check_arithmetic <- function(cx, op, values) {
  is_string <- vapply(values, `[[`, "", "type") == "character"
  if (any(is_string) && !(all(is_string) && op %in% c("eq", "ne"))) {
    reject(
      cx, "type", "Strings can be printed and tested for equality, but are ",
      "not numbers."
    )
  }
}

apply_elementwise_step <- function(cx, op, values) {
  check_arithmetic(cx, op, lapply(values, require_numbers, cx = cx))
  type <- if (op %in% logical_operations) "logical" else "double"
  if (op == "ifelse") type <- either_type(values[[2L]]$type, values[[3L]]$type)
  rank <- max(vapply(values, `[[`, 0L, "rank"))
  if (rank > 0L) {
    return(add_step(cx, op, values, type, rank))
  }
  if (op %in% c("add", "sub") && all(vapply(values, is_whole_value, NA))) {
    registers <- vapply(values, as_whole_register, 0L, cx = cx)
    return(operate(cx, paste0(op, "_whole"), registers, bank = "whole"))
  }
  registers <- vapply(values, as_real, 0L, cx = cx)
  if (op %in% inline_operations) {
    return(operate(cx, op, registers, type = type))
  }
  if (op %in% kernel_operations) op <- paste0("lanes:", op)
  result <- new_value(cx, make_type(type))
  link <- fixed_link(cx, kind = "scalar", name = op, arity = length(values))
  emit_call(cx, link, c(result$reg, registers), 1L)
  result
}

# Arithmetic on arrays waits, so that a chain of it can run as one.
# Distributions recycle by another rule, so each runs alone.
add_step <- function(cx, op, values, type, rank) {
  is_alone <- grepl(":", op, fixed = TRUE)
  steps <- function(value) value$tree$steps %||% 0L
  if (is_alone || sum(vapply(values, steps, 0L)) >= most_fused_steps) {
    values <- lapply(values, function(x) with_rank(cx, x, x$rank))
  }
  n_steps <- sum(vapply(values, steps, 0L)) + 1L
  tree <- list(op = op, operands = values, steps = n_steps)
  value <- list(type = type, rank = rank, tree = tree)
  if (is_alone) run_tree(cx, value) else value
}

# `count` is the register with the number of draws, if the one step draws.
run_tree <- function(cx, value, count = NULL) {
  leaves <- list()
  steps <- list()
  # Leaves are positive, and steps negative, until all have been counted.
  visit <- function(value) {
    if (is.null(value$tree)) {
      leaves[[length(leaves) + 1L]] <<- value
      return(length(leaves))
    }
    operands <- vapply(value$tree$operands, visit, 0L)
    step <- list(op = value$tree$op, operands = operands)
    steps[[length(steps) + 1L]] <<- step
    -length(steps)
  }
  visit(value)
  ranks <- vapply(leaves, `[[`, 0L, "rank")
  registers <- vapply(leaves, operand_register, 0L, cx = cx)
  operands <- lapply(steps, `[[`, "operands")
  places <- unlist(operands)
  places[places < 0L] <- length(leaves) - places[places < 0L]
  link <- fixed_link(
    cx,
    kind = "map", names = vapply(steps, `[[`, "", "op"),
    arities = lengths(operands), n_leaves = length(leaves), ranks = ranks,
    code = as.integer(c(ranks > 0L, places - 1L))
  )
  result <- new_array(cx, value$rank, value$type)
  emit_call(cx, link, c(result$reg, count, registers))
  result
}

compile_draw <- function(cx, code) {
  name <- head_name(code)
  stem <- substring(name, 2L)
  entry <- distribution_of_stem(stem)
  original <- find_object(name, asNamespace("stats"), "function")
  values <- compile_all(cx, match_arguments(cx, original, code))
  n <- values[["n"]] %||% literal(1)
  is_one <- identical(n$literal, 1)
  is_in_c <- is_one && stem != "lkj_corr_cholesky"
  if (!is_scalar_distribution(entry) && !is_in_c) {
    rank <- max(entry$ranks[["value"]], 1L)
    type <- make_type("double", rank)
    return(call_r(cx, function(object) original, values, type))
  }
  values <- with_whole_mean(cx, values[names(values) != "n"])
  trees <- apply_math_rule(cx, function(...) {
    parameters <- convert_parameters(entry$r_calls[[stem]], list(...))
    if (is_scalar_distribution(entry)) {
      return(unname(parameters))
    }
    instantiate(entry$draw, all_parameters(entry, parameters))
  }, values, code)
  if (!is_scalar_distribution(entry)) {
    return(compile_tree(cx, trees, values))
  }
  parameters <- lapply(trees, compile_tree, cx = cx, values)
  draw_scalars(cx, paste0("draw:", entry$name), parameters, n)
}

draw_scalars <- function(cx, op, parameters, n) {
  is_one <- identical(n$literal, 1)
  if (is_one && all(vapply(parameters, `[[`, 0L, "rank") == 0L)) {
    result <- new_value(cx, make_type("double"))
    registers <- vapply(parameters, as_real, 0L, cx = cx)
    link <- fixed_link(
      cx,
      kind = "scalar", name = op, arity = length(parameters)
    )
    emit_call(cx, link, c(result$reg, registers), 1L)
    return(result)
  }
  parameters <- lapply(parameters, function(x) with_rank(cx, x, x$rank))
  tree <- list(op = op, operands = parameters)
  value <- list(type = "double", rank = 1L, tree = tree)
  with_rank(cx, run_tree(cx, value, as_real(cx, n)), as.integer(!is_one))
}

math_forms <- function() {
  list(
    nimEigen = compile_decomposition, nimSvd = compile_decomposition,
    nimStep = compile_math, nimEquals = compile_math
  )
}
