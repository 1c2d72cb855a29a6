# Users' samplers in an MCMC. Each is a guest: it finds the model and `mvSaved`
# as NIMBLE would leave them, and whatever it changes is taken as it is.
#
# A row of type "user" keeps its `.generator` in its control list, and in a built
# MCMC its `.object` too.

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

# The nearest frame that is not lithe's own.
calling_env <- function() {
  frames <- rev(sys.frames())
  Find(function(frame) !identical(topenv(frame), topenv()), frames) %||% globalenv()
}

user_sampler_name <- function(type) {
  name <- if (is.function(type)) generator_of(type)$name else type
  if (is.na(name)) "custom" else sub("^sampler_", "", name)
}

# Runs each user's setup code. As in NIMBLE, `getDependencies()` there leaves out
# predictive nodes, unless the target is one.
invite_guests <- function(mcmc) {
  conf <- mcmc$conf
  follow_data(conf)
  users <- which(conf$samplers$type == "user")
  if (length(users) == 0L) {
    return(invisible())
  }
  model <- model_handle(conf$model)
  definition <- definition_of(conf$model)
  mcmc$saved <- modelValues(model)
  rows <- take_rows(conf$samplers, users)
  sees_predictive <- mcmc$uses_predictive | is_predictive(conf$model)[definition$owner[rows$cell]]
  controls <- Map(function(target, control, sees_predictive) {
    options <- list(getDependenciesIncludesPredictiveNodes = sees_predictive)
    given <- control[!startsWith(names(control), ".")]
    control$.object <- withNimbleOptions(options, {
      control$.generator(model, mcmc$saved, target, given)
    })
    control
  }, row_targets(definition, rows), conf$controls[rows$control], sees_predictive)
  conf$samplers$control[users] <- length(conf$controls) + seq_along(users)
  conf$controls <- c(conf$controls, unname(controls))
}

guest_objects <- function(conf, rows = which(conf$samplers$type == "user")) {
  lapply(conf$controls[conf$samplers$control[rows]], `[[`, ".object")
}

# Classes for the rows in `order`: `plan(places)` makes those of a stretch of
# built-in samplers, and nothing moves past a guest. Each of the `guests` is a
# user's row, or the nodes to bring up to date before one.
plan_with_guests <- function(conf, order, found, predicted, plan) {
  definition <- definition_of(conf$model)
  is_user <- conf$samplers$type[order] == "user"
  stretches <- unname(split(seq_along(order), cumsum(c(TRUE, diff(is_user) != 0))))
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
    if (s == which(is_guests)[[1L]]) stale <- c(stale, moved[[length(moved)]], predicted)
    rows <- order[places]
    added <- c(if (length(stale) > 0L) list(list(stale = unique(stale))), as.list(rows))
    numbers <- length(guests) + seq_along(added) - 1L
    guests <<- c(guests, added)
    list(list(
      type = "guest", own = 0L, family = 0L, settings = list(), cells = integer(),
      samplers = utils::tail(c(rows[[1L]], rows), length(added)) - 1L, tuning = numbers
    ))
  })
  list(classes = unlist(classes, recursive = FALSE), guests = guests, moved = c(unlist(moved), predicted))
}

# The routines for the chain's guests. Those of an MCMC that is not compiled run
# as R, so that `browser()` works in them.
guest_routines <- function(mcmc) {
  chain <- chain_of(mcmc)
  cached_by(cache_of(mcmc), "guest_routines", chain$pointer, linking({
    lapply(chain$guests, function(guest) {
      if (is.list(guest)) {
        return(routine_of(refresher(mcmc, guest$stale, chain$live), "run"))
      }
      object <- state_of(guest_objects(mcmc$conf, guest)[[1L]])
      signature <- signature_of(object$sources$run, object$members)
      if (length(signature$parameters) > 0L || signature$result$type != "void") {
        abort("sampler", "A sampler's `run` must take and return nothing.")
      }
      if (object$is_compiled) routine_of(object, "run") else r_routine(object$members$run)
    })
  }))
}

r_routine <- function(f) {
  routine <- .Call(C_routine_new)
  .Call(C_routine_link, routine, list(callback = r_call_spec(f, list(), void_type)))
  routine
}

# Built-in samplers keep the deterministic nodes that are `live` up to date.
refresher <- function(mcmc, nodes, live) {
  definition <- definition_of(mcmc$conf$model)
  nodes <- calculation_order(definition, nodes)
  source <- cached(method_cache, "refresher", new_source(list(), env = topenv(), quote({
    calculate(model, stale)
    nimCopy(model, saved, moved, logProb = TRUE)
  })))
  names <- node_names(definition, nodes)
  members <- list2env(parent = topenv(), list(
    model = model_handle(mcmc$conf$model), saved = mcmc$saved, moved = names,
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

save_model <- function(mcmc) {
  if (!is.null(mcmc$saved)) {
    model <- mcmc$conf$model
    cells <- seq_len(definition_of(model)$n_cells)
    .Call(C_write_cells, state_of(mcmc$saved)$rows, 1L, c(model$values[cells], model$log_prob))
  }
}
