# The programs and sweeps of a differentiable density, as src/r/density.c reads
# them. src/ad/density.h describes its private store.

# The density of the stochastic nodes that depend on the `cells`, on the free
# scale. Only nodes flagged as `live` count, and only the variables flagged as
# `changing` may differ between uses. `fused` is from `inline_declarations()`.
density_spec <- function(definition, fused, cells, live, changing,
                         hessian = FALSE) {
  targets <- sort(unique(definition$owner[cells]))
  below <- nodes_below(definition, cells, "stochastic", allowed = live)
  nodes <- union(targets, below)
  plan_density(
    definition, fused, nodes, cells, free_cells(definition, cells), changing,
    hessian,
    transformed = targets
  )
}

# The sum of the densities among `nodes`, as a function of the `free` ones among
# the `cells`. The `transformed` nodes are on the free scale.
plan_density <- function(definition, fused, nodes, cells, free, changing,
                         hessian, transformed = integer()) {
  layout <- density_layout(definition, if (hessian) 4L else 2L)
  of <- definition$declaration_of
  transforms <- by_declaration(definition, transformed, function(d) {
    transform_of(fused$declarations[[d]])
  })
  transformed <- transformed[lengths(transforms)[of[transformed]] > 0L]
  computed <- nodes[!definition$stochastic[nodes] & !fused$inlined[of[nodes]]]
  own <- function(nodes) written_variables(definition, nodes)
  active <- union(variable_at(definition, cells), own(computed))
  groups <- density_groups(
    definition, fused, transforms, transformed, computed,
    terms = nodes[definition$stochastic[nodes]], active
  )
  ids <- seq_len(layout$n_ids)
  is_active <- ids %in% c(active, layout$free_id + 1L)
  programs <- density_programs(
    definition, fused, groups, transforms, layout, is_active, hessian
  )
  is_changing <- c(changing, TRUE, TRUE) | is_active
  read <- unlist(lapply(programs$all, function(program) {
    vapply(program$refs, `[[`, 0L, "variable") + 1L
  }))
  inputs <- union(intersect(read, which(changing)), active)
  is_moved <- definition$owner[free] %in% transformed
  list(
    engine = definition$engine, programs = programs$all,
    sweeps = density_sweeps(programs$numbers),
    groups = lapply(groups, function(nodes) {
      list(nodes = nodes - 1L, is_ordered = identical(nodes, groups$ordered))
    }),
    changing = c(is_changing, rep(TRUE, 3L * layout$n_ids)),
    store_size = layout$store_size, width = layout$width, total = layout$total,
    n_levels = layout$n_levels, size = length(free), free = free,
    free_cells = free - 1L + is_moved * layout$store_size,
    threads = as_count(getNimbleOption("threads"), 1L, "threads"),
    variables = all_ranges(definition, layout),
    target_cells = cells - 1L, inputs = variable_ranges(definition, inputs),
    active = Map(
      c, variable_ranges(definition, active),
      variable_ranges(definition, own(transformed), layout$store_size)
    )
  )
}

# Two more variables, numbered from 0, hold the free cells and the total.
density_layout <- function(definition, n_levels) {
  store_size <- definition$n_cells + sum(lengths(definition$constants)) +
    store_padding
  total <- store_size + definition$n_stochastic_cells
  if (n_levels * (total + 2 * store_padding) > .Machine$integer.max) {
    abort("size", "The model has too many values to be differentiated.")
  }
  n <- length(definition$variables)
  list(
    store_size = store_size, total = total, width = total + 2L * store_padding,
    n_levels = n_levels, free_id = n, total_id = n + 1L, n_ids = n + 2L
  )
}

# A list by declaration: `make(d)` for those of the `nodes`, and otherwise NULL.
by_declaration <- function(definition, nodes, make) {
  counts <- tabulate(
    definition$declaration_of[nodes], length(definition$declarations)
  )
  lapply(seq_along(counts), function(d) if (counts[[d]] > 0L) make(d))
}

written_variables <- function(definition, nodes) {
  unique(as.integer(unlist(by_declaration(definition, nodes, function(d) {
    definition$declarations[[d]]$refs[[1L]]$variable + 1L
  }))))
}

variable_ranges <- function(definition, ids, shift = 0L) {
  sizes <- vapply(definition$variables[ids], `[[`, 0L, "size")
  list(first = definition$offsets[ids] + shift, count = unname(sizes))
}

# The cells of every variable of the private store, and of their adjoints.
all_ranges <- function(definition, layout) {
  own <- variable_ranges(definition, seq_along(definition$variables))
  first <- c(own$first, layout$store_size, layout$total)
  count <- c(own$count, definition$n_stochastic_cells, 1L)
  list(first = c(first, first + layout$width), count = rep(count, 2L))
}

# Nodes in the order of their evaluation. A transform whose bounds move must
# wait its turn among the deterministic nodes; the others go first, together.
density_groups <- function(definition, fused, transforms, transformed, computed,
                           terms, active) {
  waits <- unlist(Map(function(transform, declaration) {
    refs <- declaration$refs[unlist(lapply(transform$bounds, refs_in))]
    any((vapply(refs, `[[`, 0L, "variable") + 1L) %in% active)
  }, transforms, fused$declarations))
  is_late <- waits[definition$declaration_of[transformed]]
  list(
    early = transformed[!is_late],
    ordered = if (any(is_late)) {
      simulation_order(definition, c(transformed[is_late], computed))
    } else {
      calculation_order(definition, computed)
    },
    terms = sort(terms)
  )
}

# The program that writes each of the `trees` to the matching one of the
# `targets`, which are refs. It adds to the total, and stores to any other.
writing_program <- function(declaration, trees, targets, layout) {
  graph <- new_graph(logical(layout$n_ids), declaration)
  program <- emit_program(declaration, trees)
  values <- read_into_graph(graph, program)[program$outputs + 1L]
  sinks <- unlist(Map(function(value, ref) {
    op <- if (ref$variable == layout$total_id) "accumulate" else "store"
    add_node(graph, op, value, add_ref(graph, ref))
  }, values, targets))
  graph_program(graph, declaration$n, sinks)
}

total_ref <- function(layout) {
  list(name = "total", variable = layout$total_id, base = layout$total)
}

# The programs that `place` a declaration's nodes, and that `locate` them.
transform_programs <- function(declaration, transform, layout) {
  own <- declaration$refs[[1L]]
  free <- shift_ref(own, layout$store_size, layout$free_id - own$variable)
  declaration$refs <- c(declaration$refs, list(free))
  u <- call("load", length(declaration$refs))
  trees <- lapply(
    transform[c("value", "log_jacobian", "inverse")], instantiate,
    c(x = own_value, u = u, transform$bounds)
  )
  list(
    place = writing_program(
      declaration, trees[1:2], list(own, total_ref(layout)), layout
    ),
    locate = writing_program(declaration, trees[3L], list(free), layout)
  )
}

# Spares a logistic regression's gradient a second exponential.
sharing_odds <- function(tree) {
  if (!is_call_to(tree, "bernoulli_logit_density")) {
    return(tree)
  }
  odds <- call("rarer_odds", tree[[2L]], tree[[3L]])
  call("odds_density", tree[[2L]], tree[[3L]], odds)
}

# `all` the programs, and their `numbers` by role and then by declaration.
density_programs <- function(definition, fused, groups, transforms, layout,
                             is_active, hessian) {
  declarations <- fused$declarations
  placed <- c(groups$early, groups$ordered)
  forward <- by_declaration(definition, placed, function(d) {
    if (is.null(transforms[[d]])) {
      return(list(place = calculation_program(declarations[[d]])))
    }
    transform_programs(declarations[[d]], transforms[[d]], layout)
  })
  adjoints <- function(programs, level, keep = FALSE) {
    Map(function(program, declaration) {
      if (!is.null(program)) adjoint_program(program, level, declaration, keep)
    }, programs, declarations)
  }
  first <- list(
    cells = layout$width, ids = layout$n_ids, active = is_active,
    total = layout$total_id
  )
  densities <- by_declaration(definition, groups$terms, function(d) {
    tree <- sharing_odds(density_tree(declarations[[d]]))
    total <- list(total_ref(layout))
    writing_program(declarations[[d]], list(tree), total, layout)
  })
  roles <- lapply(c(place = "place", locate = "locate"), function(role) {
    lapply(forward, `[[`, role)
  })
  roles$terms <- adjoints(densities, first, keep = TRUE)
  roles$back <- adjoints(roles$place, first)
  if (hessian) {
    second <- list(
      cells = 2L * layout$width, ids = 2L * layout$n_ids,
      active = rep(is_active, 2L)
    )
    roles[paste0(c("place", "terms", "back"), "_again")] <-
      lapply(roles[c("place", "terms", "back")], adjoints, second)
  }
  all <- unlist(roles, recursive = FALSE, use.names = FALSE)
  is_there <- lengths(all) > 0L
  role <- factor(rep(names(roles), lengths(roles)), names(roles))
  list(all = all[is_there], numbers = split(cumsum(is_there) * is_there, role))
}

density_sweeps <- function(numbers) {
  # Groups are in the order of `density_groups()`, from 0.
  stages <- function(role, groups, backward = FALSE) {
    lapply(groups[!is.null(numbers[[role]])], function(group) {
      list(group = group, programs = numbers[[role]], backward = backward)
    })
  }
  list(
    locate = stages("locate", 0:1), place = stages("place", 0:1),
    terms = stages("terms", 2L), back = stages("back", 1:0, TRUE),
    curvature = c(
      stages("back_again", 0:1), stages("terms_again", 2L),
      stages("place_again", 1:0, TRUE)
    )
  )
}
