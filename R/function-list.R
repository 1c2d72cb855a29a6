#' Lists with typed fields
#'
#' `nimbleList()` defines a kind of list that compiled code can take, return and
#' keep. `definition$new(...)` makes one, and `definition()` is its type in a
#' function's arguments or `returnType()`. A list is a reference: a function
#' that changes a field of its argument changes the caller's list.
#'
#' `eigenNimbleList`, `svdNimbleList`, `optimResultNimbleList` and
#' `optimControlNimbleList` are the types of [nimEigen()], [nimSvd()],
#' [nimOptim()] and [nimOptimDefaultControl()].
#'
#' @param ... Fields with their types, as in `x = double(1)`; or one list of the
#'   results of `nimbleType()`.
#' @param name A string: the list's name, or the field's.
#' @param where Environment in which to find the types of nested lists.
#' @param predefined Accepted, with no effect.
#' @param type A string such as `"double"`.
#' @param dim A whole number of dimensions.
#' @return A definition; or, from `nimbleType()`, the description of a field.
#' @examples
#' point <- nimbleList(x = double(0), tags = integer(1))
#' point$new(x = 2)$x
#' @export
nimbleList <- function(..., name = NA, predefined = FALSE,
                       where = parent.frame()) {
  codes <- eval(substitute(alist(...)))
  if (!is_named(codes)) {
    described <- unlist(list(...), recursive = FALSE)
    if (!is_list_of_lists(described)) described <- list(...)
    codes <- lapply(described, function(x) call(x$type, x$dim))
    names(codes) <- vapply(described, `[[`, "", "name")
  }
  list_generator(Map(function(code, name) {
    parse_type(code, where, paste("The field", quoted(name)))
  }, codes, names(codes)))
}

#' @rdname nimbleList
#' @export
nimbleType <- function(name, type, dim = 0) {
  list(name = name, type = type, dim = dim)
}

list_generator <- function(fields) {
  structure(list(fields = fields), class = "lithe_list_generator")
}

#' @export
`$.lithe_list_generator` <- function(x, name) {
  as_choice(name, "new")
  function(...) {
    result <- empty_value(list_type(.subset2(x, "fields")))
    given <- as_named_list(list(...), "...")
    for (name in names(given)) result[[name]] <- given[[name]]
    result
  }
}

empty_value <- function(type) {
  if (type$type == "list") {
    return(new_list(lapply(type$fields, empty_value), type$fields))
  }
  if (type$rank > 1L) {
    return(array(vector(type$type), integer(type$rank)))
  }
  vector(type$type, 1L - type$rank)
}

new_list <- function(values, fields) {
  object <- new_object(list2env(values, parent = emptyenv()), list(), FALSE)
  object$types <- fields
  new_handle(object, c("lithe_list", "lithe_object"))
}

#' @export
names.lithe_list <- function(x) names(state_of(x)$types)

#' @export
as.list.lithe_list <- function(x, ...) mget(names(x), state_of(x)$members)

#' @export
print.lithe_list <- function(x, ...) {
  print(as.list(x), ...)
  invisible(x)
}

double_fields <- function(...) {
  list_generator(lapply(c(...), function(rank) {
    list(type = "double", rank = as.integer(rank))
  }))
}

#' @rdname nimbleList
#' @format NULL
#' @export
eigenNimbleList <- double_fields(values = 1, vectors = 2)

#' @rdname nimDerivs
#' @format NULL
#' @export
ADNimbleList <- double_fields( # nolint: object_name_linter.
  value = 1, jacobian = 2, hessian = 3
)

#' @rdname nimbleList
#' @format NULL
#' @export
svdNimbleList <- double_fields(d = 1, u = 2, v = 2)

#' @rdname nimbleList
#' @format NULL
#' @export
optimResultNimbleList <- list_generator(c(
  .subset2(double_fields(
    par = 1, value = 0, counts = 1, convergence = 0, hessian = 2
  ), "fields"),
  list(message = list(type = "character", rank = 0L))
))

#' @rdname nimbleList
#' @format NULL
#' @export
optimControlNimbleList <- double_fields(
  trace = 0, fnscale = 0, parscale = 1, ndeps = 1, maxit = 0, abstol = 0,
  reltol = 0, alpha = 0, beta = 0, gamma = 0, REPORT = 0, type = 0, lmm = 0,
  factr = 0, pgtol = 0, tmax = 0, temp = 0
)
