# Calls to other nimbleFunctions and to methods.

# A callee is a function from the calling object to the `object` and `method`
# that it calls. NULL if `name` is none of the user's.
callee_named <- function(cx, name) {
  if (name %in% names(cx$object$sources) && is.null(cx$object$is_function)) {
    return(function(object) list(object = object, method = name))
  }
  found <- get0(name, cx$object$members, inherits = FALSE)
  if (!is.null(function_object(found)) || is.nf(found)) {
    function(object) {
      found <- object$members[[name]]
      list(object = function_object(found) %||% state_of(found), method = "run")
    }
  }
}

find_callee <- function(cx, code) {
  if (nzchar(head_name(code))) callee_named(cx, head_name(code))
}

# The object behind a compiled function.
function_object <- function(f) {
  env <- if (is.function(f)) environment(f)
  if (!is.null(env)) get0(".object", env, inherits = FALSE)
}

method_signature <- function(target) {
  source <- target$object$sources[[target$method]] %||%
    refuse_member(target$method, "The object")
  defaults <- plain_formals(source$formals)
  if (isTRUE(target$object$is_function)) {
    # The caller fills them in, and cannot see the constants that they use.
    used <- setdiff(unlist(lapply(defaults, all.vars)), names(defaults))
    members <- target$object$members
    constants <- mget(intersect(as.character(used), names(members)), members)
    defaults <- lapply(defaults, function(code) {
      do.call(substitute, list(code, constants))
    })
  }
  c(signature_of(source, target$object$members), list(defaults = defaults))
}

compile_call <- function(cx, callee, code) {
  link <- add_link(cx, function(object) {
    target <- callee(object)
    list(
      type = c(method_signature(target), list(
        is_function = isTRUE(target$object$is_function),
        writes_arguments =
          identical(target$object$sources$run$foreign$kind, "c")
      )),
      spec = list(
        kind = "routine", routine = routine_of(target$object, target$method)
      )
    )
  })
  call_with_signature(cx, link, code)
}

# `chosen` is the register that picks a member of a list of objects.
call_with_signature <- function(cx, link, code, chosen = NULL) {
  signature <- link$type
  definition <- as.function(c(signature$defaults, list(NULL)))
  arguments <- match_arguments(cx, definition, code)
  parameters <- names(signature$parameters)
  given <- arguments[intersect(parameters, names(arguments))]
  values <- with_defaults(cx, compile_all(cx, given), signature$defaults)
  arguments <- c(given, signature$defaults)[parameters]
  if (!isTRUE(signature$is_function)) {
    # A method may change the very member that it is handed.
    is_shared <- vapply(values, function(x) isTRUE(x$borrowed), NA)
    values[is_shared] <- lapply(values[is_shared], owned, cx = cx)
  }
  if (isTRUE(signature$writes_arguments)) {
    values <- Map(writable, list(cx), values, arguments)
  }
  passed <- unlist(Map(leaf_registers, list(cx), values, signature$parameters))
  results <- lapply(result_types(signature), new_value, cx = cx)
  leaves <- unlist(lapply(results, leaves_of), recursive = FALSE)
  returned <- vapply(leaves, `[[`, 0L, "reg")
  emit_call(cx, link$number, c(returned, passed, chosen), length(returned))
  for (name in signature$shared) {
    if (isTRUE(values[[name]]$temporary)) next
    resolve_place(cx, arguments[[name]])$set(results[[name]])
  }
  results[[1L]]
}

# The values of all the parameters, in order. As in R, a default sees the other
# arguments, and not the caller's variables.
with_defaults <- function(cx, values, defaults) {
  variables <- cx$variables
  on.exit(cx$variables <- variables)
  for (name in setdiff(names(defaults), names(values))) {
    if (is_empty_argument(defaults[[name]])) {
      reject(cx, "code", "The argument ", quoted(name), " is missing.")
    }
    read <- intersect(all.vars(defaults[[name]]), names(values))
    values[read] <- lapply(values[read], lasting, cx = cx)
    cx$variables <- list2env(values[read], parent = emptyenv())
    values[[name]] <- compile(cx, defaults[[name]])
  }
  values[names(defaults)]
}

# C code writes results into its arguments, but must not reach the caller's.
writable <- function(cx, value, code) {
  if (value$rank == 0L || isFALSE(value$temporary)) {
    return(value)
  }
  if (!is.name(code)) {
    return(owned(cx, value))
  }
  name <- as.character(code)
  if (is_local(cx, name)) {
    learn(cx, "written", name)
  } else {
    member_place(cx, NULL, name)$touch()
  }
  value
}

# `owner$method(...)` and its other spellings.
compile_method_call <- function(cx, code) {
  head <- method_head(cx, code[[1L]])
  owner <- head[[2L]]
  method <- as.character(head[[3L]])
  thing <- named_thing(cx, owner)
  if (is.nf(thing)) {
    return(compile_call(cx, function(object) {
      list(object = state_of(in_setup(object, owner)), method = method)
    }, code))
  }
  if (is_container(thing)) {
    return(compile_container_call(cx, owner, method, code))
  }
  if (inherits(thing, "lithe_list_generator") && method == "new") {
    return(compile_new_list(cx, owner, code))
  }
  if (inherits(thing, "lithe_mcmc") && method == "run") {
    values <- compile_all(cx, as.list(code)[-1L])
    find <- function(object) in_setup(object, owner)$run
    return(call_r(cx, find, values, void_type))
  }
  compile_listed_call(cx, owner, method, code)
}

method_head <- function(cx, head) {
  if (is_call_to(head, "[[") && !is.character(head[[3L]])) {
    head <- call("$", head, "run")
  }
  if (!is_call_to(head, c("$", "[[", "nfMethod"))) {
    reject(
      cx, "unsupported", quoted(as_text(head)),
      " cannot be called in compiled code."
    )
  }
  head
}

compile_container_call <- function(cx, owner, method, code) {
  name <- if (method == "getSize") "getsize" else method
  form <- model_forms()[[name]] %||% reject(
    cx, "unsupported", "The method ", quoted(method), " is only for setup code."
  )
  form(cx, as.call(c(as.name(name), owner, as.list(code)[-1L])))
}

compile_listed_call <- function(cx, owner, method, code) {
  if (!is_call_to(owner, "[[") || is.null(named_thing(cx, owner[[2L]]))) {
    reject(
      cx, "unknown", quoted(as_text(owner)),
      " is not an object from the setup code."
    )
  }
  chosen <- as_whole_register(cx, compile(cx, owner[[3L]]))
  link <- add_link(cx, function(object) {
    link_list(in_setup(object, owner[[2L]]), method)
  })
  call_with_signature(cx, link, code, chosen)
}

link_list <- function(objects, method) {
  if (!all(vapply(objects, is.nf, NA))) {
    abort("type", "Every element of a list of nimbleFunctions must be one.")
  }
  base <- attr(objects, "base")
  targets <- lapply(objects, function(x) {
    list(object = state_of(x), method = method)
  })
  if (length(targets) == 0L) {
    stand_in <- list(sources = base$sources, members = globalenv())
    targets <- list(list(object = stand_in, method = method))
  }
  signatures <- lapply(targets, method_signature)
  layouts <- lapply(signatures, function(x) {
    list(leaf_codes(result_types(x))[2L, ], leaf_codes(x$parameters)[2L, ])
  })
  if (length(unique(layouts)) > 1L) {
    abort(
      "type", "The method ", quoted(method),
      " must have the same types throughout the list."
    )
  }
  list(type = signatures[[1L]], spec = list(
    kind = "dispatch", n_slots = length(unlist(layouts[[1L]])) + 1L,
    routines = lapply(objects, function(x) routine_of(state_of(x), method))
  ))
}

compile_new_list <- function(cx, owner, code) {
  fields <- add_link(cx, function(object) {
    fields <- .subset2(in_setup(object, owner), "fields")
    list(type = fields, spec = list(kind = "none"))
  })$type
  result <- empty_of(cx, list_type(fields))
  given <- compile_all(cx, as.list(code)[-1L])
  if (!is_named(given) || !all(names(given) %in% names(fields))) {
    known <- toString(names(fields))
    reject(cx, "unknown", "The list's fields are ", known, ".")
  }
  for (name in names(given)) store(cx, result$fields[[name]], given[[name]])
  result
}
