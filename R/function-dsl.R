# What run code's own functions do when it runs as R.

#' Make and resize arrays in a nimbleFunction
#'
#' In run code, `numeric()`, `integer()`, `logical()`, `matrix()`, `array()` and
#' `dim()` mean these functions. `nimC()`, `nimRep()` and `nimSeq()` are R's
#' `c()`, `rep()` and `seq()`.
#'
#' @param length,nrow,ncol,dim,nDim Whole numbers: the extents, and how many
#'   there are. A matrix's missing extents follow from `value`.
#' @param value,data Numbers to fill the result with.
#' @param recycle Logical: repeat a vector `value`, instead of adding zeros.
#' @param byrow Logical: fill a matrix by rows.
#' @param init,fillZeros,copy Accepted, with no effect: elements always start as
#'   `value` or 0, and resizing keeps them in column-major order.
#' @param type `"double"`, `"integer"` or `"logical"`.
#' @param numObj,name A variable, which is changed in place.
#' @param def Its type and extents, as in `double(2, c(3, n))`.
#' @param obj An array or vector.
#' @param ... For `setSize()`, the new extents.
#' @return The array. `nimDim()` gives extents, and a vector's is its length.
#' @examples
#' nimMatrix(1, nrow = 2, ncol = 3)
#' x <- c(1, 2)
#' setSize(x, 4)
#' x
#' @export
nimNumeric <- function(length = 0, value = 0, init = TRUE, fillZeros = TRUE,
                       recycle = TRUE) {
  value <- as.double(value)
  if (base::length(value) != 1L && !recycle || base::length(value) == 0L) {
    value <- c(value, numeric(length))
  }
  rep_len(value, length)
}

#' @rdname nimNumeric
#' @export
nimInteger <- function(length = 0, value = 0, init = TRUE, fillZeros = TRUE,
                       recycle = TRUE) {
  as.integer(nimNumeric(length, value, recycle = recycle))
}

#' @rdname nimNumeric
#' @export
nimLogical <- function(length = 0, value = 0, init = TRUE, fillZeros = TRUE,
                       recycle = TRUE) {
  as.logical(nimNumeric(length, value, recycle = recycle))
}

#' @rdname nimNumeric
#' @export
nimMatrix <- function(value = data, nrow = NA, ncol = NA, init = TRUE,
                      fillZeros = TRUE, recycle = TRUE, type = "double",
                      byrow = FALSE, data = 0) {
  if (byrow && !(is.na(nrow) && is.na(ncol))) {
    return(t(nimMatrix(value, ncol, nrow, recycle = recycle, type = type)))
  }
  if (is.na(ncol)) ncol <- if (is.na(nrow)) 1 else ceiling(length(value) / nrow)
  if (is.na(nrow)) nrow <- ceiling(length(value) / ncol)
  nimArray(value, c(nrow, ncol), recycle = recycle, type = type)
}

#' @rdname nimNumeric
#' @export
nimArray <- function(value = data, dim = c(1, 1), init = TRUE, fillZeros = TRUE,
                     recycle = TRUE, nDim, type = "double", data = 0) {
  dim <- trunc(dim)
  values <- as.vector(nimNumeric(prod(dim), value, recycle = recycle), type)
  structure(values, dim = if (length(dim) > 1L) dim)
}

#' @rdname nimNumeric
#' @export
nimDim <- function(obj) extents_of(obj)

#' @rdname nimNumeric
#' @export
nimC <- function(...) c(...)

#' @rdname nimNumeric
#' @export
nimRep <- function(...) rep(...)

#' @rdname nimNumeric
#' @export
nimSeq <- function(...) seq(...)

#' @rdname nimNumeric
#' @export
setSize <- function(numObj, ..., copy = TRUE, fillZeros = TRUE) {
  extents <- trunc(c(...))
  former <- extents_of(numObj)
  if (length(former) != length(extents)) {
    abort("size", "`setSize()` cannot change the number of dimensions.")
  }
  result <- nimArray(0, extents, type = typeof(numObj))
  kept <- seq_len(min(length(numObj), length(result)))
  result[kept] <- numObj[kept]
  assign_in_caller(substitute(numObj), result, parent.frame())
}

# A member is changed where it lives.
assign_in_caller <- function(target, value, caller) {
  is_local <- exists(root_name(target), caller, inherits = FALSE)
  eval(call(if (is_local) "<-" else "<<-", target, value), caller)
  invisible()
}

#' @rdname nimNumeric
#' @export
declare <- function(name, def) {
  code <- substitute(def)
  type <- parse_type(code, parent.frame(), "`declare()`")
  extents <- eval(match_type(code)$size, parent.frame())
  value <- if (length(extents) > 0L) {
    nimArray(0, extents, type = type$type)
  } else {
    empty_value(type)
  }
  assign(as.character(substitute(name)), value, parent.frame())
  invisible()
}

#' Print, stop and other small things in a nimbleFunction
#'
#' In run code, `print()`, `cat()` and `stop()` mean `nimPrint()`, `nimCat()`
#' and `nimStop()`.
#'
#' * `nimPrint()` writes its arguments and ends the line; `nimCat()` does not.
#' * `nimSwitch()` runs the expression at `paramID`'s place in `IDoptions`.
#' * `rankSample()` draws `size` indices, in rising order, into `output`.
#' * `run.time()` gives the seconds that `code` takes.
#' * `extractControlElement()` reads a sampler's option, in setup code.
#' * `checkInterrupt()` has no effect: every loop can be interrupted.
#'
#' @param ... Strings and numbers to write; or, for `nimSwitch()`, expressions.
#' @param paramID,IDoptions A number, and a vector of numbers.
#' @param weights Numeric vector of weights, which need not sum to 1.
#' @param size A whole number of draws.
#' @param output A variable, which is changed in place.
#' @param silent Accepted, with no effect.
#' @param code Any expression.
#' @param controlList A named list.
#' @param elementName A string.
#' @param defaultValue What to give if the element is absent.
#' @param error A message for that case, if there is no default.
#' @return As described above; otherwise `NULL`.
#' @examples
#' nimPrint("mean: ", mean(1:4))
#' extractControlElement(list(scale = 2), "adaptive", TRUE)
#' @export
nimPrint <- function(...) nimCat(..., "\n")

#' @rdname nimPrint
#' @export
nimCat <- function(...) cat(printed_text(...))

printed_text <- function(...) {
  parts <- vapply(list(...), function(x) {
    if (is.double(x)) x <- signif(x, 7L)
    if (is.matrix(x)) {
      x <- paste(apply(x, 1L, paste, collapse = " "), collapse = "\n")
    }
    paste(x, collapse = " ")
  }, "")
  paste(parts, collapse = "")
}

#' @rdname nimPrint
#' @export
nimStop <- function(...) abort("stop", printed_text(...))

#' @rdname nimPrint
#' @export
nimSwitch <- function(paramID, IDoptions, ...) { # nolint: object_name_linter.
  place <- match(paramID, IDoptions)
  if (!is.na(place)) ...elt(place)
  invisible()
}

#' @rdname nimPrint
#' @export
rankSample <- function(weights, size, output, silent = FALSE) {
  drawn <- ranked_sample(weights, size)
  assign_in_caller(substitute(output), drawn, parent.frame())
}

ranked_sample <- function(weights, size) {
  weights <- pmax(weights, 0)
  if (!isTRUE(sum(weights) > 0 && is.finite(sum(weights)))) {
    abort("argument", "`weights` must have a positive, finite sum.")
  }
  sort(sample.int(length(weights), size, replace = TRUE, prob = weights))
}

#' @rdname nimPrint
#' @export
run.time <- function(code) {
  start <- wall_seconds()
  force(code)
  wall_seconds() - start
}

wall_seconds <- function() as.double(Sys.time())

#' @rdname nimPrint
#' @export
checkInterrupt <- function() invisible()

#' @rdname nimPrint
#' @export
extractControlElement <- function(controlList, elementName, defaultValue,
                                  error) {
  if (!is.null(controlList[[elementName]])) {
    return(controlList[[elementName]])
  }
  if (!missing(defaultValue)) {
    return(defaultValue)
  }
  if (missing(error)) {
    error <- paste("The control list needs", quoted(elementName))
  }
  abort("argument", error)
}
