# `nimDerivs()` and `ADbreak()` in compiled code.

derivs_forms <- function() {
  list(
    nimDerivs = compile_derivs, derivs = compile_derivs,
    ADbreak = function(cx, code) {
      x <- require_numbers(cx, compile(cx, code[[2L]]))
      if (x$rank == 0L) {
        return(operate(cx, "detach", as_real(cx, x), type = x$type))
      }
      helper_result(cx, "detach", x$rank, as_array(cx, x), type = x$type)
    }
  )
}

compile_derivs <- function(cx, code) {
  arguments <- match_arguments(cx, nimDerivs, code)
  inner <- arguments[["call"]]
  if (!is.call(inner)) reject(cx, "code", "`nimDerivs()` needs a call.")
  order <- arguments[["order"]] %||% quote(0:2)
  calculation <- calculation_in(inner)
  request <- if (is.null(calculation)) {
    function_request(cx, inner, arguments[["wrt"]], order)
  } else {
    calculation_request(cx, calculation, arguments[["wrt"]], order)
  }
  type <- list_type(.subset2(ADNimbleList, "fields"))
  call_r(cx, request$find, compile_all(cx, request$codes), type, "nimDerivs")
}

# A request has a way to `find` an object's R function, and the `codes` of that
# function's arguments. Here R works out the nodes' names, from the run's
# variables that they use.
calculation_request <- function(cx, calculation, wrt, order) {
  model_code(cx, calculation$model)
  used <- all.vars(as.call(c(quote(c), calculation$nodes, wrt)))
  locals <- same_names(Filter(function(x) is_local(cx, x), used), as.name)
  list(codes = c(list(.order = order), locals), find = function(object) {
    function(.order, ...) {
      env <- list2env(list(...), parent = object$members)
      model_derivs(calculation, eval(wrt, env), .order, env)
    }
  })
}

function_request <- function(cx, code, wrt, order) {
  callee <- derivs_callee(cx, code)
  function_of <- function(target) {
    routine_of(target$object, target$method)
    compiled_function(target$object, target$method)
  }
  given <- match_arguments(cx, function_of(callee(cx$object)), code)
  is_named <- is_setup_code(cx, wrt) && !is.numeric(in_setup(cx$object, wrt))
  codes <- c(given, .order = order, .wrt = if (!is_named) wrt)
  list(codes = codes, find = function(object) {
    target <- callee(object)
    lister <- argument_lister(function_of(target))
    run <- function(..., .order, .wrt = in_setup(object, wrt)) {
      function_derivs(target, lister(...), .wrt, .order)
    }
    # Called from C with the values of the `codes`, and then their nodes.
    structure(run, slopes = function(leaves, is_second_order) {
      values <- stats::setNames(leaves[seq_along(codes)], names(codes))
      if (is_second_order || 2 %in% values$.order) {
        abort("derivative", "`nimDerivs` of `nimDerivs` stops at second order.")
      }
      nested_slopes(
        target, lister, values[names(given)], leaves[[length(leaves)]],
        values$.wrt %||% in_setup(object, wrt), values$.order
      )
    })
  })
}

# The slopes of a value and a Jacobian, by those elements of the `given`
# arguments that have `nodes` on an outer tape.
nested_slopes <- function(target, lister, given, nodes, wrt, order) {
  if (0 %in% order && length(target$object$models$all) > 0L) {
    abort(
      "derivative", "A `nimDerivs` that is itself differentiated cannot ",
      "change a model. Leave 0 out of its `order`."
    )
  }
  arguments <- stats::setNames(do.call(lister, given), names(formals(lister)))
  places <- input_positions(names(given), arguments)
  active <- which(nodes[seq_along(places)] > 0L)
  wrt <- input_positions(wrt, arguments)
  found <- function_derivs(
    target, arguments, c(wrt, places[active]), seq_len(max(order) + 1L)
  )
  outer <- length(wrt) + seq_along(active)
  list(nodes = nodes[active], slopes = c(
    if (0 %in% order) t(found$jacobian[, outer, drop = FALSE]),
    if (1 %in% order) {
      aperm(found$hessian[outer, seq_along(wrt), , drop = FALSE], c(1L, 3L, 2L))
    }
  ))
}

derivs_callee <- function(cx, code) {
  head <- code[[1L]]
  if (is_call_to(head, "$") && is.nf(named_thing(cx, head[[2L]]))) {
    return(function(object) {
      owner <- state_of(in_setup(object, head[[2L]]))
      list(object = owner, method = as.character(head[[3L]]))
    })
  }
  find_callee(cx, code) %||% reject(
    cx, "unknown", quoted(as_text(head)),
    " is not a nimbleFunction or a method."
  )
}
