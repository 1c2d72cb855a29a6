# Each engine fits a workload with one chain for each seed, and returns
#
# setup   seconds from the model's code to a sampler that runs
# chains  for each seed, its `seconds`, its `draws`, and any seconds for a
#         `gradient`

timed <- function(expr) {
  gc()
  start <- Sys.time()
  value <- expr
  list(value = value, seconds = as.double(Sys.time() - start, units = "secs"))
}

# lithe and NIMBLE run the same script. It is built once for all seeds.
fit_nimble_script <- function(work, seeds, package, nuts = FALSE) {
  suppressMessages(library(package, character.only = TRUE))
  api <- asNamespace(package)
  built <- timed({
    eval(work$functions, globalenv())
    model <- api$nimbleModel(
      work$code,
      constants = work$constants, data = work$data, inits = work$inits
    )
    configure <- if (nuts) api$configureHMC else api$configureMCMC
    conf <- configure(model, monitors = work$monitors, print = FALSE)
    mcmc <- api$buildMCMC(conf)
    compiled <- api$compileNimble(model, mcmc)
    compiled$mcmc$run(1, progressBar = FALSE)
    compiled$mcmc
  })
  chains <- lapply(seeds, function(seed) {
    run <- timed(api$runMCMC(
      built$value,
      niter = work$niter, nburnin = work$burnin, inits = work$inits,
      setSeed = seed, progressBar = FALSE
    ))
    count <- if (nuts) built$value$samplerFunctions[[1L]]$numGradients else NA
    list(
      seconds = run$seconds, draws = run$value, gradient = run$seconds / count
    )
  })
  list(setup = built$seconds, chains = chains)
}

fit_jags <- function(work, seeds, modules = character()) {
  suppressMessages(loadNamespace("rjags"))
  for (module in modules) rjags::load.module(module, quiet = TRUE)
  chains <- lapply(seeds, function(seed) {
    text <- textConnection(c("model", deparse(work$code, width.cutoff = 500)))
    on.exit(close(text))
    built <- timed(rjags::jags.model(
      text, c(work$constants, work$data),
      c(work$inits, .RNG.name = "base::Mersenne-Twister", .RNG.seed = seed),
      n.adapt = 0, quiet = TRUE
    ))
    run <- timed(sample_jags(built$value, work))
    list(setup = built$seconds, seconds = run$seconds, draws = run$value)
  })
  list(setup = chains[[1L]]$setup, chains = chains)
}

sample_jags <- function(model, work) {
  if (rjags::adapt(model, 0)) {
    update(model, work$burnin, progress.bar = "none")
  } else {
    rjags::adapt(
      model, work$burnin,
      end.adaptation = TRUE, progress.bar = "none"
    )
  }
  as.matrix(rjags::coda.samples(
    model, work$monitors, work$niter - work$burnin,
    progress.bar = "none"
  ))
}

fit_stan <- function(work, seeds, metric) {
  built <- build_stan(work$stan_program)
  data <- tempfile(fileext = ".json")
  values <- work$stan_data
  if (is.null(values)) values <- c(work$constants, work$data)
  jsonlite::write_json(values, data, auto_unbox = TRUE, digits = NA)
  chains <- lapply(seeds, function(seed) {
    output <- tempfile(fileext = ".csv")
    system2(built$executable, stdout = FALSE, stderr = FALSE, c(
      "sample", "num_warmup=500",
      sprintf("num_samples=%d", c(work$stan_draws, 2000L)[[1L]]),
      "algorithm=hmc", paste0("metric=", metric),
      "data", paste0("file=", data), "output", paste0("file=", output),
      "random", paste0("seed=", seed)
    ))
    read_stan_chain(output, work$monitors)
  })
  list(setup = built$seconds, chains = chains)
}

# Built once for each version of the program, and tuned for this processor.
build_stan <- function(program) {
  cache <- file.path(
    tools::R_user_dir("lithe-bench", "cache"), tools::md5sum(program)
  )
  dir.create(cache, recursive = TRUE, showWarnings = FALSE)
  executable <- file.path(cache, tools::file_path_sans_ext(basename(program)))
  record <- paste0(executable, ".seconds")
  if (!file.exists(record)) {
    file.copy(program, cache)
    made <- timed(system2("make", stdout = FALSE, c(
      "-C", Sys.getenv("CMDSTAN"), "STANCFLAGS=--O1",
      "STAN_NO_RANGE_CHECKS=true", "STAN_FLAGS=_native",
      "CXXFLAGS_OPTIM=-march=native", executable
    )))
    if (made$value != 0L) stop("CmdStan could not build ", program)
    cat(made$seconds, "\n", file = record)
  }
  list(executable = executable, seconds = scan(record, quiet = TRUE))
}

# Stan's own timer leaves out its start-up.
read_stan_chain <- function(file, monitors) {
  timer <- function(label) {
    line <- grep(label, readLines(file), fixed = TRUE, value = TRUE)
    as.numeric(gsub("[^0-9.]", "", line))
  }
  draws <- as.matrix(read.csv(file, comment.char = "#"))
  gradient <- timer("(Sampling)") / sum(draws[, "n_leapfrog__"] + 1)
  draws <- draws[, sub("[.].*", "", colnames(draws)) %in% monitors]
  colnames(draws) <- sub("[.](.*)", "[\\1]", colnames(draws))
  list(seconds = timer("(Total)"), draws = draws, gradient = gradient)
}

list(
  lithe = function(...) fit_nimble_script(..., package = "lithe"),
  nuts = function(...) fit_nimble_script(..., package = "lithe", nuts = TRUE),
  nimble = function(...) fit_nimble_script(..., package = "nimble"),
  jags = fit_jags,
  jagsglm = function(...) fit_jags(..., modules = "glm"),
  stan = function(...) fit_stan(..., metric = "diag_e"),
  standense = function(...) fit_stan(..., metric = "dense_e")
)
