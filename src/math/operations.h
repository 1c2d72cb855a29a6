// Every elementwise operation, with its arity. The vector formula for `name` is
// vec_name(). The kind says how kernels.h builds the operation:
//
//   ARITHMETIC  a formula so cheap that shared operands get their own loops
//   EXACT       a formula that is right in every lane
//   GUARDED     a formula, and the scalar function that redoes its NaN lanes
//   POWER       guarded, with short cuts for a shared exponent
//   DENSITY     a formula, and the number of leading operands that its
//               fallback takes; a NaN in one of those is the result
//   STAGED      a density of two operands, in vec_name_start() and
//               vec_name_finish(), which also takes the first part's result
//   LOOPED      a scalar function alone
#define OPERATIONS(ARITHMETIC, EXACT, GUARDED, POWER, DENSITY, STAGED, LOOPED) \
  ARITHMETIC(add, 2)                                                           \
  ARITHMETIC(sub, 2)                                                           \
  ARITHMETIC(mul, 2)                                                           \
  ARITHMETIC(div, 2)                                                           \
  ARITHMETIC(chain, 2)                                                         \
  ARITHMETIC(muladd, 3)                                                        \
  EXACT(neg, 1)                                                                \
  EXACT(square, 1)                                                             \
  EXACT(inverse_square, 1)                                                     \
  EXACT(sqrt, 1)                                                               \
  POWER(pow, 2, scalar_pow)                                                    \
  LOOPED(mod, 2, scalar_mod)                                                   \
  LOOPED(idiv, 2, scalar_idiv)                                                 \
  EXACT(lt, 2)                                                                 \
  EXACT(le, 2)                                                                 \
  EXACT(gt, 2)                                                                 \
  EXACT(ge, 2)                                                                 \
  EXACT(eq, 2)                                                                 \
  EXACT(ne, 2)                                                                 \
  EXACT(and, 2)                                                                \
  EXACT(or, 2)                                                                 \
  EXACT(not, 1)                                                                \
  EXACT(ifelse, 3)                                                             \
  EXACT(step, 1)                                                               \
  EXACT(is_na, 1)                                                              \
  EXACT(is_nan, 1)                                                             \
  EXACT(pmin, 2)                                                               \
  EXACT(pmax, 2)                                                               \
  EXACT(abs, 1)                                                                \
  EXACT(sign, 1)                                                               \
  EXACT(round, 1)                                                              \
  EXACT(floor, 1)                                                              \
  EXACT(ceiling, 1)                                                            \
  EXACT(trunc, 1)                                                              \
  GUARDED(exp, 1, exp)                                                         \
  GUARDED(expm1, 1, expm1)                                                     \
  GUARDED(log, 1, scalar_log)                                                  \
  GUARDED(log1p, 1, scalar_log1p)                                              \
  GUARDED(log1m, 1, scalar_log1m)                                              \
  GUARDED(ilogit, 1, scalar_ilogit)                                            \
  GUARDED(log_ilogit, 1, scalar_log_ilogit)                                    \
  GUARDED(logit, 1, scalar_logit)                                              \
  GUARDED(cloglog, 1, scalar_cloglog)                                          \
  GUARDED(icloglog, 1, scalar_icloglog)                                        \
  GUARDED(phi, 1, scalar_phi)                                                  \
  LOOPED(probit, 1, scalar_probit)                                             \
  LOOPED(sin, 1, sin)                                                          \
  LOOPED(cos, 1, cos)                                                          \
  LOOPED(tan, 1, tan)                                                          \
  LOOPED(asin, 1, asin)                                                        \
  LOOPED(acos, 1, acos)                                                        \
  LOOPED(atan, 1, atan)                                                        \
  LOOPED(sinh, 1, sinh)                                                        \
  LOOPED(cosh, 1, cosh)                                                        \
  LOOPED(tanh, 1, tanh)                                                        \
  LOOPED(asinh, 1, asinh)                                                      \
  LOOPED(acosh, 1, acosh)                                                      \
  LOOPED(atanh, 1, atanh)                                                      \
  GUARDED(lgamma, 1, log_gamma)                                                \
  GUARDED(lfactorial, 1, log_factorial)                                        \
  GUARDED(lbeta, 2, log_beta)                                                  \
  LOOPED(gamma, 1, scalar_gamma)                                               \
  LOOPED(factorial, 1, scalar_factorial)                                       \
  LOOPED(digamma, 1, scalar_digamma)                                           \
  LOOPED(trigamma, 1, scalar_trigamma)                                         \
  LOOPED(polygamma, 3, scalar_polygamma)                                       \
  LOOPED(lchoose, 2, log_choose)                                               \
  LOOPED(choose, 2, scalar_choose)                                             \
  LOOPED(besselK, 3, scalar_bessel_k)                                          \
  GUARDED(log_count_factorial, 1, log_count_factorial)                         \
  GUARDED(log_count_choose, 2, log_count_choose)                               \
  EXACT(truncate, 5)                                                           \
  EXACT(flat_density, 1)                                                       \
  EXACT(half_flat_density, 1)                                                  \
  STAGED(bernoulli_density, 2)                                                 \
  STAGED(bernoulli_logit_density, 2)                                           \
  GUARDED(rarer_odds, 2, rarer_odds_fallback)                                  \
  EXACT(odds_density, 3)                                                       \
  EXACT(odds_slope, 3)                                                         \
  DENSITY(binomial_density, 6, 3)                                              \
  DENSITY(binomial_logit_density, 5, 3)                                        \
  DENSITY(poisson_density, 4, 2)                                               \
  DENSITY(negative_binomial_density, 8, 3)                                     \
  DENSITY(normal_density, 4, 3)                                                \
  DENSITY(lognormal_density, 5, 3)                                             \
  DENSITY(t_density, 6, 4)                                                     \
  DENSITY(laplace_density, 4, 3)                                               \
  DENSITY(logistic_density, 4, 3)                                              \
  DENSITY(uniform_density, 4, 3)                                               \
  DENSITY(exponential_density, 3, 2)                                           \
  DENSITY(gamma_density, 6, 3)                                                 \
  DENSITY(inverse_gamma_density, 6, 3)                                         \
  DENSITY(sqrt_inverse_gamma_density, 6, 3)                                    \
  DENSITY(beta_density, 6, 3)                                                  \
  DENSITY(weibull_density, 5, 3)
