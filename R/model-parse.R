# Model code to a flat list of statements.

#' Quote model code
#'
#' Captures code in the BUGS language for [nimbleModel()]. The language is
#' described in `vignette("models", package = "lithe")`.
#'
#' @param ... Model code in braces, or variables that hold quoted code. Several
#'   pieces are joined.
#' @return The code, unevaluated.
#' @examples
#' nimbleCode({
#'   mu ~ dnorm(0, sd = 10)
#'   for (i in 1:N) y[i] ~ dnorm(mu, sd = 1)
#' })
#' @export
nimbleCode <- function(...) {
  caller <- parent.frame()
  pieces <- lapply(eval(substitute(alist(...))), function(piece) {
    if (is.name(piece)) eval(piece, caller) else piece
  })
  if (length(pieces) == 1L) {
    return(pieces[[1L]])
  }
  lines <- lapply(unname(pieces), function(piece) {
    if (is_call_to(piece, "{")) as.list(piece)[-1L] else list(piece)
  })
  as.call(c(as.name("{"), unlist(lines, recursive = FALSE)))
}

head_name <- function(code) {
  if (is.call(code) && is.name(code[[1L]])) as.character(code[[1L]]) else ""
}

is_call_to <- function(code, names) any(head_name(code) == names)

is_empty_argument <- function(code) is.name(code) && !nzchar(code)

# Keeps the branch of each `if` that holds. One that asks about a loop index
# stays, to select among the loop's instances.
choose_branches <- function(code, scope, indices = character()) {
  kind <- head_name(code)
  if (kind == "{") {
    lines <- lapply(as.list(code)[-1L], choose_branches, scope, indices)
    return(as.call(c(code[[1L]], lines)))
  }
  if (kind == "for") {
    code[[4L]] <- choose_branches(code[[4L]], scope, c(indices, code[[2L]]))
  } else if (kind == "if" && any(all.vars(code[[2L]]) %in% indices)) {
    code[-(1:2)] <- lapply(code[-(1:2)], choose_branches, scope, indices)
  } else if (kind == "if") {
    branch <- if (condition_holds(code[[2L]], scope)) 3L else 4L
    code <- if (branch <= length(code)) code[[branch]] else call("{")
    code <- choose_branches(code, scope, indices)
  }
  code
}

condition_holds <- function(condition, scope) {
  tryCatch(
    if (eval(condition, scope)) TRUE else FALSE,
    error = function(error) {
      abort(
        "code", "The condition cannot be decided when the model is defined: ",
        conditionMessage(error),
        where = paste0("if (", as_text(condition), ")")
      )
    }
  )
}

# A statement has its `code`, its `loops` (each an `index` and a `range`, or a
# `condition`), whether it is `stochastic`, and its `left` and `right` sides.
parse_statements <- function(code, loops = list()) {
  within <- function(body, ...) {
    parse_statements(body, c(loops, list(list(...))))
  }
  switch(head_name(code),
    "{" = unlist(
      lapply(as.list(code)[-1L], parse_statements, loops),
      recursive = FALSE
    ),
    "for" = within(
      code[[4L]],
      index = as.character(code[[2L]]), range = code[[3L]]
    ),
    "if" = c(
      within(code[[3L]], condition = code[[2L]]),
      if (length(code) == 4L) {
        within(code[[4L]], condition = call("!", code[[2L]]))
      }
    ),
    parse_declaration(code, loops)
  )
}

inverse_links <- c(
  log = "exp", logit = "ilogit", probit = "phi", cloglog = "icloglog"
)

parse_declaration <- function(code, loops) {
  if (!is_call_to(code, c("~", "<-", "=")) || length(code) != 3L) {
    abort(
      "code", "A statement must be a `~` or `<-` declaration, a `for` loop or ",
      "an `if`.",
      where = as_text(code)
    )
  }
  statement <- function(stochastic, left, right) {
    variable_name(left, code)
    list(
      code = code, loops = loops, stochastic = stochastic, left = left,
      right = right
    )
  }
  stochastic <- is_call_to(code, "~")
  link <- head_name(code[[2L]])
  if (!link %in% names(inverse_links) || length(code[[2L]]) != 2L) {
    return(list(statement(stochastic, code[[2L]], code[[3L]])))
  }
  left <- code[[2L]][[2L]]
  if (!stochastic) {
    value <- call(inverse_links[[link]], code[[3L]])
    return(list(statement(FALSE, left, value)))
  }
  # The distribution belongs to a new variable on the link's scale.
  linked <- as.name(paste0(link, "_", variable_name(left, code)))
  if (is.call(left)) linked <- as.call(replace(as.list(left), 2L, list(linked)))
  list(
    statement(TRUE, linked, code[[3L]]),
    statement(FALSE, left, call(inverse_links[[link]], linked))
  )
}

variable_name <- function(left, code = left) {
  if (is_call_to(left, "[")) left <- left[[2L]]
  if (!is.name(left)) {
    abort(
      "code", "The left side must be a variable, with or without indices, or ",
      "one inside ", some_of(quoted(names(inverse_links))), ".",
      where = as_text(code)
    )
  }
  as.character(left)
}

# The statement as the user wrote it and, given an instance, the loop indices
# and the node there.
describe_statement <- function(statement, instance = NULL) {
  text <- as_text(statement$code)
  if (is.null(instance) || length(statement$indices) == 0L) {
    return(text)
  }
  at <- lapply(statement$indices, `[[`, instance)
  node <- tryCatch(
    paste0(" (node ", name_at(statement$left, at, statement$constants), ")"),
    error = function(error) ""
  )
  values <- vapply(at, format, "", scientific = FALSE)
  paste0(text, ", at ", paste(names(at), "=", values, collapse = ", "), node)
}

name_at <- function(left, at, constants) {
  if (!is.call(left)) {
    return(as.character(left))
  }
  parts <- vapply(as.list(left)[-(1:2)], function(index) {
    if (is_empty_argument(index)) {
      return("")
    }
    ends <- unique(range(eval(index, at, constants)))
    paste(format(ends, scientific = FALSE, trim = TRUE), collapse = ":")
  }, "")
  paste0(as.character(left[[2L]]), "[", paste(parts, collapse = ", "), "]")
}
