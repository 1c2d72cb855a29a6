# Ready-made nimbleFunctions for users' algorithms. They are made when first
# used, since R loads this file before those that they need.

# The function that makes `definition` once, and then calls it.
made_once <- function(name, definition, ...) {
  cached(method_cache, name, definition)(...)
}

#' Building blocks for algorithms
#'
#' `decide()` accepts or rejects a Metropolis-Hastings proposal. The others are
#' generators, for setup code; `run()` on their result does the following.
#'
#' * `decideAndJump`: `run(modelLP1, modelLP0, propLP1, propLP0)` decides,
#'   copies the target and its dependants from the model to `mvSaved` or back,
#'   and returns the decision.
#' * `setAndCalculate`, `setAndCalculateOne`: `run(targetValues)` sets the nodes
#'   and calculates their dependants. `setAndCalculateDiff` returns the change.
#' * `calcNodes`, `simNodes`, `getLogProbNodes`: `calculate`, `simulate` or
#'   `getLogProb` on the nodes. Except in `simNodes`, their dependants count.
#' * `calcNodesMV`, `getLogProbNodesMV`: the same for each row of `mv`, giving a
#'   vector; `calcNodesMV`'s `run(saveLP = TRUE)` stores the log densities too.
#'   `simNodesMV`: `run(m)` fills `m` rows with draws.
#' * `calcAdaptationFactor`: `run(acceptanceRate)` gives the factor by which to
#'   multiply a random walk's scale, `getGamma1()` the weight of that step, and
#'   `reset()` starts again.
#' * `initializeModel`: draws the nodes that have no value, and calculates all.
#'
#' @param logMetropolisRatio A number. `NA` is a rejection.
#' @param model A model.
#' @param mvSaved,mv A [modelValues()] for it.
#' @param target,targetNode,targetNodes,nodes Character vectors of node names.
#'   `nodes` defaults to all.
#' @param paramDimension The number of elements that a sampler updates.
#' @param adaptFactorExponent The power at which adaptation dies away.
#' @param UNUSED,calcNodes,silent Accepted, with no effect.
#' @return `TRUE` or `FALSE` from `decide()`; an object from the others.
#' @examples
#' model <- nimbleModel(nimbleCode(x ~ dnorm(0, 1)))
#' setAndCalculateOne(model, "x")$run(0.5)
#' decide(0)
#' @export
decide <- function(logMetropolisRatio) {
  made_once("decide", decide_definition(), logMetropolisRatio)
}

# nolint start: object_usage_linter, object_name_linter. Run code is not R.
decide_definition <- function() {
  run <- function(logMetropolisRatio = double(0)) {
    returnType(logical(0))
    if (is.na(logMetropolisRatio)) return(FALSE)
    if (logMetropolisRatio > 0) return(TRUE)
    return(runif(1, 0, 1) < exp(logMetropolisRatio))
  }
  nimbleFunction(run = run, where = topenv())
}

#' @rdname decide
#' @export
decideAndJump <- function(model, mvSaved, target, UNUSED, calcNodes) {
  nodes <- if (missing(target)) calcNodes else model$getDependencies(target)
  made_once("decideAndJump", nimbleFunction(
    where = topenv(),
    setup = function(model, mvSaved, nodes) NULL,
    run = function(modelLP1 = double(0), modelLP0 = double(0),
                   propLP1 = double(0), propLP0 = double(0)) {
      returnType(logical(0))
      jump <- decide(modelLP1 - modelLP0 - propLP1 + propLP0)
      if (jump) {
        nimCopy(model, mvSaved, nodes, logProb = TRUE)
      } else {
        nimCopy(mvSaved, model, nodes, logProb = TRUE)
      }
      return(jump)
    }
  ), model, mvSaved, nodes)
}

setter_definition <- function(rank, task) {
  argument <- if (rank == 0) "targetValue" else "targetValues"
  body <- bquote({
    returnType(double(0))
    values(model, targets) <<- .(as.name(argument))
    return(.(as.name(task))(model, nodes))
  })
  types <- stats::setNames(list(call("double", rank)), argument)
  run <- as.function(c(types, body))
  nimbleFunction(where = topenv(), run = run, setup = function(model, targets) {
    nodes <- model$getDependencies(targets)
  })
}

#' @rdname decide
#' @export
setAndCalculate <- function(model, targetNodes) {
  made_once(
    "setAndCalculate", setter_definition(1, "calculate"), model, targetNodes
  )
}

#' @rdname decide
#' @export
setAndCalculateDiff <- function(model, targetNodes) {
  made_once(
    "setAndCalculateDiff", setter_definition(1, "calculateDiff"), model,
    targetNodes
  )
}

#' @rdname decide
#' @export
setAndCalculateOne <- function(model, targetNode) {
  made_once(
    "setAndCalculateOne", setter_definition(0, "calculate"), model, targetNode
  )
}

# An object whose `run` works on the nodes, or on all, in the graph's order.
on_nodes <- function(name, run, model, nodes, mv = NULL, below = FALSE) {
  nodes <- if (missing(nodes)) {
    model$getNodeNames()
  } else if (below) {
    model$getDependencies(nodes)
  } else {
    model$topologicallySortNodes(nodes)
  }
  made_once(
    name,
    nimbleFunction(function(model, nodes, mv) NULL, run, where = topenv()),
    model, nodes, mv
  )
}

#' @rdname decide
#' @export
calcNodes <- function(model, nodes) {
  on_nodes("calcNodes", function() {
    returnType(double(0))
    return(calculate(model, nodes))
  }, model, nodes, below = TRUE)
}

#' @rdname decide
#' @export
simNodes <- function(model, nodes) {
  on_nodes("simNodes", function() simulate(model, nodes), model, nodes)
}

#' @rdname decide
#' @export
getLogProbNodes <- function(model, nodes) {
  on_nodes("getLogProbNodes", function() {
    returnType(double(0))
    return(getLogProb(model, nodes))
  }, model, nodes, below = TRUE)
}

#' @rdname decide
#' @export
simNodesMV <- function(model, mv, nodes) {
  on_nodes("simNodesMV", function(m = integer(0)) {
    resize(mv, m)
    for (i in seq_len(m)) {
      simulate(model, nodes)
      nimCopy(model, mv, nodes, rowTo = i)
    }
  }, model, nodes, mv)
}

#' @rdname decide
#' @export
calcNodesMV <- function(model, mv, nodes) {
  on_nodes("calcNodesMV", function(saveLP = logical(0, default = TRUE)) {
    returnType(double(1))
    result <- numeric(getsize(mv))
    for (i in seq_along(result)) {
      nimCopy(mv, model, nodes, row = i)
      result[i] <- calculate(model, nodes)
      if (saveLP) nimCopy(model, mv, nodes, rowTo = i, logProb = TRUE)
    }
    return(result)
  }, model, nodes, mv, below = TRUE)
}

#' @rdname decide
#' @export
getLogProbNodesMV <- function(model, mv, nodes) {
  on_nodes("getLogProbNodesMV", function() {
    returnType(double(1))
    result <- numeric(getsize(mv))
    for (i in seq_along(result)) {
      nimCopy(mv, model, nodes, row = i, logProb = TRUE)
      result[i] <- getLogProb(model, nodes)
    }
    return(result)
  }, model, nodes, mv, below = TRUE)
}

#' @rdname decide
#' @export
calcAdaptationFactor <- function(paramDimension, adaptFactorExponent) {
  # The acceptance rate to aim for, by dimension.
  rates <- c(0.44, 0.35, 0.32, 0.25, 0.234)
  made_once("calcAdaptationFactor", nimbleFunction(
    where = topenv(),
    setup = function(optimalAR, adaptFactorExponent) {
      timesAdapted <- gamma1 <- 0
    },
    run = function(acceptanceRate = double(0)) {
      returnType(double(0))
      timesAdapted <<- timesAdapted + 1
      gamma1 <<- (timesAdapted + 3)^-adaptFactorExponent
      return(exp(10 * gamma1 * (acceptanceRate - optimalAR)))
    },
    methods = list(
      getGamma1 = function() {
        returnType(double(0))
        return(gamma1)
      },
      reset = function() {
        timesAdapted <<- 0
        gamma1 <<- 0
      }
    )
  ), rates[[min(as_count(paramDimension), 5L)]], adaptFactorExponent)
}

#' @rdname decide
#' @export
initializeModel <- function(model, silent = FALSE) {
  made_once("initializeModel", nimbleFunction(
    where = topenv(), setup = function(model) NULL,
    run = function() start_model(model)
  ), model)
}
# nolint end

start_model <- function(model) {
  state <- model_state(model)
  definition <- definition_of(state)
  needed <- flag_with_ancestors(definition, which(is_data(state)))
  initialize_model(state, needed, rep(TRUE, length(definition$variables)))
}
