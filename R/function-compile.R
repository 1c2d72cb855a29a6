# Compiles a function's body, statement by statement.

# The function's code and links, for `object` and any like it.
compile_source <- function(object, source) {
  cx <- new_compilation(object, source)
  cx$signature <- signature_of(source, object$members)
  cx$n_results <- length(unlist(
    lapply(result_types(cx$signature), leaf_types),
    recursive = FALSE
  ))
  read_parameters(cx)
  compile_statement(cx, source$body, is_last = TRUE)
  cx$line <- 1L
  if (cx$signature$result$type == "void") emit_return(cx, void_type) else emit(cx, "no_return")
  assemble(cx)
}

result_types <- function(signature) {
  c(list(signature$result), signature$parameters[signature$shared])
}

read_parameters <- function(cx) {
  slot <- cx$n_results - 1L
  read <- function(type) {
    if (type$type == "list") {
      return(list_type(lapply(type$fields, read)))
    }
    slot <<- slot + 1L
    bank <- if (type$rank > 0L) "array" else "real"
    reg <- new_register(cx, bank)
    emit(cx, paste0("read_", bank), reg, slot)
    register_value(reg, bank, type$type, type$rank)
  }
  for (name in names(cx$signature$parameters)) {
    value <- in_prologue(cx, read(cx$signature$parameters[[name]]))
    # Arrays belong to the caller, so only one that is changed is copied.
    if (name %in% c(cx$assigned, cx$signature$shared)) {
      value <- in_prologue(cx, new_variable(cx, value))
    }
    cx$variables[[name]] <- value
  }
}

# A variable that starts as `value`.
new_variable <- function(cx, value) {
  if (value$type == "void") reject(cx, "type", "The right side has no value.")
  variable <- new_value(cx, type_of(value), temporary = FALSE)
  store(cx, variable, value)
  variable
}

type_of <- function(value) {
  if (value$type == "list") list_type(lapply(value$fields, type_of)) else value[c("type", "rank")]
}

# Errors quote the statement, or a compound one's header.
enter_line <- function(cx, code) {
  header <- switch(head_name(code),
    "if" = ,
    "while" = sprintf("%s (%s)", head_name(code), as_text(code[[2L]])),
    "for" = sprintf("for (%s in %s)", as_text(code[[2L]]), as_text(code[[3L]])),
    as_text(code)
  )
  cx$lines <- c(cx$lines, header)
  cx$line <- length(cx$lines)
}

# As in R, the value of the last statement is the function's.
compile_statement <- function(cx, code, is_last = FALSE) {
  name <- head_name(code)
  if (name == "{") {
    lines <- Filter(function(x) !is_call_to(x, "returnType"), as.list(code)[-1L])
    for (k in seq_along(lines)) {
      compile_statement(cx, lines[[k]], is_last && k == length(lines))
    }
    return(invisible())
  }
  enter_line(cx, code)
  if (name == "if") {
    return(compile_if(cx, code, function(x) compile_statement(cx, x, is_last)))
  }
  value <- compile(cx, code)
  if (is_last && cx$signature$result$type != "void" && value$type != "void") {
    emit_return(cx, value)
  }
}

compile_if <- function(cx, code, compile_branch) {
  otherwise <- new_label(cx)
  jump_unless(cx, code[[2L]], otherwise)
  compile_branch(code[[3L]])
  if (length(code) == 3L) {
    return(place_label(cx, otherwise))
  }
  end <- new_label(cx)
  emit(cx, "jump", end)
  place_label(cx, otherwise)
  compile_branch(code[[4L]])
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
  sides <- vapply(compile_all(cx, as.list(code)[-1L]), as_real, 0L, cx = cx)
  emit(cx, paste0("unless_", comparisons[[head_name(code)]]), label, sides)
}

# `if` as an expression.
compile_choice <- function(cx, code) {
  result <- NULL
  compile_if(cx, code, function(branch) {
    value <- compile(cx, branch)
    if (value$type == "void" || length(code) == 3L) {
      return()
    }
    result <<- result %||% new_value(cx, type_of(value))
    if (value$type != result$type) result$type <<- "double"
    store(cx, result, value)
  })
  result %||% void_type
}

compile_loop_body <- function(cx, code, again, end) {
  line <- cx$line
  cx$loops <- c(list(c("next" = again, "break" = end)), cx$loops)
  compile_statement(cx, code)
  cx$loops <- cx$loops[-1L]
  cx$line <- line
  place_label(cx, again)
}

compile_while <- function(cx, code) {
  top <- new_label(cx)
  end <- new_label(cx)
  place_label(cx, top)
  if (is_call_to(code, "while")) jump_unless(cx, code[[2L]], end)
  compile_loop_body(cx, code[[length(code)]], new_label(cx), end)
  emit(cx, "repeat", top)
  place_label(cx, end)
  void_type
}

compile_jump <- function(cx, code) {
  if (length(cx$loops) == 0L) {
    reject(cx, "code", quoted(head_name(code)), " is not inside a loop.")
  }
  emit(cx, "jump", cx$loops[[1L]][[head_name(code)]])
  void_type
}

# The loop's `count` and `step`, its whole `first` value, and the function that
# gives the loop variable from the counter.
plan_loop <- function(cx, range) {
  one <- as_whole_register(cx, literal(1))
  if (is_call_to(range, "seq_along")) range <- call("seq_len", call("length", range[[2L]]))
  rule <- if (is_call_to(range, ":")) range_rule(range) else range_rules[["empty"]]
  if (is_call_to(range, "seq_len")) range <- call(":", 1, range[[2L]])
  if (!is_call_to(range, ":")) {
    values <- as_array(cx, owned(cx, compile(cx, range)))
    return(list(
      count = operate(cx, "length", values, bank = "whole")$reg, first = one,
      step = one, value = function(i) operate(cx, "get", values, i$reg)
    ))
  }
  from <- compile(cx, range[[2L]])
  start <- operate(cx, "move", as_real(cx, from))$reg
  loop <- list(step = one, value = identity)
  loop$count <- operate(
    cx, "count", start, as_real(cx, compile(cx, range[[3L]])), rule,
    bank = "whole"
  )$reg
  if (rule == range_rules[["downward"]]) {
    loop$step <- operate(cx, "direction", loop$count, bank = "whole")$reg
  }
  loop$first <- as_whole_register(cx, if (is_whole_value(from)) from else literal(0))
  if (!is_whole_value(from)) {
    loop$value <- function(i) operate(cx, "add", start, as_real(cx, i))
  }
  loop
}

compile_for <- function(cx, code) {
  name <- as.character(code[[2L]])
  loop <- plan_loop(cx, code[[3L]])
  counter <- operate(cx, "move_whole", loop$first, bank = "whole")
  counter$temporary <- counter$written_at <- NULL
  top <- new_label(cx)
  end <- new_label(cx)
  emit(cx, "if_none", end, loop$count)
  place_label(cx, top)
  value <- loop$value(counter)
  # A whole counter can stand for the variable, which saves converting indices.
  stands_in <- value$bank == "whole" && !name %in% assigned_names(code[[4L]])
  if (!stands_in || is_used_outside_loops(cx$source$body, name)) {
    assign_local(cx, name, value)
  }
  variable <- cx$variables[[name]]
  if (stands_in) cx$variables[[name]] <- value
  compile_loop_body(cx, code[[4L]], new_label(cx), end)
  cx$variables[[name]] <- variable
  emit(cx, "loop", top, loop$count, counter$reg, loop$step)
  place_label(cx, end)
  void_type
}

is_used_outside_loops <- function(code, name) {
  if (!is.call(code)) {
    return(identical(code, as.name(name)))
  }
  if (is_call_to(code, "for") && identical(code[[2L]], as.name(name))) {
    return(name %in% c(all.vars(code[[3L]]), assigned_names(code[[4L]])))
  }
  any(vapply(as.list(code)[-1L], is_used_outside_loops, NA, name))
}

compile_return <- function(cx, code) {
  has_value <- length(code) > 1L && !is.null(code[[2L]])
  emit_return(cx, if (has_value) compile(cx, code[[2L]]) else void_type)
  void_type
}

emit_return <- function(cx, value) {
  declared <- cx$signature$result
  if (xor(declared$type == "void", value$type == "void")) {
    reject(
      cx, "type", "The function returns ", describe_type(value),
      ", but its `returnType()` is ", describe_type(declared), "."
    )
  }
  if (declared$type == "list") check_fields(cx, declared, value)
  values <- c(list(value), mget(cx$signature$shared, cx$variables))
  leaves <- unlist(lapply(values, leaves_of), recursive = FALSE)
  types <- unlist(lapply(result_types(cx$signature), leaf_types), recursive = FALSE)
  for (k in seq_along(leaves)) {
    leaf <- leaves[[k]]
    if (types[[k]]$rank == 0L) {
      emit(cx, "write_real", leaf_registers(cx, leaf, types[[k]]), k - 1L)
      next
    }
    # A variable's array is not needed again, unless it is also an argument's.
    if (isFALSE(leaf$temporary) && length(leaves) == 1L) leaf$temporary <- TRUE
    target <- operate(cx, "read_array", k - 1L, bank = "array")
    store(cx, register_value(target$reg, "array", rank = types[[k]]$rank), leaf)
  }
  emit(cx, "finish")
}

compile_switch <- function(cx, code) {
  arguments <- match_arguments(cx, nimSwitch, code)
  options <- setup_value(cx, arguments$IDoptions)
  chosen <- operate(cx, "move", as_real(cx, compile(cx, arguments$paramID)))
  branches <- arguments[!names(arguments) %in% c("paramID", "IDoptions")]
  for (k in seq_len(min(length(options), length(branches)))) {
    skip <- new_label(cx)
    emit(cx, "unless_eq", skip, chosen$reg, as_real(cx, literal(options[[k]])))
    compile_statement(cx, branches[[k]])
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
  emit(cx, "if_false", end, if (is_and) result$reg else operate(cx, "not", result$reg)$reg)
  second <- as_real(cx, compile(cx, code[[3L]]))
  emit(cx, if (is_and) "and" else "or", result$reg, result$reg, second)
  place_label(cx, end)
  result
}

control_forms <- function() {
  list(
    "{" = function(cx, code) {
      n <- length(code)
      compile_statement(cx, code[-n])
      compile(cx, code[[n]])
    },
    "(" = function(cx, code) compile(cx, code[[2L]]),
    "if" = compile_choice,
    "for" = compile_for,
    "while" = compile_while,
    "repeat" = compile_while,
    "break" = compile_jump,
    "next" = compile_jump,
    "&&" = compile_short_circuit,
    "||" = compile_short_circuit,
    return = compile_return,
    nimSwitch = compile_switch,
    ADbreak = function(cx, code) compile(cx, code[[2L]]),
    returnType = function(cx, code) void_type,
    checkInterrupt = function(cx, code) void_type
  )
}

# A function of `cx` and the call, by the name that is called.
special_forms <- function() {
  cached(method_cache, "special_forms", {
    forms <- c(
      control_forms(), place_forms(), array_forms(), math_forms(), model_forms(),
      r_forms()
    )
    c(forms, stats::setNames(forms[dsl_names], names(dsl_names)))
  })
}

# The value of any expression.
compile <- function(cx, code) {
  if (is.name(code) || is.character(code)) {
    return(compile_name(cx, code))
  }
  if (!is.call(code)) {
    return(if (is.null(code)) void_type else compile_constant(cx, code))
  }
  if (is_call_to(code[[1L]], c("::", ":::"))) code <- without_namespace(code)
  if (is_about_strings(cx, code)) {
    return(compile_constant(cx, code))
  }
  name <- head_name(code)
  callee <- find_callee(cx, code)
  if (!is.null(callee)) {
    return(compile_call(cx, callee, code))
  }
  form <- if (nzchar(name)) special_forms()[[name]] else compile_method_call
  (form %||% compile_math)(cx, code)
}

without_namespace <- function(code) {
  if (as.character(code[[1L]][[2L]]) %in% c("base", "stats", "lithe", "nimble")) {
    code[[1L]] <- code[[1L]][[3L]]
  }
  code
}

# Values in order. One that a later call could change is copied first.
compile_all <- function(cx, codes) {
  may_write <- vapply(codes, function(code) {
    any(all.names(code) %in% c("<-", "<<-", "run", names(cx$object$sources)))
  }, NA)
  Map(function(code, is_at_risk) {
    if (is_empty_argument(code)) reject(cx, "code", "An argument is empty.")
    value <- compile(cx, code)
    if (is_at_risk && is.null(value$literal) && value$type != "list") owned(cx, value) else value
  }, codes, rev(cumsum(rev(may_write))) > may_write)
}
