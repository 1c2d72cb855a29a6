# Words the faults that the engine finds when it links a model.

refuse_misfit <- function(definition, declaration, misfit) {
  problem <- if (declaration$stochastic) {
    describe_parameters(definition, declaration, misfit$instance)
  }
  refuse(
    declaration, "size", problem %||% describe_misfit(misfit), ".",
    instance = misfit$instance
  )
}

# NULL if the fault lies within one parameter.
describe_parameters <- function(definition, declaration, instance) {
  store <- new_store(definition)
  trees <- c(declaration$given, declaration$truncation)
  values <- lapply(c(own_value, trees), function(tree) {
    evaluate_tree(definition, store, declaration, tree, instance)
  })
  if (any(vapply(values, is.null, NA))) {
    return(NULL)
  }
  sizes <- vapply(values, function(x) describe_extents(extents_of(x)), "")
  paste0(
    "The sizes do not fit ", quoted(declaration$distribution), ": ",
    toString(paste(c("the left side", quoted(names(trees))), "is", sizes))
  )
}

describe_misfit <- function(misfit) {
  shapes <- apply(misfit$shapes, 2L, function(shape) {
    describe_extents(shape[if (shape[[1L]] > 1L) 2:3 else 2L])
  })
  if (misfit$op == "store") {
    return(paste0(
      "The left side is ", shapes[[1L]], ", but the right side gives ",
      shapes[[2L]]
    ))
  }
  paste0(
    "The sizes do not fit together in ", describe_operation(misfit$op), ": ",
    paste(shapes, collapse = "; ")
  )
}

describe_operation <- function(op) {
  symbols <- c(
    add = "+", sub = "-", mul = "*", div = "/", pow = "^", matmul = "%*%",
    muladd = "a * b + c", load = "[", select_rows = "[", select_cols = "["
  )
  if (op %in% names(symbols)) {
    return(quoted(symbols[[op]]))
  }
  if (op %in% names(model_functions)) quoted(op) else "the right side"
}

refuse_graph <- function(definition, failure) {
  names <- quoted(node_names(definition, failure[2:3]))
  if (failure[[1L]] == 1L) {
    through <- if (failure[[2L]] != failure[[3L]]) c(", through ", names[[2L]])
    refuse_node(
      definition, failure[[2L]], "cycle", names[[1L]], " depends on itself",
      paste(through, collapse = ""), "."
    )
  }
  abort(
    "duplicate", quoted(cell_names(definition, failure[[4L]])),
    " is declared twice.",
    where = vapply(failure[3:2], describe_node, "", definition = definition)
  )
}

# Constant indices into computed arrays can be checked only now that the engine
# knows the arrays' sizes.
check_selections <- function(definition) {
  store <- NULL
  for (declaration in definition$declarations) {
    for (selection in declaration$selections) {
      store <- store %||% new_store(definition)
      check <- function(x) evaluate_tree(definition, store, declaration, x)
      bad <- match(FALSE, check(selection$valid) %in% 1)
      if (!is.na(bad)) {
        refuse(
          declaration, "index", "An index in ", quoted(as_text(selection$code)),
          " is not a whole number from 1 to ",
          at_instance(check(selection$extent), bad), ".",
          instance = bad
        )
      }
    }
  }
}
