#' Make independent copies of models and algorithms
#'
#' Models and MCMCs are at full speed as soon as they are built, so nothing is
#' compiled. As in NIMBLE, the result has state of its own: a model is copied,
#' and an MCMC works on the latest copy of its model, made now if there is none.
#'
#' @param ... Models and MCMCs, or lists of them.
#' @param project A model that the objects belong to. Optional, since each
#'   object knows its own.
#' @param dirName,projectName,control,resetFunctions,showCompilerOutput
#'   Accepted, with no effect.
#' @return The copy; or, given several objects, a named list of copies.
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
    abort("argument", "`compileNimble()` needs a model or an MCMC.")
  }
  is_model <- vapply(units, is.model, NA)
  units[is_model] <- lapply(units[is_model], function(model) {
    model_handle(compile_model(state_of(model)))
  })
  chosen <- if (!missing(project) && is.Cmodel(project)) state_of(project)
  units[!is_model] <- lapply(units[!is_model], compile_mcmc, chosen)
  if (length(units) == 1L) units[[1L]] else units
}

flatten_units <- function(units) {
  parts <- Map(function(unit, name) {
    if (inherits(unit, c("modelBaseClass", "lithe_mcmc"))) {
      return(stats::setNames(list(unit), name))
    }
    if (!is.list(unit) || is.object(unit)) {
      abort("argument", quoted(name), " is neither a model nor an MCMC.")
    }
    names(unit) <- names(unit) %||% sprintf("%s%d", name, seq_along(unit))
    flatten_units(unit)
  }, unname(units), names(units))
  do.call(c, unname(parts))
}

compile_model <- function(state) {
  copy <- copy_model(state)
  copy$is_compiled <- TRUE
  state$compiled <- copy
}

# `chosen` is the copy of a model that the user named as the project, or NULL.
compile_mcmc <- function(mcmc, chosen) {
  state <- state_of(mcmc)
  model <- state$conf$model
  if (!is.null(chosen) && identical(chosen$recipe, model$recipe)) {
    model <- chosen
  } else if (!model$is_compiled) {
    model <- model$compiled %||% compile_model(model)
  }
  copy_mcmc(state, model)
}
