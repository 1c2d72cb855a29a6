# `x[...]`, read and assigned.

# As IndexKind in src/routine/subset.c.
index_codes <- c(single = 0L, range = 1L, all = 2L, listed = 3L)

# An index has its `kind` and `registers`; or, if it needs its dimension's
# extent first, the `helper` that lists its positions.
compile_index <- function(cx, code) {
  if (is_empty_argument(code)) {
    return(list(kind = "all"))
  }
  while (is_call_to(code, "(")) code <- code[[2L]]
  if (is_call_to(code, ":")) {
    return(range_index(cx, compile_all(cx, as.list(code)[-1L])))
  }
  if (is_call_to(code, "-") && length(code) == 2L) {
    left_out <- as_array(cx, compile(cx, code[[2L]]))
    return(list(helper = "all_but", registers = left_out))
  }
  value_index(cx, require_numbers(cx, compile(cx, code)), code)
}

value_index <- function(cx, value, code) {
  if (value$type %in% c("mixed", "character")) {
    reject(
      cx, "type", "The index ", quoted(as_text(code)),
      " must be always numeric or always logical."
    )
  }
  if (value$type == "logical") {
    return(list(helper = "flagged", registers = as_array(cx, value)))
  }
  if (value$rank == 0L) {
    return(list(kind = "single", registers = as_whole_register(cx, value)))
  }
  positions <- as_array(cx, owned(cx, value))
  list(kind = "listed", registers = positions, rank = value$rank)
}

# With ends that are not whole, R counts from the first and then truncates.
range_index <- function(cx, ends) {
  from <- as_whole_register(cx, ends[[1L]])
  if (is_whole_value(ends[[1L]]) && is_whole_value(ends[[2L]])) {
    to <- as_whole_register(cx, ends[[2L]])
    return(list(kind = "range", registers = c(from, to)))
  }
  reals <- vapply(ends, as_real, 0L, cx = cx)
  to <- operate(cx, "range_end", reals, bank = "whole")
  list(kind = "range", registers = c(from, to$reg))
}

indexed_place <- function(cx, place, code) {
  force(place)
  arguments <- as.list(code)[-(1:2)]
  is_drop <- (names(arguments) %||% character(length(arguments))) == "drop"
  keep <- any(is_drop) && !setup_value(cx, arguments[is_drop][[1L]])
  codes <- arguments[!is_drop]
  if (length(codes) > 1L) codes <- lapply(codes, without_unit_range)
  indices <- lapply(codes, compile_index, cx = cx)
  list(
    get = function() read_indexed(cx, place$get(), indices, keep),
    set = function(value) {
      require_numbers(cx, value)
      update_array(cx, place, function(array) {
        check_strings(cx, array, value)
        write_indexed(cx, array, indices, value)
      })
    }
  )
}

# `2:2` is known to be one index, so its dimension is dropped.
without_unit_range <- function(code) {
  is_unit <- is_call_to(code, ":") && is.numeric(code[[2L]]) &&
    identical(code[[2L]], code[[3L]])
  if (is_unit) code[[2L]] else code
}

# The indices with their positions listed, after checking their number.
fit_indices <- function(cx, array, indices) {
  n <- length(indices)
  if (n != 1L && n != array$rank) {
    reject(
      cx, "size", "There are ", n, " indices, but the array is ",
      describe_type(array), "."
    )
  }
  if (n == 1L && array$rank > 1L && isTRUE(indices[[1L]]$rank > 1L)) {
    reject(cx, "unsupported", "A matrix of indices is not supported.")
  }
  Map(function(index, k) {
    if (is.null(index$helper)) {
      return(index)
    }
    extent <- if (n == 1L) length_of(cx, array) else extent_of(cx, array, k)
    operands <- c(index$registers, as_whole_register(cx, extent))
    listed <- helper_result(cx, index$helper, 1L, operands)
    list(kind = "listed", registers = listed$reg)
  }, indices, seq_len(n))
}

length_of <- function(cx, value) {
  if (value$rank == 0L) {
    return(literal(1))
  }
  operate(cx, "length", as_array(cx, value), bank = "whole")
}

extent_of <- function(cx, value, k) {
  if (!k %in% seq_len(max(value$rank, 1L))) {
    found <- describe_type(value)
    reject(cx, "size", "There is no dimension ", k, " in ", found, ".")
  }
  if (value$rank == 0L) {
    return(literal(1))
  }
  operate(cx, "extent", as_array(cx, value), k - 1L, bank = "whole")
}

# `dim(x)[k]`, without making the vector; NULL for other code.
compile_extent <- function(cx, code) {
  is_fixed <- length(code) == 3L && is.numeric(code[[3L]])
  if (is_call_to(code[[2L]], c("dim", "nimDim")) && is_fixed) {
    array <- require_numbers(cx, compile(cx, code[[2L]][[2L]]))
    extent_of(cx, array, code[[3L]])
  }
}

# The suffix of the operation for one element, and its operands.
element_access <- function(cx, array, indices) {
  registers <- vapply(indices, `[[`, 0L, "registers")
  if (length(registers) <= 2L) {
    suffix <- if (length(registers) == 2L) "_cell"
    return(list(suffix = suffix, operands = c(array$reg, registers)))
  }
  one <- as_whole_register(cx, literal(1))
  position <- operate(cx, "move_whole", one, bank = "whole")$reg
  for (k in rev(seq_along(registers))) {
    emit(cx, "descend", position, array$reg, k - 1L, registers[[k]])
  }
  list(operands = c(array$reg, position))
}

kinds_of <- function(indices) vapply(indices, `[[`, "", "kind")

registers_of <- function(indices) unlist(lapply(indices, `[[`, "registers"))

read_indexed <- function(cx, value, indices, keep) {
  array <- with_rank(cx, value, max(value$rank, 1L))
  indices <- fit_indices(cx, array, indices)
  kinds <- kinds_of(indices)
  if (identical(unname(kinds), "all")) {
    return(array)
  }
  rank <- sum(kinds != "single" | keep)
  if (rank == 0L) {
    access <- element_access(cx, array, indices)
    op <- paste0("get", access$suffix)
    return(operate(cx, op, access$operands, type = value$type))
  }
  helper_result(
    cx, "subset", rank, c(array$reg, registers_of(indices)),
    c(keep, index_codes[kinds]), value$type
  )
}

write_indexed <- function(cx, array, indices, value) {
  indices <- fit_indices(cx, array, indices)
  kinds <- kinds_of(indices)
  if (all(kinds == "single")) {
    number <- as_real(cx, value)
    access <- element_access(cx, array, indices)
    return(emit(cx, paste0("set", access$suffix), number, access$operands))
  }
  overlaps <- identical(value$reg, array$reg) ||
    isTRUE(value$borrowed) && isTRUE(array$borrowed)
  source <- as_array(cx, if (overlaps) owned(cx, value) else value)
  operands <- c(array$reg, source, registers_of(indices))
  call_helper(cx, "assign", operands, c(0L, index_codes[kinds]))
}
