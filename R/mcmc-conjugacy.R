# Asks src/mcmc/conjugacy.c which nodes are conjugate.

# As in src/mcmc/conjugacy.h.
link_names <- c("identity", "additive", "multiplicative", "linear")
requirements <- c(
  beta = 0L, dirichlet = 0L, normal = 1L, mnormal = 1L, gamma = 2L, wishart = 2L
)

# Truncation puts the parameters into the normalising constant.
prior_of <- function(declaration) {
  if (declaration$stochastic && is.null(declaration$truncation)) {
    entry_of(declaration)$prior
  }
}

# The program for a declaration's part in a family's posterior, or NULL.
statistics_program <- function(declaration, family) {
  if (!declaration$stochastic || !is.null(declaration$truncation)) {
    return(NULL)
  }
  templates <- entry_of(declaration)$conjugate[[family]]
  if (!is.null(templates)) {
    emit_program(declaration, parameter_trees(declaration, templates))
  }
}

# The program for a prior's parameters, when the target to the `power` has the
# family's distribution.
prior_program <- function(declaration, power) {
  prior <- prior_of(declaration)
  # A flat density on t is a gamma density with rate 0 on any power of t.
  if (identical(is.na(prior$power), TRUE)) prior$params <- list(1 / power, 0)
  emit_program(declaration, parameter_trees(declaration, prior$params))
}

dependant_names <- function(family) {
  names(Filter(function(x) !is.null(x$conjugate[[family]]), distributions()))
}

# For each node: its `family` (NA unless it is proved conjugate to its `live`
# dependants), its `probe` and `power`, and NIMBLE's `name` for its sampler.
prove_conjugacy <- function(definition, nodes, live) {
  n <- length(nodes)
  result <- list(
    family = rep(NA_character_, n), name = character(n), probe = integer(n),
    power = numeric(n)
  )
  distribution <- vapply(definition$declarations, function(x) {
    if (is.null(prior_of(x))) NA_character_ else x$distribution
  }, "")[definition$declaration_of[nodes]]
  for (places in split(seq_len(n), distribution)) {
    entry <- distributions()[[distribution[[places[[1L]]]]]]
    proofs <- prove_family(definition, entry$prior, nodes[places], live)
    proved <- proofs[, 1L] == 1 &
      (proofs[, 3L] != 0 | entry$prior$family != "gamma")
    places <- places[proved]
    links <- proofs[proved, 4L]
    names <- vapply(unique(links), conjugate_name, "", entry)
    result$family[places] <- entry$prior$family
    result$probe[places] <- as.integer(proofs[proved, 2L])
    result$power[places] <- proofs[proved, 3L]
    result$name[places] <- names[match(links, unique(links))]
  }
  result
}

prove_family <- function(definition, prior, nodes, live) {
  family <- prior$family
  spec <- cached(definition, paste0("family_", family), list(
    requirement = requirements[[family]],
    dependants = lapply(definition$declarations, statistics_program, family),
    labels = match(
      vapply(definition$declarations, function(x) x$distribution %||% "", ""),
      dependant_names(family), 1L
    ) - 1L
  ))
  spec$power <- sum(prior$power, na.rm = TRUE)
  .Call(C_prove_conjugacy, definition$engine, spec, nodes, live)
}

# "dpois_multiplicative" and the like, for each bit of a proof's `links`.
link_labels <- function(links, family) {
  labels <- outer(link_names, dependant_names(family), function(link, name) {
    paste(name, link, sep = "_")
  })
  labels[links %/% 2^(seq_along(labels) - 1L) %% 2 == 1]
}

conjugate_name <- function(links, entry) {
  labels <- link_labels(links, entry$prior$family)
  paste(c("conjugate", entry$name, labels), collapse = "_")
}

check_conjugacy <- function(.state, nodeVector, restrictLink = NULL) {
  definition <- definition_of(.state)
  nodes <- if (missing(nodeVector)) {
    sort_items(definition, which(definition$stochastic & !is_data(.state)))
  } else {
    user_nodes(definition, nodeVector)
  }
  everything <- rep(TRUE, definition$n_nodes)
  proofs <- prove_conjugacy(definition, nodes, everything)
  kept <- which(!is.na(proofs$family) & !is_end(definition)[nodes])
  found <- Map(
    describe_conjugacy, nodes[kept], node_names(definition, nodes[kept]),
    MoreArgs = list(definition = definition)
  )
  names(found) <- node_names(definition, nodes[kept])
  Filter(function(x) {
    is.null(restrictLink) || all(endsWith(names(x$control), restrictLink))
  }, found)
}

# Each kind of dependant is told apart by proving the node against it alone.
describe_conjugacy <- function(node, name, definition) {
  entry <- entry_of(declaration_at(definition, node))
  below <- nodes_below(definition, node_cells(definition, node), "stochastic")
  below <- sort_items(definition, below[definition$stochastic[below]])
  control <- list()
  for (terms in split(below, definition$declaration_of[below])) {
    live <- replace(!definition$stochastic, terms, TRUE)
    links <- prove_family(definition, entry$prior, node, live)[[4L]]
    labels <- link_labels(links, entry$prior$family)
    label <- paste0("dep_", utils::tail(labels, 1L))
    control[[label]] <- c(control[[label]], node_names(definition, terms))
  }
  list(
    prior = entry$name, type = paste0("conjugate_", entry$name), target = name,
    control = control
  )
}
