# nolint start: object_usage_linter, object_name_linter. Run code is not R.

#' Samplers as objects
#'
#' A user's sampler is a generator from [nimbleFunction()] with `contains =
#' sampler_BASE`, the setup arguments `model`, `mvSaved`, `target` and
#' `control`, and the methods `run` and `reset`. `addSampler()` takes it, or its
#' name. When `run` starts, the model and `mvSaved` hold the same values and log
#' densities, and it must leave them so. It may also have
#' `before_chain(MCMCniter, MCMCnburnin, MCMCchain)` and `after_chain()`.
#'
#' The other functions make the built-in [samplers] as such objects, for use in
#' setup code.
#'
#' @param model A model.
#' @param mvSaved A [modelValues()] for it.
#' @param target Character vector of node names.
#' @param control Named list of options.
#' @return An object with the methods `run` and `reset`.
#' @format NULL
#' @examples
#' twice <- nimbleFunction(
#'   contains = sampler_BASE,
#'   setup = function(model, mvSaved, target, control) {
#'     walk <- sampler_RW(model, mvSaved, target, control)
#'   },
#'   run = function() for (i in 1:2) walk$run(),
#'   methods = list(reset = function() walk$reset())
#' )
#' model <- nimbleModel(nimbleCode({
#'   mu ~ dnorm(0, 1)
#'   y ~ dnorm(mu, 1)
#' }), data = list(y = 1))
#' conf <- configureMCMC(model, nodes = NULL)
#' conf$addSampler("mu", twice)
#' mean(runMCMC(compileNimble(buildMCMC(conf)), 1000))
#' @export
sampler_BASE <- nimbleFunctionVirtual(
  methods = list(
    reset = function() NULL,
    before_chain = function(MCMCniter = double(0), MCMCnburnin = double(0),
                            MCMCchain = double(0)) {
      NULL
    },
    after_chain = function() NULL
  ),
  methodControl = list(
    before_chain = list(required = FALSE), after_chain = list(required = FALSE)
  )
)

# The sampler runs as a chain of its own, with its tuning as a member.
sampler_object <- function(type, model, mvSaved, target, control) {
  conf <- configureMCMC(
    model, nodes = NULL, monitors = character(), print = FALSE
  )
  add_sampler(state_of(conf), target, type, control, allowData = TRUE)
  mcmc <- new_mcmc_state(conf_state(conf), TRUE, FALSE)
  mcmc$is_guest <- TRUE
  # It weighs the same dependants as a user's sampler would.
  nodes <- model$getDependencies(target)
  mcmc$conditioned <- ordered_nodes(layout_of(model), nodes)
  initial <- array(chain_of(mcmc)$tuning$values)
  made_once("sampler_object", nimbleFunction(
    where = topenv(), contains = sampler_BASE,
    setup = function(model, mvSaved, mcmc, nodes, initial) tuning <- initial,
    run = function() {
      tuning <<- run_builtin_sampler(mcmc, tuning)
      calculate(model, nodes)
      nimCopy(model, mvSaved, nodes, logProb = TRUE)
    },
    methods = list(reset = function() tuning <<- initial)
  ), model, mvSaved, new_handle(mcmc, "lithe_mcmc"), nodes, initial)
}

#' @rdname sampler_BASE
#' @export
sampler_RW <- function(model, mvSaved, target, control = list()) {
  sampler_object("RW", model, mvSaved, target, control)
}

#' @rdname sampler_BASE
#' @export
sampler_RW_block <- function(model, mvSaved, target, control = list()) {
  sampler_object("RW_block", model, mvSaved, target, control)
}

#' @rdname sampler_BASE
#' @export
sampler_RW_dirichlet <- function(model, mvSaved, target, control = list()) {
  sampler_object("RW_dirichlet", model, mvSaved, target, control)
}

#' @rdname sampler_BASE
#' @export
sampler_slice <- function(model, mvSaved, target, control = list()) {
  sampler_object("slice", model, mvSaved, target, control)
}

#' @rdname sampler_BASE
#' @export
sampler_NUTS <- function(model, mvSaved, target, control = list()) {
  sampler_object("NUTS", model, mvSaved, target, control)
}

#' @rdname sampler_BASE
#' @export
sampler_barker <- function(model, mvSaved, target, control = list()) {
  sampler_object("barker", model, mvSaved, target, control)
}

#' @rdname sampler_BASE
#' @export
sampler_binary <- function(model, mvSaved, target, control = list()) {
  sampler_object("binary", model, mvSaved, target, control)
}

#' @rdname sampler_BASE
#' @export
sampler_categorical <- function(model, mvSaved, target, control = list()) {
  sampler_object("categorical", model, mvSaved, target, control)
}

#' @rdname sampler_BASE
#' @export
sampler_posterior_predictive <- function(model, mvSaved, target,
                                         control = list()) {
  made_once("sampler_posterior_predictive", nimbleFunction(
    where = topenv(), contains = sampler_BASE,
    setup = function(model, mvSaved, nodes) NULL,
    run = function() {
      simulate(model, nodes)
      calculate(model, nodes)
      nimCopy(model, mvSaved, nodes, logProb = TRUE)
    },
    methods = list(reset = function() NULL)
  ), model, mvSaved, model$getDownstream(target, includePredictive = TRUE))
}

# nolint end

# As R runs it. Compiled code has `compile_sweep()` in its place.
run_builtin_sampler <- function(mcmc, tuning) {
  state <- state_of(mcmc)
  object <- cached(cache_of(state), "sweeper", {
    source <- new_source(alist(tuning = double(1)), env = topenv(), quote({
      returnType(double(1))
      return(run_builtin_sampler(mcmc, tuning))
    }))
    new_object(
      list2env(list(mcmc = mcmc), parent = topenv()), list(run = source), TRUE
    )
  })
  array(call_compiled(object, "run", list(tuning)))
}

compile_sweep <- function(cx, code) {
  tuning <- owned(cx, compile(cx, code[[3L]]))
  link <- add_link(cx, function(object) {
    mcmc <- state_of(in_setup(object, code[[2L]]))
    chain <- chain_of(mcmc)
    list(spec = list(
      kind = "sweep", chain = chain$pointer,
      n_tuning = length(chain$tuning$values),
      store = store_of(model_handle(mcmc$conf$model))
    ))
  })
  emit_call(cx, link$number, tuning$reg)
  tuning
}
