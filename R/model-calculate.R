# As in src/model/plan.h.
tasks <- c(calculate = 0L, calculateDiff = 1L, getLogProb = 2L, simulate = 3L)

run_nodes <- function(state, nodes, task) {
  definition <- definition_of(state)
  if (task != "getLogProb") state$writes <- state$writes + 1
  result <- .Call(
    C_run_nodes, definition$engine, state$values, state$log_prob, nodes,
    tasks[[task]]
  )
  if (is.list(result)) {
    refuse_node(
      definition, result$node, "index", "A random index for ",
      quoted(node_names(definition, result$node)), " is ", result$value,
      ", but ", quoted(result$variable),
      " is indexed by whole numbers from 1 to ", result$extent, "."
    )
  }
  result
}

all_in_order <- function(definition) {
  # What `calculation_order()` gives, with less memory.
  cached(definition, "all_in_order", {
    order(replace(definition$computed_depth, definition$stochastic, NA))
  })
}

calculate_all <- function(state) {
  run_nodes(state, all_in_order(definition_of(state)), "calculate")
}

# The method that does `task` for some nodes, or for all.
density_method <- function(task) {
  force(task)
  function(.state, nodes) {
    definition <- definition_of(.state)
    nodes <- if (missing(nodes)) {
      all_in_order(definition)
    } else {
      ordered_nodes(definition, nodes)
    }
    run_nodes(.state, nodes, task)
  }
}

# Names run in the order given, and the nodes within one name in the graph's
# order, so that a whole variable may be a recursion.
ordered_nodes <- function(definition, nodes) {
  if (!is.character(nodes) || length(nodes) == 0L) {
    return(user_nodes(definition, nodes))
  }
  remembered_names(definition, nodes)$ordered
}

simulate_nodes <- function(.state, nodes, includeData = FALSE) {
  definition <- definition_of(.state)
  nodes <- if (missing(nodes)) {
    sort_items(definition, seq_len(definition$n_nodes))
  } else {
    ordered_nodes(definition, nodes)
  }
  if (!as_flag(includeData)) nodes <- nodes[!is_data(.state)[nodes]]
  run_nodes(.state, nodes, "simulate")
  invisible()
}

# The one stochastic node that `node` names.
one_stochastic_node <- function(definition, node) {
  found <- user_nodes(definition, node)
  if (length(found) != 1L || !definition$stochastic[[found]]) {
    abort("argument", quoted(toString(node)), " is not one stochastic node.")
  }
  found
}

# `make_tree(declaration)` at a node. Its program is kept under `label`.
evaluate_at_node <- function(state, node, label, make_tree) {
  definition <- definition_of(state)
  node <- one_stochastic_node(definition, node)
  key <- paste("program", definition$declaration_of[[node]], label)
  program <- cached(definition, key, {
    declaration <- declaration_at(definition, node)
    emit_program(declaration, list(make_tree(declaration)))
  })
  instance <- instance_of(definition, node)
  evaluate_program(definition, state$values, program, instance)
}

get_param <- function(.state, node, param, warn = TRUE) {
  label <- paste("parameter", as_string(param))
  evaluate_at_node(.state, node, label, function(x) parameter_tree(x, param))
}

parameter_tree <- function(declaration, param) {
  known <- c("value", parameter_names(entry_of(declaration)))
  name <- if (as_choice(param, known) == "value") "x" else param
  parameter_trees(declaration, list(as.name(name)))[[1L]] %||%
    abort(
      "argument", quoted(param), " does not follow from the parameters given."
    )
}

bound_tree <- function(declaration, bound) {
  bound_trees(declaration)[[as_choice(bound, c("lower", "upper"))]]
}

get_bound <- function(.state, node, bound) {
  evaluate_at_node(.state, node, as_string(bound), function(x) {
    bound_tree(x, bound)
  })
}

#' Calculate and simulate nodes
#'
#' Function forms of a model's methods: `calculate(model, nodes)` is
#' `model$calculate(nodes)`.
#'
#' * `calculate()` recomputes deterministic nodes and the log densities of
#'   stochastic ones, stores them, and returns the sum of the log densities.
#' * `calculateDiff()` does the same, and returns the change in that sum.
#' * `getLogProb()` returns the sum of the stored log densities.
#' * `simulate()` draws stochastic nodes, with R's generator, and recomputes
#'   deterministic ones. Anything but a model goes on to [stats::simulate()].
#' * `getParam()` gives a parameter of a node, in any parameterisation, and
#'   `getBound()` an end of its support.
#'
#' Names are run in the order given, and the nodes within one name in the order
#' of the graph.
#'
#' @param model A model.
#' @param nodes Character vector of names of nodes or variables; all by default.
#' @param ... For a model, `nodes` and then `includeData`, a logical that says
#'   whether to draw observed nodes too.
#' @param node A string that names one stochastic node.
#' @param param A string that names a parameter of its distribution.
#' @param bound `"lower"` or `"upper"`.
#' @param warn Accepted, with no effect.
#' @return A number, or the parameter's value. `simulate()` returns `NULL`.
#' @examples
#' model <- nimbleModel(nimbleCode(x ~ dgamma(2, scale = 4)))
#' simulate(model, "x")
#' calculate(model, "x")
#' getParam(model, "x", "rate")
#' @export
calculate <- function(model, nodes) {
  model_methods()$calculate(model_state(model), nodes)
}

#' @rdname calculate
#' @export
calculateDiff <- function(model, nodes) {
  model_methods()$calculateDiff(model_state(model), nodes)
}

#' @rdname calculate
#' @export
getLogProb <- function(model, nodes) {
  model_methods()$getLogProb(model_state(model), nodes)
}

#' @rdname calculate
#' @export
simulate <- function(model, ...) {
  if (missing(model)) {
    return(stats::simulate(...))
  }
  if (is.model(model)) {
    return(simulate_nodes(state_of(model), ...))
  }
  stats::simulate(model, ...)
}

# For when another package's `simulate` masks this one's.
#' @exportS3Method stats::simulate
simulate.modelBaseClass <- function(object, nsim, seed, ...) {
  leading <- c(if (!missing(nsim)) list(nsim), if (!missing(seed)) list(seed))
  do.call(simulate_nodes, c(state_of(object), leading, list(...)))
}

#' @rdname calculate
#' @export
getParam <- function(model, node, param, warn = TRUE) {
  get_param(model_state(model), node, param)
}

#' @rdname calculate
#' @export
getBound <- function(model, node, bound) {
  get_bound(model_state(model), node, bound)
}
