# Compiles a function's body, statement by statement.

# The function's code and links, for `object` and any like it.
compile_source <- function(object, source, facts = list()) {
  cx <- new_compilation(object, source, facts)
  # A call that lacks an argument fails in whichever form first looks for it.
  withCallingHandlers(compile_body(cx), error = function(error) {
    if (!inherits(error, "lithe_error")) {
      reject(cx, "code", "This cannot be compiled: ", conditionMessage(error))
    }
  })
  if (!identical(cx$facts, facts)) {
    return(compile_source(object, source, cx$facts))
  }
  assemble(cx)
}

compile_body <- function(cx) {
  cx$signature <- signature_of(cx$source, cx$object$members)
  cx$assigned <- c(assigned_names(cx$source$body), cx$facts$written)
  cx$n_results <- ncol(leaf_codes(result_types(cx$signature)))
  read_parameters(cx)
  cx$shared <- mget(cx$signature$shared, cx$variables)
  compile_statement(cx, cx$source$body, is_last = TRUE)
  cx$line <- 1L
  if (cx$signature$result$type == "void") {
    emit_return(cx, void_type)
  } else {
    emit(cx, "no_return")
  }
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
      value <- in_prologue(cx, new_variable(cx, widened(cx, name, value)))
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
  if (value$type == "list") {
    return(list_type(lapply(value$fields, type_of)))
  }
  value[c("type", "rank")]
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
    lines <- statements_of(code)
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
  values <- c(list(value), cx$shared)
  leaves <- unlist(lapply(values, leaves_of), recursive = FALSE)
  types <- leaf_types(list_type(result_types(cx$signature)))
  for (k in seq_along(leaves)) {
    leaf <- leaves[[k]]
    if (types[[k]]$rank == 0L) {
      emit(cx, "write_real", leaf_registers(cx, leaf, types[[k]]), k - 1L)
      next
    }
    # A variable's array is not needed again, unless it is also an argument's.
    if (isFALSE(leaf$temporary) && length(leaves) == 1L) leaf$temporary <- TRUE
    target <- operate(cx, "read_array", k - 1L, bank = "array")
    store(cx, replace(target, c("type", "rank"), types[[k]]), leaf)
  }
  emit(cx, "finish")
}

control_forms <- function() {
  list(
    "{" = function(cx, code) {
      lines <- statements_of(code)
      for (line in utils::head(lines, -1L)) compile_statement(cx, line)
      if (length(lines) > 0L) compile(cx, lines[[length(lines)]]) else void_type
    },
    "(" = function(cx, code) compile(cx, code[[2L]]),
    "if" = compile_choice,
    ifelse = compile_ifelse,
    first_element = compile_first_element,
    "for" = compile_for,
    "while" = compile_while,
    "repeat" = compile_while,
    "break" = compile_jump,
    "next" = compile_jump,
    "&&" = compile_short_circuit,
    "||" = compile_short_circuit,
    return = compile_return,
    nimSwitch = compile_switch,
    invisible = function(cx, code) {
      if (length(code) > 1L) compile(cx, code[[2L]]) else void_type
    },
    returnType = function(cx, code) void_type,
    checkInterrupt = function(cx, code) void_type
  )
}

# A function of `cx` and the call, by the name that is called.
special_forms <- function() {
  cached(method_cache, "special_forms", {
    forms <- c(
      control_forms(), place_forms(), array_forms(), math_forms(),
<<<<<<< HEAD
      model_forms(), r_forms(), same_names(map_names, function(x) compile_map)
=======
      model_forms(), r_forms(), derivs_forms()
>>>>>>> tape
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
  package <- as.character(code[[1L]][[2L]])
  if (package %in% c("base", "stats", "lithe", "nimble")) {
    code[[1L]] <- code[[1L]][[3L]]
  }
  code
}

# Values in order. One that a later call could change is copied first.
compile_all <- function(cx, codes) {
  is_before <- function(test) {
    found <- vapply(codes, test, NA)
    rev(cumsum(rev(found))) > found
  }
  Map(
    function(code, before_assignment, before_call) {
      if (is_empty_argument(code)) reject(cx, "code", "An argument is empty.")
      value <- compile(cx, code)
      is_at_risk <- before_assignment ||
        before_call && (is_borrowed(value) || "$" %in% all.names(code))
      can_change <- is.null(value$literal) && !value$type %in% c("list", "void")
      if (is_at_risk && can_change) owned(cx, value) else value
    },
    codes,
    is_before(function(code) any(all.names(code) %in% c("<-", "=", "<<-"))),
    is_before(function(code) has_effects(cx, code))
  )
}

is_borrowed <- function(value) {
  isTRUE(value$borrowed) || any(vapply(value$tree$operands, is_borrowed, NA))
}

# Whether code could change a member, a model or a list.
has_effects <- function(cx, code) {
  any(vapply(calls_in(code), function(call) {
    name <- head_name(call)
    name %in% c("", names(tasks), "derivs", "nimDerivs") ||
      !is.null(callee_named(cx, name))
  }, NA))
}
