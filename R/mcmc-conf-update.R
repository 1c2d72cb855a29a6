# Brings a configuration's table of samplers up to date, with the edits made to
# it and with the model's data. Whatever reads the table calls `follow_data()`.

# Scripts add and remove samplers a node at a time, so those edits are logged
# and then applied in one pass. An edit adds `rows`, and removes the samplers of
# `cells` from `among` the first so many rows, counting those already removed.
log_edit <- function(conf, rows = sampler_rows(), cells = integer(),
                     among = 0L) {
  edit <- list(
    rows = rows, cells = cells, among = among,
    count = count_with_edits(conf) + count_rows(rows)
  )
  # Unbound, the log can grow in place.
  edits <- conf$edits %||% list()
  conf$edits <- NULL
  edits[[length(edits) + 1L]] <- edit
  conf$edits <- edits
}

count_with_edits <- function(conf) {
  n <- length(conf$edits)
  if (n == 0L) count_rows(conf$samplers) else conf$edits[[n]]$count
}

apply_edits <- function(conf) {
  if (is.null(conf$edits)) {
    return()
  }
  logged <- function(field) lapply(conf$edits, `[[`, field)
  rows <- do.call(join_rows, c(list(conf$samplers), logged("rows")))
  found <- row_cells(definition_of(conf$model), rows)
  # Of the removals that name a cell, the last reaches furthest.
  cells <- logged("cells")
  among <- rev(rep.int(unlist(logged("among")), lengths(cells)))
  reach <- among[match(found$cells, rev(unlist(cells)))]
  removed <- found$row[which(found$row <= reach)]
  conf$samplers <- take_rows(rows, !seq_along(rows$cell) %in% removed)
  conf$edits <- NULL
}

set_rows <- function(conf, rows) {
  conf$samplers <- rows
  conf$execution_order <- NULL
}

is_current <- function(conf) identical(conf$observed, conf$model$observed)

# If the observed cells have changed, or the `indices` from `fixed_indices()`,
# the defaults are chosen again; the user's samplers stay unless their targets
# have become data. Returns whether that happened.
follow_data <- function(conf, indices = conf$indices) {
  apply_edits(conf)
  model <- conf$model
  changed <- integer()
  if (!is_current(conf)) {
    declared <- seq_len(definition_of(model)$n_stochastic_cells)
    changed <- which(model$observed[declared] != conf$observed[declared])
  }
  is_stale <- length(changed) > 0L || !identical(indices, conf$indices)
  if (is_stale) {
    choose_again(conf, changed)
    conf$indices <- fixed_indices(model)
  }
  conf$observed <- model$observed
  is_stale
}

choose_again <- function(conf, changed) {
  model <- conf$model
  definition <- definition_of(model)
  rows <- drop_new_data(conf, changed)
  found <- row_cells(definition, rows)
  gained <- changed[model$observed[changed]]
  predicts <- rows$type == "posterior_predictive"
  redone <- rows$is_default |
    seq_along(rows$cell) %in% found$row[found$cells %in% gained] |
    (predicts & !is_predictive(model)[definition$owner[rows$cell]])
  uncovered <- c(
    definition$owner[found$cells[redone[found$row]]],
    nodes_below(definition, found$cells[(redone & predicts)[found$row]], "all"),
    if (conf$covers_all) newly_needed(conf, changed)
  )
  nodes <- union(
    definition$owner[rows$cell[rows$is_default]],
    setdiff(uncovered, c(0L, definition$owner[found$cells[!redone[found$row]]]))
  )
  defaults <- default_rows(model, nodes, conf$choices)
  fresh <- join_rows(defaults, take_rows(rows, !redone))
  if (!conf$order_is_stated) {
    return(set_rows(conf, fresh))
  }
  # Each row keeps its predecessor's turns, and those with none come last.
  former <- which(redone)[match(defaults$cell, rows$cell[redone])]
  former <- c(former, which(!redone))
  turns <- match(execution_order(conf), sort(former))
  conf$samplers <- take_rows(fresh, order(former))
  conf$execution_order <- c(
    turns[!is.na(turns)], which(is.na(sort(former, na.last = TRUE)))
  )
}

# A joint sampler outlives the nodes of its target that have become data.
drop_new_data <- function(conf, changed) {
  model <- conf$model
  rows <- conf$samplers
  gained <- changed[model$observed[changed]]
  for (row in which(follows_gradient(rows$type))) {
    cells <- rows$cells[[row]]
    kept <- setdiff(cells, gained)
    if (length(kept) %in% c(0L, length(cells))) next
    rows$cell[[row]] <- kept[[1L]]
    rows$cells[[row]] <- kept
    rows$target[[row]] <- brief_names(definition_of(model), kept)
  }
  rows
}

# The nodes that had no sampler because they were data, or were predictive and
# left out by request.
newly_needed <- function(conf, changed) {
  definition <- definition_of(conf$model)
  nodes <- definition$owner[changed]
  if (conf$choices$samplePredictiveNodes) {
    return(nodes)
  }
  data <- setdiff(definition$owner[conf$observed], 0L)
  c(nodes, which(!flag_with_ancestors(definition, data)))
}
