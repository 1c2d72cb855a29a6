# R's `d`, `p` and `q` functions in model code, with R's parameters.

# The rule for such a function, or NULL if the name is not one.
distribution_function <- function(name) {
  prefix <- substr(name, 1L, 1L)
  stem <- substring(name, 2L)
  entry <- distribution_of_stem(stem)
  if (is.null(entry) || !prefix %in% c("d", if (has_cdf(entry)) c("p", "q"))) {
    return(NULL)
  }
  convert <- entry$r_calls[[stem]]
  function(...) {
    given <- match_dpq(list(...), prefix, stem)
    parameters <- convert_parameters(convert, given$parameters)
    if (prefix == "d") {
      return(density_call(entry, given$x, parameters, given$flags$log))
    }
    family <- if (prefix == "p") "cdf" else "quantile"
    family_call(family, entry, c(given$x, given$flags, parameters))
  }
}

# Matches arguments as the R function does, so that positions count the
# parameters that lithe lacks, such as `ncp`.
match_dpq <- function(trees, prefix, stem) {
  flags <- if (prefix == "d") list(log = 0) else list(lower.tail = 1, log.p = 0)
  original <- get0(paste0(prefix, stem), topenv(), inherits = FALSE) %||%
    get0(paste0(prefix, stem), asNamespace("stats"), inherits = FALSE)
  matched <- as.list(match.call(original, as.call(c(quote(f), trees))))[-1L]
  first <- names(formals(original))[[1L]]
  stopifnot(first %in% names(matched))
  is_flag <- names(matched) %in% names(flags)
  flags[names(matched)[is_flag]] <- matched[is_flag]
  list(
    x = matched[[first]], flags = flags,
    parameters = matched[!is_flag & names(matched) != first]
  )
}

# The table's conversions are code, so the trees go in under stand-in names.
convert_parameters <- function(convert, trees) {
  stand_ins <- sprintf("operand_%d", seq_along(trees))
  symbols <- stats::setNames(lapply(stand_ins, as.name), names(trees))
  lapply(
    do.call(convert, symbols, quote = TRUE),
    instantiate, stats::setNames(trees, stand_ins)
  )
}

# `family` is one of the prefixes in src/math/distribution-calls.c.
family_call <- function(family, entry, operands) {
  as.call(c(as.name(paste0(family, ":", entry$name)), unname(operands)))
}

density_call <- function(entry, x, parameters, log) {
  density <- if (is_scalar_distribution(entry)) {
    family_call("density", entry, c(x, parameters))
  } else {
    instantiate(entry$density, c(x = x, all_parameters(entry, parameters)))
  }
  if (!is.numeric(log)) {
    return(call("ifelse", log, density, call("exp", density)))
  }
  if (log != 0) density else call("exp", density)
}
