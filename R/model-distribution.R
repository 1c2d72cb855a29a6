# The right side of a `~` statement, and the trees that follow from it.

distribution_cache <- new.env(parent = emptyenv())

# The table of distributions, by name.
distributions <- function() {
  cached(distribution_cache, "table", {
    table <- c(scalar_distributions, array_distributions)
    Map(function(entry, name) c(entry, name = name), table, names(table))
  })
}

# NULL if neither a distribution nor an alias has the name.
find_distribution <- function(name) {
  table <- distributions()
  if (name %in% names(table)) {
    return(table[[name]])
  }
  Find(function(entry) name %in% entry$aliases, table)
}

is_scalar_distribution <- function(entry) is.null(entry$ranks)

has_cdf <- function(entry) {
  is_scalar_distribution(entry) && length(entry$params) > 0L
}

parameter_names <- function(entry) {
  form <- entry$forms[[1L]]
  unique(c(entry$params, form$given, setdiff(names(form), "given")))
}

# The rank of the value and of each parameter.
distribution_ranks <- function(entry) {
  names <- c("value", parameter_names(entry))
  entry$ranks %||% stats::setNames(numeric(length(names)), names)
}

lower_distribution <- function(code, scope) {
  truncation <- NULL
  if (is_call_to(code, c("T", "I"))) {
    parts <- apply_rule(function(code) {
      as.list(match.call(function(distribution, lower, upper) NULL, code))
    }, list(code), code, scope)
    truncation <- list(
      lower = lower(parts$lower %||% -Inf, scope),
      upper = lower(parts$upper %||% Inf, scope)
    )
    code <- parts$distribution
  }
  entry <- find_distribution(head_name(code)) %||%
    scope$user$distributions[[head_name(code)]]
  if (is.null(entry)) {
    name <- quoted(as_text(if (is.call(code)) code[[1L]] else code))
    refuse(scope, "unknown", name, " is not a distribution that lithe has.")
  }
  if (!is.null(truncation)) check_truncation(entry, scope)
  list(
    distribution = entry$name,
    given = lapply(match_form(entry, as.list(code)[-1L], scope), lower, scope),
    truncation = truncation
  )
}

check_truncation <- function(entry, scope) {
  if (!is_scalar_distribution(entry) && is.null(entry$quantile_names)) {
    refuse(
      scope, "code", quoted(entry$name), " cannot be truncated",
      if (isTRUE(entry$is_user)) " without its `p` and `q` functions", "."
    )
  }
}

# The arguments, named and ordered as in the first parameterisation that they
# fit. Names may be abbreviated.
match_form <- function(entry, arguments, scope) {
  forms <- lapply(entry$forms, `[[`, "given")
  known <- unique(unlist(forms))
  named <- nzchar(names(arguments) %||% character(length(arguments)))
  full <- known[pmatch(names(arguments)[named], known)]
  complete <- !any(vapply(arguments, is_empty_argument, NA))
  for (given in forms[complete & lengths(forms) == length(arguments)]) {
    if (all(full %in% given)) {
      names <- character(length(given))
      names[named] <- full
      names[!named] <- setdiff(given, full)
      return(stats::setNames(arguments, names)[given])
    }
  }
  usage <- paste0(entry$name, "(", vapply(forms, toString, ""), ")")
  refuse(
    scope, "code", "The arguments must be those of ",
    paste(quoted(usage), collapse = " or "), "."
  )
}

# The entry whose `r_calls` has the stem, such as "norm"; or NULL.
distribution_of_stem <- function(stem) {
  Find(function(entry) stem %in% names(entry$r_calls), distributions())
}

# Trees for every parameter, from those of one form.
all_parameters <- function(entry, given) {
  form <- Find(function(form) setequal(form$given, names(given)), entry$forms)
  c(given, lapply(form[names(form) != "given"], instantiate, given))
}

entry_of <- function(declaration) {
  name <- declaration$distribution
  distributions()[[name]] %||% declaration$user$distributions[[name]]
}

own_value <- quote(load(1L))

# Trees for code from the declaration's entry in the table.
parameter_trees <- function(declaration, templates) {
  entry <- entry_of(declaration)
  bindings <- c(x = own_value, all_parameters(entry, declaration$given))
  lapply(templates, instantiate, bindings)
}

distribution_tree <- function(declaration, family, leading = list()) {
  entry <- entry_of(declaration)
  parameters <- parameter_trees(declaration, lapply(entry$params, as.name))
  family_call(family, entry, c(leading, parameters))
}

density_tree <- function(declaration) {
  entry <- entry_of(declaration)
  linked <- entry$linked
  parameter <- if (!is.null(linked)) declaration$given[[linked$param]]
  density <- if (is_call_to(parameter, linked$link)) {
    others <- all_parameters(entry, declaration$given)
    instantiate(linked$density, c(x = own_value, eta = parameter[[2L]], others))
  } else {
    parameter_trees(declaration, list(entry$density))[[1L]]
  }
  bounds <- declaration$truncation
  if (is.null(bounds)) {
    return(density)
  }
  mass <- if (isTRUE(entry$is_user)) {
    user_truncated_mass(declaration)
  } else {
    distribution_tree(declaration, "mass", bounds)
  }
  call("truncate", density, own_value, bounds$lower, bounds$upper, mass)
}

draw_tree <- function(declaration) {
  entry <- entry_of(declaration)
  bounds <- declaration$truncation
  if (!is.null(bounds) && isTRUE(entry$is_user)) {
    return(user_truncated_draw(declaration))
  }
  if (!is_scalar_distribution(entry)) {
    return(parameter_trees(declaration, list(entry$draw))[[1L]])
  }
  family <- if (is.null(bounds)) "draw" else "truncated_draw"
  distribution_tree(declaration, family, bounds)
}

# The ends of the support, before any truncation.
support_trees <- function(declaration) {
  parameter_trees(declaration, entry_of(declaration)[c("lower", "upper")])
}

bound_trees <- function(declaration) {
  support <- support_trees(declaration)
  bounds <- declaration$truncation
  if (is.null(bounds)) {
    return(support)
  }
  list(
    lower = call("pmax", support$lower, bounds$lower),
    upper = call("pmin", support$upper, bounds$upper)
  )
}
