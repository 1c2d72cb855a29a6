# The distributions that have an array for a value or for a parameter.
#
# ranks         of the value and of every parameter that `getParam()` knows
# forms         one for each parameterisation, the positional one first. `given`
#               are its arguments; the other fields derive the other parameters.
# density, draw in the dense operations of src/vm. A term that many nodes can
#               share is an operation of its own, so that it is computed once.
# lower, upper  bounds on each element
# r_calls       by the stem of an R function: its arguments, as expressions,
#               mapped to those of one form
# conjugate     by family of prior: the parameter, then what updates the prior
# prior         the family to which it belongs as a prior
array_distributions <- list(
  dcat = list(
    aliases = character(),
    ranks = c(value = 0, prob = 1, k = 0),
    forms = list(list(given = "prob", k = quote(length(prob)))),
    density = quote(categorical_density(x, prob)),
    draw = quote(categorical_draw(prob)),
    discrete = TRUE, lower = 1, upper = quote(length(prob)),
    r_calls = list(cat = function(prob) list(prob = prob)),
    conjugate = list(dirichlet = alist(prob, x))
  ),
  dinterval = list(
    aliases = character(),
    ranks = c(value = 0, t = 0, c = 1),
    forms = list(list(given = c("t", "c"))),
    density = quote(interval_density(x, t, c)),
    draw = quote(interval_draw(t, c)),
    discrete = TRUE, lower = 0, upper = quote(length(c)),
    r_calls = list(interval = function(t, c) list(t = t, c = c))
  ),
  dconstraint = list(
    aliases = character(),
    ranks = c(value = 0, cond = 0),
    forms = list(list(given = "cond")),
    density = quote(constraint_density(x, cond)),
    draw = quote(constraint_draw(cond)),
    discrete = TRUE, lower = 0, upper = 1,
    r_calls = list(constraint = function(cond) list(cond = cond))
  ),
  ddirch = list(
    aliases = "ddirich",
    ranks = c(value = 1, alpha = 1),
    forms = list(list(given = "alpha")),
    density = quote(dirichlet_kernel(x, alpha) - log_multivariate_beta(alpha)),
    draw = quote(dirichlet_draw(alpha)),
    discrete = FALSE, lower = 0, upper = 1,
    r_calls = list(dirch = function(alpha) list(alpha = alpha)),
    prior = list(family = "dirichlet", params = alist(alpha))
  ),
  dmulti = list(
    aliases = "dmultinom",
    ranks = c(value = 1, prob = 1, size = 0),
    forms = list(list(given = c("prob", "size"))),
    density = quote(
      log_multinomial_coefficient(x, size) + multinomial_kernel(x, prob)
    ),
    draw = quote(multinomial_draw(prob, size)),
    discrete = TRUE, lower = 0, upper = quote(size),
    r_calls = list(
      multi = function(size, prob) list(prob = prob, size = size),
      multinom = function(size, prob) list(prob = prob, size = size)
    ),
    conjugate = list(dirichlet = alist(prob, x, size))
  ),
  dmnorm = list(
    aliases = "dmnormAD",
    ranks = c(
      value = 1, mean = 1, prec = 2, cov = 2, cholesky = 2, prec_param = 0
    ),
    forms = list(
      list(
        given = c("mean", "prec"), cholesky = quote(chol(prec)),
        prec_param = 1, cov = quote(inverse(prec))
      ),
      list(
        given = c("mean", "cov"), cholesky = quote(chol(cov)),
        prec_param = 0, prec = quote(inverse(cov))
      ),
      list(
        given = c("mean", "cholesky", "prec_param"),
        prec = quote(from_cholesky(cholesky, 1 - prec_param)),
        cov = quote(from_cholesky(cholesky, prec_param))
      )
    ),
    density = quote(
      mnorm_density(x, mean, cholesky, prec_param, log_diagonal_sum(cholesky))
    ),
    draw = quote(mnorm_draw(mean, cholesky, prec_param)),
    discrete = FALSE, lower = -Inf, upper = Inf,
    r_calls = list(
      mnorm_chol = function(mean, cholesky, prec_param = 1) {
        list(mean = mean, cholesky = cholesky, prec_param = prec_param)
      },
      mnorm_inv_ld = function(mean, mat, inv_ld, prec_param = 1) {
        list(mean = mean, cholesky = call("chol", mat), prec_param = prec_param)
      }
    ),
    conjugate = list(
      mnormal = alist(mean, x, prec),
      wishart = alist(prec, x - mean)
    ),
    prior = list(family = "mnormal", params = alist(mean, prec))
  ),
  dmvt = list(
    aliases = character(),
    ranks = c(
      value = 1, mu = 1, prec = 2, df = 0, scale = 2, cholesky = 2,
      prec_param = 0
    ),
    forms = list(
      list(
        given = c("mu", "prec", "df"), cholesky = quote(chol(prec)),
        prec_param = 1, scale = quote(inverse(prec))
      ),
      list(
        given = c("mu", "scale", "df"), cholesky = quote(chol(scale)),
        prec_param = 0, prec = quote(inverse(scale))
      ),
      list(
        given = c("mu", "cholesky", "df", "prec_param"),
        prec = quote(from_cholesky(cholesky, 1 - prec_param)),
        scale = quote(from_cholesky(cholesky, prec_param))
      )
    ),
    density = quote(mvt_density(
      x, mu, cholesky, prec_param, df, log_diagonal_sum(cholesky),
      mvt_log_constant(df, length(mu))
    )),
    draw = quote(mvt_draw(mu, cholesky, prec_param, df)),
    discrete = FALSE, lower = -Inf, upper = Inf,
    r_calls = list(mvt_chol = function(mu, cholesky, df, prec_param = 1) {
      list(mu = mu, cholesky = cholesky, df = df, prec_param = prec_param)
    })
  ),
  dwish = list(
    aliases = "dwishart",
    ranks = c(value = 2, R = 2, df = 0, S = 2, cholesky = 2, scale_param = 0),
    forms = list(
      list(
        given = c("R", "df"), cholesky = quote(chol(R)), scale_param = 0,
        S = quote(inverse(R))
      ),
      list(
        given = c("S", "df"), cholesky = quote(chol(S)), scale_param = 1,
        R = quote(inverse(S))
      ),
      list(
        given = c("cholesky", "df", "scale_param"),
        R = quote(from_cholesky(cholesky, scale_param)),
        S = quote(from_cholesky(cholesky, 1 - scale_param))
      )
    ),
    density = quote(wish_density(
      x, cholesky, df, scale_param, log_diagonal_sum(cholesky),
      log_multivariate_gamma(df / 2, sqrt(length(cholesky)))
    )),
    draw = quote(wish_draw(cholesky, df, scale_param)),
    discrete = FALSE, lower = -Inf, upper = Inf,
    r_calls = list(wish_chol = function(cholesky, df, scale_param = 1) {
      list(cholesky = cholesky, df = df, scale_param = scale_param)
    }),
    prior = list(family = "wishart", power = 1, params = alist(R, df))
  ),
  dinvwish = list(
    aliases = "dinvwishart",
    ranks = c(value = 2, S = 2, df = 0, R = 2, cholesky = 2, scale_param = 0),
    forms = list(
      list(
        given = c("S", "df"), cholesky = quote(chol(S)), scale_param = 1,
        R = quote(inverse(S))
      ),
      list(
        given = c("R", "df"), cholesky = quote(chol(R)), scale_param = 0,
        S = quote(inverse(R))
      ),
      list(
        given = c("cholesky", "df", "scale_param"),
        R = quote(from_cholesky(cholesky, scale_param)),
        S = quote(from_cholesky(cholesky, 1 - scale_param))
      )
    ),
    density = quote(invwish_density(
      x, cholesky, df, scale_param, log_diagonal_sum(cholesky),
      log_multivariate_gamma(df / 2, sqrt(length(cholesky)))
    )),
    draw = quote(invwish_draw(cholesky, df, scale_param)),
    discrete = FALSE, lower = -Inf, upper = Inf,
    r_calls = list(invwish_chol = function(cholesky, df, scale_param = 1) {
      list(cholesky = cholesky, df = df, scale_param = scale_param)
    }),
    prior = list(family = "wishart", power = -1, params = alist(S, df))
  ),
  dlkj_corr_cholesky = list(
    aliases = character(),
    ranks = c(value = 2, eta = 0, p = 0),
    forms = list(list(given = c("eta", "p"))),
    density = quote(lkj_kernel(x, eta, p) - lkj_log_integral(eta, p)),
    draw = quote(lkj_draw(x, eta, p)),
    discrete = FALSE, lower = -1, upper = 1,
    r_calls = list(lkj_corr_cholesky = function(eta, p) list(eta = eta, p = p))
  )
)
