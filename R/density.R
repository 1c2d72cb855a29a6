#' A model's log density, with its derivatives
#'
#' The log density of some continuous nodes given all the others, on a scale
#' where every coordinate is free, so that [stats::optim()] and
#' [stats::nlminb()] can use it as it is. It has the terms that depend on the
#' nodes, and the Jacobian of the change of scale. Its derivatives are exact.
#'
#' The functions never change the model, and see any later change to its data or
#' other nodes. `vignette("derivatives", package = "lithe")` gives the scales.
#'
#' @param model A model.
#' @param nodes Character: stochastic nodes, or some of their elements. The
#'   default is all that are continuous and not observed.
#' @return A list:
#'   * `par`: the nodes' present values on the free scale, named.
#'   * `fn(x)`, `gr(x)`, `he(x)`: the log density, its gradient and its Hessian.
#'     `fn()` is `-Inf` where the density is undefined.
#'   * `values(x)`: the nodes' values at `x`, on their own scale.
#' @examples
#' model <- nimbleModel(nimbleCode({
#'   mu ~ dnorm(0, sd = 10)
#'   sigma ~ dexp(1)
#'   for (i in 1:4) y[i] ~ dnorm(mu, sd = sigma)
#' }), data = list(y = c(1.2, 0.4, 2.2, 1.7)), inits = list(mu = 0, sigma = 1))
#' density <- logDensity(model)
#' fit <- optim(density$par, density$fn, density$gr,
#'   method = "BFGS", control = list(fnscale = -1)
#' )
#' density$values(fit$par)
#' solve(-density$he(fit$par))
#' @export
logDensity <- function(model, nodes) {
  model <- model_state(model)
  definition <- definition_of(model)
  cells <- if (missing(nodes)) {
    continuous_cells(model)
  } else {
    unique(parse_names(definition, nodes)$cells)
  }
  if (length(cells) == 0L || any(cells < 0L)) {
    abort("argument", "There must be continuous nodes to take a density of.")
  }
  names <- cell_names(definition, free_cells(definition, cells))
  density <- new_state(model = model, cells = cells)
  c(
    list(par = stats::setNames(started_density(density)$position, names)),
    density_functions(density, names)
  )
}

density_functions <- function(density, names) {
  force(density)
  at <- function(x, hessian = FALSE) {
    pointer <- started_density(density, hessian)$pointer
    .Call(C_density_at, pointer, as_position(x, length(names)), hessian)
  }
  list(
    fn = function(x) {
      value <- at(x)[[1L]]
      if (is.na(value)) -Inf else value
    },
    gr = function(x) stats::setNames(at(x)[[2L]], names),
    he = function(x) {
      hessian <- at(x, hessian = TRUE)[[3L]]
      structure((hessian + t(hessian)) / 2, dimnames = list(names, names))
    },
    values = function(x) {
      pointer <- started_density(density)$pointer
      stats::setNames(
        .Call(C_density_values, pointer, as_position(x, length(names))),
        cell_names(definition_of(density$model), density$cells)
      )
    }
  )
}

as_position <- function(x, size) {
  if (!is.numeric(x) || length(x) != size) {
    abort("argument", "`x` must be ", size, " numbers, as `par` is.")
  }
  as.double(x)
}

# The unobserved cells of continuous stochastic nodes.
continuous_cells <- function(model) {
  definition <- definition_of(model)
  is_continuous <- vapply(definition$declarations, function(declaration) {
    declaration$stochastic && !entry_of(declaration)$discrete
  }, NA)
  nodes <- unobserved_nodes(model)
  nodes <- nodes[is_continuous[definition$declaration_of[nodes]]]
  cells <- node_cells(definition, sort(nodes))
  cells[!model$observed[cells]]
}

# The `pointer` to C's density, in step with the model, and the model's
# `position`. One that gives Hessians is made only when they are asked for.
started_density <- function(density, hessian = FALSE) {
  model <- density$model
  cache <- cache_of(density)
  kind <- if (hessian) "second" else "first"
  cached_by(cache, kind, model$writes, {
    definition <- with_fixed_indices(model, density$cells)
    pointer <- cached_by(cache, paste(kind, "pointer"), definition, {
      live <- rep(TRUE, definition$n_nodes)
      .Call(C_density_new, density_spec(
        definition, inline_declarations(definition, live, TRUE), density$cells,
        live, logical(length(definition$variables)), hessian
      ))
    })
    position <- .Call(C_density_start, pointer, computed_values(model))
    list(pointer = pointer, position = position)
  })
}

# A copy of the model's store, with its deterministic nodes up to date.
computed_values <- function(model) {
  definition <- definition_of(model)
  copy <- copy_model(model)
  nodes <- all_in_order(definition)
  run_nodes(copy, nodes[!definition$stochastic[nodes]], "calculate")
  copy$values
}

# Refuses to start from the model's values unless the density of `spec` has a
# finite gradient there.
check_gradient <- function(model, spec, definition) {
  pointer <- .Call(C_density_new, spec)
  position <- .Call(C_density_start, pointer, model$values)
  refuse_first <- function(numbers, ...) {
    cell <- spec$free[match(FALSE, is.finite(numbers))]
    if (!is.na(cell)) {
      refuse_node(
        definition, definition$owner[[cell]], "derivative",
        quoted(cell_names(definition, cell)), " starts at ",
        model$values[[cell]], ...
      )
    }
  }
  refuse_first(position, ", which is not strictly inside its support.")
  found <- .Call(C_density_at, pointer, position, FALSE)
  refuse_first(found[[2L]], ", where its gradient is not finite.")
  refuse_first(found[[1L]], ", where the density is not finite.")
}

most_derivative_plans <- 32L

# The `value`, `gradient` and `hessian` of `calculate(nodes)` with respect to
# the `cells`, at the model's present values.
calculation_derivatives <- function(state, nodes, cells, hessian = FALSE) {
  definition <- definition_of(state)
  free <- unique(cells)
  # What the calculation overwrites has no effect on it.
  computed <- nodes[!definition$stochastic[nodes]]
  free <- free[!definition$owner[free] %in% computed]
  plans <- cached(definition, "derivative_plans", utils::hashtab())
  key <- list(nodes, free, hessian)
  if (is.null(plans[[key]])) {
    if (length(plans) >= most_derivative_plans) utils::clrhash(plans)
    plain <- list(
      declarations = definition$declarations,
      inlined = logical(length(definition$declarations))
    )
    plans[[key]] <- .Call(C_density_new, plan_density(
      definition, plain, unique(nodes), free, free,
      logical(length(definition$variables)), hessian
    ))
  }
  position <- .Call(C_density_start, plans[[key]], state$values)
  found <- .Call(C_density_at, plans[[key]], position, hessian)
  place <- match(cells, free, length(free) + 1L)
  list(
    value = found[[1L]], gradient = c(found[[2L]], 0)[place],
    hessian = if (hessian) {
      padded <- rbind(cbind(found[[3L]], numeric(length(free))), 0)
      padded[place, place, drop = FALSE]
    }
  )
}
