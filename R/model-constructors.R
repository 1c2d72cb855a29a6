# Lowers the calls that make vectors and arrays, such as `rep()` and `seq()`.

constructor_names <- c(
  ":", "c", "nimC", "seq", "nimSeq", "seq_len", "seq_along", "rep", "nimRep",
  "numeric", "nimNumeric", "matrix", "nimMatrix", "array", "nimArray",
  "identityMatrix", "dim", "nimDim", "nrow", "ncol", "which"
)

# Constant vectors and sizes are left to R.
is_constructor <- function(code, scope) {
  name <- head_name(code)
  is_identity <- name == "diag" && length(code) > 1L &&
    is_single(code[[2L]], scope)
  (name %in% constructor_names || is_identity) && is_static(code, scope)
}

lower_constructor <- function(code, scope, convert = as_numbers) {
  result <- static_vectors(code, scope, convert)
  checked_extent(c(result, code = code), scope)
  if (length(unique(result$start)) == 1L) {
    return(lower_value(structure(result$values, dim = result$dim), scope))
  }
  if (all(result$extent == 1L)) {
    return(lower_by_instance(result$values[result$start + 1L], scope))
  }
  if (length(result$dim) > 1L) {
    refuse(
      scope, "code", "The matrix ", quoted(as_text(code)), " cannot depend on ",
      "a loop index; declare its elements instead."
    )
  }
  index <- list(
    kind = "range", from = result$start + 1L, to = result$start + result$extent
  )
  add_table(result$values, list(index), scope)
}

# Constructors of values that are not constant. Each builder takes code, and two
# functions that make trees of it: `.value` of any code, and `.size` of code
# that must be constant. The operations read counts from a constant's shape.
lower_builder <- function(code, scope) {
  size <- function(template) {
    if (!is_static(template, scope)) {
      refuse(
        scope, "code", "The sizes in ", quoted(as_text(code)),
        " must be constants."
      )
    }
    lower_constructor(template, scope)
  }
  tools <- list(.value = function(code) lower(code, scope), .size = size)
  operands <- c(tools, as.list(code)[-1L])
  apply_rule(builders[[head_name(code)]], operands, code, scope)
}

build_rep <- function(.value, .size, x, times, length.out, each) {
  x <- call("flatten", .value(x))
  if (!missing(each)) x <- call("repeat_each", x, .size(call("numeric", each)))
  if (!missing(length.out)) {
    return(call("recycle", x, .size(call("numeric", length.out))))
  }
  if (missing(times)) {
    return(x)
  }
  if (identical(.size(call("length", times)), 1)) {
    return(call("repeat_whole", x, .size(call("numeric", times))))
  }
  # The product is there to have the two lengths checked.
  x <- call("mul", x, .size(bquote(rep(1, length(.(times))))))
  call("select_rows", x, .size(bquote(rep(seq_along(.(times)), .(times)))))
}

build_seq <- function(.value, .size, from = 1, to, by, length.out) {
  steps <- .size(bquote(seq_len(.(length.out)) - 1))
  from <- .value(from)
  by <- if (missing(by)) {
    divide(subtract(.value(to), from), .size(bquote(max(.(length.out) - 1, 1))))
  } else {
    stopifnot(missing(to))
    .value(by)
  }
  add(from, multiply(steps, by))
}

build_vector <- function(.value, .size, length, value = 0) {
  call("recycle", .value(value), .size(call("numeric", length)))
}

build_matrix <- function(.value, .size, value, nrow, ncol, byrow = FALSE) {
  if (identical(.size(byrow), 0)) {
    return(build_array(.value, .size, value, call("c", nrow, ncol)))
  }
  call("t", build_array(.value, .size, value, call("c", ncol, nrow)))
}

build_array <- function(.value, .size, value, dim) {
  call("recycle", .value(value), .size(call("array", 0, dim)))
}

builders <- list(
  rep = build_rep, nimRep = build_rep, seq = build_seq, nimSeq = build_seq,
  numeric = build_vector, nimNumeric = build_vector, matrix = build_matrix,
  nimMatrix = build_matrix, array = build_array, nimArray = build_array
)
