# Places: whatever code can read and assign to. A place has `get()` and
# `set(value)`; if it is `direct`, changing the array from `get()` changes it.

is_local <- function(cx, name) !is.null(cx$variables[[name]])

# Whether code reads nothing but what setup left.
is_setup_code <- function(cx, code) {
  names <- all.vars(drop_field_names(code))
  is_set <- function(name) {
    !is_local(cx, name) && exists(name, cx$object$members)
  }
  all(vapply(names, is_set, NA))
}

drop_field_names <- function(code) {
  if (!is.call(code)) {
    return(code)
  }
  if (is_call_to(code, "$")) {
    return(drop_field_names(code[[2L]]))
  }
  as.call(lapply(as.list(code), drop_field_names))
}

in_setup <- function(object, code) eval(code, object$members)

require_setup_code <- function(cx, code) {
  if (!is_setup_code(cx, code)) {
    reject(
      cx, "code", quoted(as_text(code)), " must be known from the setup code."
    )
  }
}

# The value of code that must not depend on the run, and that shapes commands.
setup_value <- function(cx, code) {
  require_setup_code(cx, code)
  if (!is.language(code)) {
    return(code)
  }
  # The link keeps this code from serving an object with another value.
  add_link(cx, function(object) {
    list(type = in_setup(object, code), spec = list(kind = "none"))
  })$type
}

# The model, object or list that code names; NULL for anything else.
named_thing <- function(cx, code) {
  if (is_call_to(code, "nfVar")) code <- call("[[", code[[2L]], code[[3L]])
  if (!is_outer_name(cx, code) && !is_fixed_part(cx, code)) {
    return(NULL)
  }
  value <- tryCatch(in_setup(cx$object, code), error = function(error) NULL)
  if (is.list(value) && !is.data.frame(value)) value
}

# Whether code takes, from an object or a list, a part that it spells out.
is_fixed_part <- function(cx, code) {
  is_numbered <- is_call_to(code, "[[") && is.numeric(code[[3L]])
  owner <- if (is_numbered || is_named_part(code)) named_thing(cx, code[[2L]])
  !is.null(owner) && !is_container(owner)
}

is_named_part <- function(code) {
  is_call_to(code, "$") || is_call_to(code, "[[") && is.character(code[[3L]])
}

is_outer_name <- function(cx, code) {
  is.name(code) && nzchar(code) && !is_local(cx, as.character(code))
}

# Code such as `node %in% nodes`, which R can settle for each object.
is_about_strings <- function(cx, code) {
  is_string <- function(part) {
    is_outer_name(cx, part) &&
      is.character(get0(as.character(part), cx$object$members))
  }
  is_call_to(code, c("%in%", "paste", "paste0", "nchar", "identical")) &&
    any(vapply(as.list(code), is_string, NA)) && is_setup_code(cx, code)
}

compile_constant <- function(cx, code) {
  if ((is.numeric(code) || is.logical(code)) && length(code) == 1L) {
    return(literal(code))
  }
  cell_place(cx, function(object) {
    value <- in_setup(object, code)
    if (!is_plain_data(value)) {
      abort("type", "Run code cannot use ", quoted(as_text(code)), ".")
    }
    type <- type_of_value(value)
    cell <- new_cell(value, type)
    list(spec = list(kind = "member", cell = cell), type = type)
  })$get()
}

cell_place <- function(cx, make) {
  link <- add_link(cx, make)
  type <- link$type
  written <- function() {
    if (type$type == "character") {
      reject(cx, "type", "Run code cannot set a string member.")
    }
    cx$written <- union(cx$written, link$number)
  }
  if (type$rank == 0L) {
    return(list(
      get = function() operate(cx, "get_member", link$number, type = type$type),
      set = function(value) {
        written()
        emit(cx, "set_member", as_real(cx, value), link$number)
      }
    ))
  }
  array <- linked_array(cx, link)
  list(
    get = function() array, direct = TRUE, touch = written,
    set = function(value) {
      written()
      store(cx, array, value)
    }
  )
}

linked_array <- function(cx, link) {
  reg <- new_register(cx, "array")
  in_prologue(cx, emit(cx, "linked_array", reg, link$number))
  register_value(reg, "array", link$type$type, link$type$rank, borrowed = TRUE)
}

# A member of the object that `owner` names, or of the function's own if NULL.
member_place <- function(cx, owner, name) {
  holder <- function(object) {
    if (is.null(owner)) object else state_of(in_setup(object, owner))
  }
  value <- get0(name, holder(cx$object)$members, inherits = FALSE)
  if (inherits(value, "lithe_list")) {
    path <- if (is.null(owner)) as.name(name) else call("[[", owner, name)
    fields <- same_names(names(value), function(x) member_place(cx, path, x))
    return(fields_place(cx, fields))
  }
  if (!is_plain_data(value)) {
    reject(cx, "unknown", quoted(name), " is not a member that holds numbers.")
  }
  key <- paste("member", as_text(owner), name)
  cached(cx$memo, key, cell_place(cx, function(object) {
    list(
      spec = list(kind = "member", cell = member_cell(holder(object), name)),
      type = member_type(holder(object), name)
    )
  }))
}

fields_place <- function(cx, fields) {
  get <- function() list_type(lapply(fields, function(field) field$get()))
  list(fields = fields, get = get, set = function(value) {
    check_fields(cx, list_type(fields), value)
    Map(function(field, part) field$set(part), fields, value$fields)
  })
}

value_place <- function(cx, value) {
  if (value$type == "list") {
    return(fields_place(cx, lapply(value$fields, value_place, cx = cx)))
  }
  set <- function(new) store(cx, value, new)
  list(get = function() value, set = set, direct = TRUE)
}

is_member <- function(cx, name) {
  exists(name, cx$object$members, inherits = FALSE)
}

compile_name <- function(cx, code) {
  if (is.character(code)) {
    return(compile_constant(cx, code))
  }
  name <- as.character(code)
  is_defined <- is_local(cx, name) || is_member(cx, name)
  if (name %in% c("T", "F", "pi") && !is_defined) {
    return(literal(get(name, baseenv())))
  }
  name_place(cx, name, super = FALSE)$get()
}

name_place <- function(cx, name, super) {
  if (!super && is_local(cx, name)) {
    return(value_place(cx, cx$variables[[name]]))
  }
  if (!is_member(cx, name)) {
    reject(cx, "unknown", quoted(name), " is not defined here.")
  }
  place <- member_place(cx, NULL, name)
  is_copied <- name %in% setdiff(cx$assigned, resized_names(cx))
  if (super || !is_copied || !is.null(place$fields)) {
    return(place)
  }
  # As in R, `<-` changes a local copy of a member.
  cx$variables[[name]] <- in_prologue(cx, new_variable(cx, place$get()))
  name_place(cx, name, FALSE)
}

# These change a member itself, though they do not use `<<-`.
resized_names <- function(cx) {
  cached(cx$memo, "resized", {
    resizes <- function(x) is_call_to(x, c("setSize", "rankSample"))
    calls <- Filter(resizes, calls_in(cx$source$body))
    as.character(unlist(lapply(calls, assigned_names)))
  })
}

resolve_place <- function(cx, code, super = FALSE) {
  if (is.name(code) || is.character(code)) {
    return(name_place(cx, as.character(code), super))
  }
  if (is_call_to(code, "nfVar")) code <- call("[[", code[[2L]], code[[3L]])
  stored <- container_place(cx, code)
  if (!is.null(stored)) {
    return(stored)
  }
  if (is_named_part(code)) {
    return(field_place(cx, code[[2L]], as.character(code[[3L]]), super))
  }
  if (is_call_to(code, c("[", "[["))) {
    return(indexed_place(cx, resolve_place(cx, code[[2L]], super), code))
  }
  value <- compile(cx, code)
  if (!is.null(value$tree)) value <- run_tree(cx, value)
  place <- value_place(cx, value)
  place$set <- place$touch <- function(...) {
    reject(cx, "code", quoted(as_text(code)), " cannot be assigned to.")
  }
  place
}

field_place <- function(cx, owner, name, super) {
  thing <- named_thing(cx, owner)
  if (inherits(thing, "lithe_object")) {
    return(member_place(cx, owner, name))
  }
  if (!is.null(thing)) {
    return(value_place(cx, compile_constant(cx, call("[[", owner, name))))
  }
  if (is_call_to(owner, names(decompositions))) owner$wanted <- name
  resolve_place(cx, owner, super)$fields[[name]] %||%
    reject(
      cx, "unknown", quoted(as_text(owner)), " has no field ", quoted(name), "."
    )
}

place_forms <- function() {
  read <- function(cx, code) resolve_place(cx, code)$get()
  list(
    "<-" = compile_assignment, "=" = compile_assignment,
    "<<-" = compile_assignment, "$" = read, "[[" = read, nfVar = read,
    values = read,
    "[" = function(cx, code) compile_extent(cx, code) %||% read(cx, code)
  )
}
