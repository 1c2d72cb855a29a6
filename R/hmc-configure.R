#' Hamiltonian Monte Carlo
#'
#' `configureHMC()` gives one [NUTS] sampler to all the continuous nodes that
#' have data below them, and default samplers to discrete and predictive nodes.
#' `buildHMC()` also builds the MCMC, and `nimbleHMC()` also builds the model
#' and runs chains. `addHMC()` adds NUTS to a configuration. The names and
#' arguments are those of the nimbleHMC package.
#'
#' @param model A model. `buildHMC()` also takes a configuration, which it
#'   builds as it is. In `nimbleHMC()` it replaces `code`, `constants` and
#'   `data`.
#' @param nodes Character vector of the nodes to sample; all, if it is empty.
#' @param type `"NUTS"`. `"NUTS_classic"` is accepted, and gives the same
#'   sampler.
#' @param control Named list of the options in [NUTS].
#' @param print Logical: print the configuration, or the added sampler.
#' @param ... Arguments to [configureMCMC()]; in `addHMC()`, more options.
#' @param conf A configuration, which is changed in place.
#' @param target Character vector of continuous nodes.
#' @param replace Logical: remove the samplers that `target` already has.
#' @inheritParams runMCMC
#' @return `configureHMC()` and `addHMC()` return the configuration, invisibly;
#'   `buildHMC()` an MCMC; and `nimbleHMC()` what [runMCMC()] does.
#' @examples
#' model <- nimbleModel(nimbleCode({
#'   mu ~ dnorm(0, sd = 10)
#'   sigma ~ dunif(0, 10)
#'   for (i in 1:5) y[i] ~ dnorm(mu, sd = sigma)
#' }), data = list(y = c(2, 5, 3, 4, 1)), inits = list(mu = 0, sigma = 1))
#' mcmc <- buildHMC(model, control = list(delta = 0.9))
#' runMCMC(mcmc, niter = 2000, nburnin = 500, samples = FALSE, summary = TRUE)
#' mcmc$samplerFunctions[[1]]$treeDepths
#' @export
buildHMC <- function(model, nodes = character(), type = "NUTS",
                     control = list(), print = TRUE, ...) {
  if (!inherits(model, "MCMCconf")) {
    model <- configureHMC(model, nodes, type, control, print, ...)
  }
  buildMCMC(model)
}

#' @rdname buildHMC
#' @export
configureHMC <- function(model, nodes = character(), type = "NUTS",
                         control = list(), print = TRUE, ...) {
  type <- as_hmc_type(type)
  handle <- configureMCMC(
    model, nodes = NULL, control = control, print = FALSE, ...
  )
  conf <- state_of(handle)
  definition <- definition_of(conf$model)
  conf$covers_all <- length(nodes) == 0L
  nodes <- needing_samplers(conf$model, if (conf$covers_all) {
    stochastic_nodes(definition)
  } else {
    user_nodes(definition, nodes)
  })
  is_discrete <- vapply(definition$declarations, function(declaration) {
    declaration$stochastic && entry_of(declaration)$discrete
  }, NA)
  moves <- !is_discrete[definition$declaration_of[nodes]]
  if (conf$covers_all) moves <- moves & !is_predictive(conf$model)[nodes]
  conf$samplers <- join_rows(
    joint_row(conf$model, nodes[moves], type),
    default_rows(conf$model, nodes[!moves], conf$choices)
  )
  if (as_flag(print)) print_conf(conf)
  invisible(handle)
}

as_hmc_type <- function(type) {
  as_choice(type, c("NUTS", "NUTS_classic"))
  "NUTS"
}

# One sampler for the unobserved cells of `nodes`, or none if there are none.
joint_row <- function(model, nodes, type, control = 1L) {
  definition <- definition_of(model)
  nodes <- sort(nodes)
  cells <- node_cells(definition, nodes)
  cells <- cells[!model$observed[cells]]
  if (length(cells) == 0L) {
    return(sampler_rows())
  }
  sampler_rows(
    type, cells[[1L]], control,
    cells = list(cells), target = list(brief_names(definition, cells))
  )
}

# Whole variables go by their own names, since there may be a million cells.
brief_names <- function(definition, cells) {
  names <- lapply(split(cells, variable_at(definition, cells)), function(own) {
    variable <- definition$variables[[variable_at(definition, own[[1L]])]]
    is_whole <- length(own) == prod(variable$dim)
    if (is_whole) variable$name else cell_names(definition, own)
  })
  unlist(names, use.names = FALSE)
}

#' @rdname buildHMC
#' @export
addHMC <- function(conf, target = character(), type = "NUTS", control = list(),
                   replace = FALSE, print = TRUE, ...) {
  state <- conf_state(conf)
  type <- as_hmc_type(type)
  if (length(target) == 0L) {
    return(invisible(conf))
  }
  definition <- definition_of(state$model)
  cells <- target_cells(state$model, target_names(state$model, target))
  nodes <- unique(definition$owner[cells[!state$model$observed[cells]]])
  for (alike in split(nodes, definition$declaration_of[nodes])) {
    check_sampler_fits(state$model, type, control, alike)
  }
  add <- if (as_flag(replace)) replace_samplers else add_sampler
  add(
    state, target,
    type = type, control = c(control, list(...)), print = as_flag(print)
  )
  invisible(conf)
}

#' @rdname buildHMC
#' @export
nimbleHMC <- function(code, constants = list(), data = list(), inits,
                      dimensions = list(), model, type = "NUTS", monitors,
                      thin = 1, niter = 10000, nburnin = 0, nchains = 1,
                      check = TRUE, setSeed = FALSE,
                      progressBar = getNimbleOption("MCMCprogressBar"),
                      samples = TRUE, samplesAsCodaMCMC = FALSE,
                      summary = FALSE, WAIC = FALSE, userEnv = parent.frame()) {
  refuse_unsupported(WAIC = WAIC)
  if (missing(monitors)) monitors <- NULL
  build <- function(model) {
    buildHMC(
      model,
      type = type, monitors = monitors, thin = thin, print = FALSE
    )
  }
  fit_model(
    build, code, constants, data, inits, dimensions, model, nchains, check,
    setSeed, userEnv,
    niter = niter, nburnin = nburnin, progressBar = progressBar,
    samples = samples, samplesAsCodaMCMC = samplesAsCodaMCMC, summary = summary
  )
}
