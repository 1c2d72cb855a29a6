# `if`, and the other forms that evaluate only some of their arguments.

compile_if <- function(cx, code, compile_branch) {
  otherwise <- new_label(cx)
  jump_unless(cx, code[[2L]], otherwise)
  conditionally(cx, compile_branch(code[[3L]]))
  if (length(code) == 3L) {
    return(place_label(cx, otherwise))
  }
  end <- new_label(cx)
  emit(cx, "jump", end)
  place_label(cx, otherwise)
  conditionally(cx, compile_branch(code[[4L]]))
  place_label(cx, end)
}

comparisons <- c(
  "<" = "lt", "<=" = "le", ">" = "gt", ">=" = "ge", "==" = "eq", "!=" = "ne"
)

jump_unless <- function(cx, code, label) {
  while (is_call_to(code, "(")) code <- code[[2L]]
  if (!is_call_to(code, names(comparisons))) {
    return(emit(cx, "unless", label, as_real(cx, compile(cx, code))))
  }
  op <- comparisons[[head_name(code)]]
  sides <- compile_all(cx, as.list(code)[-1L])
  check_arithmetic(cx, op, sides)
  emit(cx, paste0("unless_", op), label, vapply(sides, as_real, 0L, cx = cx))
}

# `if` as an expression.
compile_choice <- function(cx, code) {
  if (length(code) == 3L) {
    compile_statement(cx, code)
    return(void_type)
  }
  otherwise <- new_label(cx)
  jump_unless(cx, code[[2L]], otherwise)
  join_branches(cx, code[[3L]], code[[4L]], otherwise)
}

# The value of `yes`, or of `no` for code that jumps to `otherwise`. The first
# is stored last, when both types are known.
join_branches <- function(cx, yes, no, otherwise) {
  store_first <- new_label(cx)
  end <- new_label(cx)
  first <- conditionally(cx, compile(cx, yes))
  emit(cx, "jump", store_first)
  place_label(cx, otherwise)
  second <- conditionally(cx, compile(cx, no))
  given <- Filter(function(x) x$type != "void", list(first, second))
  result <- void_type
  if (length(given) > 0L) {
    type <- type_of(given[[which.max(vapply(given, `[[`, 0L, "rank"))]])
    if (!type$type %in% c("list", "character")) {
      type$type <- Reduce(either_type, lapply(given, `[[`, "type"))
    }
    result <- new_value(cx, type)
  }
  # A branch without a value must leave, as `stop()` does, if there is a result.
  keep <- function(value) {
    if (value$type != "void") {
      store(cx, result, value)
    } else if (result$type != "void") {
      emit(cx, "no_return")
    }
  }
  keep(second)
  emit(cx, "jump", end)
  place_label(cx, store_first)
  keep(first)
  place_label(cx, end)
  result
}

# As in R, one test evaluates one branch, and gives one element.
compile_ifelse <- function(cx, code) {
  arguments <- match_arguments(cx, ifelse, code)[c("test", "yes", "no")]
  test <- require_numbers(cx, compile(cx, arguments$test))
  if (test$rank > 0L) {
    values <- c(list(test), compile_all(cx, unname(arguments[-1L])))
    return(apply_operation(cx, "ifelse", values))
  }
  flag <- operate(cx, "move", as_real(cx, test))$reg
  otherwise <- new_label(cx)
  emit(cx, "if_false", otherwise, flag)
  branches <- lapply(arguments[-1L], function(x) call("first_element", x))
  chosen <- join_branches(cx, branches$yes, branches$no, otherwise)
  known <- new_label(cx)
  emit(cx, "if_false", known, operate(cx, "is_na", flag)$reg)
  emit(cx, "move", chosen$reg, as_real(cx, literal(NA)))
  place_label(cx, known)
  chosen
}

compile_first_element <- function(cx, code) {
  x <- require_numbers(cx, compile(cx, code[[2L]]))
  if (x$rank == 0L) {
    return(x)
  }
  first <- as_whole_register(cx, literal(1))
  operate(cx, "get", as_array(cx, x), first, type = x$type)
}

compile_switch <- function(cx, code) {
  arguments <- match_arguments(cx, nimSwitch, code)
  options <- setup_value(cx, arguments$IDoptions)
  chosen <- operate(cx, "move", as_real(cx, compile(cx, arguments$paramID)))
  branches <- arguments[!names(arguments) %in% c("paramID", "IDoptions")]
  for (k in seq_len(min(length(options), length(branches)))) {
    skip <- new_label(cx)
    emit(cx, "unless_eq", skip, chosen$reg, as_real(cx, literal(options[[k]])))
    conditionally(cx, compile_statement(cx, branches[[k]]))
    place_label(cx, skip)
  }
  void_type
}

compile_short_circuit <- function(cx, code) {
  is_and <- is_call_to(code, "&&")
  result <- new_value(cx, make_type("logical"))
  end <- new_label(cx)
  first <- as_real(cx, compile(cx, code[[2L]]))
  emit(cx, "ne", result$reg, first, as_real(cx, literal(0)))
  undecided <- if (is_and) result else operate(cx, "not", result$reg)
  emit(cx, "if_false", end, undecided$reg)
  second <- conditionally(cx, as_real(cx, compile(cx, code[[3L]])))
  emit(cx, if (is_and) "and" else "or", result$reg, result$reg, second)
  place_label(cx, end)
  result
}
