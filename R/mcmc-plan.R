# From a configuration to the chain that src/r/chain.c builds.

# Rebuilt when the observed cells change, or the data that serve as indices.
chain_of <- function(mcmc) {
  conf <- mcmc$conf
  if (follow_data(conf, fixed_indices(conf$model))) mcmc$tuning <- NULL
  renew_guests(mcmc)
  cache <- cache_of(mcmc)
  key <- list(conf$samplers, conf$controls, conf$observed, conf$indices)
  cached_by(cache, "chain", key, plan_chain(mcmc))
}

plan_chain <- function(mcmc) {
  # Fall-backs belong to this plan, and leave the configuration as it is.
  conf <- copy_conf(mcmc$conf)
  found <- row_cells(definition_of(conf$model), conf$samplers)
  check_rows(conf, found)
  # Code that is not lithe's may read and write any node between updates.
  is_shared <- !is.null(mcmc$saved) || isTRUE(mcmc$is_guest)
  definition <- if (is_shared) {
    definition_of(conf$model)
  } else {
    with_fixed_indices(conf$model, found$cells)
  }
  order <- execution_order(conf)
  is_prediction <- conf$samplers$type == "posterior_predictive"
  runs <- seq_along(is_prediction) %in% order
  roles <- find_roles(
    mcmc, definition,
    sampled = found$cells[(runs & !is_prediction)[found$row]],
    heads = found$cells[(runs & is_prediction)[found$row]]
  )
  order <- order[!is_prediction[order]]
  proofs <- prove_rows(definition, take_rows(conf$samplers, order), roles$live)
  failed <- is.na(proofs$type)
  if (any(failed)) {
    conf$samplers <- fall_back(conf, order[failed])
    check_rows(conf, found)
    proofs$type[failed] <- conf$samplers$type[order[failed]]
  }
  collect_garbage(definition)
  fused <- inline_declarations(definition, roles$live, !is_shared)
  programs <- new.env(parent = emptyenv())
  evaluated <- vapply(seq_along(fused$declarations), function(d) {
    if (!fused$is_live[[d]] || fused$inlined[[d]]) {
      return(0L)
    }
    add_program(programs, d, calculation_program(fused$declarations[[d]]))
  }, 0L)
  tuning <- initial_tuning(conf, found)
  plan <- function(places) {
    plan_classes(
      conf, order[places], take_rows(proofs, places), found, fused,
      tuning$start,
      programs, mcmc$batches
    )
  }
  planned <- if (any(conf$samplers$type[order] == "user")) {
    plan_with_guests(conf, order, found, roles, plan)
  } else {
    list(classes = plan(seq_along(order)))
  }
  if (is_shared) roles$changing[] <- TRUE
  planned$classes <- lapply(
    planned$classes, add_density, definition, fused, roles
  )
  roles$own <- planned$moved
  if (length(planned$guests) > 0L) {
    roles$moved <- intersect(roles$moved, roles$own)
  }
  monitors <- lapply(list(conf$monitors, conf$monitors2), function(names) {
    parse_names(definition, names)$cells
  })
  spec <- c(
    list(
      engine = definition$engine, live = roles$live, changing = roles$changing,
      programs = programs$all, declarations = evaluated,
      classes = planned$classes,
      terms = as.list(programs$terms),
      n_samplers = length(order) + length(planned$guests),
      keep_order = conf$order_is_stated
    ),
    plan_upkeep(definition, roles, fused$inlined, unlist(monitors))
  )
  collect_garbage(definition)
  c(
    .Call(C_chain_new, spec), roles[c("live", "changing")],
    list(
      samplers = conf$samplers, tuning = tuning, monitors = monitors,
      guests = planned$guests,
      densities = densities_of(planned$classes, definition)
    )
  )
}

# R does not count C's tables when it decides to collect, so on a large model
# they would pile on top of its dead vectors.
collect_garbage <- function(definition) {
  if (definition$n_nodes > 5e5) gc(verbose = FALSE)
}

# The program's number, from 1; or 0 if it is NULL. `program` is evaluated only
# if `key` is new.
add_program <- function(programs, key, program) {
  cached(programs, paste("program", key), {
    if (!is.null(program)) programs$all <- c(programs$all, list(program))
    if (is.null(program)) 0L else length(programs$all)
  })
}

# Flags the nodes that are `live` (data, targets and their ancestors) and the
# variables that are `changing` where a live node can see it. Lists the nodes
# that are `predicted`, and the deterministic ones that any sampler has `moved`.
find_roles <- function(mcmc, definition, sampled, heads) {
  model <- mcmc$conf$model
  targets <- definition$owner[sampled]
  # Heads were chosen on the general graph, whose edges fixed indices may cut.
  below <- nodes_below(definition_of(model), heads, "all")
  predicted <- union(definition$owner[heads], below)
  data <- is_data(model)
  if (any(data[predicted])) {
    node <- min(predicted[data[predicted]])
    refuse_node(
      definition, node, "sampler", "A posterior_predictive sampler would ",
      "overwrite the data in ", quoted(node_names(definition, node)), "."
    )
  }
  conditioned <- c(if (mcmc$uses_predictive) predicted, mcmc$conditioned)
  live <- flag_with_ancestors(definition, c(which(data), targets, conditioned))
  is_computed <- !definition$stochastic
  moved <- c(
    nodes_below(definition, sampled, "stochastic", allowed = is_computed),
    predicted[is_computed[predicted]]
  )
  written <- c(targets, predicted, moved)
  counts <- tabulate(definition$declaration_of[written[live[written]]])
  ids <- vapply(definition$declarations[which(counts > 0L)], function(x) {
    x$refs[[1L]]$variable
  }, 0L)
  list(
    live = live, predicted = predicted, moved = moved,
    changing = (seq_along(definition$variables) - 1L) %in% ids
  )
}

# Samplers leave some deterministic nodes out of date: those that no live
# density needs, and those that were inlined. These plans compute them when they
# are read.
plan_upkeep <- function(definition, roles, inlined, monitored) {
  stochastic <- definition$stochastic
  moved <- roles$moved
  lazy <- flag_nodes(
    definition,
    moved[inlined[definition$declaration_of[moved]] | !roles$live[moved]]
  )
  with_lazy_parents <- function(nodes) {
    union(nodes, walk_up(definition, nodes, "all", allowed = lazy)$nodes)
  }
  predicted <- roles$predicted
  predict <- with_lazy_parents(predicted[!lazy[predicted]])
  values <- setdiff(definition$owner[monitored[monitored > 0L]], 0L)
  densities <- setdiff(definition$owner[-monitored[monitored < 0L]], 0L)
  densities <- densities[stochastic[densities]]
  before_record <- with_lazy_parents(c(values[lazy[values]], densities))
  has_guests <- !is.null(roles$own)
  is_live <- any(roles$live[predicted]) || has_guests
  is_monitored <- any(predicted %in% c(values, before_record))
  if (is_live || is_monitored) {
    before_record <- setdiff(before_record, predict[!stochastic[predict]])
  }
  everything <- all_in_order(definition)
  if (has_guests) everything <- everything[everything %in% roles$own]
  list(
    predict = simulation_order(definition, predict),
    predict_is_live = is_live, predict_is_monitored = is_monitored,
    before_record = calculation_order(definition, before_record),
    finish = everything[(lazy | stochastic)[everything]]
  )
}

check_rows <- function(conf, found) {
  definition <- definition_of(conf$model)
  rows <- conf$samplers
  refuse_row <- function(row, ...) {
    target <- toString(row_targets(definition, take_rows(rows, row))[[1L]])
    node <- definition$owner[[rows$cell[[row]]]]
    refuse_node(definition, node, "sampler", quoted(target), ...)
  }
  absent <- match(FALSE, rows$type %in% names(sampler_types))
  if (!is.na(absent)) {
    refuse_row(
      absent, " needs the ", rows$type[[absent]], " sampler, which this ",
      "release of lithe does not have."
    )
  }
  scalar_types <- names(Filter(function(x) isTRUE(x$scalar), sampler_types))
  wide <- match(TRUE, rows$type %in% scalar_types & found$sizes > 1L)
  if (!is.na(wide)) {
    refuse_row(
      wide, " has ", found$sizes[[wide]], " elements, but the ",
      rows$type[[wide]], " sampler takes one. Use RW_block, or ",
      "`targetByNode = TRUE`."
    )
  }
  nodes <- definition$owner[found$cells]
  simplex <- which(rows$type == "RW_dirichlet")
  whole <- node_sizes(definition, definition$owner[rows$cell[simplex]])
  mixed <- found$row[nodes != definition$owner[rows$cell[found$row]]]
  partial <- simplex[found$sizes[simplex] != whole | simplex %in% mixed]
  if (length(partial) > 0L) refuse_row(partial[[1L]], " is not one whole node.")
  kind <- row_groups(list(
    rows$type[found$row], rows$control[found$row],
    definition$declaration_of[nodes]
  ))
  for (places in split(seq_along(nodes), kind)) {
    row <- found$row[[places[[1L]]]]
    control <- control_of(conf, rows, row)
    check_sampler_fits(conf$model, rows$type[[row]], control, nodes[places])
  }
}

# Every sampler's initial tuning as one vector of `values`, and where each one's
# `start` is, from 0.
initial_tuning <- function(conf, found) {
  rows <- conf$samplers
  widths <- position_sizes(definition_of(conf$model), rows, found)
  kind <- row_groups(list(rows$type, rows$control, widths))
  templates <- lapply(which(!duplicated(kind)), function(row) {
    type <- rows$type[[row]]
    control <- complete_control(type, control_of(conf, rows, row))
    make <- sampler_types[[type]]$tuning
    if (!is.null(make)) make(control, widths[[row]])
  })
  sizes <- lengths(templates)[kind]
  values <- as.double(unlist(templates[kind]))
  list(values = values, start = cumsum(sizes) - sizes)
}
