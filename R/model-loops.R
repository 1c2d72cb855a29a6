# Expands a statement's loops into vectors of index values.

expand_loops <- function(statement, constants) {
  scope <- c(statement, list(n = 1L, indices = list(), constants = constants))
  for (loop in statement$loops) {
    if (scope$n == 0L) break
    header <- loop$range %||% loop$condition
    unknown <- all.vars(header)[!is_known(all.vars(header), scope)]
    if (length(unknown) > 0L) {
      refuse(
        scope, "unknown", quoted(unknown[[1L]]), " in ",
        quoted(as_text(header)), " must be given in `constants`."
      )
    }
    scope <- if (is.null(loop$index)) {
      filter_instances(scope, header)
    } else {
      enter_loop(scope, loop$index, header)
    }
  }
  scope
}

repeat_instances <- function(scope, counts) {
  total <- sum(as.double(counts))
  if (total > most_cells) {
    refuse(
      scope, "limit", "The loops have ", format(total), " instances; the ",
      "limit is ", most_cells, "."
    )
  }
  scope$indices <- lapply(scope$indices, rep.int, counts)
  scope$n <- as.integer(total)
  scope
}

filter_instances <- function(scope, condition) {
  holds <- rep_len(static_number(condition, scope) != 0, scope$n)
  if (anyNA(holds)) {
    refuse(
      scope, "code", quoted(as_text(condition)), " is NA.",
      instance = which(is.na(holds))[[1L]]
    )
  }
  repeat_instances(scope, as.integer(holds))
}

enter_loop <- function(scope, index, range) {
  if (index %in% names(scope$indices)) {
    refuse(scope, "code", "Two nested loops use the index ", quoted(index), ".")
  }
  ends <- split_at_colon(range)
  if (is.null(ends)) {
    listed <- static_vectors(range, scope)
    counts <- rep_len(listed$extent, scope$n)
    first <- rep_len(listed$start, scope$n) + 1L
  } else {
    first <- rep_len(loop_end(ends$from, scope), scope$n)
    counts <- pmax(loop_end(ends$to, scope) - as.double(first) + 1, 0)
  }
  scope <- repeat_instances(scope, counts)
  values <- sequence(counts, first)
  scope$indices[[index]] <- if (is.null(ends)) listed$values[values] else values
  scope
}

loop_end <- function(code, scope) {
  value <- static_number(code, scope)
  whole <- as_whole(value)
  if (anyNA(whole)) {
    instance <- which(is.na(whole))[[1L]]
    is_huge <- isTRUE(abs(value[[instance]]) > most_cells)
    refuse(
      scope, if (is_huge) "limit" else "index", "The loop bound ",
      quoted(as_text(code)), " is ", value[[instance]],
      if (is_huge) paste("; the limit is", most_cells),
      if (!is_huge) ", not a whole number", ".",
      instance = instance
    )
  }
  whole
}

# In a loop header the colon binds last, as in WinBUGS: `1:n + 1` ends at n + 1.
split_at_colon <- function(code) {
  if (is_call_to(code, ":")) {
    return(list(from = code[[2L]], to = code[[3L]]))
  }
  if (is_call_to(code, "(") && is_call_to(code[[2L]], ":")) {
    return(split_at_colon(code[[2L]]))
  }
  is_arithmetic <- is_call_to(code, c("+", "-", "*", "/")) && length(code) == 3L
  if (is_arithmetic) split_arithmetic(code)
}

# The operator joins the end of the range that it stands beside.
split_arithmetic <- function(code) {
  for (side in 2:3) {
    ends <- if (!is_call_to(code[[side]], "(")) split_at_colon(code[[side]])
    if (is.null(ends)) next
    end <- if (side == 2L) "to" else "from"
    code[[side]] <- ends[[end]]
    ends[[end]] <- code
    return(ends)
  }
  NULL
}
