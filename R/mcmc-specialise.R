# Rewrites of a model's declarations that hold only while an MCMC runs.

# The `ids` of the variables that random indices read and that hold only data
# and inputs, and their `values`.
fixed_indices <- function(state) {
  definition <- definition_of(state)
  indexing <- cached(definition, "indexing_variables", {
    unique(as.integer(unlist(lapply(definition$declarations, index_variables))))
  })
  cells <- lapply(definition$variables[indexing], variable_cells)
  is_fixed <- vapply(cells, function(cells) {
    all(definition$owner[cells] == 0L | state$observed[cells])
  }, NA)
  cells <- unlist(cells[is_fixed], use.names = FALSE)
  list(ids = indexing[is_fixed], values = state$values[cells])
}

# The definition with those indices made constant, so that `u[group[i]]` costs
# the same wherever `group` was given. `sampled` are the cells that samplers
# write.
with_fixed_indices <- function(state, sampled = integer()) {
  definition <- definition_of(state)
  indices <- fixed_indices(state)
  ids <- setdiff(indices$ids, variable_at(definition, sampled))
  if (length(ids) == 0L) {
    return(definition)
  }
  cached_by(definition, "fixed_indices", list(ids, indices), {
    fixed <- seq_along(definition$variables) %in% ids
    kept <- c(
      "variables", "constants", "offsets", "n_cells", "n_stochastic_cells"
    )
    special <- list2env(mget(kept, definition), parent = emptyenv())
    special$declarations <- lapply(
      definition$declarations, fix_indices, definition, state$values, fixed
    )
    link_definition(special)
  })
}

# The positions of the variables that a declaration's random indices read.
index_variables <- function(declaration) {
  if (all(lengths(lapply(declaration$refs, `[[`, "choices")) == 0L)) {
    return(NULL)
  }
  found <- integer()
  map_declaration_loads(declaration, function(load) {
    found <<- c(found, refs_in(load)[-1L])
    load
  })
  ids <- vapply(declaration$refs[found], `[[`, 0L, "variable")
  ids[ids >= 0L] + 1L
}

fix_indices <- function(declaration, definition, values, fixed) {
  changed <- declaration
  rewritten <- map_declaration_loads(declaration, function(load) {
    ref <- changed$refs[[load[[2L]]]]
    for (k in rev(seq_along(ref$choices))) {
      tree <- load[[k + 2L]]
      if (!reads_only(tree, changed, fixed)) next
      index <- evaluate_tree(definition, values, changed, tree)
      if (!all(index %in% seq_len(ref$choices[[k]]))) next
      ref$base <- ref$base + (as.integer(index) - 1L) * ref$choice_strides[[k]]
      ref$choices <- ref$choices[-k]
      ref$choice_strides <- ref$choice_strides[-k]
      load <- load[-(k + 2L)]
    }
    changed$refs <<- c(changed$refs, list(ref))
    load[[2L]] <- length(changed$refs)
    load
  })
  # The references that were replaced must make no edges.
  used <- 1L
  map_declaration_loads(rewritten, function(load) {
    used <<- c(used, load[[2L]])
    load
  })
  rewritten$refs <- replace(changed$refs, -used, list(NULL))
  rewritten
}

# Moves each scalar deterministic declaration that only one other needs into
# that one, so that its values are never stored and links meet their densities.
# Returns the `declarations`, and flags those that were `inlined`.
inline_declarations <- function(definition, live, allowed) {
  declarations <- definition$declarations
  inlined <- logical(length(declarations))
  is_live <- tabulate(definition$declaration_of[live], length(inlined)) > 0L
  readers <- readers_by_variable(declarations, is_live)
  depth <- definition$computed_depth[definition$first_node]
  # From the bottom up, so that a chain of declarations ends in its density.
  is_formula <- vapply(declarations, is_scalar_formula, NA)
  candidates <- which(allowed & is_live & is_formula)
  for (d in candidates[order(-depth[candidates])]) {
    source <- declarations[[d]]
    reader <- readers[[source$refs[[1L]]$name]]
    reader <- reader[!inlined[reader]]
    if (length(reader) != 1L || reader == d) next
    merged <- inline_into(declarations[[reader]], source, d, definition)
    if (is.null(merged)) next
    declarations[[reader]] <- merged
    inlined[[d]] <- TRUE
    for (name in variables_read(source)) {
      readers[[name]] <- union(readers[[name]], reader)
    }
  }
  list(declarations = declarations, inlined = inlined, is_live = is_live)
}

is_scalar_formula <- function(declaration) {
  !declaration$stochastic && length(declaration$refs[[1L]]$extents) == 0L
}

variables_read <- function(declaration) {
  unique(as.character(unlist(lapply(declaration$refs[-1L], `[[`, "name"))))
}

readers_by_variable <- function(declarations, is_live) {
  names <- lapply(declarations[is_live], variables_read)
  readers <- rep.int(which(is_live), lengths(names))
  list2env(split(readers, as.character(unlist(names))), parent = emptyenv())
}

# The reader with the source's value in place of its loads. NULL unless each
# load takes its own instance of declaration `d`, or that is one cheap number.
inline_into <- function(reader, source, d, definition) {
  name <- source$refs[[1L]]$name
  is_cheap <- source$n == 1L &&
    all(lengths(lapply(source$refs, `[[`, "extents")) == 0L)
  reads <- vapply(reader$refs[-1L], function(ref) identical(ref$name, name), NA)
  if (!is_cheap && sum(reads) > 1L) {
    return(NULL)
  }
  trees <- list()
  for (k in which(reads) + 1L) {
    instances <- instances_read(reader$refs[[k]], d, definition)
    if (is.null(instances) || (!is_cheap && repeats(instances, reader))) {
      return(NULL)
    }
    shift <- length(reader$refs)
    trees[[as.character(k)]] <- map_loads(source$value, function(load) {
      replace(load, 2L, load[[2L]] + shift)
    })
    added <- refs_at(source, instances)
    reader$refs <- c(replace(reader$refs, k, list(NULL)), list(NULL), added)
  }
  map_declaration_loads(reader, function(load) {
    trees[[as.character(load[[2L]])]] %||% load
  })
}

# What the declaration reads at those of its instances.
refs_at <- function(declaration, instances) {
  refs <- declaration$refs[-1L]
  if (identical(instances, seq_len(declaration$n))) {
    return(refs)
  }
  lapply(refs, function(ref) if (!is.null(ref)) reorder_ref(ref, instances))
}

# NULL unless the reference always reads one known node of declaration `d`.
instances_read <- function(ref, d, definition) {
  if (length(ref$extents) + length(ref$choices) > 0L) {
    return(NULL)
  }
  before <- definition$first_node[[d]] - 1L
  instances <- definition$owner[ref$base + 1L] - before
  n <- definition$declarations[[d]]$n
  if (min(instances) >= 1L && max(instances) <= n) instances
}

repeats <- function(instances, reader) {
  length(instances) < reader$n ||
    (is.unsorted(instances, strictly = TRUE) && anyDuplicated(instances) > 0L)
}
