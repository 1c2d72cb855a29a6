# `for`, `while` and `repeat`.

compile_loop_body <- function(cx, code, again, end) {
  line <- cx$line
  cx$loops <- c(list(c("next" = again, "break" = end)), cx$loops)
  conditionally(cx, compile_statement(cx, code))
  cx$loops <- cx$loops[-1L]
  cx$line <- line
  place_label(cx, again)
}

compile_while <- function(cx, code) {
  top <- new_label(cx)
  end <- new_label(cx)
  anticipate_types(cx, code)
  place_label(cx, top)
  if (is_call_to(code, "while")) {
    conditionally(cx, jump_unless(cx, code[[2L]], end))
  }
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
  rule <- range_rules[["empty"]]
  if (is_call_to(range, ":")) rule <- range_rule(range)
  if (is_call_to(range, "seq_along")) {
    range <- call(":", 1, call("length", range[[2L]]))
  }
  if (is_call_to(range, "seq_len")) range <- call(":", 1, range[[2L]])
  if (!is_call_to(range, ":")) {
    set <- owned(cx, compile(cx, range))
    values <- as_array(cx, set)
    return(list(
      count = operate(cx, "length", values, bank = "whole")$reg,
      first = one, step = one,
      value = function(i) operate(cx, "get", values, i$reg, type = set$type)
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
  if (!is_whole_value(from)) {
    loop$value <- function(i) operate(cx, "add", start, as_real(cx, i))
    from <- literal(0)
  }
  loop$first <- as_whole_register(cx, from)
  loop
}

compile_for <- function(cx, code) {
  name <- as.character(code[[2L]])
  loop <- plan_loop(cx, code[[3L]])
  anticipate_types(cx, code[[4L]])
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
    conditionally(cx, assign_local(cx, name, value))
  }
  variable <- cx$variables[[name]]
  if (stands_in) cx$variables[[name]] <- value
  compile_loop_body(cx, code[[4L]], new_label(cx), end)
  if (stands_in) cx$variables[[name]] <- variable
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
