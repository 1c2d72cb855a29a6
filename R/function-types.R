# Declared types, and the sources of functions.
#
# A type has a `type` ("double", "integer", "logical", "character", "void" or
# "list") and a `rank`; a list's has `fields` too. Compiled code sees a value as
# its leaves: the numbers and arrays in it, in order. Within a function, a
# value is "mixed" if it may be either logical or numeric.

most_rank <- 6L

make_type <- function(type, rank = 0L) {
  list(type = type, rank = as.integer(rank))
}

void_type <- make_type("void")

list_type <- function(fields) list(type = "list", rank = 0L, fields = fields)

# `double(1)`, `integer(0, default = 2)` or `myList()`, which `env` must know.
parse_type <- function(code, env, role) {
  name <- head_name(code)
  # NIMBLE's own functions spell `declare(i, integer())` with `nimInteger()`.
  name <- switch(name,
    nimInteger = "integer",
    nimLogical = "logical",
    name
  )
  if (name == "void") {
    return(void_type)
  }
  if (name %in% c("double", "integer", "logical", "character")) {
    rank <- as.list(match_type(code))$dim %||% 0L
    if (is_number(rank) && rank %in% 0:most_rank) {
      return(make_type(name, rank))
    }
  }
  found <- if (nzchar(name)) find_object(name, env)
  if (inherits(found, "lithe_list_generator")) {
    return(list_type(.subset2(found, "fields")))
  }
  abort(
    "type", role, " needs a type such as `double(0)` or `integer(1)`, ",
    "of up to ", most_rank, " dimensions",
    if (is.call(code)) paste(", not", quoted(as_text(code))), "."
  )
}

# The `dim` (rank), `size` and `default` of a type. `dim` is the sizes if the
# rank is there too.
match_type <- function(code) {
  given <- as.list(code)[-1L]
  if ("dim" %in% names(given) && !all(names(given) %in% c("dim", "default"))) {
    has_rank <- any(names(given) == "nDim") || !nzchar(names(given)[[1L]])
    if (has_rank) names(code)[names(code) == "dim"] <- "size"
  }
  if (!is.null(names(code))) {
    names(code) <- sub("^nDim$", "dim", sub("^sizes$", "size", names(code)))
  }
  match.call(function(dim, size, default) NULL, code)
}

# The user's object of that name, or else lithe's.
find_object <- function(name, env, mode = "any") {
  get0(name, env, mode) %||% get0(name, topenv(), mode, inherits = FALSE)
}

leaf_types <- function(type) {
  if (type$type == "list") {
    return(unlist(lapply(unname(type$fields), leaf_types), recursive = FALSE))
  }
  if (type$type != "void") list(type)
}

describe_type <- function(type) {
  if (type$type == "list") {
    return(paste0("a list of ", toString(names(type$fields))))
  }
  if (type$type == "void") {
    return("nothing")
  }
  sprintf("%s(%d)", type$type, type$rank)
}

# A source has the `formals` (declared types), the `body`, and the `env` in
# which it was written.
new_source <- function(formals, body, env, ...) {
  new_state(formals = as.list(formals), body = body, env = env, ...)
}

# `code` and all the calls within it, outermost first.
calls_in <- function(code) {
  if (!is.call(code)) {
    return(list())
  }
  c(list(code), unlist(lapply(as.list(code), calls_in), recursive = FALSE))
}

# The variable that an assignment to `target` changes.
root_name <- function(target) {
  while (is.call(target) && length(target) > 1L) target <- target[[2L]]
  if (is.name(target) || is.character(target)) as.character(target) else ""
}

# The names that code assigns locally, in whole or in part.
assigned_names <- function(code) {
  unique(as.character(unlist(lapply(calls_in(code), function(call) {
    switch(head_name(call),
      "<-" = ,
      "=" = ,
      "for" = ,
      declare = ,
      setSize = root_name(call[[2L]]),
      rankSample = root_name(match.call(rankSample, call)$output)
    )
  }))))
}

# The `parameters` and `result` types, and the list parameters that are handed
# back (`shared`), since a list is a reference.
signature_of <- function(source, env = source$env) {
  cached(cache_of(source), "signature", {
    parameters <- Map(function(code, name) {
      parse_type(code, env, paste("The argument", quoted(name)))
    }, source$formals, names(source$formals))
    calls <- calls_in(source$body)
    declared <- Filter(function(x) is_call_to(x, "returnType"), calls)
    result <- if (length(declared) > 0L && length(declared[[1L]]) > 1L) {
      parse_type(declared[[1L]][[2L]], env, "`returnType()`")
    }
    is_list <- vapply(parameters, function(x) x$type == "list", NA)
    is_shared <- is_list & is.null(source$foreign)
    list(
      parameters = parameters, result = result %||% void_type,
      shared = as.character(names(parameters)[is_shared])
    )
  })
}

# Formals with defaults in place of types.
plain_formals <- function(formals) {
  lapply(formals, function(code) {
    is_type <- is_call_to(code, c("double", "integer", "logical", "character"))
    if (is_type && "default" %in% names(match_type(code))) {
      return(match_type(code)$default)
    }
    if (is.call(code) || is.name(code)) substitute() else code
  })
}

# Compiled code holds a string as its place in this table.
string_table <- new.env(parent = emptyenv())

string_numbers <- function(x) {
  numbers <- vapply(as.vector(x), string_number, 0, USE.NAMES = FALSE)
  structure(numbers, dim = dim(x))
}

string_number <- function(string) {
  known <- cached(string_table, "numbers", utils::hashtab())
  if (is.null(known[[string]])) {
    number <- length(known) + 1
    known[[string]] <- number
    string_table$strings[number] <- string
  }
  known[[string]]
}

# A value of the type as a list of its leaves.
to_leaves <- function(value, type, role) {
  if (type$type == "list") {
    if (!is.list(value)) {
      abort("type", role, " must be ", describe_type(type), ".")
    }
    return(unlist(recursive = FALSE, unname(Map(function(field, name) {
      to_leaves(value[[name]], field, paste("The field", quoted(name)))
    }, type$fields, names(type$fields)))))
  }
  if (type$type == "character") {
    if (!is.character(value)) abort("type", role, " must be a string.")
    value <- string_numbers(value)
  }
  if (type$type != "void") list(fit_leaf(value, type, role))
}

fit_leaf <- function(value, type, role) {
  if (is.data.frame(value)) value <- as.matrix(value)
  extents <- extents_of(value)
  long <- extents[extents != 1L]
  if (length(extents) != type$rank && length(long) <= type$rank) {
    extents <- c(long, rep(1L, type$rank - length(long)))
  }
  is_numbers <- is.numeric(value) || is.logical(value)
  if (!is_numbers || length(extents) != type$rank) {
    abort(
      "type", role, " must be ", describe_type(type), ", but is ",
      if (is_numbers) describe_extents(extents) else class(value)[[1L]], "."
    )
  }
  structure(as.double(value), dim = if (type$rank > 1L) extents)
}

# Values of the `types`, from all their leaves in a row.
from_leaves <- function(leaves, types) {
  taken <- 0L
  take <- function(type) {
    if (type$type == "list") {
      return(new_list(lapply(type$fields, take), type$fields))
    }
    if (type$type == "void") {
      return(NULL)
    }
    taken <<- taken + 1L
    leaf <- leaves[[taken]]
    if (type$type == "character") string_table$strings[leaf] else leaf
  }
  lapply(types, take)
}

# As in src/r/session.h: a row of type and one of rank, by leaf.
leaf_codes <- function(types) {
  leaves <- unlist(lapply(unname(types), leaf_types), recursive = FALSE)
  vapply(leaves, function(x) {
    c(match(x$type, c("integer", "logical"), 0L), x$rank)
  }, integer(2L))
}
