# One sampler on `target`, which may have no data below it.
gradient_conf <- function(model, target, type = "NUTS", monitors = target,
                          ...) {
  conf <- quiet_conf(model, nodes = NULL, monitors = monitors)
  conf$addSampler(target, type, control = list(...))
  conf
}

pump_hmc <- function(...) {
  quietly(buildHMC(pump_model(), control = list(...), print = FALSE))
}

normal_model <- function(covariance) {
  n <- nrow(covariance)
  quiet_model(
    "x[1:n] ~ dmnorm(centre[1:n], cov = covariance[1:n, 1:n])",
    constants = list(n = n, centre = seq_len(n), covariance = covariance),
    inits = list(x = numeric(n))
  )
}

# Unequal scales, and one strong correlation among all the elements.
ridge_covariance <- function(n) {
  scales <- 10^seq(-2, 2, length.out = n)
  (0.95 + 0.05 * diag(n)) * outer(scales, scales)
}
