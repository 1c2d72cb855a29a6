# The state of one function's compilation, `cx`, and the values that it handles.
#
# A value has a `type` and a `rank`, as a declared type has, and is one of: a
# `reg` in a `bank` ("real", "whole" or "array"); a `literal`; a `tree` of
# elementwise steps not yet run; or a list's `fields`. It is `temporary` if
# nothing else will read its register, and `borrowed` if its array belongs to a
# model or an object.

# `facts` are what an earlier attempt found out too late; see `learn()`.
new_compilation <- function(object, source, facts) {
  header <- call("function", as.pairlist(source$formals), quote(...))
  list2env(parent = emptyenv(), list(
    object = object, source = source, facts = facts,
    variables = new.env(parent = emptyenv()),
    memo = new.env(parent = emptyenv()), fixed_links = utils::hashtab(),
    prologue = list(), code = list(), links = list(), loops = list(),
    banks = character(), initial = numeric(), n_arrays = 0L, n_labels = 0L,
    depth = 0L, lines = as_text(header), line = 1L
  ))
}

# Notes something about a variable that code already emitted had to know. The
# function is then compiled again.
learn <- function(cx, kind, name) {
  cx$facts[[kind]] <- union(cx$facts[[kind]], name)
}

# Evaluates `expr`, which emits code that may not run, or may run again.
conditionally <- function(cx, expr) {
  cx$depth <- cx$depth + 1L
  on.exit(cx$depth <- cx$depth - 1L)
  expr
}

reject <- function(cx, kind, ...) abort(kind, ..., where = cx$lines[[cx$line]])

emit <- function(cx, op, ...) {
  command <- list(op = op, operands = c(...), line = cx$line)
  cx$code[[length(cx$code) + 1L]] <- command
}

# Runs `expr`, putting what it emits at the start of the function.
in_prologue <- function(cx, expr) {
  code <- cx$code
  cx$code <- list()
  force(expr)
  cx$prologue <- c(cx$prologue, cx$code)
  cx$code <- code
  expr
}

new_label <- function(cx) cx$n_labels <- cx$n_labels + 1L

place_label <- function(cx, label) emit(cx, "label", label)

# Registers count from 0.
new_register <- function(cx, bank, initial = if (bank == "real") NA else 0) {
  cx$banks <- c(cx$banks, bank)
  cx$initial <- c(cx$initial, initial)
  length(cx$banks) - 1L
}

register_value <- function(reg, bank, type = "double", rank = 0L, ...) {
  list(type = type, rank = as.integer(rank), reg = reg, bank = bank, ...)
}

literal <- function(x) {
  type <- if (is.logical(x)) "logical" else "double"
  list(type = type, rank = 0L, literal = as.double(x))
}

# Room for a value of the type.
new_value <- function(cx, type, temporary = TRUE) {
  if (type$type %in% c("list", "void")) {
    type$fields <- lapply(type$fields, new_value, cx = cx, temporary)
    return(c(type, temporary = temporary))
  }
  bank <- if (type$rank > 0L) "array" else "real"
  reg <- new_register(cx, bank)
  if (type$rank > 0L) {
    in_prologue(cx, {
      emit(cx, "local_array", reg, cx$n_arrays)
      if (!temporary) emit(cx, "clear", reg, type$rank)
    })
    cx$n_arrays <- cx$n_arrays + 1L
  }
  register_value(reg, bank, type$type, type$rank, temporary = temporary)
}

new_array <- function(cx, rank, type = "double") {
  new_value(cx, make_type(type, rank))
}

# The result of an operation on registers, in a new register.
operate <- function(cx, op, ..., bank = "real", type = "double") {
  operands <- c(...)
  reg <- new_register(cx, bank)
  emit(cx, op, reg, operands)
  last <- length(cx$code)
  register_value(reg, bank, type, temporary = TRUE, written_at = last)
}

leaves_of <- function(value) {
  if (value$type == "list") {
    return(unlist(lapply(unname(value$fields), leaves_of), recursive = FALSE))
  }
  if (value$type != "void") list(value)
}

# A link is what a command's number stands for in one object. `make(object)`
# gives its `spec` for src/r/links.c, and a `type` that decides whether this
# code can serve another object. Returns the `number` too.
add_link <- function(cx, make) {
  made <- withCallingHandlers(make(cx$object), lithe_error = function(error) {
    if (!grepl("\n  In: ", conditionMessage(error), fixed = TRUE)) {
      kind <- sub("lithe_error_", "", class(error)[[1L]])
      reject(cx, kind, conditionMessage(error))
    }
  })
  link <- list(make = make, type = made$type, spec = made$spec)
  cx$links[[length(cx$links) + 1L]] <- link
  c(made, number = length(cx$links) - 1L)
}

# A link that is the same for every object.
fixed_link <- function(cx, ...) {
  spec <- list(...)
  if (is.null(cx$fixed_links[[spec]])) {
    cx$fixed_links[[spec]] <- length(cx$links)
    cx$links[[length(cx$links) + 1L]] <- list(spec = spec)
  }
  cx$fixed_links[[spec]]
}

# The first `n_results` registers receive numbers from the callee.
emit_call <- function(cx, link, registers, n_results = 0L) {
  force(link)
  force(registers)
  emit(cx, "call", link, n_results, registers)
}

call_helper <- function(cx, name, registers, code = integer(), n_results = 0L) {
  link <- fixed_link(cx, kind = "helper", name = name, code = as.integer(code))
  emit_call(cx, link, registers, n_results)
}

# A helper's result, of the given rank, from the operands' registers.
helper_result <- function(cx, name, rank, registers, code = integer(),
                          type = "double") {
  force(registers)
  result <- new_value(cx, make_type(type, rank))
  call_helper(cx, name, c(result$reg, registers), code, as.integer(rank == 0L))
  result
}

require_numbers <- function(cx, value) {
  if (value$type %in% c("list", "void")) {
    found <- describe_type(value)
    reject(cx, "type", "Numbers are needed here, not ", found, ".")
  }
  value
}

# The next three give the register that holds a value in a bank.
as_real <- function(cx, value) {
  require_numbers(cx, value)
  if (!is.null(value$literal)) {
    return(literal_register(cx, "real", value$literal))
  }
  if (value$rank > 0L) {
    return(helper_result(cx, "unbox", 0L, as_array(cx, value))$reg)
  }
  if (value$bank == "whole") value <- operate(cx, "to_real", value$reg)
  value$reg
}

as_whole_register <- function(cx, value) {
  if (!is_whole_value(value)) {
    return(operate(cx, "to_whole", as_real(cx, value), bank = "whole")$reg)
  }
  value$reg %||% literal_register(cx, "whole", value$literal)
}

as_array <- function(cx, value) with_rank(cx, value, max(value$rank, 1L))$reg

is_whole_value <- function(value) {
  x <- value$literal %||% NA
  identical(value$bank, "whole") || isTRUE(abs(x) < 2^31 && x == round(x))
}

literal_register <- function(cx, bank, x) {
  cached(cx$memo, sprintf("%s %a", bank, x), new_register(cx, bank, x))
}

# The value in a register, with the given rank if its extents allow that.
with_rank <- function(cx, value, rank) {
  require_numbers(cx, value)
  if (!is.null(value$tree)) value <- run_tree(cx, value)
  if (rank == 0L) {
    if (value$rank == 0L) {
      return(value)
    }
    return(register_value(as_real(cx, value), "real", value$type))
  }
  if (value$rank == 0L) {
    ones <- rep(as_real(cx, literal(1)), rank)
    operands <- c(as_real(cx, value), ones)
    return(helper_result(cx, "fill", rank, operands, c(rank, 0, 0), value$type))
  }
  if (value$rank != rank) {
    value <- owned(cx, value)
    call_helper(cx, "rerank", value$reg, rank)
    value$rank <- as.integer(rank)
  }
  value
}

# The value in a temporary of its own.
owned <- function(cx, value) {
  if (!is.null(value$tree)) {
    return(run_tree(cx, value))
  }
  if (isTRUE(value$temporary)) {
    return(value)
  }
  result <- new_value(cx, type_of(value))
  store(cx, result, value)
  result
}

# The value in a form that can be read more than once.
lasting <- function(cx, value) {
  if (!is.null(value$tree)) value <- run_tree(cx, value)
  value[!names(value) %in% c("temporary", "written_at")]
}

# Puts `value` where `target` is.
store <- function(cx, target, value) {
  if (target$type == "list") {
    check_fields(cx, target, value)
    Map(store, list(cx), target$fields, value$fields)
    return(invisible())
  }
  check_strings(cx, target, value)
  value <- with_rank(cx, value, target$rank)
  if (target$rank > 0L) {
    how <- if (isTRUE(value$temporary)) "move" else "copy"
    return(call_helper(cx, how, c(target$reg, value$reg)))
  }
  # The operation that made a temporary can write to the target instead.
  last <- length(cx$code)
  if (identical(value$written_at, last) && value$bank == "real") {
    cx$code[[last]]$operands[[1L]] <- target$reg
  } else {
    emit(cx, "move", target$reg, as_real(cx, value))
  }
}

reject_type <- function(cx, wanted, value) {
  reject(
    cx, "type", "This needs ", describe_type(wanted), ", not ",
    describe_type(value), "."
  )
}

check_fields <- function(cx, wanted, value) {
  same_fields <- identical(names(wanted$fields), names(value$fields))
  if (value$type != "list" || !same_fields) reject_type(cx, wanted, value)
}

check_strings <- function(cx, wanted, value) {
  if (xor(wanted$type == "character", value$type == "character")) {
    reject_type(cx, wanted, value)
  }
}

# The type of what may be either of two values.
either_type <- function(one, other) {
  types <- unique(c(one, other))
  if (length(types) == 1L) {
    return(types)
  }
  if (any(types %in% c("logical", "mixed"))) "mixed" else "double"
}

# The type of an array with elements of all the `types`.
joint_type <- function(types) {
  if (all(types %in% c("logical", "mixed")) || length(unique(types)) == 1L) {
    return(Reduce(either_type, types))
  }
  "double"
}

# A register for a callee that takes numbers and arrays alike.
operand_register <- function(cx, value) {
  if (value$rank > 0L) as_array(cx, value) else as_real(cx, value)
}

# The registers of a value's leaves, fitted to a declared type.
leaf_registers <- function(cx, value, type) {
  if (type$type == "list") {
    check_fields(cx, type, value)
    return(unlist(Map(leaf_registers, list(cx), value$fields, type$fields)))
  }
  check_strings(cx, type, value)
  operand_register(cx, with_rank(cx, value, type$rank))
}

# Binds a call's arguments as `definition` would, unevaluated.
match_arguments <- function(cx, definition, code) {
  refuse <- function(error) {
    reject(
      cx, "code", "The arguments of ", quoted(as_text(code[[1L]])),
      " do not fit: ", conditionMessage(error)
    )
  }
  matched <- tryCatch(
    match.call(definition, code, envir = emptyenv()),
    error = refuse
  )
  as.list(matched)[-1L]
}
