# Derivative rules for the functions of univariate distributions, such as
# "cdf:dnorm", made from the table of distributions.

# The `family` and the `entry` in such a name; NULL for another name.
split_family_call <- function(op) {
  parts <- strsplit(op, ":", fixed = TRUE)[[1L]]
  if (parts[[1L]] %in% c("density", "cdf", "quantile", "mass")) {
    list(family = parts[[1L]], entry = distributions()[[parts[[2L]]]])
  }
}

with_value <- function(code, x) do.call(substitute, list(code, list(x = x)))

density_code <- function(entry, x) {
  family_call("density", entry, c(x, lapply(entry$params, as.name)))
}

# `rule(slope)` for each parameter that has a slope. The others are shapes, in
# which the family's function, of the `leading` operands, is differenced.
by_slope <- function(entry, family, leading, rule) {
  call <- family_call(family, entry, lapply(c(leading, entry$params), as.name))
  same_names(entry$params, function(name) {
    slope <- entry$slopes[[name]]
    if (is.null(slope)) {
      step <- with_value(quote(0.02 * x / sqrt(1 + x)), as.name(name))
      return(extrapolated_slope(call, name, step))
    }
    if (identical(slope, 0)) 0 else rule(slope)
  })
}

tail_sign <- quote(ifelse(lower_tail, 1, -1))

cdf_partials <- function(entry) {
  at <- if (entry$discrete) quote(floor(q)) else quote(q)
  weight <- bquote(
    .(tail_sign) * exp(.(density_code(entry, at)) - ifelse(log_p, y, 0))
  )
  c(
    q = if (entry$discrete) 0 else weight, lower_tail = 0, log_p = 0,
    by_slope(entry, "cdf", c("q", "lower_tail", "log_p"), function(slope) {
      call("chain", weight, with_value(slope, at))
    })
  )
}

quantile_partials <- function(entry) {
  if (entry$discrete) {
    return(flat_in("p", "lower_tail", "log_p", entry$params))
  }
  density <- density_code(entry, quote(y))
  c(
    p = bquote(.(tail_sign) * exp(ifelse(log_p, p, 0) - .(density))),
    lower_tail = 0, log_p = 0,
    by_slope(entry, "quantile", c("p", "lower_tail", "log_p"), function(slope) {
      call("-", with_value(slope, quote(y)))
    })
  )
}

# The weights stay on the log scale until the mass is taken out, for far tails.
mass_partials <- function(entry) {
  if (!has_cdf(entry)) {
    from <- bquote(pmax(lower, .(entry$lower)))
    slope <- bquote(1 / (upper - .(from)))
    return(list(
      lower = bquote(-chain(lower == .(from), .(slope))), upper = slope
    ))
  }
  ends <- if (entry$discrete) {
    list(quote(ceiling(lower) - 1), quote(floor(upper)))
  } else {
    list(quote(lower), quote(upper))
  }
  weights <- lapply(ends, function(x) {
    bquote(exp(.(density_code(entry, x)) - y))
  })
  c(
    lower = if (entry$discrete) 0 else call("-", weights[[1L]]),
    upper = if (entry$discrete) 0 else weights[[2L]],
    by_slope(entry, "mass", c("lower", "upper"), function(slope) {
      terms <- Map(function(weight, x) {
        call("chain", weight, with_value(slope, x))
      }, weights, ends)
      call("-", terms[[2L]], terms[[1L]])
    })
  )
}

# NULL unless `op` is such a function. A density has a formula instead.
family_partials <- function(op) {
  found <- split_family_call(op)
  if (!is.null(found)) {
    switch(found$family,
      cdf = cdf_partials(found$entry),
      quantile = quantile_partials(found$entry),
      mass = mass_partials(found$entry)
    )
  }
}

# A function from the operands' trees to a tree for "density:...", or NULL.
family_equivalent <- function(op) {
  if (startsWith(op, "density:")) {
    entry <- split_family_call(op)$entry
    function(trees) {
      given <- stats::setNames(trees[-1L], entry$params)
      instantiate(
        entry$density, c(x = trees[[1L]], all_parameters(entry, given))
      )
    }
  }
}
