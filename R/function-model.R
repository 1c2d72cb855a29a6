# Run code's use of models and modelValues.

# As Picking in src/routine/model-access.h.
pickings <- c(all = 0L, one = 1L, several = 2L)

# `names` is setup code for a character vector, from which the run picks by
# `register`.
pick_names <- function(cx, code) {
  unused <- as_real(cx, literal(1))
  is_picked <- is_call_to(code, "[") && length(code) == 3L &&
    is_setup_code(cx, code[[2L]]) && length(all.vars(code[[3L]])) > 0L
  if (!is_picked) {
    if (!is.null(code)) setup_value(cx, code)
    return(list(names = code, picking = pickings[["all"]], register = unused))
  }
  index <- require_numbers(cx, compile(cx, code[[3L]]))
  if (index$type == "logical") {
    index <- helper_result(cx, "which", 1L, as_array(cx, index))
  }
  list(
    names = code[[2L]],
    picking = pickings[[if (index$rank == 0L) "one" else "several"]],
    register = if (index$rank == 0L) as_real(cx, index) else as_array(cx, index)
  )
}

container_code <- function(cx, code, test = is_container,
                           what = "a model or a modelValues") {
  if (is.null(code) || !test(named_thing(cx, code))) {
    reject(
      cx, "type", quoted(as_text(code)), " is not ", what,
      " from the setup code."
    )
  }
  code
}

model_code <- function(cx, code) container_code(cx, code, is.model, "a model")

# As Groups in src/routine/model-access.h.
as_groups <- function(entries, counts, pick) {
  list(
    entries = as.integer(entries), starts = c(0L, cumsum(as.integer(counts))),
    picking = pick$picking
  )
}

names_for <- function(object, pick) {
  as.character(unlist(in_setup(object, pick$names)))
}

# The nodes for a task, grouped by name if the run picks among the names.
grouped_nodes <- function(object, model, pick, task) {
  definition <- definition_of(model)
  if (is.null(pick$names)) {
    everything <- seq_len(definition$n_nodes)
    return(
      list(
        if (task == "simulate") {
          sort_items(definition, everything)
        } else {
          all_in_order(definition)
        }
      )
    )
  }
  if (pick$picking == pickings[["all"]]) {
    return(list(ordered_nodes(definition, in_setup(object, pick$names))))
  }
  found <- remembered_names(definition, names_for(object, pick))
  nodes <- definition$owner[abs(found$cells)]
  name <- factor(
    rep.int(seq_along(found$counts), found$counts), seq_along(found$counts)
  )
  kept <- nodes > 0L & !duplicated(as.double(name) * definition$n_nodes + nodes)
  order <- order(definition$depth[nodes[kept]])
  split(nodes[kept][order], name[kept][order])
}

nodes_form <- function(task) {
  force(task)
  function(cx, code) {
    arguments <- match_arguments(
      cx, function(model, nodes, includeData) NULL, code
    )
    model <- model_code(cx, arguments$model)
    with_data <- arguments$includeData %||% (task != "simulate")
    if (!is.logical(with_data)) {
      branch <- function(flag) {
        arguments$includeData <- flag
        as.call(c(as.name(task), arguments))
      }
      compile_statement(cx, call("if", with_data, branch(TRUE), branch(FALSE)))
      return(void_type)
    }
    pick <- pick_names(cx, arguments$nodes)
    link <- add_link(cx, function(object) {
      handle <- in_setup(object, model)
      state <- state_of(handle)
      groups <- grouped_nodes(object, state, pick, task)
      list(spec = list(
        kind = "nodes", engine = definition_of(state)$engine,
        store = store_of(handle),
        task = tasks[[task]], observed = if (!with_data) data_flags_of(state),
        nodes = as_groups(
          unlist(groups, use.names = FALSE) - 1L, lengths(groups), pick
        )
      ))
    })
    result <- new_value(cx, make_type("double"))
    emit_call(cx, link$number, c(result$reg, pick$register), 1L)
    if (task == "simulate") void_type else result
  }
}

# Flags of the data nodes that C can keep: `note_data()` updates them in place.
data_flags_of <- function(state) {
  cached(cache_of(state), "data_flags", as.double(is_data(state)))
}

note_data <- function(state) {
  flags <- cache_of(state)$data_flags
  if (length(flags) > 0L) {
    .Call(C_write_cells, flags, 1L, as.double(is_data(state)))
  }
}

# As CellsUse in src/routine/model-access.h.
cell_uses <- c(read = 0L, write = 1L, view = 2L)

is_contiguous <- function(cells) {
  length(cells) > 0L && all(diff(abs(cells)) == 1L) &&
    all(sign(cells) == sign(cells[[1L]]))
}

# The link for some cells. With `shaped`, one name's cells keep their extents.
link_cells <- function(cx, container, pick, use, shaped) {
  add_link(cx, function(object) {
    handle <- in_setup(object, container)
    found <- parse_names(layout_of(handle), names_for(object, pick))
    whole <- pick$picking == pickings[["all"]]
    if (shaped && whole && length(found$counts) != 1L) {
      abort(
        "argument", "One name is needed here, but there are ",
        length(found$counts), "."
      )
    }
    extents <- if (shaped && whole) found$extents else length(found$cells)
    is_number <- shaped &&
      (if (whole) length(extents) == 0L else all(found$counts == 1L))
    can_view <- shaped && whole && is_contiguous(found$cells)
    list(
      type = c(make_type("double", max(length(extents), 1L)), list(
        is_number = is_number, can_view = can_view, is_model = is.model(handle)
      )),
      spec = list(
        kind = if (use == "view" && can_view && is.model(handle)) {
          "view"
        } else {
          "cells"
        },
        store = store_of(handle),
        use = cell_uses[[if (use == "view" && !can_view) "read" else use]],
        cells = as_groups(c_cells(found$cells), found$counts, pick),
        extents = as.integer(if (length(extents) > 0L) extents else 1L)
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
    return(
      cells_place(
        cx, model_code(cx, arguments$model), arguments$nodes, shaped = FALSE
      )
    )
  }
  if (!is_call_to(code, c("$", "[[", "["))) {
    return(NULL)
  }
  owner <- code[[2L]]
  thing <- named_thing(cx, owner)
  if (is.model(thing) && !is_call_to(code, "[")) {
    name <- asked_name(code)
    is_constant <- is.character(name) && is_only_constant(state_of(thing), name)
    return(
      if (is_constant) {
        value_place(cx, compile_constant(cx, code))
      } else {
        cells_place(cx, owner, name)
      }
    )
  }
  if (is_model_values(thing) && is_call_to(code, "[") && length(code) == 4L) {
    return(cells_place(cx, owner, code[[3L]], code[[4L]]))
  }
  is_row <- is_call_to(code, "[[") && is_call_to(owner, c("$", "[[")) &&
    is_model_values(named_thing(cx, owner[[2L]]))
  if (is_row) cells_place(cx, owner[[2L]], asked_name(owner), code[[3L]])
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
  lapply(flags, setup_value, cx = cx)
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
    list(
      type = vapply(handles, is.model, NA),
      spec = c(
        list(
          kind = "copy", source = store_of(handles$from),
          target = store_of(handles$to)
        ),
        groups
      )
    )
  })
  emit_call(
    cx, link$number, c(rows, picks[[1L]]$register, picks[[2L]]$register)
  )
  void_type
}

# `getParam()` and `getBound()`. `make_tree(declaration, name)` gives the value,
# and `rank_of(declaration, name)` its rank.
output_form <- function(make_tree, rank_of) {
  force(make_tree)
  force(rank_of)
  function(cx, code) {
    arguments <- match_arguments(
      cx, function(model, node, param, bound, warn) NULL, code
    )
    model <- model_code(cx, arguments$model)
    pick <- pick_names(cx, arguments$node)
    asked <- arguments$param %||% arguments$bound
    setup_value(cx, asked)
    link <- add_link(cx, function(object) {
      handle <- in_setup(object, model)
      link_outputs(
        handle, names_for(object, pick), in_setup(object, asked), make_tree,
        rank_of
      )
    })
    if (pick$picking == pickings[["several"]]) {
      reject(cx, "type", "One node is needed here.")
    }
    result <- new_array(cx, link$type)
    emit_call(
      cx, link$number, c(result$reg, pick$register), as.integer(link$type == 0L)
    )
    result
  }
}

link_outputs <- function(model, names, asked, make_tree, rank_of) {
  definition <- layout_of(model)
  nodes <- vapply(names, one_stochastic_node, 0L, definition = definition)
  used <- unique(definition$declaration_of[nodes])
  which <- match(definition$declaration_of[nodes], used)
  instances <- split(instance_of(definition, nodes), which)
  programs <- Map(function(declaration, instances) {
    program <- emit_program(declaration, list(make_tree(declaration, asked)))
    program$refs <- lapply(program$refs, reorder_ref, instances)
    replace(program, "n", length(instances))
  }, definition$declarations[used], instances)
  rank <- as.integer(
    max(0, vapply(definition$declarations[used], rank_of, 0, asked))
  )
  list(type = rank, spec = list(
    kind = "output", store = store_of(model), programs = programs,
    which = which - 1L,
    instances = as.integer(stats::ave(which, which, FUN = seq_along)) - 1L,
    rank = rank
  ))
}

compile_getsize <- function(cx, code) {
  container <- container_code(cx, code[[2L]], is_model_values, "a modelValues")
  link <- add_link(cx, function(object) {
    list(
      spec = list(kind = "rows", store = store_of(in_setup(object, container)))
    )
  })
  result <- new_value(cx, make_type("double"))
  emit_call(cx, link$number, result$reg, 1L)
  result
}

compile_resize <- function(cx, code) {
  container <- container_code(cx, code[[2L]], is_model_values, "a modelValues")
  call_r(cx, function(object) {
    handle <- in_setup(object, container)
    function(k) resize(handle, k)
  }, list(compile(cx, code[[3L]])), void_type)
}

compile_start <- function(cx, code) {
  call_r(cx, function(object) {
    function() start_model(in_setup(object, code[[2L]]))
  }, list(), void_type)
}

model_forms <- function() {
  c(
    same_names(names(tasks), nodes_form),
    nimCopy = compile_copy, getsize = compile_getsize, resize = compile_resize,
    getParam = output_form(parameter_tree, function(declaration, name) {
      distribution_ranks(entry_of(declaration))[[name]]
    }),
    getBound = output_form(bound_tree, function(declaration, name) 0),
    run_builtin_sampler = compile_sweep, start_model = compile_start
  )
}
