# What a chain needs for its samplers that follow the gradient.

follows_gradient <- function(types) {
  types %in% names(Filter(function(x) !is.null(x$gradient), sampler_types))
}

# The number of coordinates that each row moves. `found` is from `row_cells()`.
position_sizes <- function(definition, rows, found) {
  sizes <- found$sizes
  before <- cumsum(sizes) - sizes
  for (row in which(follows_gradient(rows$type))) {
    cells <- found$cells[before[[row]] + seq_len(sizes[[row]])]
    sizes[[row]] <- length(free_cells(definition, cells))
  }
  sizes
}

add_density <- function(class, definition, fused, roles) {
  if (!follows_gradient(class$type)) {
    return(class)
  }
  class$density <- density_spec(
    definition, fused, class$cells + 1L, roles$live, roles$changing
  )
  settings <- sampler_types[[class$type]]$settings
  class$settings <- c(
    class$settings, settings(class$settings, class$density$size)
  )
  class
}

densities_of <- function(classes, definition) {
  classes <- Filter(function(class) follows_gradient(class$type), classes)
  lapply(classes, function(class) {
    list(
      type = class$type, row = class$samplers + 1L, start = class$tuning,
      spec = class$density, definition = definition
    )
  })
}

check_gradients <- function(model, chain) {
  for (density in chain$densities) {
    check_gradient(model, density$spec, density$definition)
  }
}

as_fraction <- function(x, name) {
  if (!is_number(x) || x <= 0 || x >= 1) {
    abort("argument", quoted(name), " must be a number between 0 and 1.")
  }
  as.double(x)
}

# Applies `check(value, name = )` to the named options.
check_options <- function(control, names, check, ...) {
  for (name in names) {
    control[[name]] <- check(control[[name]], name = name, ...)
  }
  control
}

# The variances or masses that a user gave, one for each coordinate.
as_diagonal <- function(x, size, name) {
  fits <- is.numeric(x) && length(x) %in% c(1L, size)
  if (!fits || !all(is.finite(x) & x > 0)) {
    abort(
      "sampler", quoted(name), " must have a positive number for each of the ",
      size, " unconstrained coordinates, or one for all."
    )
  }
  rep_len(as.double(x), size)
}
