# Fits one workload with one engine and prints one line of JSON, or nothing if
# the engine cannot fit it.
# Usage: Rscript bench/run.R ENGINE WORKLOAD [SEED,SEED,... | none] [SCALE]

script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
here <- dirname(normalizePath(script))

read_workload <- function(name, scale) {
  set.seed(1) # The data are the same for every seed of a chain.
  file <- file.path(here, "workloads", paste0(name, ".R"))
  work <- source(file, local = list2env(list(scale = scale)))$value
  work$niter <- as.integer(Sys.getenv("NITER", work$niter))
  work$burnin <- work$niter %/% 5L
  work$stan_program <- file.path(here, "stan", paste0(name, ".stan"))
  work
}

# NA where there is no /proc.
peak_megabytes <- function() {
  status <- "/proc/self/status"
  lines <- if (file.exists(status)) readLines(status)
  as.numeric(gsub("\\D", "", grep("^VmHWM", lines, value = TRUE)))[1L] / 1024
}

score <- function(fit, engine, work) {
  draws <- simplify2array(lapply(fit$chains, `[[`, "draws"))
  each <- function(statistic) as.list(apply(draws, 2L, statistic))
  ess <- min(unlist(c(each(posterior::ess_bulk), each(posterior::ess_tail))))
  if (is.na(ess)) stop("a monitored parameter is constant or not finite")
  seconds <- vapply(fit$chains, `[[`, 0, "seconds")
  # Every chain of lithe's pays for the set-up; the peers' do not.
  charged <- sum(seconds + fit$setup * (engine %in% c("lithe", "nuts")))
  gradients <- lapply(fit$chains, `[[`, "gradient")
  # Stan's iterations are of another kind.
  iterations <- if (startsWith(engine, "stan")) NA else work$niter
  list(
    iter_us = 1e6 * mean(seconds) / iterations,
    gradient_us = 1e6 * mean(as.double(unlist(gradients))),
    min_ess = ess, ess_per_s = ess / charged,
    mean = each(mean), mcse_mean = each(posterior::mcse_mean),
    sd = each(sd), mcse_sd = each(posterior::mcse_sd)
  )
}

args <- c(engine = NA, workload = NA, seeds = "1", scale = "1")
given <- commandArgs(trailingOnly = TRUE)
args[seq_along(given)] <- given
engines <- source(file.path(here, "engines.R"), local = new.env())$value
engine <- match.arg(args[["engine"]], names(engines))
seeds <- as.integer(setdiff(strsplit(args[["seeds"]], ",")[[1L]], "none"))
scale <- as.numeric(args[["scale"]])

work <- read_workload(args[["workload"]], scale)
if (!any(startsWith(engine, as.character(work$skip)))) {
  fit <- engines[[engine]](work, seeds)
  result <- list(
    engine = engine, workload = args[["workload"]], scale = scale,
    setup_s = fit$setup, peak_mb = peak_megabytes()
  )
  if (length(seeds) > 0L) result <- c(result, score(fit, engine, work))
  writeLines(jsonlite::toJSON(
    result,
    auto_unbox = TRUE, digits = I(8), na = "null"
  ))
}
