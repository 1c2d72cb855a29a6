# Users' functions and distributions in model code. A recipe holds compiled
# copies of the `functions`, and table entries for the `distributions`, so that
# it needs nothing from the session in which it was written.

registry <- new.env(parent = emptyenv())

#' Describe a user's distribution
#'
#' A nimbleFunction named `dfoo`, with the arguments `x`, its parameters and
#' `log`, is a distribution as it stands. `rfoo(n, ...)` lets a model simulate
#' it, and `pfoo(q, ..., lower.tail, log.p)` with `qfoo(p, ...)` let a model
#' truncate it. Registering is needed only to say more.
#'
#' @param distributionsInput Character vector of names; or a named list with,
#'   for each distribution, a list of
#'   * `BUGSdist`: a string such as `"dfoo(rate, scale)"`, with every parameter
#'     that model code may give, the positional ones first;
#'   * `Rdist`: strings such as `"dfoo(rate = 1 / scale)"`, each of which gives
#'     the function's arguments for another parameterisation;
#'   * `altParams`: strings such as `"scale = 1 / rate"`, for [getParam()];
#'   * `discrete`: logical;
#'   * `range`: the two ends of the support, as numbers or as strings such as
#'     `"upper = size"`.
#'
#'   Other elements, such as `types` and `pqAvail`, are read from the functions.
#' @param distributionsNames Character vector of names.
#' @param userEnv Environment in which to find the functions.
#' @param verbose,warn Accepted, with no effect.
#' @return `NULL`.
#' @examples
#' dwait <- nimbleFunction(run = function(x = double(0), rate = double(0),
#'                                        log = integer(0, default = 0)) {
#'   returnType(double(0))
#'   return(dexp(x, rate, log = log))
#' })
#' registerDistributions(list(dwait = list(
#'   BUGSdist = "dwait(rate, scale)", Rdist = "dwait(rate = 1 / scale)",
#'   range = c(0, Inf)
#' )))
#' model <- nimbleModel(nimbleCode(x ~ dwait(scale = 2)), inits = list(x = 1))
#' model$calculate()
#' deregisterDistributions("dwait")
#' @export
registerDistributions <- function(distributionsInput, userEnv = parent.frame(),
                                  verbose = nimbleOptions("verbose")) {
  given <- distributionsInput
  if (is.character(given)) given <- same_names(given, function(name) list())
  if (!is.list(given) || !all(vapply(given, is.list, NA))) {
    abort("argument", "`distributionsInput` must be names, or a list of lists.")
  }
  for (k in seq_along(given)) {
    description <- given[[k]]
    name <- if (is.null(description$BUGSdist)) {
      names(given)[[k]]
    } else {
      head_name(str2lang(description$BUGSdist))
    }
    user_entry(name, description, userEnv)
    registry[[name]] <- c(description, list(env = userEnv))
  }
  invisible()
}

#' @rdname registerDistributions
#' @export
deregisterDistributions <- function(distributionsNames,
                                    userEnv = parent.frame(), warn = TRUE) {
  rm(list = intersect(distributionsNames, names(registry)), envir = registry)
  invisible()
}

#' @rdname distributionInfo
#' @export
isUserDefined <- function(dist) isTRUE(named_distribution(dist)$is_user)

nimble_function_named <- function(name, env) {
  f <- get0(name, env, "function")
  if (is_nimble_function(f)) f
}

source_behind <- function(f) source_of(f) %||% function_object(f)$sources$run

# The table entry for a user's distribution, with the `functions` that it calls.
user_entry <- function(name, description, env) {
  conversions <- lapply(description$Rdist, str2lang)
  density_name <- if (length(conversions) > 0L) {
    head_name(conversions[[1L]])
  } else {
    name
  }
  names <- paste0(c("d", "r", "p", "q"), substring(density_name, 2L))
  functions <- Filter(Negate(is.null), same_names(names, function(x) {
    nimble_function_named(x, env)
  }))
  density <- functions[[density_name]] %||%
    abort("unknown", "There is no nimbleFunction ", quoted(density_name), ".")
  types <- signature_of(source_behind(density))$parameters
  n <- length(types)
  if (n < 2L || names(types)[[n]] != "log") {
    abort(
      "type", quoted(density_name), " must take the value first and `log` last."
    )
  }
  canonical <- names(types)[-c(1L, n)]
  symbols <- lapply(canonical, as.name)
  if (is.null(functions[[names[[2L]]]])) {
    functions[[names[[2L]]]] <- missing_generator(names[[2L]], types[-n])
  }
  ranks <- vapply(types[-n], `[[`, 0L, "rank")
  defaults <- plain_formals(source_behind(density)$formals)[canonical]
  forms <- with_shorter_forms(
    user_forms(description, conversions, canonical), defaults
  )
  mentioned <- lapply(forms, function(x) c(x$given, names(x)[-1L]))
  others <- setdiff(unlist(mentioned), canonical)
  c(user_support(description$range), list(
    name = name, is_user = TRUE, functions = functions, forms = forms,
    ranks = c(
      value = ranks[[1L]], ranks[-1L],
      stats::setNames(numeric(length(others)), others)
    ),
    discrete = isTRUE(description$discrete), canonical = symbols,
    quantile_names = if (all(names[3:4] %in% names(functions))) names[3:4],
    density = user_call(density_name, c(quote(x), symbols, 1, 0)),
    draw = user_call(names[[2L]], c(1, symbols, quote(x)), random = TRUE)
  ))
}

# The last operand lends the result its shape.
user_call <- function(name, operands, random = FALSE) {
  as.call(
    c(as.name(paste0(if (random) "call_random:" else "call:", name)), operands)
  )
}

missing_generator <- function(name, types) {
  codes <- lapply(types, function(type) call(type$type, type$rank))
  message <- paste0(
    "The distribution cannot be simulated: there is no ", quoted(name), "."
  )
  body <- bquote({
    returnType(.(codes[[1L]]))
    stop(.(message))
  })
  plain_function(
    new_source(c(list(n = quote(integer(0))), codes[-1L]), body, baseenv())
  )
}

user_forms <- function(description, conversions, canonical) {
  listed <- if (is.null(description$BUGSdist)) {
    canonical
  } else {
    all.vars(str2lang(description$BUGSdist))
  }
  identity <- same_names(canonical, as.name)
  prototype <- as.function(c(identity, list(NULL)))
  mappings <- lapply(conversions, function(call) {
    utils::modifyList(identity, as.list(match.call(prototype, call))[-1L])
  })
  if (all(canonical %in% listed)) mappings <- c(list(identity), mappings)
  if (length(mappings) == 0L) {
    mappings <- list(stats::setNames(lapply(listed, as.name), canonical))
  }
  derived <- unlist(lapply(description$altParams, function(text) {
    as.list(str2lang(paste0("list(", text, ")")))[-1L]
  }))
  forms <- lapply(unique(mappings), function(mapping) {
    given <- intersect(listed, unlist(lapply(mapping, all.vars)))
    clash <- intersect(given, canonical)
    if (!identical(mapping[clash], identity[clash])) {
      abort("argument", "`Rdist` gives a new meaning to a name in `BUGSdist`.")
    }
    others <- lapply(derived, function(code) {
      do.call(substitute, list(code, mapping))
    })
    fields <- c(mapping, others)
    c(list(given = given), fields[!names(fields) %in% given])
  })
  forms[order(vapply(forms, function(x) max(match(x$given, listed), 0L), 0L))]
}

# Adds the forms that leave out the last parameters, where those have defaults.
with_shorter_forms <- function(forms, defaults) {
  form <- Find(function(x) identical(x$given, names(defaults)), forms)
  for (name in rev(form$given)) {
    if (is_empty_argument(defaults[[name]])) break
    fields <- lapply(form[-1L], function(code) {
      do.call(substitute, list(code, defaults[name]))
    })
    form <- c(list(given = setdiff(form$given, name)), fields, defaults[name])
    forms <- c(forms, list(form))
  }
  forms
}

user_support <- function(range) {
  if (!is.character(range)) {
    range <- range %||% c(-Inf, Inf)
    return(list(lower = range[[1L]], upper = range[[2L]]))
  }
  ends <- as.list(str2lang(paste0("list(", toString(range), ")")))[-1L]
  names(ends) <- names(ends) %||% c("lower", "upper")
  utils::modifyList(list(lower = -Inf, upper = Inf), ends)
}

# NULL if there is no such distribution. A function of the name in `env` counts
# before one that was there when the name was registered.
find_user_distribution <- function(name, env) {
  is_here <- !is.null(nimble_function_named(name, env))
  description <- registry[[name]] %||% if (is_here) foreign_description(name)
  if (is_here || !is.null(description)) {
    user_entry(
      name, description %||% list(), if (is_here) env else description$env
    )
  }
}

# Add-on packages register their distributions with NIMBLE itself. Only there
# can one learn that a distribution is discrete, or bounded.
foreign_description <- function(name) {
  if (!isNamespaceLoaded("nimble")) {
    return(NULL)
  }
  known <- get0("nimbleUserNamespace", asNamespace("nimble"))$distributions
  entry <- known$distObjects[[name]]
  if (!is.null(entry)) {
    ends <- vapply(entry$range, as_text, "")
    list(
      discrete = entry$discrete, range = paste(c("lower", "upper"), "=", ends)
    )
  }
}

# The recipe's `functions` and `distributions`, for the calls in `statements`.
user_code <- function(statements, env) {
  rights <- lapply(statements, `[[`, "right")
  is_stochastic <- vapply(statements, `[[`, NA, "stochastic")
  heads <- vapply(rights[is_stochastic], function(code) {
    is_truncated <- is_call_to(code, c("T", "I")) && length(code) > 1L
    head_name(if (is_truncated) code[[2L]] else code)
  }, "")
  heads <- Filter(function(name) {
    nzchar(name) && is.null(find_distribution(name))
  }, unique(heads))
  entries <- Filter(Negate(is.null), same_names(heads, function(name) {
    find_user_distribution(name, env)
  }))
  names <- setdiff(
    unlist(lapply(rights, all.names)),
    c(names(model_functions), unlist(lapply(rights, all.vars)))
  )
  functions <- c(
    unlist(lapply(unname(entries), `[[`, "functions")),
    if (any(map_names %in% names)) mapping_functions(rights, env),
    Filter(Negate(is.null), same_names(names, function(name) {
      if (is.null(distribution_function(name))) nimble_function_named(name, env)
    }))
  )
  if (length(functions) == 0L) {
    return(list())
  }
  job <- new_job()
  list(
    functions = lapply(functions[!duplicated(names(functions))], function(f) {
      function_object(compile_function(f, job))
    }),
    distributions = lapply(entries, function(entry) {
      entry[names(entry) != "functions"]
    })
  )
}

# What src/r/spec.c needs for each instruction that calls one of the
# `functions`.
link_user_calls <- function(ops, functions) {
  lapply(ops, function(op) {
    if (!startsWith(op, "call")) {
      return(NULL)
    }
    object <- functions[[sub("^[^:]*:", "", op)]]
    signature <- signature_of(object$sources$run, object$members)
    ranks <- vapply(
      c(list(signature$result), signature$parameters), `[[`, 0L, "rank"
    )
    list(routine = routine_of(object, "run"), ranks = unname(ranks))
  })
}

lower_user_call <- function(code, scope) {
  name <- head_name(code)
  signature <- method_signature(
    list(object = scope$user$functions[[name]], method = "run")
  )
  kinds <- vapply(
    c(signature$parameters, list(signature$result)), `[[`, "", "type"
  )
  if (any(kinds %in% c("list", "void", "character"))) {
    refuse(
      scope, "type", "In a model, ", quoted(name),
      " must take and return numbers."
    )
  }
  arguments <- apply_rule(function(code) {
    prototype <- as.function(c(signature$defaults, list(NULL)))
    given <- c(as.list(match.call(prototype, code))[-1L], signature$defaults)
    stopifnot(
      !vapply(given[names(signature$parameters)], is_empty_argument, NA)
    )
    given[names(signature$parameters)]
  }, list(code), code, scope)
  operands <- unname(lapply(arguments, lower, scope))
  user_call(
    name, c(operands, result_template(signature, operands, code, scope))
  )
}

# An array result has the shape of the left side, if it is all of the right side
# or of the same rank; otherwise, that of the first argument of its rank.
result_template <- function(signature, operands, code, scope) {
  rank <- signature$result$rank
  target_rank <- sum(index_kinds(scope$found$accesses[[1L]]) != "single")
  if (rank == 0L) {
    return(0)
  }
  is_like_target <- !scope$stochastic && rank == target_rank
  if (identical(code, scope$right) || is_like_target) {
    return(own_value)
  }
  like <- match(rank, vapply(signature$parameters, `[[`, 0L, "rank"))
  if (!is.na(like)) {
    return(operands[[like]])
  }
  if (rank != target_rank) {
    refuse(
      scope, "size", "The size of ", quoted(as_text(code)),
      " is not known here. Give its result a node of its own."
    )
  }
  own_value
}

# The trees for the probabilities below and within a user's truncation bounds.
user_probabilities <- function(declaration) {
  entry <- entry_of(declaration)
  parameters <- parameter_trees(declaration, entry$canonical)
  cdf <- function(q) {
    user_call(entry$quantile_names[[1L]], c(q, parameters, 1, 0, 0))
  }
  bounds <- declaration$truncation
  below <- if (entry$discrete) {
    subtract(call("ceiling", bounds$lower), 1)
  } else {
    bounds$lower
  }
  below <- if (identical(bounds$lower, -Inf)) 0 else cdf(below)
  top <- if (identical(bounds$upper, Inf)) 1 else cdf(bounds$upper)
  list(below = below, top = top, parameters = parameters)
}

user_truncated_mass <- function(declaration) {
  p <- user_probabilities(declaration)
  call("log", subtract(p$top, p$below))
}

user_truncated_draw <- function(declaration) {
  p <- user_probabilities(declaration)
  uniform <- call("draw:dunif", p$below, p$top)
  user_call(
    entry_of(declaration)$quantile_names[[2L]],
    c(uniform, p$parameters, 1, 0, 0)
  )
}
