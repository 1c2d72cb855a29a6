# Objects: the results of generators, and nimbleLists. Both keep `members` in an
# environment. Compiled code works on cells in C, which a call copies back to
# that environment as it ends.

new_object <- function(members, sources, is_compiled) {
  new_state(
    members = members, sources = sources, is_compiled = is_compiled,
    types = list()
  )
}

is_plain_data <- function(x) {
  is.numeric(x) || is.logical(x) || is.character(x) || is.data.frame(x)
}

type_of_value <- function(value) {
  if (is.data.frame(value)) value <- as.matrix(value)
  rank <- if (is.null(dim(value))) length(value) != 1L else length(dim(value))
  make_type(typeof(value), rank)
}

# A member keeps the type with which compiled code first saw it.
member_type <- function(object, name) {
  if (is.null(object$types[[name]])) {
    object$types[[name]] <- type_of_value(object$members[[name]])
  }
  object$types[[name]]
}

member_cell <- function(object, name) {
  cached(cache_of(object), paste("cell", name), {
    new_cell(
      object$members[[name]], member_type(object, name), name, object$members
    )
  })
}

new_cell <- function(value, type, name = "constant", env = NULL) {
  cell <- .Call(C_member_new, env, name, leaf_codes(list(type)))
  .Call(C_member_set, cell, to_leaves(value, type, quoted(name))[[1L]])
  cell
}

set_member <- function(object, name, value) {
  if (!exists(name, object$members, inherits = FALSE)) {
    refuse_member(name, "The object")
  }
  former <- object$members[[name]]
  if (inherits(former, "lithe_list") && isTRUE(object$is_compiled)) {
    # Compiled code is linked to the list that is there.
    for (field in names(former)) former[[field]] <- value[[field]]
    return(invisible())
  }
  type <- object$types[[name]]
  if (!is.null(type) && type$type != "list") {
    leaf <- to_leaves(value, type, quoted(name))[[1L]]
    cell <- cache_of(object)[[paste("cell", name)]]
    if (!is.null(cell)) .Call(C_member_set, cell, leaf)
  } else if (is_linked(object, name) && !identical(former, value)) {
    abort("argument", quoted(name), " cannot be replaced once it is compiled.")
  }
  assign(name, value, object$members)
}

# Compiled code has resolved its models, objects and node names once for all.
is_linked <- function(object, name) {
  value <- object$members[[name]]
  is_used <- name %in% unlist(lapply(object$sources, free_names))
  object$is_compiled &&
    (!is_plain_data(value) || is.character(value) && is_used)
}

get_member <- function(object, name) {
  if (object$is_compiled && name %in% names(object$sources)) {
    return(compiled_function(object, name))
  }
  get0(name, object$members, inherits = FALSE) %||%
    refuse_member(name, "The object")
}

#' @export
`$.lithe_object` <- function(x, name) get_member(state_of(x), name)

#' @export
`[[.lithe_object` <- function(x, i) {
  if (is.numeric(i)) .subset2(x, i) else get_member(state_of(x), i)
}

#' @export
`[[<-.lithe_object` <- function(x, i, value) {
  set_member(state_of(x), i, value)
  x
}

#' @export
`$<-.lithe_object` <- function(x, name, value) {
  `[[<-.lithe_object`(x, name, value)
}

#' @rawNamespace S3method(utils::.DollarNames, lithe_object)
.DollarNames.lithe_object <- function(x, pattern = "") {
  object <- state_of(x)
  grep(pattern, union(names(object$sources), ls(object$members)), value = TRUE)
}

#' @export
print.lithe_object <- function(x, ...) {
  object <- state_of(x)
  members <- setdiff(ls(object$members), names(object$sources))
  writeLines(c(
    if (object$is_compiled) "<compiled nimbleFunction>" else "<nimbleFunction>",
    paste("Methods:", toString(names(object$sources))),
    paste("Members:", some_of(members, 20L))
  ))
  invisible(x)
}

#' Members and methods of an object, by name
#'
#' Function forms of `object$name`, and tests of what an object is.
#'
#' @param nf,cnf An object made by a generator from [nimbleFunction()].
#' @param varName,methodName,name A string.
#' @param value The member's new value.
#' @param f,obj Any object.
#' @param ... Names of members. All are kept in any case.
#' @return The member or method. `is.nf()` tells whether `f` is such an object,
#'   and `is.Cnf()` whether it is compiled. `is.nfGenerator()` tests for a
#'   generator, and `is.nl()` for a nimbleList. `setupOutputs()` and
#'   `clearCompiled()` do nothing: memory is freed when R collects an object.
#' @examples
#' holder <- nimbleFunction(setup = function(x) NULL)(3)
#' nfVar(holder, "x") <- 4
#' holder$x
#' @export
nfVar <- function(nf, varName) nf[[as_string(varName)]]

#' @rdname nfVar
#' @export
`nfVar<-` <- function(nf, varName, value) `[[<-`(nf, as_string(varName), value)

#' @rdname nfVar
#' @export
nfMethod <- function(nf, methodName) nf[[as_string(methodName)]]

#' @rdname nfVar
#' @export
valueInCompiledNimbleFunction <- function(cnf, name, value) {
  if (missing(value)) {
    nfVar(cnf, name)
  } else {
    invisible(`nfVar<-`(cnf, name, value)[[name]])
  }
}

#' @rdname nfVar
#' @export
is.nf <- function(f, ...) {
  inherits(f, "lithe_object") && !inherits(f, "lithe_list")
}

#' @rdname nfVar
#' @export
is.Cnf <- function(f, ...) is.nf(f) && state_of(f)$is_compiled

#' @rdname nfVar
#' @export
is.nfGenerator <- function(f, ...) !is.null(generator_of(f))

#' @rdname nfVar
#' @export
is.nl <- function(f) inherits(f, "lithe_list")

#' @rdname nfVar
#' @export
setupOutputs <- function(...) invisible()

#' @rdname nfVar
#' @export
clearCompiled <- function(obj) invisible()
