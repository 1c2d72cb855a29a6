test_that("results have their declared type and rank", {
  result_of <- function(code, type) {
    run_snippet(compile_on(FALSE, snippet_function(code, type)))
  }
  expect_identical(result_of(quote(n + 1), quote(integer())), 4L)
  expect_identical(result_of(quote(a), quote(integer(nDim = 0))), 1.5)
  expect_identical(result_of(quote(y[1:2] > 0), quote(logical(1))), c(TRUE, NA))
  expect_identical(result_of(quote(x %*% x), quote(double(0))), 21.25)
  expect_identical(result_of(quote(s %*% 1:2), quote(double(1))), c(6, 7))
  expect_identical(result_of(quote(a), quote(double(2))), matrix(1.5))
  expect_identical(result_of(quote(paste0("n", n)), quote(character())), "n3")
})

test_that("defaults see the other arguments, and not the caller's variables", {
  usual <- 10
  shift <- nimbleFunction(run = function(x = double(1),
                                         by = double(0, default = usual),
                                         n = integer(default = length(x))) {
    x + by * n
    returnType(double(1))
  })
  for (f in three_ways(shift)) expect_identical(f(1:2), c(21, 22))
  expect_as_in_r(shift(c(1, 2) * a), shift(n = 1, b = a, x), shift(x, 1))
})

test_that("a function never changes its caller's arrays", {
  spoil <- nimbleFunction(run = function(v = double(1), w = double(1)) {
    returnType(double(1))
    v[1] <- 99
    c(v, w)
  })
  given <- c(1, 2)
  for (f in three_ways(spoil)) {
    expect_identical(f(given, given), c(99, 2, 1, 2))
    expect_identical(given, c(1, 2))
  }
  expect_as_in_r(c(spoil(x, x), x), x <- spoil(x, spoil(y, x)))
})

test_that("functions can recurse, and call each other", {
  halves <- nimbleFunction(run = function(v = double(1)) {
    returnType(double(1))
    if (length(v) == 1) v else swap(v)
  })
  swap <- nimbleFunction(run = function(v = double(1)) {
    returnType(double(1))
    first <- 1:(length(v) %/% 2)
    c(halves(v[-first]), halves(v[first]))
  })
  for (f in three_ways(halves)) expect_identical(f(1:9 + 0), 9:1 + 0)
})

test_that("the user's functions and variables may have built-in names", {
  logit <- typed_function(alist(p = double(0)), quote(double(0)), quote(p + 1))
  expect_as_in_r(logit(a), c(c <- 2, t <- 3, t(m), pi <- 4, pi))
  stepper <- nimbleFunction(
    setup = TRUE,
    run = function() {
      returnType(double(0))
      step(5)
    },
    methods = list(step = function(by = double(0)) {
      returnType(double(0))
      by * 2
    })
  )
  for (object in three_ways(stepper())) expect_identical(object$run(), 10)
})

test_that("objects with other settings do not share code that assumes them", {
  maker <- nimbleFunction(setup = function(by_row) NULL, run = function() {
    returnType(double(1))
    matrix(1:4, 2, 2, byrow = by_row)[1, ]
  })
  expect_identical(compile_on(FALSE, maker(TRUE))$run(), c(1, 2))
  expect_identical(compile_on(FALSE, maker(FALSE))$run(), c(1, 3))
})

test_that("lists nest, and are references", {
  inner <- nimbleList(v = double(1), label = character(0))
  outer <- nimbleList(k = integer(0), part = inner())
  grow <- nimbleFunction(run = function(l = outer()) {
    returnType(double(0))
    l$k <- l$k + 1L
    l$part$v[1] <- 0
    l <- outer$new(k = 100L)
    l$k
  })
  use <- nimbleFunction(run = function(l = outer()) {
    returnType(outer())
    same <- l
    total <- l$k + grow(same)
    outer$new(k = total, part = inner$new(v = l$part$v * 2, label = "new"))
  })
  for (f in three_ways(use)) {
    given <- outer$new(k = 1L, part = inner$new(v = c(3, 4)))
    result <- f(given)
    expect_identical(list(given$k, given$part$v), list(2L, c(0, 4)))
    expect_identical(result$k, 101L)
    expect_identical(as.list(result$part), list(v = c(0, 8), label = "new"))
  }
})

test_that("two names for a list that changes are refused unless they last", {
  pair <- nimbleList(k = double(0))
  expect_uncompilable(kind = "unsupported", words = "would be one list", {
    first <- pair$new()
    second <- first
    if (a > 1) second <- pair$new()
    second$k <- 1
    first$k
  })
})

test_that("optim and integrate give R's results", {
  bowl <- nimbleFunction(run = function(p = double(1), centre = double(1)) {
    returnType(double(0))
    sum((p - centre)^4)
  })
  slope <- nimbleFunction(run = function(p = double(1), centre = double(1)) {
    returnType(double(1))
    4 * (p - centre)^3
  })
  curve <- nimbleFunction(run = function(x = double(1), theta = double(1)) {
    returnType(double(1))
    x * x * theta[1]
  })
  expect_as_in_r(
    optim(c(0, 0), bowl, centre = x[1:2])$par,
    optim(c(0, 0), bowl, "NULL", "NULL", x[1:2], method = "CG")$par,
    optim(c(0, 0), bowl, slope, centre = x[1:2], method = "nlminb")$par,
    integrate(curve, 0, n, x),
    {
      control <- optimDefaultControl()
      control$maxit <- 3
      control$parscale <- c(1, 2)
      fit <- optim(c(0, 0), bowl, slope,
        centre = x[1:2], method = "L-BFGS-B", lower = c(-1, -0.5),
        control = control, hessian = TRUE
      )
      c(fit$par, fit$value, fit$counts, fit$convergence, fit$hessian)
    }
  )
  peak <- nimOptim(0, function(p) 5 - (p - 2)^2,
    method = "nlminb", control = list(fnscale = -1), hessian = TRUE
  )
  expect_equal(c(peak$par, peak$value, peak$hessian), c(2, 5, -2))
  expect_equal(nimIntegrate(curve, 0, 3, 2)[[1L]], 18, tolerance = 1e-14)
})

test_that("R functions can be called, and may draw or fail", {
  jitter_rows <- function(m, k) if (k < 0) stop("negative") else m + runif(k)
  jittered <- nimbleRcall(
    function(m = double(2), k = integer(0)) NULL, double(2), "jitter_rows"
  )
  expect_as_in_r(c(runif(1), jittered(m, 2), runif(1)), jittered(s, 1)[1, ])
  for (f in three_ways(jittered)) expect_error(f(diag(2), -1), "negative")
})

test_that("print and cat write alike, compiled or not", {
  speak <- nimbleFunction(run = function(x = double(1), word = character(0)) {
    if (word == "all") print("x: ", x, " ", x[1] > 0)
    cat(word, 1 / 3)
  })
  for (f in three_ways(speak)) {
    lines <- capture.output(f(c(1, 2.5), "all"))
    expect_identical(lines, c("x: 1 2.5 TRUE", "all0.3333333"))
  }
})

test_that("external calls take numbers and pointers", {
  compiler <- find_compiler("CXX")
  skip_if(is.null(compiler), "no C++ compiler")
  files <- tempfile(fileext = c(".h", ".cpp", ".o"))
  on.exit(unlink(files))
  declaration <- "double fill(double *x, int *k, bool *big, int n)"
  writeLines(paste0(declaration, ";"), files[[1L]])
  writeLines(con = files[[2L]], c(
    declaration, "{ if (n < 0) throw n;",
    "for (int i = 0; i < n; i++) big[i] = (x[i] *= k[i]++) > 3;",
    "return n / 2.0; }"
  ))
  flags <- c(compiler[-1L], "-fPIC", "-c", files[[2L]], "-o", files[[3L]])
  system2(compiler[[1L]], shQuote(flags))
  fill <- nimbleExternalCall(
    function(x = double(1), k = integer(1), big = logical(1), n = integer()) 0,
    double(0), "fill", files[[1L]], files[[3L]]
  )
  twice <- nimbleFunction(run = function(x = double(1), n = integer(0)) {
    returnType(double(1))
    k <- 1:2
    big <- logical(2)
    for (i in 1:2) {
      before <- x
      half <- fill(x, k, big, n)
    }
    c(before, x, k, big, half)
  })
  given <- c(1, 2)
  for (f in three_ways(twice)[-1L]) {
    expect_identical(f(given, 2), c(1, 4, 2, 12, 3, 4, 0, 1, 1))
    expect_identical(given, c(1, 2))
    expect_error(f(given, -1), class = "lithe_error_external")
  }
  expect_error(twice(given, 2), "only when compiled")
})
