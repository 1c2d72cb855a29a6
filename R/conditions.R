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
