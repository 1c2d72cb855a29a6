# The univariate distributions, keyed by the names that C knows them by.
#
# params     what the C distribution takes, in order
# forms      one for each parameterisation, the positional BUGS one first:
#            `given` names its arguments, and the other fields derive every
#            other parameter from those. An invalid argument must lead to NaN.
# density    the log density, as elementwise operations on `x` and parameters.
#            Logs and gamma functions are operands of the kernel, so that they
#            can be shared between lanes, cached and simplified.
# linked     the density to use when `param` is `link(eta)`
# lower, upper   the closure of the support
# slopes     by parameter, the derivative of the distribution function over the
#            density; one that has no closed form is left out
# r_calls    for each stem of R's d, p, q and r functions, a function from the
#            expressions for their parameters to those for `params`
# conjugate  the density as a function of one parameter:
#            normal = (parameter, value, precision)
#            gamma = (theta, a, b), for theta^a exp(-b theta)
#            beta = (prob, successes, failures)
# prior      the conjugate family that it belongs to; for "gamma", it is
#            x^power that has the gamma distribution
scalar_distributions <- list(
  dbern = list(
    aliases = character(),
    params = "prob",
    forms = list(list(given = "prob", size = 1)),
    density = quote(bernoulli_density(x, prob)),
    linked = list(
      param = "prob", link = "ilogit",
      density = quote(bernoulli_logit_density(x, eta))
    ),
    discrete = TRUE, lower = 0, upper = 1,
    slopes = alist(prob = (x - 1) / (1 - prob)),
    r_calls = list(),
    conjugate = list(beta = alist(prob, x, 1 - x))
  ),
  dbeta = list(
    aliases = character(),
    params = c("shape1", "shape2"),
    forms = list(
      list(
        given = c("shape1", "shape2"),
        mean = quote(shape1 / (shape1 + shape2)),
        sd = quote(
          sqrt(shape1 * shape2 / (shape1 + shape2 + 1)) / (shape1 + shape2)
        )
      ),
      list(
        given = c("mean", "sd"),
        shape1 = quote(mean * (mean * (1 - mean) * inverse_square(sd) - 1)),
        shape2 = quote(
          (1 - mean) * (mean * (1 - mean) * inverse_square(sd) - 1)
        )
      )
    ),
    density = quote(
      beta_density(x, shape1, shape2, log(x), log1m(x), lbeta(shape1, shape2))
    ),
    discrete = FALSE, lower = 0, upper = 1,
    r_calls = list(beta = function(shape1, shape2) list(shape1, shape2)),
    prior = list(family = "beta", params = alist(shape1, shape2))
  ),
  dbin = list(
    aliases = "dbinom",
    params = c("size", "prob"),
    forms = list(list(given = c("prob", "size"))),
    density = quote(binomial_density(
      x, prob, size, log(prob), log1m(prob), log_count_choose(size, x)
    )),
    linked = list(
      param = "prob", link = "ilogit",
      density = quote(binomial_logit_density(
        x, eta, size, log_ilogit(eta), log_count_choose(size, x)
      ))
    ),
    discrete = TRUE, lower = 0, upper = quote(size),
    slopes = alist(size = 0, prob = (x - size) / (1 - prob)),
    r_calls = list(binom = function(size, prob) list(size, prob)),
    conjugate = list(beta = alist(prob, x, size - x))
  ),
  dchisq = list(
    aliases = "dchisqr",
    params = "df",
    forms = list(list(given = "df")),
    density = quote(
      gamma_density(x, df / 2, 0.5, log(x), log(0.5), lgamma(df / 2))
    ),
    discrete = FALSE, lower = 0, upper = Inf,
    r_calls = list(chisq = function(df) list(df))
  ),
  ddexp = list(
    aliases = "dlaplace",
    params = c("location", "scale"),
    forms = list(
      list(
        given = c("location", "rate"),
        scale = quote(1 / rate), var = quote(2 / rate^2)
      ),
      list(
        given = c("location", "scale"),
        rate = quote(1 / scale), var = quote(2 * scale^2)
      ),
      list(
        given = c("location", "var"),
        scale = quote(sqrt(var / 2)), rate = quote(sqrt(2 / var))
      )
    ),
    density = quote(laplace_density(x, location, rate, log(rate))),
    discrete = FALSE, lower = -Inf, upper = Inf,
    slopes = alist(location = -1, scale = (location - x) / scale),
    r_calls = list(dexp = function(location = 0, scale = 1, rate) {
      list(location, if (missing(rate)) scale else bquote(1 / .(rate)))
    }),
    conjugate = list(gamma = alist(rate, 1, abs(x - location)))
  ),
  dexp = list(
    aliases = character(),
    params = "rate",
    forms = list(
      list(given = "rate", scale = quote(1 / rate)),
      list(given = "scale", rate = quote(1 / scale))
    ),
    density = quote(exponential_density(x, rate, log(rate))),
    discrete = FALSE, lower = 0, upper = Inf,
    slopes = alist(rate = x / rate),
    r_calls = list(
      exp = function(rate = 1) list(rate),
      exp_nimble = function(rate = 1, scale) {
        list(if (missing(scale)) rate else bquote(1 / .(scale)))
      }
    ),
    conjugate = list(gamma = alist(rate, 1, x))
  ),
  dflat = list(
    aliases = character(),
    params = character(),
    forms = list(list(given = character())),
    density = quote(flat_density(x)),
    discrete = FALSE, lower = -Inf, upper = Inf,
    r_calls = list(flat = function() list()),
    prior = list(family = "normal", params = alist(0, 0))
  ),
  dgamma = list(
    aliases = character(),
    params = c("shape", "scale"),
    forms = list(
      list(
        given = c("shape", "rate"), scale = quote(1 / rate),
        mean = quote(shape / rate), sd = quote(sqrt(shape) / rate)
      ),
      list(
        given = c("shape", "scale"), rate = quote(1 / scale),
        mean = quote(shape * scale), sd = quote(sqrt(shape) * scale)
      ),
      list(
        given = c("mean", "sd"), shape = quote(mean^2 * inverse_square(sd)),
        rate = quote(mean * inverse_square(sd)), scale = quote(sd^2 / mean)
      )
    ),
    density = quote(
      gamma_density(x, shape, rate, log(x), log(rate), lgamma(shape))
    ),
    discrete = FALSE, lower = 0, upper = Inf,
    slopes = alist(scale = -x / scale),
    r_calls = list(gamma = function(shape, rate, scale = 1) {
      list(shape, if (missing(rate)) scale else bquote(1 / .(rate)))
    }),
    conjugate = list(gamma = alist(rate, shape, x)),
    prior = list(family = "gamma", power = 1, params = alist(shape, rate))
  ),
  dhalfflat = list(
    aliases = character(),
    params = character(),
    forms = list(list(given = character())),
    density = quote(half_flat_density(x)),
    discrete = FALSE, lower = 0, upper = Inf,
    r_calls = list(halfflat = function() list()),
    prior = list(family = "gamma", power = NA, params = alist(0, 0))
  ),
  dinvgamma = list(
    aliases = character(),
    params = c("shape", "scale"),
    forms = list(
      list(
        given = c("shape", "scale"), rate = quote(1 / scale),
        mean = quote(scale / pmax(shape - 1, 0)),
        sd = quote(scale / sqrt((shape - 1)^2 * pmax(shape - 2, 0)))
      ),
      list(
        given = c("shape", "rate"), scale = quote(1 / rate),
        mean = quote(1 / (rate * pmax(shape - 1, 0))),
        sd = quote(1 / (rate * sqrt((shape - 1)^2 * pmax(shape - 2, 0))))
      )
    ),
    density = quote(
      inverse_gamma_density(x, shape, scale, log(x), log(scale), lgamma(shape))
    ),
    discrete = FALSE, lower = 0, upper = Inf,
    slopes = alist(scale = -x / scale),
    r_calls = list(invgamma = function(shape, scale = 1, rate) {
      list(shape, if (missing(rate)) scale else bquote(1 / .(rate)))
    }),
    conjugate = list(gamma = alist(scale, shape, 1 / x)),
    prior = list(family = "gamma", power = -1, params = alist(shape, scale))
  ),
  dlnorm = list(
    aliases = character(),
    params = c("meanlog", "sdlog"),
    forms = list(
      list(
        given = c("meanlog", "taulog"),
        sdlog = quote(1 / sqrt(taulog)), varlog = quote(1 / taulog)
      ),
      list(
        given = c("meanlog", "sdlog"),
        taulog = quote(inverse_square(sdlog)), varlog = quote(sdlog^2)
      ),
      list(
        given = c("meanlog", "varlog"),
        sdlog = quote(sqrt(varlog)), taulog = quote(1 / varlog)
      )
    ),
    density = quote(lognormal_density(x, meanlog, taulog, log(x), log(taulog))),
    discrete = FALSE, lower = 0, upper = Inf,
    slopes = alist(meanlog = -x, sdlog = x * (meanlog - log(x)) / sdlog),
    r_calls = list(
      lnorm = function(meanlog = 0, sdlog = 1) list(meanlog, sdlog)
    ),
    conjugate = list(
      normal = alist(meanlog, log(x), taulog),
      gamma = alist(taulog, 0.5, (log(x) - meanlog)^2 / 2)
    )
  ),
  dlogis = list(
    aliases = character(),
    params = c("location", "scale"),
    forms = list(
      list(given = c("location", "rate"), scale = quote(1 / rate)),
      list(given = c("location", "scale"), rate = quote(1 / scale))
    ),
    density = quote(logistic_density(x, location, rate, log(rate))),
    discrete = FALSE, lower = -Inf, upper = Inf,
    slopes = alist(location = -1, scale = (location - x) / scale),
    r_calls = list(
      logis = function(location = 0, scale = 1) list(location, scale)
    )
  ),
  dnegbin = list(
    aliases = "dnbinom",
    params = c("size", "prob"),
    forms = list(list(given = c("prob", "size"))),
    density = quote(negative_binomial_density(
      x, prob, size, log(prob), log1m(prob), lgamma(x + size), lgamma(size),
      log_count_factorial(x)
    )),
    discrete = TRUE, lower = 0, upper = Inf,
    slopes = alist(prob = (size + x) / prob),
    r_calls = list(nbinom = function(size, prob, mu) {
      list(size, if (missing(mu)) prob else bquote(.(size) / (.(size) + .(mu))))
    }),
    conjugate = list(beta = alist(prob, size, x))
  ),
  dnorm = list(
    aliases = character(),
    params = c("mean", "sd"),
    forms = list(
      list(
        given = c("mean", "tau"),
        sd = quote(1 / sqrt(tau)), var = quote(1 / tau)
      ),
      list(
        given = c("mean", "sd"),
        tau = quote(inverse_square(sd)), var = quote(sd^2)
      ),
      list(
        given = c("mean", "var"), sd = quote(sqrt(var)), tau = quote(1 / var)
      )
    ),
    density = quote(normal_density(x, mean, tau, log(tau))),
    discrete = FALSE, lower = -Inf, upper = Inf,
    slopes = alist(mean = -1, sd = (mean - x) / sd),
    r_calls = list(norm = function(mean = 0, sd = 1) list(mean, sd)),
    conjugate = list(
      normal = alist(mean, x, tau),
      gamma = alist(tau, 0.5, (x - mean)^2 / 2)
    ),
    prior = list(family = "normal", params = alist(mean, tau))
  ),
  dpois = list(
    aliases = character(),
    params = "lambda",
    forms = list(list(given = "lambda")),
    density = quote(
      poisson_density(x, lambda, log(lambda), log_count_factorial(x))
    ),
    discrete = TRUE, lower = 0, upper = Inf,
    slopes = alist(lambda = -1),
    r_calls = list(pois = function(lambda) list(lambda)),
    conjugate = list(gamma = alist(lambda, x, 1))
  ),
  dsqrtinvgamma = list(
    aliases = character(),
    params = c("shape", "scale"),
    forms = list(
      list(given = c("shape", "scale"), rate = quote(1 / scale)),
      list(given = c("shape", "rate"), scale = quote(1 / rate))
    ),
    density = quote(sqrt_inverse_gamma_density(
      x, shape, scale, log(x), log(scale), lgamma(shape)
    )),
    discrete = FALSE, lower = 0, upper = Inf,
    slopes = alist(scale = -x / (2 * scale)),
    r_calls = list(sqrtinvgamma = function(shape, scale = 1, rate) {
      list(shape, if (missing(rate)) scale else bquote(1 / .(rate)))
    })
  ),
  dt = list(
    aliases = character(),
    params = c("df", "mu", "sigma"),
    forms = list(
      list(
        given = c("mu", "tau", "df"),
        sigma = quote(1 / sqrt(tau)), sigma2 = quote(1 / tau)
      ),
      list(
        given = c("mu", "sigma", "df"),
        tau = quote(inverse_square(sigma)), sigma2 = quote(sigma^2)
      ),
      list(
        given = c("mu", "sigma2", "df"),
        sigma = quote(sqrt(sigma2)), tau = quote(1 / sigma2)
      )
    ),
    density = quote(
      t_density(x, mu, tau, df, log(tau), log(df) / 2 + lbeta(df / 2, 0.5))
    ),
    discrete = FALSE, lower = -Inf, upper = Inf,
    slopes = alist(mu = -1, sigma = (mu - x) / sigma),
    r_calls = list(
      t = function(df) list(df, 0, 1),
      t_nonstandard = function(df = 1, mu = 0, sigma = 1) list(df, mu, sigma)
    )
  ),
  dunif = list(
    aliases = character(),
    params = c("min", "max"),
    forms = list(
      list(
        given = c("min", "max"),
        mean = quote((min + max) / 2), sd = quote((max - min) / sqrt(12))
      ),
      list(
        given = c("mean", "sd"),
        min = quote(mean - sqrt(3) * sd), max = quote(mean + sqrt(3) * sd)
      )
    ),
    density = quote(uniform_density(x, min, max, log(max - min))),
    discrete = FALSE, lower = quote(min), upper = quote(max),
    slopes = alist(
      min = (x - max) / (max - min), max = (min - x) / (max - min)
    ),
    r_calls = list(unif = function(min = 0, max = 1) list(min, max))
  ),
  dweib = list(
    aliases = "dweibull",
    params = c("shape", "scale"),
    # Powers go through exp() and log(), which reject a negative base and let
    # log(lambda) simplify.
    forms = list(
      list(
        given = c("shape", "lambda"),
        scale = quote(exp(-log(lambda) / shape)),
        rate = quote(exp(log(lambda) / shape))
      ),
      list(
        given = c("shape", "scale"),
        lambda = quote(exp(-shape * log(scale))), rate = quote(1 / scale)
      ),
      list(
        given = c("shape", "rate"),
        lambda = quote(exp(shape * log(rate))), scale = quote(1 / rate)
      )
    ),
    density = quote(weibull_density(x, shape, log(lambda), log(x), log(shape))),
    discrete = FALSE, lower = 0, upper = Inf,
    slopes = alist(
      shape = chain(x, log(x / scale)) / shape, scale = -x / scale
    ),
    r_calls = list(weibull = function(shape, scale = 1) list(shape, scale)),
    conjugate = list(gamma = alist(lambda, 1, x^shape))
  )
)
