# Assignment, and the types of variables.

compile_assignment <- function(cx, code) {
  target <- code[[2L]]
  super <- is_call_to(code, "<<-")
  value <- compile(cx, code[[3L]])
  if (is.call(target) || super) {
    # An array may be moved into place, so only a number remains as the value.
    remains <- value$rank == 0L && value$type != "list"
    if (remains) value <- lasting(cx, value)
    assign_part(cx, target, value, super)
    return(if (remains) value else void_type)
  }
  name <- as.character(target)
  if (value$type == "list" && !isTRUE(value$temporary)) {
    alias_list(cx, name, code[[3L]], value)
  } else {
    assign_local(cx, name, value)
  }
  cx$variables[[name]]
}

assign_part <- function(cx, target, value, super) {
  if (is_call_to(target, "diag")) {
    update_array(cx, resolve_place(cx, target[[2L]], super), function(array) {
      if (array$rank != 2L) reject_type(cx, make_type("double", 2L), array)
      source <- as_array(cx, owned(cx, value))
      call_helper(cx, "set_diagonal", c(array$reg, source))
    })
  } else {
    resolve_place(cx, target, super)$set(value)
  }
  root <- root_name(target)
  type <- if (!super && nzchar(root)) cx$variables[[root]]$type
  if (isTRUE(type %in% c("logical", "mixed"))) {
    joint <- joint_type(c(type, value$type))
    set_type(cx, root, joint, either_type(type, joint))
  }
}

# Two names for one list share its fields, which only a lasting alias can do.
alias_list <- function(cx, name, code, value) {
  root <- root_name(code)
  targets <- lapply(calls_in(cx$source$body), function(x) {
    if (is_call_to(x, c("<-", "=", "<<-"))) x[[2L]]
  })
  is_part <- vapply(targets, is.call, NA)
  roots <- vapply(targets, root_name, "")
  bound <- c(names(cx$source$formals), roots[!is_part])
  is_lasting <- is_local(cx, root) && sum(bound %in% c(name, root)) == 2L
  is_changed <- any(roots[is_part] %in% c(name, root))
  if (is_lasting && name != root && (is_changed || cx$depth == 0L)) {
    cx$variables[[name]] <- value
  } else if (is_changed) {
    reject(
      cx, "unsupported", quoted(name), " and ", quoted(as_text(code)),
      " would be one list, which is then changed. Use one name for it."
    )
  } else {
    assign_local(cx, name, value)
  }
}

# Lets `change(array)` alter a place's array.
update_array <- function(cx, place, change) {
  if (!is.null(place$touch)) place$touch()
  value <- require_numbers(cx, place$get())
  if (isTRUE(place$direct) && value$rank > 0L) {
    return(change(value))
  }
  array <- owned(cx, with_rank(cx, value, max(value$rank, 1L)))
  change(array)
  place$set(array)
}

# Where a statement always runs, and once, a variable can start a new life with
# another type. Elsewhere it keeps its register, and so its rank; but one that
# is now a number and now a vector is a vector throughout.
assign_local <- function(cx, name, value) {
  if (!is_local(cx, name) && cx$depth > 0L && hides_member(cx, name, value)) {
    name_place(cx, name, super = FALSE)
  }
  variable <- cx$variables[[name]]
  if (is.null(variable) || cx$depth == 0L && is_new_kind(variable, value)) {
    start_variable(cx, name, value)
  } else {
    update_variable(cx, name, value)
  }
}

start_variable <- function(cx, name, value) {
  variable <- new_variable(cx, widened(cx, name, value))
  if (name %in% cx$facts$mixed && cx$depth > 0L) variable$type <- "mixed"
  cx$variables[[name]] <- variable
}

update_variable <- function(cx, name, value) {
  variable <- cx$variables[[name]]
  if (identical(variable, cx$shared[[name]])) {
    reject(
      cx, "unsupported", "The argument ", quoted(name), " is the caller's ",
      "list, so cannot be replaced in a loop or a branch. Use a new name."
    )
  }
  if (variable$rank == 0L && value$rank == 1L) learn(cx, "vector", name)
  store(cx, variable, value)
  if (value$type != "list") {
    set_type(cx, name, value$type, either_type(variable$type, value$type))
  }
}

widened <- function(cx, name, value) {
  is_narrow <- value$rank == 0L && name %in% cx$facts$vector
  if (is_narrow && value$type != "list") with_rank(cx, value, 1L) else value
}

is_new_kind <- function(variable, value) {
  any(c(variable$type, value$type) %in% c("list", "character")) ||
    value$rank > 0L && value$rank != variable$rank
}

# Until it is assigned, such a name still reads the member.
hides_member <- function(cx, name, value) {
  member <- get0(name, cx$object$members, inherits = FALSE)
  (is.numeric(member) || is.logical(member)) &&
    !value$type %in% c("list", "character") &&
    type_of_value(member)$rank == value$rank
}

# A variable's type is `certain` after a statement that always runs, and is
# otherwise `possible`. In a loop, that holds for the lines above it too.
set_type <- function(cx, name, certain, possible) {
  type <- if (cx$depth == 0L) certain else possible
  if (type == "mixed" && length(cx$loops) > 0L) learn(cx, "mixed", name)
  cx$variables[[name]]$type <- type
}

# Makes mixed, as a loop starts, the variables that will become so within it.
anticipate_types <- function(cx, code) {
  for (name in intersect(cx$facts$mixed, assigned_names(code))) {
    if (is_local(cx, name)) cx$variables[[name]]$type <- "mixed"
  }
}
