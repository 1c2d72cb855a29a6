#' Compile nimbleFunctions, and copy models and algorithms
#'
#' A nimbleFunction is translated to a typed program. Where there is a C
#' compiler, and `nimbleOptions("native")` is `TRUE`, that becomes native code;
#' otherwise an evaluator runs it, with the same results.
#'
#' Models and MCMCs are at full speed as soon as they are built. As in NIMBLE,
#' every result has state of its own: a model is copied, and an algorithm works
#' on the latest copy of its model, made now if there is none.
#'
#' @param ... Models, MCMCs, nimbleFunctions and the objects that generators
#'   make, or lists of them.
#' @param project A model or object that was compiled before. What it shares
#'   with the new objects, such as a [modelValues()], stays shared.
#' @param resetFunctions Logical: copy such shared objects afresh.
#' @param dirName,projectName,control,showCompilerOutput Accepted, with no
#'   effect.
#' @return The compiled object; or, given several, a named list of them.
#' @examples
#' model <- nimbleModel(nimbleCode(x ~ dnorm(0, 1)), inits = list(x = 1))
#' copy <- compileNimble(model)
#' copy$x <- 2
#' model$x
#' @export
compileNimble <- function(..., project, dirName = NULL, projectName = "",
                          control = list(), resetFunctions = FALSE,
                          showCompilerOutput = FALSE) {
  units <- list(...)
  labels <- vapply(as.list(substitute(list(...)))[-1L], function(code) {
    if (is.language(code)) as_text(code) else ""
  }, "")
  named <- nzchar(names(units) %||% character(length(units)))
  names(units)[!named] <- labels[!named]
  units <- flatten_units(units)
  if (length(units) == 0L) {
    abort("argument", "`compileNimble()` has nothing to compile.")
  }
  is_model <- vapply(units, is.model, NA)
  units[is_model] <- lapply(units[is_model], function(model) {
    model_handle(compile_model(state_of(model)))
  })
  if (missing(project)) project <- if (any(is_model)) units[is_model][[1L]]
  job <- new_job(project, as_flag(resetFunctions))
  for (unit in Filter(is.list, units[!is_model])) {
    job$units[[state_of(unit)]] <- TRUE
  }
  units[!is_model] <- linking(lapply(units[!is_model], function(unit) {
    copy <- compile_value(unit, job)
    if (is.list(copy)) assign("is_unit", TRUE, state_of(copy))
    link_methods(copy)
  }))
  if (length(units) == 1L) units[[1L]] else units
}

flatten_units <- function(units) {
  parts <- Map(function(unit, name) {
    is_unit <- inherits(unit, c("modelBaseClass", "lithe_mcmc")) || is.nf(unit)
    if (is_unit || is_nimble_function(unit)) {
      return(stats::setNames(list(unit), name))
    }
    if (!is.list(unit) || is.object(unit)) {
      abort(
        "argument", quoted(name),
        " is not a model, an MCMC or a nimbleFunction.",
        if (!is.null(generator_of(unit))) " It is a generator: call it first."
      )
    }
    names(unit) <- names(unit) %||% sprintf("%s%d", name, seq_along(unit))
    flatten_units(unit)
  }, unname(units), names(units))
  do.call(c, unname(parts))
}

is_nimble_function <- function(f) {
  !is.null(source_of(f)) || !is.null(function_object(f)) || identical(f, decide)
}

compile_model <- function(state) {
  copy <- copy_model(state)
  copy$is_compiled <- TRUE
  # A token tells which model was copied, without keeping that model alive.
  state$token <- state$token %||% new.env(parent = emptyenv())
  copy$origin <- state$token
  state$compiled <- copy
}

# One call's work: the `units` asked for, the `copies` made so far, the
# `project` that they join, the model that the user has `chosen`, and the
# `models` that any of them uses. A job that `is_in_place` shares models and
# modelValues with the originals, which do not learn of their copies.
new_job <- function(project = NULL, reset = FALSE) {
  job <- list2env(parent = emptyenv(), list(
    copies = utils::hashtab("address"), project = new.env(parent = emptyenv()),
    models = new.env(parent = emptyenv()), reuses = !reset,
    units = utils::hashtab("address"), is_in_place = FALSE
  ))
  if (is.model(project)) {
    job$project <- compiled_model(state_of(project), job)
    if (is.Cmodel(project)) job$chosen <- job$project
  } else if (is.nf(project) || inherits(project, "lithe_mcmc")) {
    object <- state_of(project)
    job$project <- object$project %||% object$compiled$project %||% job$project
  }
  job
}

compiled_model <- function(model, job) {
  if (!is.null(model$token) && identical(job$chosen$origin, model$token)) {
    model <- job$chosen
  } else if (!model$is_compiled && !job$is_in_place) {
    model <- model$compiled %||% compile_model(model)
  }
  job$models$all <- unique(c(job$models$all, model))
  model
}

# The counterpart of any value that an object holds.
compile_value <- function(x, job) {
  if (is.function(x)) {
    return(compile_function(x, job))
  }
  if (is.model(x)) {
    return(model_handle(compiled_model(state_of(x), job)))
  }
  if (is_samples(x)) {
    return(compile_samples(state_of(x), job))
  }
  copier <- copier_for(x, job)
  if (!is.null(copier)) {
    return(new_handle(shared_copy(state_of(x), job, copier), class(x)))
  }
  if (is.list(x) && !is.object(x)) x[] <- lapply(x, compile_value, job)
  x
}

copier_for <- function(x, job) {
  if (inherits(x, "lithe_object")) {
    copy_object
  } else if (inherits(x, "lithe_mcmc")) {
    copy_mcmc
  } else if (is_model_values(x) && !job$is_in_place) {
    copy_model_values
  }
}

# Draws are those of the MCMC's latest copy. One made now takes them over.
compile_samples <- function(samples, job) {
  mcmc <- samples$mcmc
  if (is.null(mcmc$project)) {
    is_new <- is.null(mcmc$compiled) || is_asked_for(mcmc, job)
    copy <- if (is_new) shared_copy(mcmc, job, copy_mcmc) else mcmc$compiled
    if (is.null(copy$stream)) copy$draws <- mcmc$draws
    mcmc <- copy
  }
  recorded_samples(mcmc, samples$set)
}

is_asked_for <- function(state, job) !is.null(job$units[[state]])

# Asking twice for one object gives two copies.
can_reuse <- function(former, state, job) {
  is_fresh <- is_asked_for(state, job) && isTRUE(former$is_unit)
  job$reuses && !is_fresh && identical(former$project, job$project)
}

# An object is copied once for a project, so that what was shared stays so.
# `fill(copy, state, job)` completes a copy that is already known by then.
shared_copy <- function(state, job, fill) {
  if (!is.null(job$copies[[state]])) {
    return(job$copies[[state]])
  }
  former <- if (is.null(state$project)) state$compiled else state
  if (can_reuse(former, state, job)) {
    job$models$all <- unique(c(job$models$all, former$models$all))
    return(former)
  }
  copy <- job$copies[[state]] <- new_state(
    project = job$project, models = job$models
  )
  fill(copy, state, job)
  if (!job$is_in_place) state$compiled <- copy
  copy
}

copy_model_values <- function(copy, state, job) {
  copy$rows <- private_copy(state$rows)
  copy$n_rows <- state$n_rows
  copy$sizes <- state$sizes
  if (!is.null(state$model)) copy$model <- compiled_model(state$model, job)
}

copy_object <- function(copy, object, job) {
  list2env(mget(c("sources", "types"), object), copy)
  copy$is_compiled <- TRUE
  names <- given_members(object)
  used <- unique(unlist(lapply(object$sources, free_names)))
  copy$members <- list2env(
    mget(names, object$members), parent = parent.env(object$members)
  )
  for (name in names) {
    value <- object$members[[name]]
    if (!is.function(value) || name %in% used) {
      assign(name, compile_value(value, job), copy$members)
    }
  }
  capture(
    copy, setdiff(used, c(names, names(object$sources))), object$members, job
  )
}

# Setup's variables, without the arguments that it was not given.
given_members <- function(object) {
  names <- setdiff(names(object$members), c("...", names(object$sources)))
  Filter(function(name) {
    !is_empty_argument(do.call(substitute, list(as.name(name), object$members)))
  }, names)
}

free_names <- function(source) {
  cached(cache_of(source), "free_names", {
    names <- c(
      all.names(source$body), unlist(lapply(source$formals, all.names))
    )
    unique(c(names, source$foreign$name))
  })
}

# Puts what the code takes from its surroundings among the object's members, so
# that the object works in any process.
capture <- function(object, names, env, job) {
  locals <- unlist(lapply(object$sources, function(source) {
    cached(
      cache_of(source), "locals",
      c(names(source$formals), assigned_names(source$body))
    )
  }))
  r_name <- object$sources$run$foreign$name
  is_shadowed <- function(name) is_own_function(get0(name, env, "function"))
  built_in <- Filter(Negate(is_shadowed), intersect(names, built_in_names()))
  for (name in setdiff(names, built_in)) {
    value <- find_user_object(name, env)
    if (is.null(value)) next
    if (identical(name, r_name)) {
      assign(name, value, object$members)
    } else if (is_captured(value, name %in% locals)) {
      assign(name, compile_value(value, job), object$members)
    }
  }
}

is_captured <- function(value, is_local) {
  is_nimble_function(value) || inherits(value, "lithe_list_generator") ||
    is_plain_data(value) && !is_local
}

# NIMBLE defines some of these as nimbleFunctions, but lithe's own are meant.
built_in_names <- function() {
  cached(
    method_cache, "built_in_names", c(names(special_forms()), "pi", "T", "F")
  )
}

find_user_object <- function(name, env) {
  value <- tryCatch(find_object(name, env), error = function(error) NULL)
  if (is.function(value) || !is_plain_data(value)) {
    return(value)
  }
  # As in R, a call looks past variables that are not functions.
  called <- get0(name, env, "function")
  if (is_nimble_function(called)) called else value
}

compile_function <- function(f, job) {
  if (identical(f, decide)) {
    f <- cached(method_cache, "decide", decide_definition())
  }
  source <- source_of(f)
  if (is.null(source)) {
    return(f)
  }
  key <- environment(f)
  object <- job$copies[[key]]
  if (is.null(object)) {
    members <- new.env(parent = source$env)
    object <- job$copies[[key]] <- new_object(members, list(run = source), TRUE)
    object$is_function <- TRUE
    capture(object, free_names(source), source$env, job)
  }
  compiled_function(object, "run")
}

# Mistakes in any method show now, not when it is first called.
link_methods <- function(unit) {
  if (inherits(unit, "lithe_mcmc")) {
    guest_routines(state_of(unit))
    return(unit)
  }
  object <- function_object(unit) %||% state_of(unit)
  for (method in names(object$sources)) routine_of(object, method)
  unit
}
