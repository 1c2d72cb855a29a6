# Sorts samplers into classes, whose members may update together.

# A categorical batch keeps a weight for each lane and category.
most_category_weights <- 2^18

# `order` are the rows to run, `proofs` are theirs from `prove_rows()`, `found`
# is from `row_cells()`, and `fused` from `inline_declarations()`.
plan_classes <- function(conf, order, proofs, found, fused, tuning_start,
                         programs, batches) {
  definition <- definition_of(conf$model)
  rows <- take_rows(conf$samplers, order)
  nodes <- definition$owner[rows$cell]
  traits <- c(proofs, list(
    declaration = definition$declaration_of[nodes], width = found$sizes[order],
    n_categories = count_categories(conf, rows, nodes),
    alone = order * follows_gradient(rows$type)
  ))
  kind <- row_groups(rows[c("type", "control")])
  settings <- lapply(which(!duplicated(kind)), function(row) {
    control <- complete_control(rows$type[[row]], control_of(conf, rows, row))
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
    most <- if (batches) most_category_weights %/% trait$n_categories else 1
    c(
      describe_class(trait, settings[[trait$settings]], fused, programs),
      list(
        samplers = members - 1L, cells = cells - 1L,
        tuning = tuning_start[members],
        max_lanes = max(1, min(length(members), most))
      )
    )
  })
}

describe_class <- function(trait, settings, fused, programs) {
  declaration <- fused$declarations[[trait$declaration]]
  class <- list(
    type = trait$type, width = trait$width, own = 0L, family = 0L,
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
    class$family <- add_family(programs, trait$type, fused)
  }
  class
}

# The family's position in `programs$terms`, which holds the number of each
# declaration's statistics program.
add_family <- function(programs, family, fused) {
  if (is.null(programs$terms[[family]])) {
    numbers <- vapply(seq_along(fused$declarations), function(d) {
      add_program(programs, paste(family, d), if (fused$is_live[[d]]) {
        statistics_program(fused$declarations[[d]], family)
      })
    }, 0L)
    programs$terms <- c(programs$terms, stats::setNames(list(numbers), family))
  }
  match(family, names(programs$terms))
}

# The `type` that C knows for each row, with the `probe` and `power` of
# conjugate ones; NA for one that is not conjugate to its `live` dependants.
prove_rows <- function(definition, rows, live) {
  n <- count_rows(rows)
  claimed <- which(rows$type == "conjugate")
  nodes <- definition$owner[rows$cell[claimed]]
  proofs <- prove_conjugacy(definition, nodes, live)
  list(
    type = replace(rows$type, claimed, proofs$family),
    probe = replace(integer(n), claimed, proofs$probe),
    power = replace(numeric(n), claimed, proofs$power)
  )
}

# A sampler on a predictive node makes it a dependant that its parents' proofs
# left out. The `failed` rows then get the default that needs no conjugacy.
fall_back <- function(conf, failed) {
  definition <- definition_of(conf$model)
  rows <- conf$samplers
  nodes <- definition$owner[rows$cell[failed]]
  chosen <- nodes[!rows$is_default[failed]]
  if (length(chosen) > 0L) {
    refuse_node(
      definition, chosen[[1L]], "sampler", list_nodes(definition, chosen[[1L]]),
      " is not conjugate to all that is observed or sampled below it. Give it ",
      "another sampler with `replaceSamplers()`."
    )
  }
  type <- default_types(conf$model, nodes, conf$choices)
  rows$type[failed] <- rows$name[failed] <- sub("!", "", type, fixed = TRUE)
  rows
}

# 1 for rows of other types.
count_categories <- function(conf, rows, nodes) {
  definition <- definition_of(conf$model)
  counts <- rep(1L, length(nodes))
  places <- which(rows$type == "categorical")
  kind <- row_groups(list(
    rows$control[places], definition$declaration_of[nodes[places]]
  ))
  counts[places] <- by_group(places, kind, places, function(places, kind) {
    length <- control_of(conf, rows, places[[1L]])[["length"]] %||% "prob"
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
