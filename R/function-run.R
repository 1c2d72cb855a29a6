# Calling compiled code from R.

# The R function that runs a compiled object's method.
compiled_function <- function(object, method) {
  cached(cache_of(object), paste("function", method), {
    formals <- plain_formals(object$sources[[method]]$formals)
    arguments <- as.call(c(list, lapply(names(formals), as.name)))
    call <- call("f", quote(.object), method, arguments)
    body <- with_head(call, "call_compiled", ":::")
    # Defaults see what they would see uncompiled.
    env <- list2env(list(.object = object), parent = object$members)
    as.function(c(formals, body), env)
  })
}

call_compiled <- function(object, method, arguments) {
  cache <- cache_of(object)
  entry <- cache[[method]]
  if (is.null(entry)) entry <- cache[[method]] <- call_entry(object, method)
  if (entry$touches_models) note_writes(object$models$all)
  # C takes numbers of the right rank as they are, and refuses all else.
  results <- if (entry$is_plain) .Call(C_routine_call, entry$routine, arguments)
  if (is.null(results)) {
    return(call_converting(entry, arguments))
  }
  if (length(results) > 0L) results[[1L]] else invisible()
}

call_entry <- function(object, method) {
  signature <- signature_of(object$sources[[method]], object$members)
  types <- c(signature$parameters, list(signature$result))
  kinds <- vapply(types, `[[`, "", "type")
  c(signature, list(
    routine = routine_of(object, method),
    touches_models = length(object$models$all) > 0L,
    is_plain = !any(kinds %in% c("list", "character"))
  ))
}

call_converting <- function(entry, arguments) {
  names(arguments) <- names(entry$parameters)
  roles <- sprintf("The argument `%s`", names(arguments))
  leaves <- Map(to_leaves, arguments, entry$parameters, roles)
  leaves <- as.list(unlist(unname(leaves), recursive = FALSE))
  returned <- .Call(C_routine_call, entry$routine, leaves)
  results <- from_leaves(returned, result_types(entry))
  for (name in entry$shared) {
    given <- arguments[[name]]
    changed <- results[[name]]
    for (field in names(changed)) given[[field]] <- changed[[field]]
  }
  if (entry$result$type == "void") invisible() else results[[1L]]
}

note_writes <- function(models) {
  for (model in models) model$writes <- model$writes + 1
}

# In the order of Fault in inst/include/lithe/routine.h: the class of each
# error, and its words, in which {a} and {b} are the fault's two facts.
fault_messages <- list(
  index = c("index", "Index {a} is out of bounds: it must be from 1 to {b}."),
  missing_index = c("index", "An index is {a}."),
  missing_condition = c(
    "missing", "A condition is NA, where TRUE or FALSE is needed."
  ),
  backward_loop = c("range", paste(
    "The loop range {a}:{b} runs backwards.",
    "To count down, write `seq({a}, {b}, by = -1)`."
  )),
  range = c("range", "There is no such sequence from {a} to {b}."),
  lengths = c("size", "Lengths {a} and {b} do not match."),
  shapes = c("size", "The arrays' dimensions do not fit together."),
  rank = c("size", "There are {a} dimensions, but this needs {b}."),
  not_scalar = c("size", "One number is needed, but there are {a}."),
  size = c("size", "An array cannot have a size of {a}."),
  memory = c("memory", "There is not enough memory for {a} numbers."),
  recursion = c(
    "recursion", "Calls are nested too deeply: a recursion may have no end."
  ),
  no_return = c("type", "The function ended without returning a value."),
  result_size = c("size", paste(
    "The function returned {a} numbers, but the model has room for {b}.",
    "Give its result a node of its own."
  )),
  exception = c("external", "The external function threw a C++ exception."),
  derivative = c("derivative", "{a} has no derivative.")
)

# Called from C.
abort_routine <- function(fault, a, b, line) {
  words <- fault_messages[[fault]]
  text <- gsub("{a}", format(a), words[[2L]], fixed = TRUE)
  abort(words[[1L]], gsub("{b}", format(b), text, fixed = TRUE), where = line)
}
