# Printing a configuration.

print_conf <- function(conf) {
  writeLines("===== Monitors =====")
  print_monitors(conf)
  writeLines("===== Samplers =====")
  print_samplers(conf, byType = TRUE)
}

print_monitors <- function(.state) {
  for (set in c("", "2")) {
    monitors <- .state[[paste0("monitors", set)]]
    if (length(monitors) == 0L) next
    thin <- paste0("thin", set)
    writeLines(sprintf("%s = %d: %s", thin, .state[[thin]], toString(monitors)))
  }
  invisible()
}

print_samplers <- function(.state, ..., ind, type,
                           displayControlDefaults = FALSE,
                           displayNonScalars = FALSE,
                           displayConjugateDependencies = FALSE,
                           executionOrder = FALSE, byType = FALSE) {
  chosen <- select_rows(.state, ..., ind = ind)
  if (as_flag(executionOrder)) {
    order <- execution_order(.state)
    chosen <- order[order %in% chosen]
  }
  if (!missing(type)) {
    pattern <- paste(type, collapse = "|")
    chosen <- chosen[grepl(pattern, .state$samplers$name[chosen])]
  }
  if (as_flag(byType)) {
    print_by_type(.state, take_rows(.state$samplers, chosen))
  } else if (length(chosen) > 0L) {
    print_rows(
      .state, chosen,
      as_flag(displayControlDefaults), as_flag(displayNonScalars)
    )
  }
  invisible()
}

print_rows <- function(conf, chosen, defaults = FALSE, non_scalars = FALSE) {
  rows <- take_rows(conf$samplers, chosen)
  kind <- row_groups(rows[c("type", "control")])
  controls <- vapply(which(!duplicated(kind)), function(row) {
    type <- rows$type[[row]]
    unstated <- if (defaults) Filter(length, sampler_types[[type]]$control)
    control <- as_named_list(c(control_of(conf, rows, row), unstated))
    format_control(control, non_scalars)
  }, "")
  targets <- row_targets(definition_of(conf$model), rows)
  writeLines(paste0(
    format(sprintf("[%d]", chosen)), " ", rows$name, " sampler: ",
    vapply(targets, toString, ""), controls[kind]
  ))
}

format_control <- function(control, non_scalars = FALSE) {
  control <- control[!startsWith(as.character(names(control)), ".")]
  shown <- vapply(control, function(value) {
    simple <- is.atomic(value) && (length(value) == 1L || non_scalars)
    if (simple) toString(value) else paste("custom", class(value)[[1L]])
  }, "")
  paste(sprintf(",  %s: %s", names(control), shown), collapse = "")
}

print_by_type <- function(conf, rows) {
  definition <- definition_of(conf$model)
  sizes <- row_cells(definition, rows)$sizes
  kind <- ifelse(rows$type == "conjugate", "conjugate", rows$name)
  for (places in split(seq_along(kind), factor(kind, unique(kind)))) {
    scalars <- places[sizes[places] == 1L]
    blocks <- take_rows(rows, setdiff(places, scalars))
    lines <- c(
      count_by_variable(definition, rows$cell[scalars]),
      vapply(row_targets(definition, take_rows(blocks, seq_len(
        min(count_rows(blocks), most_blocks_shown)
      ))), toString, ""),
      if (count_rows(blocks) > most_blocks_shown) {
        paste("and", count_rows(blocks) - most_blocks_shown, "more")
      }
    )
    writeLines(c(
      sprintf("%s sampler (%d)", kind[[places[[1L]]]], length(places)),
      paste("  -", lines)
    ))
  }
}

most_blocks_shown <- 10L

count_by_variable <- function(definition, cells) {
  variable <- variable_at(definition, cells)
  counts <- tabulate(variable)
  vapply(unique(variable), function(v) {
    name <- definition$variables[[v]]$name
    if (length(definition$variables[[v]]$dim) == 0L) {
      return(name)
    }
    unit <- if (counts[[v]] == 1L) "element" else "elements"
    sprintf("%s[]  (%d %s)", name, counts[[v]], unit)
  }, "")
}

#' @export
print.MCMCconf <- function(x, ...) {
  print_conf(state_of(x))
  invisible(x)
}

#' @export
print.samplerConf <- function(x, ...) {
  writeLines(paste0(
    x$name, " sampler: ", toString(x$target), format_control(x$control)
  ))
  invisible(x)
}
