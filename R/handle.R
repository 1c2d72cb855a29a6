# A handle is a classed list that holds one environment of plain, saveable
# state. Methods live in the package, not in the handle, so a saved object runs
# the code of the release that reads it.

format_version <- 1L

new_state <- function(...) {
  list2env(list(format = format_version, ...), parent = emptyenv())
}

new_handle <- function(state, class) structure(list(state), class = class)

state_of <- function(handle) {
  state <- .subset2(handle, 1L)
  if (state$format > format_version) {
    abort(
      "format", "This object was saved in format ", state$format,
      " by a later release of lithe; this one reads up to ", format_version, "."
    )
  }
  state
}

# An environment for what can be rebuilt from `state`. Saving empties it.
cache_of <- function(state) {
  cache <- .Call(C_cache_get, state$cache)
  if (is.null(cache)) {
    cache <- new.env(parent = emptyenv())
    state$cache <- .Call(C_cache_new, state, cache)
  }
  cache
}

# `value` is evaluated only if `cache` does not have it yet.
cached <- function(cache, name, value) {
  if (is.null(cache[[name]])) cache[[name]] <- value
  cache[[name]]
}

# As `cached()`, but the value is also made anew when `key` changes.
cached_by <- function(cache, name, key, value) {
  entry <- cache[[name]]
  if (!is.null(entry) && identical(entry$key, key)) value <- entry$value
  # An equal key is replaced too: comparing an object with itself is immediate.
  cache[[name]] <- list(key = key, value = value)
  value
}

# C changes state vectors in place, so no two owners may share one.
private_copy <- function(x) c(x, NULL)

# Methods take the state first, under a name that no user's argument can match.
bind_method <- function(method, state) {
  function(...) method(.state = state, ...)
}
