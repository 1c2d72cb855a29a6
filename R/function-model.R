# Run code's use of a model's nodes.

# As Picking in src/routine/model-access.h.
pickings <- c(all = 0L, one = 1L, several = 2L)

# `names` is setup code for a character vector, from which the run picks by
# `register`.
pick_names <- function(cx, code) {
  unused <- as_real(cx, literal(1))
  is_picked <- is_call_to(code, "[") && length(code) == 3L &&
    is_setup_code(cx, code[[2L]]) && length(all.vars(code[[3L]])) > 0L
  if (!is_picked) {
    if (!is.null(code)) require_setup_code(cx, code)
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
    everything <- if (task == "simulate") {
      sort_items(definition, seq_len(definition$n_nodes))
    } else {
      all_in_order(definition)
    }
    return(list(everything))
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
        store = store_of(handle), model = state,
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
    require_setup_code(cx, asked)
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
