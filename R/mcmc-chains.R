#' Run chains of an MCMC
#'
#' `runMCMC()` runs one or more chains, one after another. `nimbleMCMC()` first
#' builds the model and the default MCMC.
#'
#' @param mcmc An MCMC, from [buildMCMC()] or [compileNimble()].
#' @param niter,nburnin Whole numbers: the iterations in each chain, and how
#'   many of those to discard first.
#' @param thin,thin2 Whole numbers: record every so many iterations. In
#'   `runMCMC()` they default to the configuration's.
#' @param nchains A whole number of chains.
#' @param inits Initial values: a named list, a list of such lists with one for
#'   each chain, or a function that returns one. Values not given carry over
#'   from the model, and so from one chain to the next.
#' @param setSeed `TRUE` to seed chain `i` with `i`; or a number for each chain.
#' @param progressBar Logical: show the progress of runs over a second long.
#' @param samples,summary Logical: return the draws; return [samplesSummary()].
#' @param samplesAsCodaMCMC Logical: return draws as coda's `mcmc` or
#'   `mcmc.list`.
#' @param derivedQuantities,WAIC,perChainWAIC,mean,variance,logProb Derived
#'   quantities and WAIC are not in this release; any but the default is
#'   refused.
#' @param code,constants,data,dimensions,check,userEnv As in [nimbleModel()].
#' @param model A model to use in place of `code`, `constants` and `data`.
#' @param monitors Character vector of variables, as in [configureMCMC()].
#' @return A list of `samples`, `samples2` (if there is a second set of
#'   monitors) and `summary`, or the only one of them that was asked for. With
#'   several chains each is a list of `chain1`, `chain2` and so on, and the
#'   summary adds `all.chains`.
#' @examples
#' code <- nimbleCode({
#'   mu ~ dnorm(0, sd = 10)
#'   sigma ~ dunif(0, 10)
#'   for (i in 1:5) y[i] ~ dnorm(mu, sd = sigma)
#' })
#' fit <- nimbleMCMC(code,
#'   data = list(y = c(2, 5, 3, 4, 1)), nburnin = 1000, nchains = 2,
#'   summary = TRUE
#' )
#' fit$summary$all.chains
#' @export
runMCMC <- function(mcmc, niter = 10000, nburnin = 0, thin, thin2, nchains = 1,
                    inits, setSeed = FALSE,
                    progressBar = getNimbleOption("MCMCprogressBar"),
                    samples = TRUE, samplesAsCodaMCMC = FALSE, summary = FALSE,
                    derivedQuantities = FALSE, WAIC = FALSE,
                    perChainWAIC = FALSE) {
  if (!inherits(mcmc, "lithe_mcmc")) {
    abort("argument", "`mcmc` must be an MCMC, from `buildMCMC()`.")
  }
  refuse_unsupported(
    derivedQuantities = derivedQuantities, WAIC = WAIC,
    perChainWAIC = perChainWAIC
  )
  wanted <- c(
    samples = as_flag(samples), summary = as_flag(summary),
    coda = as_flag(samplesAsCodaMCMC)
  )
  if (!samples && !summary) {
    abort("argument", "One of `samples` and `summary` must be TRUE.")
  }
  state <- state_of(mcmc)
  nchains <- as_count(nchains)
  seeds <- chain_seeds(setSeed, nchains)
  inits_of <- chain_inits(if (!missing(inits)) inits, nchains)
  if (missing(thin)) thin <- state$conf$thin
  if (missing(thin2)) thin2 <- state$conf$thin2
  sets <- if (length(state$conf$monitors2) > 0L) 1:2 else 1L

  chains <- lapply(seq_len(nchains), function(chain) {
    if (getNimbleOption("verbose")) message("running chain ", chain, "...")
    if (!is.null(seeds)) set.seed(seeds[[chain]])
    set_inits(state$conf$model, inits_of(chain))
    run_mcmc(
      state, niter,
      nburnin = nburnin, thin = thin, thin2 = thin2, progressBar = progressBar,
      chain = chain
    )
    lapply(sets, function(set) as.matrix(recorded_samples(state, set)))
  })
  names(chains) <- paste0("chain", seq_len(nchains))
  shape_results(chains, wanted)
}

chain_seeds <- function(setSeed, nchains) {
  if (!is.numeric(setSeed)) {
    return(if (as_flag(setSeed)) seq_len(nchains))
  }
  if (length(setSeed) != nchains || anyNA(setSeed)) {
    abort("argument", "`setSeed` must be a logical, or a number per chain.")
  }
  setSeed
}

# A function that gives a chain's initial values.
chain_inits <- function(inits, nchains) {
  if (is.function(inits)) {
    return(function(chain) inits())
  }
  if (!is_list_of_lists(inits)) {
    return(function(chain) inits)
  }
  if (length(inits) != nchains) {
    abort(
      "argument", "`inits` has ", length(inits), " lists, but `nchains` is ",
      nchains, "."
    )
  }
  function(chain) inits[[chain]]
}

as_coda <- function(draws) coda::as.mcmc.list(lapply(draws, coda::mcmc))

# `chains` has a matrix for each chain and set of monitors.
shape_results <- function(chains, wanted) {
  by_set <- lapply(seq_along(chains[[1L]]), function(set) {
    lapply(chains, `[[`, set)
  })
  alone <- function(x) if (length(x) == 1L) x[[1L]] else x
  results <- list()
  if (wanted[["samples"]]) {
    results <- lapply(by_set, function(draws) {
      alone(if (wanted[["coda"]]) as_coda(draws) else draws)
    })
    names(results) <- c("samples", "samples2")[seq_along(results)]
  }
  if (wanted[["summary"]]) {
    if (length(chains) > 1L) {
      chains$all.chains <- lapply(by_set, function(x) do.call(rbind, x))
    }
    results$summary <- alone(lapply(chains, function(sets) {
      do.call(rbind, lapply(sets, samplesSummary))
    }))
  }
  alone(results)
}

#' @rdname runMCMC
#' @export
nimbleMCMC <- function(code, constants = list(), data = list(), inits,
                       dimensions = list(), model, monitors, thin = 1,
                       niter = 10000, nburnin = 0, nchains = 1, check = TRUE,
                       setSeed = FALSE,
                       progressBar = getNimbleOption("MCMCprogressBar"),
                       samples = TRUE, samplesAsCodaMCMC = FALSE,
                       summary = FALSE, mean = FALSE, variance = FALSE,
                       logProb = FALSE, WAIC = FALSE,
                       userEnv = parent.frame()) {
  refuse_unsupported(
    mean = mean, variance = variance, logProb = logProb, WAIC = WAIC
  )
  if (missing(monitors)) monitors <- NULL
  build <- function(model) {
    buildMCMC(model, monitors = monitors, thin = thin, print = FALSE)
  }
  fit_model(
    build, code, constants, data, inits, dimensions, model, nchains, check,
    setSeed, userEnv,
    niter = niter, nburnin = nburnin, progressBar = progressBar,
    samples = samples, samplesAsCodaMCMC = samplesAsCodaMCMC, summary = summary
  )
}

# `build` makes an MCMC from the model, and `...` go to `runMCMC()`.
fit_model <- function(build, code, constants, data, inits, dimensions, model,
                      nchains, check, setSeed, userEnv, ...) {
  if (missing(inits)) inits <- NULL
  nchains <- as_count(nchains)
  seeds <- chain_seeds(
    if (is_number(setSeed)) rep(setSeed, nchains) else setSeed, nchains
  )
  if (!missing(code) && is.model(code)) model <- code
  if (missing(model)) {
    if (missing(code)) abort("argument", "Give either `code` or `model`.")
    if (!is.null(seeds)) set.seed(seeds[[1L]])
    model <- nimbleModel(
      code, constants, data, chain_inits(inits, nchains)(1L), dimensions,
      check = check, userEnv = userEnv
    )
  } else if (!is.Cmodel(model)) {
    model <- model_handle(copy_model(model_state(model)))
  }
  runMCMC(
    build(model),
    nchains = nchains, inits = inits, setSeed = seeds %||% FALSE, ...
  )
}
