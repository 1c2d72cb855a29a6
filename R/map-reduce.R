#' Apply a function to each element or row
#'
#' `map_each()` gives `f(y[n], ...)` for each `n`, or `f(y[n, ], ...)` if `y` is
#' a matrix. `reduce_sum()` gives the sum of those terms. Both work in R, in run
#' code and in model code, where they are differentiated like any other call.
#' The terms are taken in order, on one thread.
#'
#' @param f A nimbleFunction without setup code that returns one number. In R,
#'   any function will do.
#' @param y A numeric vector or matrix.
#' @param ... Further arguments to `f`, the same for every term.
#' @return A number; for `map_each()`, a vector.
#' @examples
#' term <- nimbleFunction(run = function(y = double(0), mu = double(0)) {
#'   returnType(double(0))
#'   return(dnorm(y, mu, log = TRUE))
#' })
#' reduce_sum(term, c(0.2, 1.4, -0.3), mu = 0.5)
#' @export
reduce_sum <- function(f, y, ...) sum(map_each(f, y, ...))

#' @rdname reduce_sum
#' @export
map_each <- function(f, y, ...) {
  is_numbers <- is.numeric(y) || is.logical(y)
  if (!is.function(f) || !is_numbers || length(dim(y)) > 2L) {
    abort("argument", "`f` must be a function, and `y` a vector or a matrix.")
  }
  term <- if (is.matrix(y)) function(n) f(y[n, ], ...) else function(n) f(y[n], ...)
  vapply(seq_len(NROW(y)), term, 0)
}

map_names <- c("reduce_sum", "map_each")

# In run code, a loop over hidden variables that hold the arguments.
compile_map <- function(cx, code) {
  arguments <- match_arguments(cx, map_each, code)
  f <- arguments[["f"]]
  if (!is.name(f) || is.null(callee_named(cx, as.character(f)))) {
    reject(cx, "code", "`f` must be the name of a nimbleFunction or a method.")
  }
  arguments <- arguments[names(arguments) != "f"]
  values <- lapply(compile_all(cx, arguments), lasting, cx = cx)
  stem <- paste("map", new_label(cx))
  hidden <- lapply(paste(stem, c("terms", "n", seq_along(values))), as.name)
  operands <- stats::setNames(hidden[-(1:2)], names(values))
  names <- vapply(operands, as.character, "")
  list2env(stats::setNames(values, names), cx$variables)
  y <- operands[["y"]]
  n <- hidden[[2L]]
  is_matrix <- values[["y"]]$rank == 2L
  item <- if (is_matrix) bquote(.(y)[.(n), ]) else bquote(.(y)[.(n)])
  count <- if (is_matrix) bquote(dim(.(y))[1]) else call("length", y)
  term <- as.call(c(f, item, operands[names(operands) != "y"]))
  terms <- hidden[[1L]]
  line <- cx$line
  compile(cx, bquote(.(terms) <- nimNumeric(.(count))))
  step <- bquote(.(terms)[.(n)] <- .(term))
  compile(cx, call("for", n, call("seq_len", count), step))
  cx$line <- line
  compile(cx, if (is_call_to(code, "map_each")) terms else call("sum", terms))
}

# In model code, `reduce_sum(f, ...)` is a call to a function named
# "reduce_sum(f)", with the remaining arguments.
as_mapping_call <- function(code) {
  arguments <- as.list(match.call(map_each, code))[-1L]
  name <- sprintf("%s(%s)", head_name(code), as_text(arguments[["f"]]))
  rest <- arguments[!names(arguments) %in% c("f", "y")]
  as.call(c(as.name(name), arguments[["y"]], rest))
}

# Those functions, by name, for the calls within `codes`.
mapping_functions <- function(codes, env) {
  calls <- Filter(
    function(code) is_call_to(code, map_names),
    unlist(lapply(codes, calls_in), recursive = FALSE)
  )
  names(calls) <- vapply(lapply(calls, as_mapping_call), head_name, "")
  lapply(calls[!duplicated(names(calls))], function(code) {
    name <- as_text(match.call(map_each, code)$f)
    f <- nimble_function_named(name, env) %||%
      abort("unknown", quoted(name), " is not a nimbleFunction.", where = as_text(code))
    mapping_function(head_name(code), f)
  })
}

mapping_function <- function(how, f) {
  formals <- source_of(f)$formals
  rank <- parse_type(formals[[1L]], emptyenv(), "The first argument")$rank
  formals[[1L]] <- call("double", rank + 1)
  passed <- same_names(names(formals), as.name)
  body <- call(
    "{", call("returnType", call("double", as.double(how == "map_each"))),
    call("return", as.call(c(as.name(how), quote(.term), unname(passed))))
  )
  env <- list2env(list(.term = f), parent = source_of(f)$env)
  plain_function(new_source(formals, body, env))
}
