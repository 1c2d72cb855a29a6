# `mcmc$samplerFunctions`: a view of each sampler's tuning.

#' @export
length.lithe_samplers <- function(x) count_rows(chain_of(state_of(x))$samplers)

#' @export
`$.lithe_samplers` <- function(x, name) {
  as_choice(name, "contentsList")
  lapply(seq_len(length(x)), function(row) x[[row]])
}

#' @export
`[[.lithe_samplers` <- function(x, i) {
  mcmc <- state_of(x)
  chain <- chain_of(mcmc)
  row <- select_rows(mcmc$conf, ind = as_count(i))
  if (mcmc$conf$samplers$type[[row]] == "user") {
    return(guest_objects(mcmc$conf, row)[[1L]])
  }
  rows <- take_rows(chain$samplers, row)
  definition <- definition_of(mcmc$conf$model)
  width <- position_sizes(definition, rows, row_cells(definition, rows))
  control <- control_of(mcmc$conf, rows, 1L)
  start <- chain$tuning$start[[row]]
  tuning <- mcmc$tuning %||% chain$tuning$values
  setter <- function(option, part) {
    function(value) retune(mcmc, row, option, value, start + part)
  }
  scale <- list(scale = tuning[start + 1L], setScale = setter("scale", 1L))
  c(list(name = rows$name), switch(rows$type,
    RW = scale,
    RW_block = c(scale, list(
      propCov = matrix(tuning[start + 4L + seq_len(width^2)], width),
      setPropCov = setter("propCov", 4L + seq_len(2L * width^2))
    )),
    RW_dirichlet = list(scaleVec = tuning[start + 4L * seq_len(width) - 3L]),
    NUTS = show_nuts(tuning, start, width),
    barker = show_barker(tuning, start, width, control),
    slice = list(width = tuning[[start + 1L]])
  ))
}

# R ends `samplers[[i]]$scale <- 1` by assigning the changed object back.
#' @export
`[[<-.lithe_samplers` <- function(x, i, value) {
  if (!is.nf(value) || !identical(value, x[[i]])) {
    abort(
      "argument", "A sampler cannot be replaced. Tune a built-in one with ",
      "its methods, such as `setScale()`."
    )
  }
  x
}

# Changes a control option of one sampler, and the `places` in the present
# tuning that follow from it.
retune <- function(mcmc, row, option, value, places) {
  samplers <- chain_of(mcmc)$samplers
  conf <- copy_conf(mcmc$conf)
  conf$samplers <- samplers
  control <- control_of(conf, samplers, row)
  control[[option]] <- value
  conf$samplers$control[[row]] <- intern_control(conf, control)
  conf$samplers$is_default[[row]] <- FALSE
  found <- row_cells(definition_of(conf$model), conf$samplers)
  initial <- initial_tuning(conf, found)$values
  mcmc$conf <- conf
  if (!is.null(mcmc$tuning)) mcmc$tuning[places] <- initial[places]
  invisible()
}

#' @export
print.lithe_samplers <- function(x, ...) {
  samplers <- chain_of(state_of(x))$samplers
  conf <- copy_conf(state_of(x)$conf)
  conf$samplers <- samplers
  print_samplers(conf)
  invisible(x)
}
