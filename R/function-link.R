# From compiled code to routines that C can run.

# Resolves labels, and lays the commands out as src/routine/routine.h reads
# them. The result is a variant: code that serves every object whose links have
# the same types.
assemble <- function(cx) {
  commands <- c(cx$prologue, cx$code)
  ops <- vapply(commands, `[[`, "", "op")
  is_label <- ops == "label"
  targets <- integer(cx$n_labels)
  labels <- vapply(commands[is_label], `[[`, 0L, "operands")
  targets[labels] <- cumsum(!is_label)[is_label]
  call_registers <- integer()
  table <- vapply(commands[!is_label], function(command) {
    operands <- as.integer(command$operands)
    if (command$op %in% jumping_operations) {
      operands[[1L]] <- targets[[operands[[1L]]]]
    }
    if (command$op == "call") {
      passed <- operands[-(1:2)]
      first <- length(call_registers)
      operands <- c(operands[[1L]], first, length(passed), operands[[2L]])
      call_registers <<- c(call_registers, passed)
    }
    opcode <- match(command$op, operation_names()) - 1L
    c(opcode, operands, integer(4L - length(operands)))
  }, integer(5L))
  # The evaluator passes operands through as many slots as it has registers.
  spare <- max(lengths(lapply(commands, `[[`, "operands")), 1L)
  list2env(parent = emptyenv(), list(
    commands = commands, banks = cx$banks, initial = cx$initial,
    links = cx$links,
    code = list(
      table = table, call_registers = call_registers, n_arrays = cx$n_arrays,
      line = vapply(commands[!is_label], `[[`, 0L, "line"), lines = cx$lines,
      initial = c(as.double(cx$initial), numeric(spare)),
      is_real = c(cx$banks == "real", logical(spare)),
      written = as.integer(cx$written)
    )
  ))
}

jumping_operations <- c(
  "jump", "repeat", "unless", paste0("unless_", comparisons), "if_false",
  "if_none", "loop"
)

operation_names <- function() {
  cached(method_cache, "operation_names", .Call(C_operation_names))
}

# The variant's links for `object`, or NULL if it does not fit.
fit_variant <- function(variant, object) {
  specs <- vector("list", length(variant$links))
  for (k in seq_along(specs)) {
    link <- variant$links[[k]]
    if (!is.null(link$make)) {
      made <- tryCatch(link$make(object), error = function(error) NULL)
      if (is.null(made) || !identical(made$type, link$type)) {
        return(NULL)
      }
      link <- made
    }
    specs[[k]] <- link$spec
  }
  specs
}

# The `variant` and `links` that serve the object, compiled now if need be.
find_variant <- function(object, source) {
  cache <- cache_of(source)
  for (variant in cache$variants) {
    links <- fit_variant(variant, object)
    if (!is.null(links)) {
      return(list(variant = variant, links = links))
    }
  }
  variant <- compile_source(object, source)
  links <- lapply(variant$links, `[[`, "spec")
  cache$variants <- c(list(variant), cache$variants)
  list(variant = variant, links = links)
}

# Routines that wait for native code, while a call to `linking()` is open.
link_state <- new.env(parent = emptyenv())

# Evaluates `expr`, and then compiles all that it linked as one C file.
linking <- function(expr, native = isTRUE(getNimbleOption("native"))) {
  if (!is.null(link_state$waiting)) {
    return(expr)
  }
  link_state$waiting <- list()
  on.exit(link_state$waiting <- NULL)
  force(expr)
  if (native) make_native(link_state$waiting)
  expr
}

# The pointer to a method's routine. It is cached before it is linked, so that
# functions can call each other in a circle.
routine_of <- function(object, method) {
  cache <- cache_of(object)
  key <- paste("routine", method)
  if (!is.null(cache[[key]])) {
    return(cache[[key]])
  }
  routine <- cache[[key]] <- .Call(C_routine_new)
  linked <- FALSE
  on.exit(if (!linked) cache[[key]] <- NULL)
  linking(link_routine(routine, object, object$sources[[method]]))
  linked <- TRUE
  routine
}

link_routine <- function(routine, object, source) {
  signature <- signature_of(source, object$members)
  spec <- list(
    parameters = leaf_codes(signature$parameters),
    results = leaf_codes(result_types(signature)),
    twin = list2env(list(kept = NULL), parent = emptyenv())
  )
  if (!is.null(source$foreign)) {
    spec$twin$name <- quoted(source$foreign$name)
    foreign <- link_foreign(source, signature, object$members)
    return(.Call(C_routine_link, routine, c(spec, foreign)))
  }
  found <- find_variant(object, source)
  spec <- c(spec, found$variant$code, list(links = found$links))
  .Call(C_routine_link, routine, spec)
  spec$twin$variant <- found$variant
  linked <- list(routine = routine, variant = found$variant, twin = spec$twin)
  link_state$waiting[[length(link_state$waiting) + 1L]] <- linked
}
