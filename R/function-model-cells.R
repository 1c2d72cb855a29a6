# Run code's reading, writing and copying of the cells of models and
# modelValues.

# As CellsUse in src/routine/model-access.h.
cell_uses <- c(read = 0L, write = 1L, view = 2L)

is_contiguous <- function(cells) {
  length(cells) > 0L && all(diff(abs(cells)) == 1L) &&
    all(sign(cells) == sign(cells[[1L]]))
}

# How run code sees the cells that were `found`. With `shaped`, one name's cells
# keep their extents.
cells_shape <- function(found, pick, shaped) {
  if (!shaped || pick$picking != pickings[["all"]]) {
    return(list(
      extents = length(found$cells), can_view = FALSE,
      is_number = shaped && all(found$counts == 1L)
    ))
  }
  n <- length(found$counts)
  if (n != 1L) {
    abort("argument", "One name is needed here, but there are ", n, ".")
  }
  is_number <- length(found$extents) == 0L
  list(
    extents = if (is_number) 1L else found$extents,
    can_view = is_contiguous(found$cells), is_number = is_number
  )
}

link_cells <- function(cx, container, pick, use, shaped) {
  add_link(cx, function(object) {
    handle <- in_setup(object, container)
    found <- parse_names(layout_of(handle), names_for(object, pick))
    shape <- cells_shape(found, pick, shaped)
    if (use == "view" && !shape$can_view) use <- "read"
    list(
      type = c(
        make_type("double", length(shape$extents)),
        shape[c("is_number", "can_view")], list(is_model = is.model(handle))
      ),
      spec = list(
        kind = if (use == "view" && is.model(handle)) "view" else "cells",
        store = store_of(handle), use = cell_uses[[use]],
        cells = as_groups(c_cells(found$cells), found$counts, pick),
        extents = as.integer(shape$extents)
      )
    )
  })
}

cells_place <- function(cx, container, names, row = 1, shaped = TRUE) {
  pick <- pick_names(cx, names)
  operands <- c(as_whole_register(cx, compile(cx, row)), pick$register)
  link <- link_cells(cx, container, pick, "view", shaped)
  type <- link$type
  first <- as_whole_register(cx, literal(1))
  touch <- function() check_writable(in_setup(cx$object, container))
  fetch <- function() {
    if (type$can_view && type$is_model) {
      return(linked_array(cx, link))
    }
    array <- new_array(cx, type$rank)
    emit_call(cx, link$number, c(array$reg, operands))
    if (type$can_view) {
      register_value(array$reg, "array", rank = type$rank, borrowed = TRUE)
    } else {
      array
    }
  }
  list(
    direct = type$can_view, touch = touch,
    get = function() {
      if (type$is_number) operate(cx, "get", fetch()$reg, first) else fetch()
    },
    set = function(value) {
      touch()
      if (!type$can_view) {
        writer <- link_cells(cx, container, pick, "write", shaped)
        emit_call(cx, writer$number, c(as_array(cx, value), operands))
      } else if (type$is_number) {
        emit(cx, "set", as_real(cx, value), fetch()$reg, first)
      } else {
        source <- as_array(cx, value)
        call_helper(cx, "overwrite", c(fetch()$reg, source))
      }
    }
  )
}

# The name that `x$name` or `x[[name]]` asks for, as code.
asked_name <- function(code) {
  if (is_call_to(code, "$")) as.character(code[[3L]]) else code[[3L]]
}

# The place in a model or a modelValues that code names, or NULL.
container_place <- function(cx, code) {
  if (is_call_to(code, "values")) {
    arguments <- match_arguments(cx, values, code)
    model <- model_code(cx, arguments$model)
    return(cells_place(cx, model, arguments$nodes, shaped = FALSE))
  }
  if (is_call_to(code, c("$", "[[")) && is.model(named_thing(cx, code[[2L]]))) {
    return(model_place(cx, code))
  }
  if (is_call_to(code, c("[", "[["))) row_place(cx, code)
}

model_place <- function(cx, code) {
  name <- asked_name(code)
  model <- state_of(named_thing(cx, code[[2L]]))
  if (is.character(name) && is_only_constant(model, name)) {
    return(value_place(cx, compile_constant(cx, code)))
  }
  cells_place(cx, code[[2L]], name)
}

# `mv["x", i]` or `mv$x[[i]]`; NULL for anything else.
row_place <- function(cx, code) {
  owner <- code[[2L]]
  has_rows <- function(code) is_model_values(named_thing(cx, code))
  if (is_call_to(code, "[")) {
    if (length(code) == 4L && has_rows(owner)) {
      cells_place(cx, owner, code[[3L]], code[[4L]])
    }
  } else if (is_call_to(owner, c("$", "[[")) && has_rows(owner[[2L]])) {
    cells_place(cx, owner[[2L]], asked_name(owner), code[[3L]])
  }
}

compile_copy <- function(cx, code) {
  arguments <- match_arguments(cx, nimCopy, code)
  sides <- lapply(arguments[c("from", "to")], container_code, cx = cx)
  picks <- list(pick_names(cx, arguments[["nodes"]]))
  picks[[2L]] <- if (is.null(arguments$nodesTo)) {
    picks[[1L]]
  } else {
    pick_names(cx, arguments$nodesTo)
  }
  rows <- list(
    arguments[["row"]] %||% arguments$rowTo,
    arguments$rowTo %||% arguments[["row"]]
  )
  rows <- unlist(Map(function(side, row) {
    as_whole_register(
      cx, compile(cx, if (is.model(named_thing(cx, side))) 1 else row %||% 1)
    )
  }, sides, rows))
  flags <- list(
    arguments[["logProb"]] %||% FALSE, arguments$logProbOnly %||% FALSE
  )
  lapply(flags, require_setup_code, cx = cx)
  link <- add_link(cx, function(object) {
    handles <- lapply(sides, in_setup, object = object)
    check_writable(handles$to)
    groups <- Map(function(handle, pick) {
      names <- if (is.null(pick$names)) {
        do.call(shared_variables, handles)
      } else {
        names_for(object, pick)
      }
      found <- copied_cells(
        handle, names, in_setup(object, flags[[1L]]),
        in_setup(object, flags[[2L]])
      )
      as_groups(c_cells(found$cells), found$counts, pick)
    }, handles, picks)
    spec <- list(
      kind = "copy", source = store_of(handles$from),
      target = store_of(handles$to)
    )
    list(type = vapply(handles, is.model, NA), spec = c(spec, groups))
  })
  emit_call(
    cx, link$number, c(rows, picks[[1L]]$register, picks[[2L]]$register)
  )
  void_type
}
