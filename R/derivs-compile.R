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
  compile_with <- function(find, codes) {
    type <- list_type(.subset2(ADNimbleList, "fields"))
    call_r(cx, find, compile_all(cx, codes), type, "nimDerivs")
  }
  wrt <- arguments[["wrt"]]
  if (!is.null(calculation)) {
    model_code(cx, calculation$model)
    # R works out the names, from the run's variables that they use.
    used <- all.vars(as.call(c(quote(c), calculation$nodes, wrt)))
    locals <- same_names(Filter(function(x) is_local(cx, x), used), as.name)
    return(compile_with(function(object) {
      function(.order, ...) {
        env <- list2env(list(...), parent = object$members)
        model_derivs(calculation, eval(wrt, env), .order, env)
      }
    }, c(list(.order = order), locals)))
  }
  callee <- derivs_callee(cx, inner)
  is_named <- is_setup_code(cx, wrt) && !is.numeric(in_setup(cx$object, wrt))
  compile_with(function(object) {
    target <- callee(object)
    routine_of(target$object, target$method)
    lister <- argument_lister(compiled_function(target$object, target$method))
    function(..., .order, .wrt = in_setup(object, wrt)) {
      function_derivs(target, lister(...), .wrt, .order)
    }
  }, c(as.list(inner)[-1L], .order = order, .wrt = if (!is_named) wrt))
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
    cx, "unknown", quoted(as_text(head)), " is not a nimbleFunction or a method."
  )
}
