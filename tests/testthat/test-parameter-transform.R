transform_model <- function() {
  quiet_model(c(
    "a ~ T(dnorm(0, 1), , 2); b ~ dgamma(1, 1); c ~ dunif(2, 10); k ~ dpois(1)",
    "v[1:2] ~ dmnorm(c(0, 0), s[1:2, 1:2]); p[1:4] ~ ddirch(c(1, 1, 1, 1))",
    "e[1:3, 1:3] ~ dwish(s[1:3, 1:3], 5); moving ~ dunif(0, b); d <- a + b",
    "l[1:3, 1:3] ~ dlkj_corr_cholesky(1, 3)"
  ), list(s = diag(3)))
}

test_that("values go to the free scale and back, with the right Jacobian", {
  s <- matrix(c(4, 1, 0.5, 1, 3, 0.2, 0.5, 0.2, 2), 3)
  x <- c(0.5, 3, 4, -1, 2, 1:4 / 10, s, chol(cov2cor(s)))
  independent <- c(
    1:8, 9 + which(upper.tri(s, TRUE)), 18 + which(upper.tri(s))
  )
  model <- transform_model()
  scale <- parameterTransform(model, c("a", "b", "c", "v", "p", "e", "l"))
  for (way in list(scale, compile_on(TRUE, scale))) {
    u <- way$transform(x)
    expect_equal(u[1:6], c(log(1.5), log(3), qlogis(0.25), -1, 2, qlogis(0.1)))
    expect_equal(way$getOriginalLength(), 27)
    expect_equal(way$getTransformedLength(), 17)
    expect_equal(way$inverseTransform(u), x)
    jacobian <- differences(way$inverseTransform, u)[independent, ]
    expect_equal(way$logDetJacobian(u), log(abs(det(jacobian))))
    expect_error(way$transform(1), "27 values")
  }
  found <- nimDerivs(scale$inverseTransform(u), order = 1)$jacobian
  expect_equal(found[independent, ], jacobian)
})

test_that("nodes with no fixed continuous support are refused", {
  model <- transform_model()
  expect_refusal(parameterTransform(model, "k"), "argument", "discrete")
  expect_refusal(parameterTransform(model, "moving"), "argument", "bound")
  expect_refusal(parameterTransform(model, "d"), "argument", "not stochastic")
  free <- parameterTransform(model, "d", list(allowDeterm = TRUE))
  expect_equal(free$transform(-3), -3)
  expect_equal(parameterTransform(model)$getTransformedLength(), 0)
})
