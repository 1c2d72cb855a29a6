# NIMBLE's names are kept, whatever their style.
# nolint start: object_name_linter.

#' Derivatives of a nimbleFunction, or of a model's log density
#'
#' `nimDerivs()`, or `derivs()`, gives the value and the exact first and second
#' derivatives of a call. It works from R and in run code, compiled or not.
#'
#' The function is recorded afresh at each call, so its branches, loops and
#' indices may depend on its arguments, and nothing needs to be declared or
#' reset. It may put its arguments into a model, with `values()` or by name, and
#' use the result of `model$calculate()`. Unless `order` includes 0, the model
#' is then left as it was.
#'
#' What has no derivative is an error if it depends on an argument in `wrt`:
#' calls to R or C, random draws, and whatever a model holds after a
#' `calculate()` other than that call's result. A function's own `nimDerivs()`
#' of a function can be differentiated once, up to the second order in all.
#' `ADbreak(x)` is `x`, treated as a constant. So are arguments that are
#' declared as integer or logical.
#'
#' @param call A call to a nimbleFunction or a method that returns numbers; or
#'   `model$calculate(nodes)`.
#' @param wrt For a function: the names of arguments or their parts, such as
#'   `"x[2:3]"`; or positions among the elements of all its arguments; or `NULL`
#'   for all. For `calculate`: the names of nodes.
#' @param order Which of the value (0), the Jacobian (1) and the Hessian (2) are
#'   wanted.
#' @param model For `makeModelDerivsInfo()`, a model. `nimDerivs()` ignores it.
#' @param reset,... Accepted, with no effect.
#' @param x Numbers.
#' @param wrtNodes,calcNodes Character vectors: the nodes that a function sets,
#'   and those that it calculates.
#' @param dataAsConstantNodes Logical: list data among the `constantNodes`.
#' @return An `ADNimbleList`. For `m` results and `n` inputs it has a `value` of
#'   length `m`, an `m` by `n` `jacobian`, and an `n` by `n` by `m` `hessian`.
#'   Those not asked for are empty.
#'
#'   `makeModelDerivsInfo()` gives the other nodes that the calculation reads,
#'   as `updateNodes` and `constantNodes`. lithe does not need them: it always
#'   uses the model's present values.
#' @examples
#' decay <- nimbleFunction(run = function(rate = double(0), time = double(1)) {
#'   returnType(double(1))
#'   return(exp(-rate * time))
#' })
#' nimDerivs(decay(0.5, c(1, 2)), wrt = "rate")$jacobian
#'
#' model <- nimbleModel(nimbleCode(x ~ dgamma(3, 1)), inits = list(x = 1))
#' nimDerivs(model$calculate("x"), wrt = "x")$hessian
#' @export
nimDerivs <- function(call = NA, wrt = NULL, order = c(0, 1, 2), model = NA,
                      reset = FALSE, ...) {
  code <- substitute(call)
  env <- parent.frame()
  if (!is.call(code)) refuse_derivs_call(code)
  calculation <- calculation_in(code)
  if (!is.null(calculation)) {
    return(model_derivs(calculation, wrt, order, env))
  }
  f <- eval(code[[1L]], env)
  job <- new_job()
  job$is_in_place <- TRUE
  target <- linking(derivs_target(f, job), native = FALSE) %||%
    refuse_derivs_call(code)
  code[[1L]] <- argument_lister(f)
  arguments <- eval(code, env)
  on.exit(return_members(job))
  function_derivs(target, arguments, wrt, order)
}

#' @rdname nimDerivs
#' @export
derivs <- nimDerivs

#' @rdname nimDerivs
#' @export
ADbreak <- function(x) x

#' @rdname nimDerivs
#' @export
makeModelDerivsInfo <- function(model, wrtNodes, calcNodes,
                                dataAsConstantNodes = TRUE) {
  if (!is.model(model)) abort("argument", "`model` must be a model.")
  elements <- function(nodes) {
    model$expandNodeNames(nodes, returnScalarComponents = TRUE)
  }
  nodes <- model$expandNodeNames(calcNodes)
  parents <- model$getParents(
    nodes,
    immediateOnly = TRUE, includeRHSonly = TRUE
  )
  is_stochastic <- model$isStoch(nodes)
  read <- setdiff(
    elements(c(parents, nodes[is_stochastic])),
    elements(c(wrtNodes, nodes[!is_stochastic]))
  )
  data <- if (as_flag(dataAsConstantNodes)) {
    elements(model$getNodeNames(dataOnly = TRUE))
  }
  list(updateNodes = setdiff(read, data), constantNodes = read[read %in% data])
}

# nolint end

refuse_derivs_call <- function(code) {
  abort(
    "argument", quoted(as_text(code)),
    " is not a call to a nimbleFunction, a method or a model's `calculate`."
  )
}

# The code for the `model` and the `nodes`, if this is a call to `calculate`.
calculation_in <- function(code) {
  head <- code[[1L]]
  is_part <- is_call_to(head, c("$", "::"))
  if (!identical(if (is_part) head[[3L]] else head, quote(calculate))) {
    return(NULL)
  }
  if (is_call_to(head, "$")) {
    code <- as.call(c(head[[3L]], head[[2L]], as.list(code)[-1L]))
  }
  as.list(match.call(function(model, nodes) NULL, code))[-1L]
}

# The compiled `object` and `method` behind a function; NULL if there are none.
derivs_target <- function(f, job) {
  if (!is.function(f) || is.primitive(f)) {
    return(NULL)
  }
  if (!is.null(source_of(f))) f <- compile_function(f, job)
  frame <- environment(f)
  object <- function_object(f)
  if (is.null(object)) {
    definition <- if (!identical(frame, globalenv())) {
      get0(".definition", parent.env(frame), inherits = FALSE)
    }
    methods <- names(definition$sources)
    method <- Find(function(name) identical(frame[[name]], f), methods)
    if (is.null(method)) {
      return(NULL)
    }
    original <- new_object(frame, definition$sources, is_compiled = FALSE)
    object <- shared_copy(original, job, copy_object)
  } else {
    method <- body(f)[[3L]]
  }
  routine_of(object, method)
  list(object = object, method = method)
}

# Uncompiled objects take the members that their compiled copies have set.
return_members <- function(job) {
  utils::maphash(job$copies, function(original, copy) {
    if (is.null(original$members)) return()
    for (name in intersect(names(copy$types), names(original$members))) {
      value <- copy$members[[name]]
      if (is_plain_data(value)) assign(name, value, original$members)
    }
  })
}

# A function that takes the arguments of `f`, and lists them.
argument_lister <- function(f) {
  body(f) <- as.call(c(list, lapply(names(formals(f)), as.name)))
  f
}

as_orders <- function(order) {
  if (!is.numeric(order) || length(order) == 0L || !all(order %in% 0:2)) {
    abort("argument", "`order` must be one or more of 0, 1 and 2.")
  }
  order
}

# The parts that were not asked for are not evaluated.
derivs_result <- function(order, value, jacobian, hessian) {
  new_list(fields = .subset2(ADNimbleList, "fields"), list(
    value = if (0 %in% order) value else numeric(),
    jacobian = if (1 %in% order) jacobian else matrix(0, 0L, 0L),
    hessian = if (2 %in% order) hessian else array(0, integer(3L))
  ))
}

model_derivs <- function(calculation, wrt, order, env) {
  order <- as_orders(order)
  model <- eval(calculation$model, env)
  if (!is.model(model)) refuse_derivs_call(calculation$model)
  if (!is.character(wrt)) {
    abort("argument", "`wrt` must name the nodes to differentiate by.")
  }
  state <- state_of(model)
  definition <- definition_of(state)
  nodes <- if (is.null(calculation$nodes)) {
    all_in_order(definition)
  } else {
    ordered_nodes(definition, eval(calculation$nodes, env))
  }
  cells <- remembered_names(definition, wrt)$cells
  if (any(cells < 0L)) abort("argument", "`wrt` cannot name a log density.")
  found <- if (any(order > 0)) {
    calculation_derivatives(state, nodes, cells, 2 %in% order)
  }
  derivs_result(
    order, run_nodes(state, nodes, "calculate"), matrix(found$gradient, 1L),
    array(found$hessian, c(length(cells), length(cells), 1L))
  )
}

function_derivs <- function(target, arguments, wrt, order) {
  order <- as_orders(order)
  object <- target$object
  entry <- cached(
    cache_of(object), target$method, call_entry(object, target$method)
  )
  if (!entry$is_plain || entry$result$type == "void") {
    abort("type", "`nimDerivs()` needs a function from numbers to numbers.")
  }
  types <- entry$parameters
  arguments <- Map(function(type, value, name) {
    fit_leaf(value, type, paste("The argument", quoted(name)))
  }, types, arguments, names(types))
  wrt <- input_positions(wrt, arguments)
  kinds <- vapply(types, `[[`, "", "type")
  is_real <- rep(kinds == "double", lengths(arguments))
  inputs <- if (any(order > 0)) which(is_real & seq_along(is_real) %in% wrt)
  note_writes(object$models$all)
  if (!0 %in% order) {
    restore <- model_restorer(object$models$all)
    on.exit(restore())
  }
  found <- .Call(
    C_routine_derivatives, entry$routine, arguments, inputs - 1L, max(order)
  )
  m <- length(found[[1L]])
  n <- length(inputs)
  place <- match(wrt, inputs)
  filled <- function(x, is_constant) replace(x, is_constant, 0)
  derivs_result(
    order, found[[1L]],
    t(filled(matrix(found[[2L]], n, m)[place, , drop = FALSE], is.na(place))),
    filled(
      array(found[[3L]], c(n, n, m))[place, place, , drop = FALSE],
      is.na(c(outer(place, place, `+`)))
    )
  )
}

# The places of `wrt` among the elements of all the arguments.
input_positions <- function(wrt, arguments) {
  sizes <- lengths(arguments)
  if (is.null(wrt) || identical(is.na(wrt), TRUE)) {
    return(seq_len(sum(sizes)))
  }
  if (is.character(wrt)) {
    positions <- Map(function(x, before) {
      replace(x, seq_along(x), before + seq_along(x))
    }, arguments, cumsum(sizes) - sizes)
    wrt <- unlist(lapply(wrt, function(text) {
      tryCatch(
        eval(str2lang(text), positions, baseenv()),
        error = function(error) NA
      )
    }))
  }
  if (!is.numeric(wrt) || !all(wrt %in% seq_len(sum(sizes)))) {
    abort(
      "argument", "`wrt` must name parts of the function's arguments, or give ",
      "positions from 1 to ", sum(sizes), "."
    )
  }
  wrt
}

# A function that puts back what the models hold now.
model_restorer <- function(models) {
  vectors <- unlist(recursive = FALSE, lapply(models, function(model) {
    list(model$values, model$log_prob)
  }))
  vectors <- vectors[lengths(vectors) > 0L]
  saved <- lapply(vectors, private_copy)
  function() {
    Map(function(x, was) .Call(C_write_cells, x, 1L, was), vectors, saved)
  }
}
