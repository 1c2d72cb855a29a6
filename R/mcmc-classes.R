# Sorts samplers into classes, whose members may update together.

# A categorical batch keeps a weight for each lane and category.
most_category_weights <- 2^18

# `order` are the rows to run, `found` is from `row_cells()`, and `fused` from
# `inline_declarations()`.
plan_classes <- function(mcmc, definition, fused, found, order, live,
                         tuning_start, programs) {
  conf <- mcmc$conf
  rows <- take_rows(conf$samplers, order)
  nodes <- definition$owner[rows$cell]
  traits <- c(
    conjugate_traits(definition, rows, nodes, live),
    list(
      declaration = definition$declaration_of[nodes], width = found$sizes[order],
      n_categories = count_categories(conf, rows, nodes)
    )
  )
  kind <- row_groups(rows[c("type", "control")])
  settings <- lapply(which(!duplicated(kind)), function(row) {
    control <- complete_control(rows$type[[row]], conf$controls[[rows$control[[row]]]])
    control[!names(control) %in% tuning_options]
  })
  keys <- vapply(settings, deparse1, "", control = "exact")
  traits$settings <- match(keys, keys)[kind]
  class <- row_groups(traits)
  if (conf$order_is_stated) class <- cumsum(diff(c(0L, class)) != 0L)

  first_cell <- cumsum(found$sizes) - found$sizes + 1L
  lapply(unname(split(seq_along(nodes), class)), function(places) {
    trait <- lapply(traits, `[[`, places[[1L]])
    members <- order[places]
    cells <- found$cells[sequence(found$sizes[members], first_cell[members])]
    c(
      describe_class(trait, settings[[trait$settings]], fused, programs),
      list(
        samplers = members - 1L, cells = cells - 1L, tuning = tuning_start[members],
        max_lanes = if (mcmc$batches) {
          max(1, min(length(members), most_category_weights %/% trait$n_categories))
        } else {
          1L
        }
      )
    )
  })
}

describe_class <- function(trait, settings, fused, programs) {
  declaration <- fused$declarations[[trait$declaration]]
  class <- list(
    type = trait$type, width = trait$width, own = 0L,
    settings = c(
      settings, trait[c("probe", "power", "n_categories")],
      discrete = entry_of(declaration)$discrete
    )
  )
  if (isTRUE(settings$reflective)) {
    class$own <- add_program(
      programs, paste("bounds", trait$declaration),
      emit_program(declaration, bound_trees(declaration))
    )
  }
  if (trait$type %in% names(requirements)) {
    class$own <- add_program(
      programs, paste("prior", trait$declaration, trait$power),
      prior_program(declaration, trait$power)
    )
    class$terms <- cached(programs, trait$type, {
      vapply(seq_along(fused$declarations), function(d) {
        add_program(programs, paste(trait$type, d), if (fused$is_live[[d]]) {
          statistics_program(fused$declarations[[d]], trait$type)
        })
      }, 0L)
    })
  }
  class
}

# The `type` that C knows for each row, with the `probe` and `power` of conjugate
# ones. Proofs are made afresh, since the live dependants may have changed.
conjugate_traits <- function(definition, rows, nodes, live) {
  n <- length(nodes)
  traits <- list(type = rows$type, probe = integer(n), power = numeric(n))
  claimed <- which(rows$type == "conjugate")
  proofs <- prove_conjugacy(definition, nodes[claimed], live)
  if (anyNA(proofs$family)) {
    node <- nodes[claimed][is.na(proofs$family)][[1L]]
    refuse_node(
      definition, node, "sampler", quoted(node_names(definition, node)),
      " is not conjugate to all that is observed or sampled below it. Give it ",
      "another sampler with `replaceSamplers()`."
    )
  }
  traits$type[claimed] <- proofs$family
  traits$probe[claimed] <- proofs$probe
  traits$power[claimed] <- proofs$power
  traits
}

# 1 for rows of other types.
count_categories <- function(conf, rows, nodes) {
  definition <- definition_of(conf$model)
  counts <- rep(1L, length(nodes))
  places <- which(rows$type == "categorical")
  kind <- row_groups(list(rows$control[places], definition$declaration_of[nodes[places]]))
  counts[places] <- by_group(places, kind, places, function(places, kind) {
    length <- conf$controls[[rows$control[[places[[1L]]]]]]$length %||% "prob"
    declaration <- declaration_at(definition, nodes[[places[[1L]]]])
    if (is.character(length)) {
      name <- as_choice(length, names(declaration$given))
      tree <- call("length", declaration$given[[name]])
      sizes <- evaluate_tree(definition, conf$model$values, declaration, tree)
      as.integer(sizes[instance_of(definition, nodes[places])])
    } else {
      as_count(length)
    }
  })
  counts
}
