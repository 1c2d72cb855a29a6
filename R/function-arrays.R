# Calls that make arrays.

# The form that matches a call to `definition` and hands `build` the arguments.
array_form <- function(definition, build) {
  force(definition)
  force(build)
  function(cx, code) build(cx, match_arguments(cx, definition, code))
}

reals_of <- function(cx, codes) {
  vapply(compile_all(cx, codes), as_real, 0L, cx = cx)
}

fill_array <- function(cx, arguments, extents, type = NULL) {
  force(extents)
  type <- type %||% setup_value(cx, arguments$type %||% "double")
  if (!isTRUE(type %in% c("double", "integer", "logical"))) {
    reject(cx, "type", "An array's type is double, integer or logical.")
  }
  given <- compile(cx, arguments$value %||% arguments$data %||% 0)
  value <- as_number(cx, require_numbers(cx, given))
  if (type == "logical") value <- is_nonzero(cx, value)
  if (type == "integer" && !is_whole_value(value)) {
    value <- apply_operation(cx, "trunc", list(value))
  }
  recycle <- setup_value(cx, arguments$recycle %||% TRUE)
  helper_result(
    cx, "fill", length(extents), c(operand_register(cx, value), extents),
    c(length(extents), value$rank > 0L, recycle), type
  )
}

vector_form <- function(type) {
  force(type)
  array_form(nimNumeric, function(cx, arguments) {
    fill_array(cx, arguments, reals_of(cx, list(arguments$length %||% 0)), type)
  })
}

compile_matrix <- function(cx, arguments) {
  extents <- reals_of(cx, list(arguments$nrow %||% NA, arguments$ncol %||% NA))
  is_column <- is.null(arguments$nrow) && is.null(arguments$ncol)
  if (is_column || !setup_value(cx, arguments$byrow %||% FALSE)) {
    return(fill_array(cx, arguments, extents))
  }
  apply_operation(cx, "t", list(fill_array(cx, arguments, rev(extents))))
}

# The registers of extents given as several numbers, or as one vector of `rank`.
extent_registers <- function(cx, codes, rank = NULL) {
  if (length(codes) == 1L && is_call_to(codes[[1L]], c("c", "nimC"))) {
    codes <- as.list(codes[[1L]])[-1L]
  }
  unlist(lapply(compile_all(cx, codes), function(value) {
    if (value$rank == 0L) {
      return(as_real(cx, value))
    }
    n <- value$known_length %||% (if (length(codes) == 1L) rank) %||% reject(
      cx, "size", "Give the extents as `c(...)`, or their number as `nDim`."
    )
    vector <- as_array(cx, value)
    vapply(seq_len(n), function(k) {
      operate(cx, "get", vector, as_whole_register(cx, literal(k)))$reg
    }, 0L)
  }))
}

compile_array <- function(cx, arguments) {
  rank <- if (!is.null(arguments$nDim)) setup_value(cx, arguments$nDim)
  extents <- extent_registers(cx, list(arguments$dim %||% quote(c(1, 1))), rank)
  if (!length(extents) %in% seq_len(most_rank)) {
    reject(cx, "limit", "An array has from 1 to ", most_rank, " dimensions.")
  }
  fill_array(cx, arguments, extents)
}

# What `definition$new()` and `declare()` start from.
empty_of <- function(cx, type) {
  if (type$type == "list") {
    fields <- lapply(type$fields, empty_of, cx = cx)
    return(c(list_type(fields), temporary = TRUE))
  }
  if (type$rank == 0L) {
    return(owned(cx, compile_constant(cx, empty_value(type))))
  }
  zero <- as_real(cx, literal(0))
  zeros <- rep(zero, type$rank + 1L)
  helper_result(cx, "fill", type$rank, zeros, c(type$rank, 0, 0), type$type)
}

concatenate <- function(cx, values) {
  values <- lapply(values, require_numbers, cx = cx)
  is_array <- vapply(values, function(x) x$rank > 0L, NA)
  registers <- vapply(values, operand_register, 0L, cx = cx)
  for (value in values) check_strings(cx, values[[1L]], value)
  type <- joint_type(vapply(values, `[[`, "", "type")) %||% "double"
  result <- helper_result(cx, "concat", 1L, registers, is_array, type)
  if (!any(is_array)) result$known_length <- length(values)
  result
}

compile_repeat <- function(cx, arguments) {
  x <- compile(cx, arguments$x)
  registers <- c(
    as_array(cx, x), as_array(cx, compile(cx, arguments$times %||% 1)),
    reals_of(cx, list(arguments$each %||% 1, arguments$length.out %||% NA))
  )
  helper_result(cx, "repeat", 1L, registers, type = x$type)
}

compile_sequence <- function(cx, arguments) {
  has <- c("from", "to", "by", "length.out") %in% names(arguments)
  from <- arguments$from %||% 1
  by <- arguments$by %||% 1
  n <- arguments$length.out
  call <- if (identical(has, c(TRUE, FALSE, FALSE, FALSE))) {
    list("colon", 1, from)
  } else if (!has[[4L]]) {
    helper <- if (has[[3L]]) "seq_by" else "colon"
    c(list(helper, from, arguments$to %||% 1), arguments$by)
  } else if (!has[[2L]]) {
    list("seq_length", from, by, n)
  } else if (!has[[1L]]) {
    list("seq_length", bquote(.(arguments$to) - (.(n) - 1) * .(by)), by, n)
  } else if (!has[[3L]]) {
    list("seq_between", from, arguments$to, n)
  } else {
    reject(cx, "code", "`seq()` has too many arguments.")
  }
  helper_result(cx, call[[1L]], 1L, reals_of(cx, call[-1L]))
}

compile_diag <- function(cx, arguments) {
  values <- lapply(compile_all(cx, arguments), require_numbers, cx = cx)
  x <- values$x
  if (length(values) == 1L && isTRUE(x$rank > 0L)) {
    return(apply_operation(cx, "diag", list(x)))
  }
  rows <- values$nrow %||% x
  extents <- c(as_real(cx, rows), as_real(cx, values$ncol %||% rows))
  result <- fill_array(cx, list(), extents)
  if (is.null(x) || is.null(values$nrow)) x <- literal(1)
  call_helper(cx, "set_diagonal", c(result$reg, as_array(cx, x)))
  result
}

compile_set_size <- function(cx, code) {
  arguments <- match_arguments(cx, setSize, code)
  place <- resolve_place(cx, arguments$numObj)
  array <- require_numbers(cx, place$get())
  is_extent <- !names(arguments) %in% c("numObj", "copy", "fillZeros")
  extents <- extent_registers(cx, arguments[is_extent], array$rank)
  if (length(extents) != array$rank) {
    reject(
      cx, "size", "`setSize()` needs an extent for each dimension of ",
      describe_type(array), "."
    )
  }
  place$set(helper_result(
    cx, "resize", array$rank, c(array$reg, extents), array$rank, array$type
  ))
  void_type
}

compile_declare <- function(cx, code) {
  type <- parse_type(code[[3L]], cx$object$members, "`declare()`")
  size <- match_type(code[[3L]])$size
  value <- if (is.null(size)) {
    empty_of(cx, type)
  } else {
    extents <- extent_registers(cx, list(size), type$rank)
    fill_array(cx, list(), extents, type$type)
  }
  assign_local(cx, as.character(code[[2L]]), value)
  void_type
}

compile_length <- function(cx, code) {
  thing <- named_thing(cx, code[[2L]])
  if (!is.null(thing)) compile_constant(cx, code) else compile_math(cx, code)
}

compile_dim <- function(cx, arguments) {
  x <- require_numbers(cx, compile(cx, arguments$obj))
  x <- with_rank(cx, x, x$rank)
  dimensions <- seq_len(max(x$rank, 1L))
  concatenate(cx, lapply(dimensions, extent_of, cx = cx, value = x))
}

# The form for a function of one value, which `build` receives compiled.
unary_form <- function(build) {
  force(build)
  function(cx, code) {
    if (length(code) != 2L) {
      reject(
        cx, "code", quoted(head_name(code)),
        " takes one argument in compiled code."
      )
    }
    build(cx, require_numbers(cx, compile(cx, code[[2L]])))
  }
}

count_to <- function(cx, n) {
  one <- as_real(cx, literal(1))
  whole <- operate(cx, "floor", as_real(cx, n))
  helper_result(cx, "seq_length", 1L, c(one, one, whole$reg))
}

array_forms <- function() {
  joined <- function(cx, code) {
    concatenate(cx, compile_all(cx, as.list(code)[-1L]))
  }
  repeated <- array_form(
    function(x, times, length.out, each) NULL, compile_repeat
  )
  sequence <- array_form(
    function(from, to, by, length.out) NULL, compile_sequence
  )
  list(
    nimNumeric = vector_form("double"), nimInteger = vector_form("integer"),
    nimLogical = vector_form("logical"),
    nimMatrix = array_form(nimMatrix, compile_matrix),
    nimArray = array_form(nimArray, compile_array),
    c = joined, nimC = joined, rep = repeated, nimRep = repeated,
    seq = sequence, nimSeq = sequence,
    ":" = function(cx, code) {
      helper_result(cx, "colon", 1L, reals_of(cx, as.list(code)[-1L]))
    },
    seq_len = unary_form(count_to),
    seq_along = function(cx, code) {
      count_to(cx, compile(cx, call("length", code[[2L]])))
    },
    identityMatrix = array_form(identityMatrix, function(cx, arguments) {
      compile_diag(cx, list(nrow = arguments$d))
    }),
    which = unary_form(function(cx, x) {
      helper_result(cx, "which", 1L, as_array(cx, x))
    }),
    rev = unary_form(function(cx, x) {
      helper_result(cx, "reverse", 1L, as_array(cx, x), type = x$type)
    }),
    nimDim = array_form(nimDim, compile_dim), length = compile_length,
    diag = array_form(function(x, nrow, ncol) NULL, compile_diag),
    setSize = compile_set_size, declare = compile_declare
  )
}
