test_that("an index out of bounds is an error that quotes the line", {
  expect_faults(
    "index",
    a <- x[5], a <- x[0], a <- x[n - 4], a <- x[y[2]], a <- none[1],
    a <- m[3, 1], a <- x[1e+300], x[n + 2] <- 1, m[1, 4] <- 1, x <- x[2:5],
    x <- x[c(1, 9)], x <- x[y], x <- x[y > 0], x <- x[-9], m[, 0:1] <- 1,
    a <- array(0, c(2, 2, 2))[1, 3, 1]
  )
})

test_that("sizes that do not fit are errors", {
  expect_faults(
    "size",
    x <- x + 1:3, x[1:3] <- y, x[1] <- y, x[1:2] <- none, m <- m + s,
    m <- m %*% m, s <- chol(m), a <- inprod(x, 1:3), x <- numeric(-n),
    x <- numeric(y[2]), x <- numeric(1e+12), m <- matrix(0, 1e+06, 1e+06),
    x <- rep(x, 1e+300), x <- rnorm(-1), x <- 1:1e+15, diag(s) <- x,
    setSize(x, -1), x <- x[rep(TRUE, 5)], s <- inverse(matrix(0, 0, 0))
  )
  expect_faults("range", x <- 1:y[2], x <- seq(1, 5, by = -1))
})

test_that("unsupported code is refused by name", {
  expect_uncompilable(sapply(x, abs), "unsupported", "`sapply`")
  expect_uncompilable(function(z) z, "unsupported", "`function`")
  expect_uncompilable(switch(n, x, y), "unsupported", "`switch`")
  expect_uncompilable(browser(), "unsupported", "`browser`")
  expect_uncompilable(m[s], "unsupported", "matrix of indices")
  expect_uncompilable(no_such(x), "unknown", "`no_such`")
  expect_uncompilable(x + no_such, "unknown", "`no_such`")
  expect_uncompilable(sum(x, na.rm = TRUE), "code", "`sum`")
  expect_uncompilable(which(m > 0, arr.ind = TRUE), "code", "`which`")
  expect_uncompilable(seq_along(), "code", "In: seq_along()")
  expect_uncompilable(break, "code", "not inside a loop")
  expect_uncompilable(x[1, 1], "size", "2 indices")
  expect_uncompilable(dim(m)[0], "size", "no dimension 0")
  expect_uncompilable(if ("a" < "b") x, "type", "not numbers")
  expect_uncompilable(c(1, "a"), "type", "character(0)")
  expect_uncompilable(x[1] <- "a", "type", "character(0)")
})

test_that("an index that may be either logical or numeric is refused", {
  expect_uncompilable(x[if (a > 1) x > 0 else 1:2], "type", "always logical")
  expect_uncompilable(kind = "type", words = "always logical", {
    k <- x > 0
    for (i in 1:2) {
      copied <- k
      y <- x[copied]
      k <- c(2, 2)
    }
    y
  })
})

test_that("messages say what is wrong, and where", {
  show <- function(code, inputs = snippet_inputs()) {
    f <- snippet_function(substitute(code))
    error <- expect_error(run_snippet(compile_on(FALSE, f), inputs))
    writeLines(conditionMessage(error))
  }
  expect_snapshot({
    show(for (i in 1:5) x[i] <- i)
    show(x + m[1, ])
    show(if (y[2] > 0) x)
    show(if (x > 0) x)
    show(if (a > 9) x)
    show(m)
    show(for (i in (n + 2):n) a <- i)
    show(lapply(x, abs))
    show(stop("`a` is ", a))
    show(x, replace(snippet_inputs(), "a", list(1:2)))
  })
})

test_that("runaway recursion is an error, however large the frame", {
  padding <- lapply(1:400, function(k) bquote(n <- n * .(k + 0.5) / .(k + 0.5)))
  for (extra in list(NULL, padding)) {
    body <- as.call(c(quote(`{`), quote(if (n < 0) return(0)), extra))
    body[[length(body) + 1L]] <- quote(endless(n + 1) + 1)
    endless <- typed_function(alist(n = double(0)), quote(double(0)), body)
    for (f in three_ways(endless)[-1L]) {
      expect_error(f(1), "In: endless", class = "lithe_error_recursion")
      expect_identical(f(-1), 0)
    }
  }
})

test_that("an endless loop can be interrupted", {
  spin <- nimbleFunction(run = function(n = double(0)) {
    while (n > 0) next
  })
  within_limit <- function(f) {
    on.exit(setTimeLimit())
    setTimeLimit(elapsed = 0.1)
    f(1)
  }
  for (f in three_ways(spin)[-1L]) {
    expect_error(within_limit(f), class = "simpleError")
    expect_null(f(0))
  }
})

test_that("an error that R raises inside compiled code does no harm", {
  draw <- typed_function(alist(n = double(0)), quote(double(0)), quote({
    if (n > 0) draw(n - 1) else runif(1)
  }))
  for (f in three_ways(draw)[-1L]) {
    set.seed(1)
    wanted <- runif(1)
    assign(".Random.seed", .Random.seed[1:2], globalenv())
    # Together these would use up the stack, were it not given back.
    for (i in 1:10) expect_error(f(1000), ".Random.seed", fixed = TRUE)
    rm(".Random.seed", envir = globalenv())
    set.seed(1)
    expect_identical(f(1000), wanted)
  }
})
