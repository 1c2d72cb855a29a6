# Calls from compiled code to R.

# What src/r/links.c needs in order to call `f` on values of the `types`.
r_call_spec <- function(f, types, result) {
  force(f)
  list(
    kind = "r", parameters = leaf_codes(types),
    results = leaf_codes(list(result)), slopes = attr(f, "slopes"),
    run = function(leaves) {
      value <- do.call(f, from_leaves(leaves, types))
      as.list(to_leaves(value, result, "The result of the R function"))
    }
  )
}

# Calls the R function that `find(object)` gives. Errors use the `name`.
call_r <- function(cx, find, values, type, name = NULL) {
  types <- lapply(values, type_of)
  passed <- unlist(Map(leaf_registers, list(cx), values, types))
  link <- add_link(cx, function(object) {
    list(spec = c(r_call_spec(find(object), types, type), name = name))
  })
  result <- new_value(cx, type)
  returned <- vapply(leaves_of(result), `[[`, 0L, "reg")
  emit_call(cx, link$number, c(returned, passed), length(returned))
  result
}

# The form that runs `f` in R. The arguments named in `functions` are callees.
r_form <- function(f, type, functions = character()) {
  force(f)
  force(type)
  function(cx, code) {
    arguments <- as.list(code)[-1L]
    if (length(functions) > 0L) arguments <- match_arguments(cx, f, code)
    is_function <- logical(length(arguments))
    is_function[which(names(arguments) %in% functions)] <- TRUE
    is_given <- function(x) !is.null(x) && !identical(x, "NULL")
    named <- Filter(is_given, arguments[is_function])
    callees <- lapply(named, function(name) {
      callee_named(cx, as_text(name)) %||%
        reject(
          cx, "unknown", quoted(as_text(name)),
          " is not a nimbleFunction or a method."
        )
    })
    call_r(cx, function(object) {
      bound <- lapply(callees, function(callee) {
        target <- callee(object)
        routine_of(target$object, target$method)
        compiled_function(target$object, target$method)
      })
      # Named in any case, so that further arguments cannot take their places.
      bound[setdiff(functions, names(bound))] <- "NULL"
      function(...) do.call(f, c(bound, list(...)))
    }, compile_all(cx, arguments[!is_function]), type, head_name(code))
  }
}

r_forms <- function() {
  fields_of <- function(generator) list_type(.subset2(generator, "fields"))
  number <- make_type("double")
  vector <- make_type("double", 1L)
  control <- r_form(nimOptimDefaultControl, fields_of(optimControlNimbleList))
  clock <- function(cx) {
    call_r(cx, function(object) wall_seconds, list(), number)
  }
  list(
    nimPrint = r_form(nimPrint, void_type), nimCat = r_form(nimCat, void_type),
    nimStop = r_form(nimStop, void_type),
    paste = r_form(paste, make_type("character")),
    paste0 = r_form(paste0, make_type("character")),
    sort = r_form(sort, vector), order = r_form(order, vector),
    nimOptim = r_form(
      nimOptim, fields_of(optimResultNimbleList), c("fn", "gr", "he")
    ),
    nimIntegrate = r_form(nimIntegrate, vector, "f"),
    nimOptimDefaultControl = control,
    rankSample = function(cx, code) {
      arguments <- match_arguments(cx, rankSample, code)
      values <- compile_all(cx, arguments[c("weights", "size")])
      drawn <- call_r(cx, function(object) ranked_sample, values, vector)
      resolve_place(cx, arguments$output)$set(drawn)
      void_type
    },
    run.time = function(cx, code) {
      start <- clock(cx)
      compile_statement(cx, code[[2L]])
      operate(cx, "sub", clock(cx)$reg, start$reg)
    }
  )
}
