# The twin of a routine: the form in which it records itself on a tape. It has
# the same commands, but other links. src/r/twin.c reads it.

# Called from C. `twin` has the routine's `variant`, unless that is foreign.
twin_spec <- function(twin, spec) {
  if (is.null(twin$variant)) {
    ranks <- c(spec$results[2L, ], spec$parameters[2L, ])
    banks <- ifelse(ranks > 0L, "array", "real")
    guard <- guard_link(twin$name, banks, ncol(spec$results), "refuse")
    return(list(links = list(guard)))
  }
  variant <- twin$variant
  links <- vector("list", length(spec$links))
  for (command in Filter(function(x) x$op == "call", variant$commands)) {
    k <- command$operands[[1L]] + 1L
    banks <- variant$banks[command$operands[-(1:2)] + 1L]
    links[k] <- list(twin_link(spec$links[[k]], banks))
  }
  stores <- lapply(spec$links, function(x) x[["store"]] %||% x[["target"]])
  list(
    links = links, stores = unique(stores[lengths(stores) > 0L]),
    native = if (isTRUE(twin$is_native)) {
      native_bodies(c_body(variant, records = TRUE), records = TRUE)[[1L]]
    }
  )
}

# As GuardRole in src/routine/record.h, for numbers. An array's is one more.
guard_roles <- c(detach = 1L, refuse = 3L)

# The slots after the first `n_passed` take the `role`, unless they are whole.
guard_link <- function(name, banks, n_passed, role, reads_state = FALSE) {
  is_guarded <- seq_along(banks) > n_passed & banks != "whole"
  if (any(is_guarded) || role == "refuse") {
    list(
      kind = "guard", names = name, reads_state = reads_state,
      roles = is_guarded * (guard_roles[[role]] + (banks == "array"))
    )
  }
}

# NULL if the link can stay, as one that only moves numbers can. `banks` are
# those of its slots.
twin_link <- function(link, banks) {
  switch(link$kind,
    routine = ,
    dispatch = ,
    rows = NULL,
    helper = twin_helper(link$name, banks),
    scalar = list(kind = "scalar", names = link$name),
    map = twin_map(link$names, banks),
    dense = if (!link$name %in% c("t", "asRow", "asCol", "diag")) {
      list(kind = "dense", names = link$name)
    },
    cells = ,
    copy = guard_link(link$kind, banks, 2L, "detach"),
    r = twin_r_call(link, banks),
    nodes = twin_task(link, banks),
    output = guard_link("`getParam` or `getBound`", banks, 1L, "refuse", TRUE),
    guard_link("A sampler", banks, 1L, "refuse", TRUE)
  )
}

# The slots that are detached are sizes, indices and flags.
twin_helper <- function(name, banks) {
  is_in <- function(...) name %in% c(...)
  if (is_in("sum", "mean", "prod", "inprod", "extreme")) {
    list(kind = "summary", names = name)
  } else if (is_in("fill", "resize", "subset", "assign", "repeat")) {
    guard_link(name, banks, 2L, "detach")
  } else if (is_in("detach", "which", "flagged", "all_but", "quantify")) {
    guard_link(name, banks, 1L, "detach")
  } else if (!is_in(moving_helpers)) {
    is_sequence <- name == "colon" || startsWith(name, "seq_")
    guard_link(if (is_sequence) "A sequence" else name, banks, 1L, "refuse")
  }
}

moving_helpers <- c(
  "copy", "move", "overwrite", "unbox", "rerank", "concat", "set_diagonal",
  "symmetrise", "reverse"
)

twin_map <- function(names, banks) {
  if (startsWith(names[[1L]], "draw:")) {
    return(guard_link(operation_subject(names[[1L]]), banks, 1L, "refuse"))
  }
  list(kind = "map", names = names)
}

twin_r_call <- function(link, banks) {
  name <- link[["name"]] %||% ""
  n_results <- ncol(link$results)
  if (grepl("^(nim)?(print|cat|stop|paste0?)$", tolower(name))) {
    return(guard_link(name, banks, n_results, "detach"))
  }
  subject <- if (nzchar(name)) quoted(name) else "A call to R"
  if (is.null(link$slopes)) {
    return(guard_link(subject, banks, n_results, "refuse", TRUE))
  }
  utils::modifyList(guard_link(subject, banks, n_results, "detach", TRUE), list(
    kind = "nested", slopes = link$slopes,
    ranks = c(link$results[2L, ], link$parameters[2L, ])
  ))
}

twin_task <- function(link, banks) {
  task <- names(tasks)[tasks == link$task]
  if (task != "calculate") {
    return(guard_link(quoted(task), banks, 1L, "refuse", TRUE))
  }
  list(
    kind = "calculation", names = task, store = link$store,
    picks_by_number = banks[[2L]] == "real",
    differentiate = function(nodes, cells, hessian) {
      recorded_calculation(link$model, nodes, cells, hessian)
    }
  )
}

# What src/r/twin-calculation.c needs: the derivatives by the active cells that
# are `inputs`, and the cells that have `changed`, as C numbers them.
recorded_calculation <- function(state, nodes, cells, hessian) {
  definition <- definition_of(state)
  owned <- which(definition$owner %in% nodes)
  is_density <- definition$stochastic[definition$owner[owned]]
  inputs <- setdiff(cells, owned[!is_density])
  c(
    calculation_derivatives(state, nodes, inputs, hessian),
    list(inputs = inputs, changed = c_cells(ifelse(is_density, -owned, owned)))
  )
}
