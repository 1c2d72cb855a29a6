# Users' samplers in an MCMC. Each is a guest: it finds the model and `mvSaved`
# as NIMBLE would leave them, and whatever it changes is taken as it is.
#
# A row of type "user" keeps its `.generator` in its control list, and in a
# built MCMC its `.object` too.

# The sampler's `type`, and its `generator` if it is the user's.
find_sampler <- function(type, env) {
  if (is.function(type)) {
    built_in <- Filter(function(name) {
      identical(type, get0(paste0("sampler_", name), topenv()))
    }, names(sampler_types))
    if (length(built_in) > 0L) {
      return(list(type = built_in[[1L]]))
    }
  } else if (is.character(type) && length(type) == 1L) {
    found <- lapply(paste0(c("", "sampler_"), type), get0, env, "function")
    type <- Find(function(f) !is.null(generator_of(f)), found) %||% type
  }
  if (is.null(generator_of(type))) {
    return(list(type = sampler_type_name(type)))
  }
  list(type = "user", control = list(.generator = type))
}

# The nearest frame that is neither lithe's own nor base R's.
calling_env <- function() {
  is_users <- function(frame) {
    home <- topenv(frame)
    !identical(home, topenv()) && !identical(home, .BaseNamespaceEnv)
  }
  Find(is_users, sys.frames(), right = TRUE) %||% globalenv()
}

user_sampler_name <- function(type) {
  name <- if (is.function(type)) generator_of(type)$name else type
  if (is.na(name)) "custom" else sub("^sampler_", "", name)
}

# Runs each user's setup code. All samplers must agree on whether predictive
# nodes are integrated out. They are, and `getDependencies()` in setup code
# leaves them out, unless one of them has a sampler that needs its density.
invite_guests <- function(mcmc) {
  conf <- mcmc$conf
  follow_data(conf)
  users <- which(conf$samplers$type == "user")
  if (length(users) == 0L && is.null(mcmc$saved)) {
    return(invisible())
  }
  model <- model_handle(conf$model)
  definition <- definition_of(conf$model)
  predictive <- which(is_predictive(conf$model))
  weighs <- which(conf$samplers$type != "posterior_predictive")
  sampled <- row_cells(definition, take_rows(conf$samplers, weighs))$cells
  conditions <- mcmc$uses_predictive ||
    any(definition$owner[sampled] %in% predictive)
  saved <- modelValues(model)
  rows <- take_rows(conf$samplers, users)
  controls <- withNimbleOptions(
    list(getDependenciesIncludesPredictiveNodes = conditions),
    Map(
      set_up_guest, list(model), list(saved), row_targets(definition, rows),
      conf$controls[rows$control]
    )
  )
  conf$controls <- lapply(conf$controls, function(control) {
    control$.object <- NULL
    control
  })
  conf$samplers$control[users] <- length(conf$controls) + seq_along(users)
  conf$controls <- c(conf$controls, unname(controls))
  mcmc$saved <- saved
  mcmc$conditioned <- if (conditions) predictive
  mcmc$data_at_setup <- which(is_data(conf$model))
}

set_up_guest <- function(model, saved, target, control) {
  arguments <- list(
    model = model, mvSaved = saved, target = target,
    control = control[!startsWith(names(control), ".")]
  )
  if (!all(names(arguments) %in% names(formals(control$.generator)))) {
    names(arguments) <- NULL
  }
  control$.object <- do.call(control$.generator, arguments)
  control
}

# Setup code chose its nodes by which were data. Were it not run again when that
# changes, its sampler would ignore the new observations.
renew_guests <- function(mcmc) {
  model <- mcmc$conf$model
  if (is.null(mcmc$saved)) {
    return(invisible())
  }
  if (!identical(mcmc$data_at_setup, which(is_data(model)))) {
    invite_guests(mcmc)
    if (!is.null(mcmc$project)) {
      compile_guests(mcmc, new_job(model_handle(model)))
    }
  }
}

compile_guests <- function(mcmc, job) {
  mcmc$saved <- compile_value(mcmc$saved, job)
  conf <- mcmc$conf
  conf$controls <- lapply(conf$controls, function(control) {
    control$.object <- compile_value(control$.object, job)
    control
  })
}

guest_objects <- function(conf, rows = which(conf$samplers$type == "user")) {
  lapply(conf$controls[conf$samplers$control[rows]], `[[`, ".object")
}

# Classes for the rows in `order`: `plan(places)` makes those of a stretch of
# built-in samplers, and nothing moves past a guest. Each of the `guests` is a
# user's row, or the nodes to bring up to date before one.
plan_with_guests <- function(conf, order, found, roles, plan) {
  definition <- definition_of(conf$model)
  predicted <- roles$predicted
  is_marginal <- definition$stochastic & !roles$live
  marginal <- predicted[is_marginal[predicted]]
  is_user <- conf$samplers$type[order] == "user"
  stretches <- unname(
    split(seq_along(order), cumsum(c(TRUE, diff(is_user) != 0)))
  )
  is_guests <- vapply(stretches, function(places) is_user[[places[[1L]]]], NA)
  moved <- lapply(stretches, function(places) {
    cells <- found$cells[found$row %in% order[places][!is_user[places]]]
    c(definition$owner[cells], nodes_below(definition, cells, "stochastic"))
  })
  guests <- list()
  classes <- lapply(seq_along(stretches), function(s) {
    places <- stretches[[s]]
    if (!is_guests[[s]]) {
      return(plan(places))
    }
    # The first guests of an iteration also follow the end of the one before.
    stale <- unlist(moved[s - 1L])
    if (s == which(is_guests)[[1L]]) {
      stale <- c(stale, moved[[length(moved)]], predicted)
    }
    rows <- order[places]
    added <- lapply(rows, function(row) {
      object <- guest_objects(conf, row)[[1L]]
      redraws <- length(marginal) > 0L &&
        may_weigh(object, definition, marginal)
      c(if (redraws) list(list(stale = predicted, drawn = predicted)), row)
    })
    if (length(stale) > 0L) {
      added[[1L]] <- c(list(list(stale = unique(stale))), added[[1L]])
    }
    numbers <- length(guests) + seq_len(sum(lengths(added))) - 1L
    guests <<- c(guests, unlist(added, recursive = FALSE))
    list(list(
      type = "guest", own = 0L, family = 0L, settings = list(),
      cells = integer(), samplers = rep(rows, lengths(added)) - 1L,
      tuning = numbers
    ))
  })
  list(
    classes = unlist(classes, recursive = FALSE), guests = guests,
    moved = c(unlist(moved), predicted)
  )
}

# Whether an object may use the densities of the `nodes`: it works on the whole
# model, or it names one of them. Other samplers integrate predictive nodes out,
# so those must be drawn afresh before such a guest conditions on them.
may_weigh <- function(x, definition, nodes, seen = utils::hashtab("address")) {
  if (is.character(x)) {
    cells <- tryCatch(
      parse_names(definition, x)$cells,
      lithe_error = function(error) integer()
    )
    return(any(definition$owner[abs(cells)] %in% nodes))
  }
  if (is.nf(x) && is.null(seen[[state_of(x)]])) {
    object <- state_of(x)
    seen[[object]] <- TRUE
    uses <- lapply(object$sources, source_uses)
    if (any(vapply(uses, `[[`, NA, "whole_model"))) {
      return(TRUE)
    }
    used <- unlist(lapply(object$sources, free_names))
    x <- c(
      mget(intersect(given_members(object), used), object$members),
      unlist(lapply(uses, `[[`, "strings"))
    )
  }
  is.list(x) && !is.object(x) &&
    any(vapply(x, may_weigh, NA, definition, nodes, seen))
}

source_uses <- function(source) {
  cached(cache_of(source), "uses", {
    calls <- calls_in(source$body)
    parts <- unlist(lapply(calls, function(x) Filter(is.character, as.list(x))))
    list(
      whole_model = any(vapply(calls, weighs_whole_model, NA)),
      strings = unique(parts)
    )
  })
}

weighs_whole_model <- function(code) {
  is_method <- is_call_to(code[[1L]], "$")
  name <- if (is_method) as.character(code[[1L]][[3L]]) else head_name(code)
  name %in% setdiff(names(tasks), "simulate") && length(code) + is_method == 2L
}

# The routines for the chain's guests. Those of an MCMC that is not compiled run
# as R, so that `browser()` works in them.
guest_routines <- function(mcmc) {
  chain <- chain_of(mcmc)
  cached_by(cache_of(mcmc), "guest_routines", chain$pointer, linking({
    lapply(chain$guests, function(guest) {
      if (is.list(guest)) {
        return(routine_of(refresher(mcmc, guest, chain$live), "run"))
      }
      object <- state_of(guest_objects(mcmc$conf, guest)[[1L]])
      signature <- signature_of(object$sources$run, object$members)
      has_result <- signature$result$type != "void"
      if (has_result || length(signature$parameters) > 0L) {
        abort("sampler", "A sampler's `run` must take and return nothing.")
      }
      if (object$is_compiled) {
        routine_of(object, "run")
      } else {
        r_routine(object$members$run)
      }
    })
  }))
}

r_routine <- function(f) {
  routine <- .Call(C_routine_new)
  .Call(
    C_routine_link, routine, list(callback = r_call_spec(f, list(), void_type))
  )
  routine
}

# Built-in samplers keep the deterministic nodes that are `live` up to date.
refresher <- function(mcmc, guest, live) {
  definition <- definition_of(mcmc$conf$model)
  nodes <- calculation_order(definition, guest$stale)
  drawn <- simulation_order(definition, as.integer(guest$drawn))
  code <- quote({
    simulate(model, drawn)
    calculate(model, stale)
    nimCopy(model, saved, moved, logProb = TRUE)
  })
  source <- cached(
    method_cache, "refresher", new_source(list(), code, topenv())
  )
  names <- node_names(definition, nodes)
  members <- list2env(parent = topenv(), list(
    model = model_handle(mcmc$conf$model), saved = mcmc$saved, moved = names,
    drawn = node_names(definition, drawn),
    stale = names[definition$stochastic[nodes] | !live[nodes]]
  ))
  new_object(members, list(run = source), TRUE)
}

# Calls a method of each guest that has it.
tell_guests <- function(mcmc, method, ...) {
  for (object in guest_objects(mcmc$conf)) {
    if (method %in% names(state_of(object)$sources)) object[[method]](...)
  }
}

# Copies all values and log densities between a model and its modelValues.
copy_state <- function(from, to) {
  layout <- layout_of(from)
  cells <- c(seq_len(layout$n_cells), -seq_len(layout$n_stochastic_cells))
  write_row(to, 1L, cells, read_row(from, 1L, cells))
}

save_model <- function(mcmc) {
  if (!is.null(mcmc$saved)) {
    copy_state(model_handle(mcmc$conf$model), mcmc$saved)
  }
}

# A guest that was stopped may have left a proposal in the model. `mvSaved` has
# the last state that was accepted.
restore_model <- function(mcmc) {
  if (!is.null(mcmc$saved) && getsize(mcmc$saved) > 0L) {
    copy_state(mcmc$saved, model_handle(mcmc$conf$model))
  }
}
