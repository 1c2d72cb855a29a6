# Compiled nimbleFunctions beside NIMBLE's, and the evaluator beside
# byte-compiled R. Each engine runs each program in a new process.
# Usage: Rscript bench/functions.R [ENGINE,...] [PROGRAM,...]

script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
here <- dirname(normalizePath(script))
args <- c(engines = "lithe,evaluator,r,nimble", programs = "all", child = "")
given <- commandArgs(trailingOnly = TRUE)
args[seq_along(given)] <- given

seconds <- function(expr) {
  start <- Sys.time()
  force(expr)
  as.double(Sys.time() - start, units = "secs")
}

# Prints the seconds to compile, the least of several runs' seconds, and the
# result.
measure_here <- function(engine, name) {
  library(if (engine == "nimble") "nimble" else "lithe", character.only = TRUE)
  nimble_options <- get("nimbleOptions")
  nimble_options(verbose = FALSE, native = engine == "lithe")
  set.seed(1)
  program <- source(file.path(here, "functions", paste0(name, ".R")))$value
  if (engine == "r" && is.null(program$interpreted)) {
    return(invisible())
  }
  run <- program$interpreted
  compile <- NA
  if (engine != "r") {
    compile <- seconds(compiled <- program$compile())
    run <- function() program$run(compiled)
  }
  set.seed(2)
  result <- c(run(), NA)[[1L]]
  best <- min(replicate(15L, seconds(run())))
  cat("measured", compile, best, format(result, digits = 12L), "\n")
}

measure <- function(engine, name) {
  output <- system2(
    file.path(R.home("bin"), "Rscript"),
    c(shQuote(script), engine, name, "yes"),
    env = "OPENBLAS_NUM_THREADS=1", stdout = TRUE, stderr = FALSE
  )
  if (!is.null(attr(output, "status"))) stop(engine, " failed on ", name)
  line <- grep("^measured", output, value = TRUE)
  figures <- c(scan(text = sub("measured", "", line), quiet = TRUE), rep(NA, 3))
  data.frame(
    program = name, engine, compile_s = figures[[1L]],
    run_ms = 1000 * figures[[2L]], result = figures[[3L]]
  )
}

show_ratios <- function(rows, ours, theirs, column) {
  of <- function(engine) rows[rows$engine == engine, column]
  if (!all(c(ours, theirs) %in% rows$engine)) {
    return(invisible())
  }
  ratios <- stats::setNames(of(theirs) / of(ours), unique(rows$program))
  ratios <- ratios[!is.na(ratios)]
  cat(sprintf("\n%s: %s over %s\n", column, theirs, ours))
  print(signif(c(ratios, geometric_mean = exp(mean(log(ratios)))), 3L))
}

compare <- function(engines, programs) {
  if (identical(programs, "all")) {
    programs <- sub("[.]R$", "", list.files(file.path(here, "functions")))
  }
  plan <- expand.grid(engines, programs, stringsAsFactors = FALSE)
  rows <- do.call(rbind, Map(measure, plan[[1L]], plan[[2L]]))
  print(rows[!is.na(rows$run_ms), ], digits = 4L, row.names = FALSE)
  show_ratios(rows, "lithe", "nimble", "compile_s")
  show_ratios(rows, "lithe", "nimble", "run_ms")
  show_ratios(rows, "evaluator", "r", "run_ms")
  agree <- tapply(rows$result, rows$program, function(x) {
    x <- x[!is.na(x)]
    all(abs(x - x[1L]) <= 1e-8 * abs(x[1L]))
  })
  if (!all(agree)) stop("the engines disagree on ", names(agree)[!agree][[1L]])
}

if (nzchar(args[["child"]])) {
  measure_here(args[["engines"]], args[["programs"]])
} else {
  do.call(compare, unname(strsplit(args[1:2], ",")))
}
