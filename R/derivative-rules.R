# The derivative of each operation, in terms of other operations. A rule names
# the operands in order, and may use the result, `y`. An operand with the rule 0
# has no effect. An operation with no rule is refused where it needs one.

flat_in <- function(...) same_names(c(...), function(name) 0)

# For the few slopes that have no closed form: central differences of `call` in
# the operand `name`, with two steps of Richardson's extrapolation.
extrapolated_slope <- function(call, name, step) {
  difference <- function(fraction) {
    ends <- lapply(c(fraction, -fraction), function(times) {
      moved <- bquote(.(as.name(name)) + .(times) * .(step))
      do.call(substitute, list(call, stats::setNames(list(moved), name)))
    })
    bquote(.(ends[[1L]]) - .(ends[[2L]]))
  }
  bquote(
    (256 * .(difference(0.25)) - 40 * .(difference(0.5)) + .(difference(1))) /
      (90 * .(step))
  )
}

# For elementwise operations: the partial derivatives.
partial_rules <- c(
  lapply(FUN = flat_in, list(
    idiv = c("a", "b"), lt = c("a", "b"), le = c("a", "b"), gt = c("a", "b"),
    ge = c("a", "b"), eq = c("a", "b"), ne = c("a", "b"), and = c("a", "b"),
    or = c("a", "b"), not = "x", step = "x", is_na = "x", is_nan = "x",
    sign = "x", round = "x", floor = "x", ceiling = "x", trunc = "x",
    log_count_factorial = "x", log_count_choose = c("size", "x"),
    flat_density = "x", half_flat_density = "x", rarer_odds = c("x", "eta")
  )),
  list(
    add = alist(a = 1, b = 1),
    sub = alist(a = 1, b = -1),
    mul = alist(a = b, b = a),
    chain = alist(a = b, b = a),
    div = alist(a = 1 / b, b = -y / b),
    muladd = alist(a = b, b = a, c = 1),
    neg = alist(x = -1),
    square = alist(x = 2 * x),
    inverse_square = alist(x = -2 * y / x),
    sqrt = alist(x = 0.5 / y),
    pow = alist(a = chain(b, a^(b - 1)), b = chain(y, log(a))),
    mod = alist(a = 1, b = -(a %/% b)),
    ifelse = alist(test = 0, yes = test != 0, no = test == 0),
    pmin = alist(a = a <= b, b = b < a),
    pmax = alist(a = a >= b, b = b > a),
    abs = alist(x = sign(x)),
    exp = alist(x = y),
    expm1 = alist(x = exp(x)),
    log = alist(x = 1 / x),
    log1p = alist(x = 1 / (1 + x)),
    log1m = alist(x = 1 / (x - 1)),
    ilogit = alist(x = y * ilogit(-x)),
    log_ilogit = alist(x = ilogit(-x)),
    logit = alist(p = 1 / (p * (1 - p))),
    cloglog = alist(p = 1 / ((p - 1) * log1m(p))),
    icloglog = alist(x = exp(x - exp(x))),
    phi = alist(x = exp(normal_density(x, 0, 1, 0))),
    probit = alist(p = exp(-normal_density(y, 0, 1, 0))),
    sin = alist(x = cos(x)),
    cos = alist(x = -sin(x)),
    tan = alist(x = 1 + y^2),
    asin = alist(x = 1 / sqrt((1 - x) * (1 + x))),
    acos = alist(x = -1 / sqrt((1 - x) * (1 + x))),
    atan = alist(x = 1 / (1 + x^2)),
    sinh = alist(x = cosh(x)),
    cosh = alist(x = sinh(x)),
    tanh = alist(x = 1 / cosh(x)^2),
    asinh = alist(x = 1 / sqrt(x^2 + 1)),
    acosh = alist(x = 1 / sqrt((x - 1) * (x + 1))),
    atanh = alist(x = 1 / ((1 - x) * (1 + x))),
    lgamma = alist(x = digamma(x)),
    lfactorial = alist(x = digamma(x + 1)),
    lbeta = alist(
      a = digamma(a) - digamma(a + b), b = digamma(b) - digamma(a + b)
    ),
    gamma = alist(x = y * digamma(x)),
    factorial = alist(x = y * digamma(x + 1)),
    digamma = alist(x = trigamma(x)),
    trigamma = alist(x = polygamma(x, 2, 1)),
    polygamma = alist(x = polygamma(x, order + 1, terms), order = 0, terms = 0),
    lchoose = alist(n = digamma(n + 1) - digamma(n - round(k) + 1), k = 0),
    choose = alist(n = y * (digamma(n + 1) - digamma(n - round(k) + 1)), k = 0),
    besselK = list(
      x = quote(((scaled != 0) - nu / x) * y - besselK(x, nu - 1, scaled)),
      nu = bquote(y * .(
        extrapolated_slope(quote(log(besselK(x, nu, 1))), "nu", 0.02)
      )),
      scaled = 0
    ),
    truncate = alist(density = 1, x = 0, lower = 0, upper = 0, mass = -1),
    # The logs among a density's operands count as operands in their own right.
    bernoulli_density = alist(x = 0, prob = 1 / (prob + (x - 1))),
    bernoulli_logit_density = alist(x = 0, eta = x - ilogit(eta)),
    # `odds` follows from `eta`, whose slope takes account of that.
    odds_density = alist(x = 0, eta = odds_slope(x, eta, odds), odds = 0),
    odds_slope = alist(x = 0, eta = -odds / (1 + odds)^2, odds = 0),
    binomial_density = alist(
      x = 0, prob = 0, size = 0, log_prob = x, log1m_prob = size - x, ways = 0
    ),
    binomial_logit_density = alist(
      x = 0, eta = x - size, size = 0, log_prob = size, ways = 0
    ),
    poisson_density = alist(x = 0, lambda = -1, log_lambda = x, ways = 0),
    negative_binomial_density = alist(
      x = 0, prob = 0, size = log_prob, log_prob = size, log1m_prob = x,
      lgamma_sum = x > 0, lgamma_size = -(x > 0), ways = 0
    ),
    normal_density = alist(
      x = -(tau * (x - mean)), mean = tau * (x - mean),
      tau = -0.5 * (x - mean)^2, log_tau = 0.5
    ),
    lognormal_density = alist(
      x = 0, mean = tau * (log_x - mean), tau = -0.5 * (log_x - mean)^2,
      log_x = -1 - tau * (log_x - mean), log_tau = 0.5
    ),
    t_density = alist(
      x = -((df + 1) * tau * (x - mu) / (df + tau * (x - mu)^2)),
      mu = (df + 1) * tau * (x - mu) / (df + tau * (x - mu)^2),
      tau = -0.5 * (df + 1) * (x - mu)^2 / (df + tau * (x - mu)^2),
      df = 0.5 * (
        (df + 1) / df * tau * (x - mu)^2 / (df + tau * (x - mu)^2) -
          log1p(tau * (x - mu)^2 / df)
      ),
      log_tau = 0.5, log_scale = -1
    ),
    laplace_density = alist(
      x = -(rate * sign(x - location)), location = rate * sign(x - location),
      rate = -abs(x - location), log_rate = 1
    ),
    logistic_density = alist(
      x = rate * (1 - 2 * ilogit(rate * (x - location))),
      location = -(rate * (1 - 2 * ilogit(rate * (x - location)))),
      rate = (x - location) * (1 - 2 * ilogit(rate * (x - location))),
      log_rate = 1
    ),
    uniform_density = alist(x = 0, min = 0, max = 0, log_width = -1),
    exponential_density = alist(x = -rate, rate = -x, log_rate = 1),
    gamma_density = alist(
      x = -rate, shape = log_rate + log_x, rate = -x, log_x = shape - 1,
      log_rate = shape, lgamma_shape = -1
    ),
    inverse_gamma_density = alist(
      x = scale / x^2, shape = log_scale - log_x, scale = -1 / x,
      log_x = -1 - shape, log_scale = shape, lgamma_shape = -1
    ),
    sqrt_inverse_gamma_density = alist(
      x = 2 * scale / x^2 / x, shape = log_scale - 2 * log_x, scale = -1 / x^2,
      log_x = -1 - 2 * shape, log_scale = shape, lgamma_shape = -1
    ),
    beta_density = alist(
      x = 0, a = log_x, b = log1m_x, log_x = a - 1, log1m_x = b - 1,
      lbeta_ab = -1
    ),
    weibull_density = alist(
      x = 0, shape = -log_x * expm1(log_lambda + shape * log_x),
      log_lambda = -expm1(log_lambda + shape * log_x),
      log_x = -1 - shape * expm1(log_lambda + shape * log_x), log_shape = 1
    )
  )
)

# For operations on arrays: each operand's adjoint, from the result's, `g`. It
# is then fitted to the operand's shape.
adjoint_rules <- c(
  lapply(FUN = flat_in, list(
    length = "x", nrow = "x", ncol = "x", positions = "x",
    interval_density = c("x", "t", "c"), constraint_density = c("x", "cond"),
    log_multinomial_coefficient = c("x", "size")
  )),
  same_names(c("sum", "flatten", "asRow", "asCol"), function(op) alist(x = g)),
  same_names(c("fit", "left_factor", "right_factor"), function(op) {
    alist(x = g, like = 0)
  }),
  same_names(c("min", "max"), function(op) {
    alist(x = chain(g, (x == y) / sum(x == y)))
  }),
  # A rearrangement of the positions says where each element came from.
  same_names(
    c("select_rows", "select_cols", "recycle", "repeat_whole", "repeat_each"),
    function(op) {
      list(x = bquote(scatter(g, .(as.name(op))(positions(x), by), x)), by = 0)
    }
  ),
  list(
    concat = alist(
      a = scatter(g, concat(positions(a), fit(0, b)), a),
      b = scatter(g, concat(fit(0, a), positions(b)), b)
    ),
    diag = alist(x = scatter(g, diag(positions(x)), x)),
    gather = alist(x = scatter(g, at, x), at = 0),
    scatter = alist(x = gather(g, at), at = 0, like = 0),
    upper = alist(x = upper(g, weight), weight = 0),
    t = alist(x = t(g)),
    cumsum = alist(x = sum(g) - cumsum(g) + g),
    inprod = alist(a = chain(g, b), b = chain(g, a)),
    # The product of the others, without dividing by a zero.
    prod = alist(x = chain(
      g * prod(ifelse(x == 0, 1, x)) / ifelse(x == 0, 1, x),
      ifelse(
        sum(x == 0) - (x == 0) == 1, sum(x * (x == 0)) - x * (x == 0),
        sum(x == 0) == (x == 0)
      )
    )),
    matmul = alist(
      a = g %*% t(right_factor(b, y)),
      b = t(t(g) %*% left_factor(a, y))
    ),
    # Only the upper triangle of `x` is read, so it takes the whole adjoint.
    chol = alist(x = upper(
      backsolve(y, t(backsolve(y, upper(g %*% t(y), 0.5)))) +
        t(backsolve(y, t(backsolve(y, upper(g %*% t(y), 0.5))))),
      0.5
    )),
    inverse = alist(x = -(t(y) %*% g %*% t(y))),
    det = alist(x = chain(g * y, t(inverse(x)))),
    logdet = alist(x = chain(g, t(inverse(x)))),
    log_multivariate_gamma = alist(a = g * polygamma(a, 0, p), p = 0),
    lkj_log_integral = alist(
      eta = g * (
        polygamma(eta + p / 2 - 1, 0, p - 1) -
          (p - 1) * digamma(eta + (p - 1) / 2)
      ),
      p = 0
    ),
    # The corner of the exponential of a block triangular matrix.
    expm = alist(x = gather(
      expm(
        in_block(t(x), 0, 0) + in_block(t(x), 1, 1) + in_block(g, 0, 1)
      ),
      block_positions(x, 0, 1)
    )),
    eigen_values = alist(
      x = solve(t(eigen_vectors(x)), diag(g) %*% t(eigen_vectors(x)))
    ),
    # Each vector keeps a length of 1.
    eigen_vectors = alist(x = solve(t(y), over_gaps(
      t(y) %*% (g - y %*% diag(diag(t(y) %*% g))), eigen_values(x)
    ) %*% t(y))),
    svd_d = alist(x = svd_u_thin(x) %*% diag(g) %*% t(svd_v_thin(x))),
    svd_u = alist(x = basis_adjoint(g, y, x %*% t(x)) %*% x),
    svd_v = alist(x = x %*% basis_adjoint(g, y, t(x) %*% x)),
    solve = alist(a = -(solve(t(a), g) %*% t(y)), b = solve(t(a), g)),
    backsolve = alist(
      a = -upper(forwardsolve(t(a), g) %*% t(y), 1), b = forwardsolve(t(a), g)
    ),
    forwardsolve = alist(
      a = -t(upper(y %*% t(backsolve(t(a), g)), 1)), b = backsolve(t(a), g)
    )
  )
)

# The other operations keep their own values, and take their derivatives from a
# formula that differs from them by at most a constant.
# nolint start: object_usage_linter.
equivalent_rules <- list(
  crossprod = function(x) t(x) %*% x,
  chol2inv = function(x) inverse(t(upper(x, 1)) %*% upper(x, 1)),
  from_cholesky = function(x, invert) {
    ifelse(invert, chol2inv(x), t(upper(x, 1)) %*% upper(x, 1))
  },
  PDinverse_logdet = function(x) {
    concat(upper(chol2inv(chol(x)), 1), 2 * log_diagonal_sum(chol(x)))
  },
  svd_u_thin = function(x) svd_u(x) %*% leading(svd_u(x), svd_d(x)),
  svd_v_thin = function(x) svd_v(x) %*% leading(svd_v(x), svd_d(x)),
  log_diagonal_sum = function(x) sum(log(diag(x))),
  var = function(x) sum((x - mean(x))^2) / (length(x) - 1),
  sd = function(x) sqrt(var(flatten(x))),
  categorical_density = function(x, prob) log(gather(prob, x) / sum(prob)),
  multinomial_kernel = function(x, prob) sum(x * log(prob / sum(prob))),
  dirichlet_kernel = function(x, alpha) sum((alpha - 1) * log(x)),
  log_multivariate_beta = function(a) sum(lgamma(a)) - lgamma(sum(a)),
  lkj_kernel = function(x, eta, p) {
    sum(
      (positions(diag(x)) > 1) * (2 * eta + p - positions(diag(x)) - 2) *
        log(diag(x))
    )
  },
  mnorm_density = function(x, mean, cholesky, is_precision, half_logdet) {
    ifelse(is_precision, half_logdet, -half_logdet) -
      0.5 * distance(flatten(x - mean), cholesky, is_precision)
  },
  mvt_log_constant = function(df, n) -lbeta(df / 2, n / 2) - n / 2 * log(df),
  mvt_density = function(x, mean, cholesky, is_precision, df, half_logdet,
                         constant) {
    constant + ifelse(is_precision, half_logdet, -half_logdet) -
      0.5 * (df + length(x)) *
        log1p(distance(flatten(x - mean), cholesky, is_precision) / df)
  },
  wish_density = function(x, cholesky, df, is_scale, half_logdet, constant) {
    (df - nrow(x) - 1) * log_diagonal_sum(chol(x)) - constant -
      df * (ifelse(is_scale, half_logdet, -half_logdet) +
        nrow(x) * log(2) / 2) -
      0.5 * distance(t(chol(x)), cholesky, 1 - is_scale)
  },
  invwish_density = function(x, cholesky, df, is_scale, half_logdet, constant) {
    df * (ifelse(is_scale, half_logdet, -half_logdet) - nrow(x) * log(2) / 2) -
      (df + nrow(x) + 1) * log_diagonal_sum(chol(x)) - constant -
      0.5 * distance(
        backsolve(chol(x), diag(fit(1, diag(x)))), cholesky, is_scale
      )
  }
)

# Steps that rules and formulas share, and that are not operations.
formula_steps <- list(
  # Where a square matrix lies as one of four blocks, which count from 0.
  block_positions = function(x, row, column) {
    positions(x) + nrow(x) * ((positions(x) - 1) %/% nrow(x) + row) +
      2 * length(x) * column
  },
  in_block = function(x, row, column) {
    scatter(x, block_positions(x, row, column), diag(concat(diag(x), diag(x))))
  },
  # The first columns of the identity that is as large as `square`.
  leading = function(square, values) {
    asCol(positions(diag(square))) %*% asRow(fit(1, values)) ==
      asCol(fit(1, diag(square))) %*% asRow(positions(values))
  },
  # x[i, j] / (values[j] - values[i]), or 0 on the diagonal.
  over_gaps = function(x, values) {
    chain(
      x - diag(diag(x)),
      1 / (across(values) - t(across(values)) + diag(fit(1, values)))
    )
  },
  across = function(values) asCol(fit(1, values)) %*% asRow(values),
  # From the adjoint of a symmetric matrix's eigenvectors, twice the matrix's.
  basis_adjoint = function(g, basis, x) {
    basis %*% over_gaps(
      t(basis) %*% g - t(g) %*% basis, diag(t(basis) %*% x %*% basis)
    ) %*% t(basis)
  },
  # The squared length of `gap` under the factor of a precision or a covariance.
  distance = function(gap, cholesky, is_precision) {
    ifelse(
      is_precision, sum((upper(cholesky, 1) %*% gap)^2),
      sum(forwardsolve(t(cholesky), gap)^2)
    )
  }
)
# nolint end
