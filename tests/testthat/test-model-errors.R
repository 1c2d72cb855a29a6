test_that("cycles and repeated declarations are refused", {
  expect_refusal(
    model_of(for (t in 1:3) x[t] ~ dnorm(x[t], 1)), "cycle",
    "`x[1]` depends on itself", "x[t] ~ dnorm(x[t], 1)"
  )
  expect_refusal(
    model_of({
      price ~ dnorm(demand, 1)
      supply <- 2 * price
      demand ~ dnorm(supply, 1)
    }),
    "cycle", "`supply`"
  )
  expect_refusal(model_of(for (i in 1:2) x ~ dexp(1)), "duplicate", "i = 2")
})

test_that("bad indices are refused", {
  expect_refusal(
    model_of(for (t in 1:4) y[t] ~ dnorm(snow[t - 1], 1)), "index",
    "`t - 1` is 0", "`snow`", "node y[1]"
  )
  for (index in list(0, -1, 1.5, NA)) {
    expect_refusal(nimbleModel(bquote(x[.(index)] ~ dexp(1))), "index", "`x`")
  }
  expect_refusal(model_of(y <- sum(x[3:2])), "index", "backwards")
  expect_refusal(model_of(y <- sum(x[1:k])), "index", "`1:k`")
  expect_refusal(model_of(y <- (x[1:2] * 2)[3]), "index", "from 1 to 2")
  expect_refusal(model_of(y <- sum(x[x[1:2] > 0])), "index", "logical")
  expect_refusal(model_of(x[k] ~ dexp(1)), "index", "left side")
})

test_that("a bad random index is an error that leaves the model usable", {
  model <- model_of(
    for (i in 1:2) y[i] ~ dpois(u[k[i]]),
    inits = list(y = c(0, 0), u = c(1, 2), k = c(1, 2))
  )
  model$k[2] <- 3
  expect_refusal(model$calculate(), "index", "`y[2]` is 3", "from 1 to 2")
  model$k[2] <- 1
  expect_identical(model$calculate(), -2)
})

test_that("sizes must fit", {
  expect_refusal(model_of(x[1:3] <- a[1:2]), "size", "vector of 2")
  expect_refusal(model_of(x <- sum(a[1:2] + b[1:3])), "size", "`+`")
  expect_refusal(model_of(x ~ dexp(sum(a[1:2] + b[1:3]))), "size", "`+`")
  expect_refusal(model_of(x[1:2] ~ dexp(1)), "size", "Use a loop")
  expect_refusal(model_of(x <- a[1] + a[1, 1]), "size", "numbers of indices")
  expect_refusal(model_of(x <- sum(a[])), "size", "`a` is not known")
  expect_refusal(model_of(x[1:3] <- rep(a[1:3], c(1, 2))), "size", "rep(")
  expect_refusal(
    model_of(for (i in 1:3) y[i] ~ dexp(1), data = list(y = 1:2)), "size", "`y`"
  )
})

test_that("absurd sizes are refused before they take memory", {
  expect_refusal(model_of(for (i in 1:1e10) x[i] ~ dexp(1)), "limit")
  expect_refusal(
    model_of(for (i in 1:1e5) for (j in 1:1e5) x[i, j] ~ dexp(1)), "limit"
  )
  expect_refusal(model_of(x[1e5, 1e5] ~ dexp(1)), "limit", "`x`")
  expect_refusal(model_of(x <- sum(1:1e11)), "limit", "`1:1e+11`")
  expect_refusal(model_of(x <- sum(rep(a[1:65536], 65536))), "size")
  expect_refusal(model_of(x <- sum(a[1:65536] %o% a[1:65536])), "size", "%*%")
})

test_that("unknown names and malformed code are refused", {
  expect_refusal(model_of(x ~ dfoo(1)), "unknown", "`dfoo`")
  expect_refusal(model_of(x <- foo(1)), "unknown", "`foo`")
  expect_refusal(model_of(x <- base::exp(1)), "unknown", "`base::exp`")
  expect_refusal(model_of(for (i in 1:nope) x[i] <- 1), "unknown", "`nope`")
  expect_refusal(model_of(x <- "a"), "code", "x <- \"a\"")
  expect_refusal(model_of(x <- exp(1, 2)), "code", "`exp(1, 2)`")
  expect_refusal(model_of(x ~ dnorm(0)), "code", "dnorm(mean, sd)")
  expect_refusal(model_of(sqrt(x) <- 1), "code", "left side")
  expect_refusal(model_of(print(1)), "code", "print(1)")
  expect_refusal(nimbleModel("x ~ dexp(1)"), "argument", "`code`")
})

test_that("bad requests of a model are refused", {
  model <- small_model()
  expect_refusal(model$nothing, "unknown", "`nothing`")
  expect_refusal(model[["x[4]"]], "index", "`x[4]`")
  expect_refusal(model[["x[stop()]"]], "argument")
  expect_refusal(model$x <- 1:2, "size", "`x`")
  expect_refusal(model$x <- "a", "argument", "numeric")
  expect_refusal(model$prec <- 1, "constant", "`prec`")
  expect_refusal(model$calculate(99), "index")
  expect_refusal(model$getParam("total", "mean"), "argument", "`total`")
  expect_refusal(model$getNodeNames(includeRHSonly = NA), "argument")
})

test_that("refused data leave the model as it was", {
  model <- model_of(
    for (i in 1:2) y[i] ~ dbin(p, 3),
    data = list(y = c(1, NA), p = 0.5)
  )
  for (bad in c(-1, 4, 0.5, Inf)) {
    expect_refusal(model$setData(p = 0.1, y = c(2, bad)), "support", "`y[2]`")
  }
  expect_identical(values(model, c("y", "p")), c(1, NA, 0.5))
  expect_identical(model$isData("y"), c(TRUE, FALSE))
})

test_that("data for a computed variable draw a warning", {
  expect_warning(
    model_of(log(y) ~ dnorm(0, 1), data = list(y = 1)),
    class = "lithe_warning_data"
  )
})

test_that("a run names the value that nothing supplies", {
  set.seed(1)
  run <- function(model) {
    quietly(nimbleMCMC(model = model, niter = 1, progressBar = FALSE))
  }
  code <- nimbleCode(for (t in 1:2) {
    x[t] ~ dnorm(0, 1)
    y[t] ~ dnorm(x[t + lead] * w[t], 1)
  })
  expect_refusal(
    run(nimbleModel(code, list(lead = 1, w = 1:2, y = 1:2))), "initial",
    "No statement declares `x[3]`"
  )
  expect_refusal(
    run(nimbleModel(code, list(lead = 0, w = c(1, NA), y = 1:2))), "initial",
    "NA from the constant `w`", "node y[2]"
  )
  expect_refusal(
    run(nimbleModel(code, list(lead = 0, y = 1:2))), "unknown", "`w`"
  )
})

test_that("errors quote the statement and name the node", {
  show <- function(expr) writeLines(tryCatch(expr, error = conditionMessage))
  expect_snapshot({
    show(model_of(
      for (i in 1:3) y[i] ~ dpois(u[site[i]]), list(site = c(1, 0, 2))
    ))
    show(model_of(for (i in 1:2) y[i] ~ dpois(1), list(y = c(1, -1))))
    show(model_of(x[1:3] ~ dmnorm(m[1:2], cov = s[1:3, 1:3])))
    show(model_of(for (i in 1:2) x[i:(i + 1)] <- a[1:2]))
    show(model_of(for (i in 1:2) x[i] <- x[3 - i]))
  })
})
