# The adjoints of calls to users' functions, by the operations that
# src/vm/run-call.c describes.

most_user_operands <- 32L

# What the adjoint `g` of a call adds to each operand's: a node, or NULL.
call_adjoints <- function(graph, node, g) {
  op <- graph$op[[node]]
  args <- graph$args[[node]]
  ranks <- graph$functions[[op]]$ranks
  kind <- sub(":.*", "", op)
  if (kind %in% c("call_random", "call_curve")) refuse_derivative(graph, node)
  own <- args[seq_along(ranks)]
  active <- which(graph$active[utils::head(own, -1L)])
  adjoints <- vector("list", length(args))
  if (length(active) == 0L && kind != "call_part") {
    return(adjoints)
  }
  flags <- sum(2^(active - 1L))
  add_call <- function(kind, operands, detail) {
    name <- sub("^[^:]*", kind, op)
    graph$functions[[name]] <- graph$functions[[op]]
    add_node(graph, name, c(own, operands), detail)
  }
  parts <- function(weights, keeper) {
    lapply(active, function(k) {
      detail <- flags + (k - 1) * 2^most_user_operands
      part <- add_call("call_part", c(weights, keeper), detail)
      graph$scalar[[part]] <- graph$scalar[[own[[k]]]]
      part
    })
  }
  if (kind == "call_part") {
    weights <- args[[length(own) + 1L]]
    curve <- add_call("call_curve", c(weights, g), graph$detail[[node]])
    adjoints[active] <- parts(weights, curve)
    adjoints[[length(own) + 1L]] <- curve
  } else if (ranks[[1L]] > 0L) {
    adjoints[active] <- parts(g, add_call("call_back", g, flags))
  } else {
    # The call that gives the value records it too, and so runs only once.
    graph$op[[node]] <- sub("^[^:]*", "call_taped", op)
    graph$functions[[graph$op[[node]]]] <- graph$functions[[op]]
    graph$detail[[node]] <- flags
    adjoints[active] <- lapply(parts(add_literal(graph, 1), node), function(x) {
      add_operation(graph, "chain", c(g, x))
    })
  }
  adjoints
}
