# Every error has the class `lithe_error_<kind>` and then `lithe_error`.
# `where` is the user's statement, as `describe_statement()` words it.
abort <- function(kind, ..., where = NULL) {
  stop(errorCondition(
    compose_message(..., where = where),
    class = c(paste0("lithe_error_", kind), "lithe_error")
  ))
}

warn <- function(kind, ..., where = NULL) {
  warning(warningCondition(
    compose_message(..., where = where),
    class = c(paste0("lithe_warning_", kind), "lithe_warning")
  ))
}

compose_message <- function(..., where) {
  paste(c(paste0(...), sprintf("  In: %s", where)), collapse = "\n")
}

# Called from C.
abort_memory <- function(bytes) {
  abort(
    "memory", "There is not enough memory for a table of ",
    format(structure(bytes, class = "object_size"), units = "auto"), "."
  )
}

note <- function(...) {
  if (isTRUE(getNimbleOption("verbose"))) message("  [Note] ", ...)
}

quoted <- function(x) paste0("`", x, "`")

as_text <- function(code) {
  gsub("\\s+", " ", deparse1(code, collapse = " ", control = NULL))
}

# "a, b, c and 4 more"
some_of <- function(x, most = 5L, count = length(x)) {
  shown <- paste(utils::head(x, most), collapse = ", ")
  if (count > most) paste(shown, "and", count - most, "more") else shown
}
