#' Write a function that can be compiled
#'
#' A nimbleFunction is written in the subset of R that
#' `vignette("functions", package = "lithe")` describes. Until it is given to
#' [compileNimble()] it runs as ordinary R, so `browser()` works in it.
#'
#' With `run` alone, the result is a function, which model code can also call.
#' With `setup`, the result is a generator: calling it runs `setup`, which may
#' be any R, and gives an object whose `run` and other `methods` see the
#' variables that `setup` made. R reads and sets those with `$`.
#'
#' @param setup A function, `TRUE` for an empty one, or `NULL` for none.
#' @param run A function whose arguments have types in place of defaults, as in
#'   `x = double(1)` or `log = integer(0, default = 0)`, and whose body declares
#'   any result with `returnType()`.
#' @param methods Named list of more such functions.
#' @param contains A base from `nimbleFunctionVirtual()`, whose methods this one
#'   must have.
#' @param name A string to name the function.
#' @param where Environment in which to find the functions that it calls.
#' @param methodControl Named list: `list(required = FALSE)` for each method
#'   that may be left out.
#' @param globalSetup,buildDerivs,check Accepted, with no effect.
#' @return A function or a generator. `nimbleFunctionVirtual()` gives a base,
#'   and `nimbleFunctionList()` an empty list, for objects that share that base.
#' @examples
#' total <- nimbleFunction(run = function(x = double(1)) {
#'   returnType(double(0))
#'   result <- 0
#'   for (i in seq_along(x)) result <- result + x[i]
#'   return(result)
#' })
#' compileNimble(total)(c(1, 2, 3))
#'
#' counter <- nimbleFunction(
#'   setup = function(count) NULL,
#'   run = function() count <<- count + 1
#' )
#' compiled <- compileNimble(counter(10))
#' compiled$run()
#' compiled$count
#' @export
nimbleFunction <- function(setup = NULL, run = function() NULL,
                           methods = list(), globalSetup = NULL,
                           contains = NULL, buildDerivs = list(), name = NA,
                           check = TRUE, where = parent.frame()) {
  sources <- method_sources(run, methods, where)
  if (is.null(setup) || isFALSE(setup)) {
    if (length(methods) > 0L || !is.null(contains)) {
      abort(
        "argument",
        "`methods` and `contains` need a `setup`, or `setup = TRUE`."
      )
    }
    return(plain_function(sources$run))
  }
  if (isTRUE(setup)) setup <- function() NULL
  if (!is.function(setup)) abort("argument", "`setup` must be a function.")
  sources <- inherit_methods(sources, contains)
  new_generator(setup, sources, contains, name, where)
}

method_sources <- function(run, methods, env) {
  functions <- c(list(run = run), as_named_list(methods))
  Map(function(f, name) {
    if (!is.function(f) || is.primitive(f)) {
      abort("argument", quoted(name), " must be a function.")
    }
    new_source(formals(f), body(f), env)
  }, functions, names(functions))
}

# The R function for a source; `source_of()` finds the source again.
plain_function <- function(source) {
  as_r_function(source, list2env(list(.source = source), parent = source$env))
}

# The `methods` of an object, like the user's own nimbleFunctions, take
# precedence over the language's names.
as_r_function <- function(source, env, methods = character()) {
  key <- toString(c("r_body", intersect(methods, names(dsl_names))))
  body <- cached(cache_of(source), key, {
    list(r_code(source$body, source$env, methods))
  })
  as.function(c(plain_formals(source$formals), body), env)
}

is_own_function <- function(f) {
  env <- if (is.function(f)) environment(f)
  !is.null(env) && exists(".source", env, inherits = FALSE)
}

# NULL unless `f` is a nimbleFunction without setup, lithe's or NIMBLE's own.
source_of <- function(f) {
  env <- if (is.function(f)) environment(f)
  if (is.null(env) || isNamespace(env)) {
    return(NULL)
  }
  foreign <- get0("nfMethodRCobject", env, inherits = FALSE)
  if (is.null(foreign)) {
    return(get0(".source", env, inherits = FALSE))
  }
  body <- call("{", call("returnType", foreign$returnType), foreign$code)
  new_source(foreign$argInfo, body, parent.env(env))
}

# The names that mean something else in a nimbleFunction than in R.
dsl_names <- c(
  numeric = "nimNumeric", integer = "nimInteger", logical = "nimLogical",
  matrix = "nimMatrix", array = "nimArray", print = "nimPrint", cat = "nimCat",
  stop = "nimStop", copy = "nimCopy", dim = "nimDim", step = "nimStep",
  equals = "nimEquals", eigen = "nimEigen", svd = "nimSvd", optim = "nimOptim",
  integrate = "nimIntegrate", simulate = "simulate", is.na.vec = "any_na",
  is.nan.vec = "any_nan", optimDefaultControl = "nimOptimDefaultControl"
)

# Run code as R must see it. It works without lithe being attached.
r_code <- function(code, env, methods) {
  if (!is.call(code)) {
    return(code)
  }
  name <- head_name(code)
  if (name == "returnType") {
    return(call("invisible"))
  }
  if (name %in% c("::", ":::")) {
    return(do.call(substitute, list(code, list(nimble = quote(lithe)))))
  }
  if (name == "declare") {
    return(with_head(code, name))
  }
  parts <- if (name == "{") c(code[[1L]], statements_of(code)) else code
  code <- as.call(lapply(as.list(parts), r_code, env, methods))
  if (name == "for" && is_call_to(code[[3L]], ":")) {
    range <- c(as.list(code[[3L]]), range_rule(code[[3L]]))
    code[[3L]] <- with_head(as.call(range), "loop_range", ":::")
  }
  meant <- if (!name %in% c("", methods)) lithe_name(name, env)
  if (is.null(meant)) code else with_head(code, meant)
}

statements_of <- function(block) {
  Filter(function(x) !is_call_to(x, "returnType"), as.list(block)[-1L])
}

# The function of lithe's that `name` means but R would not find, or NULL.
lithe_name <- function(name, env) {
  found <- get0(name, env, "function")
  if (name %in% names(dsl_names)) {
    return(if (!is_own_function(found)) dsl_names[[name]])
  }
  is_ours <- name %in% getNamespaceExports(topenv()) && name != "values"
  if (is_ours && is.null(found)) name
}

with_head <- function(code, name, access = "::") {
  code[[1L]] <- call(access, quote(lithe), as.name(name))
  code
}

# As RangeRule in inst/include/lithe/routine.h.
range_rules <- c(strict = 0L, empty = 1L, downward = 2L)

range_rule <- function(range) {
  from <- range[[2L]]
  to <- range[[3L]]
  if (is.numeric(to) && to %in% 0:1) {
    return(range_rules[["downward"]])
  }
  range_rules[[if (is.numeric(from) && !is.numeric(to)) "empty" else "strict"]]
}

loop_range <- function(from, to, rule) {
  if (!isTRUE(to < from) || rule == range_rules[["downward"]]) {
    return(from:to)
  }
  if (rule == range_rules[["strict"]] && to != from - 1) {
    abort_routine(match("backward_loop", names(fault_messages)), from, to, NULL)
  }
  integer()
}

new_generator <- function(setup, sources, base, name, env) {
  definition <- new_state(
    setup = setup, sources = sources, base = base, name = name
  )
  body <- bquote({
    .(body(setup))
    .(with_head(quote(f(environment(), .definition)), "finish_setup", ":::"))
  })
  home <- list2env(list(.definition = definition), parent = env)
  as.function(c(formals(setup), body), home)
}

generator_of <- function(f) {
  env <- if (is.function(f)) environment(f)
  if (!is.null(env)) get0(".definition", env, inherits = FALSE)
}

# The frame in which setup ran holds the object's members, and its methods.
finish_setup <- function(frame, definition) {
  for (name in setdiff(names(formals(definition$setup)), "...")) {
    if (!eval(call("missing", as.name(name)), frame)) force(frame[[name]])
  }
  methods <- names(definition$sources)
  for (name in methods) {
    frame[[name]] <- as_r_function(definition$sources[[name]], frame, methods)
  }
  object <- new_object(frame, definition$sources, is_compiled = FALSE)
  object$base <- definition$base
  new_handle(object, "lithe_object")
}

#' @rdname nimbleFunction
#' @export
nimbleFunctionVirtual <- function(contains = NULL, run = function() NULL,
                                  methods = list(), name = NA,
                                  methodControl = list()) {
  optional <- Filter(function(x) isFALSE(x$required), methodControl)
  sources <- method_sources(run, methods, parent.frame())
  inherited <- setdiff(names(contains$sources), names(sources))
  structure(class = "lithe_base", list(
    sources = c(sources, contains$sources[inherited]),
    optional = c(names(optional), contains$optional)
  ))
}

inherit_methods <- function(sources, base) {
  if (is.null(base)) {
    return(sources)
  }
  if (!inherits(base, "lithe_base")) {
    abort("argument", "`contains` must come from `nimbleFunctionVirtual()`.")
  }
  lacking <- setdiff(names(base$sources), names(sources))
  required <- setdiff(lacking, base$optional)
  if (length(required) > 0L) {
    first <- quoted(required[[1L]])
    abort("argument", "The base requires a method ", first, ".")
  }
  c(sources, base$sources[lacking])
}

#' @rdname nimbleFunction
#' @param baseClass A base from `nimbleFunctionVirtual()`.
#' @export
nimbleFunctionList <- function(baseClass) {
  if (!inherits(baseClass, "lithe_base")) {
    abort("argument", "`baseClass` must come from `nimbleFunctionVirtual()`.")
  }
  structure(list(), base = baseClass)
}
