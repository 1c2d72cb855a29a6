test_that("users' names and strings never reach the C", {
  name <- as.name("secret; */ name")
  f <- typed_function(alist(secret = double(0)), quote(double(0)), bquote({
    .(name) <- secret + 1
    if (secret < 0) stop("secret \" string")
    .(name)
  }))
  expect_identical(compile_on(TRUE, f)(1), 2)
  variant <- cache_of(source_of(f))$variants[[1L]]
  expect_no_match(c_body(variant), "secret")
})

test_that("without a compiler, functions run on the evaluator", {
  skip_on_os("windows")
  path <- Sys.getenv("PATH")
  on.exit(Sys.setenv(PATH = path))
  Sys.setenv(PATH = tempfile())
  skip_if(!is.null(find_compiler("CC")), "the compiler has an absolute path")
  f <- snippet_function(quote(x * 123.25))
  expect_identical(run_snippet(compile_on(TRUE, f)), c(2, -1, 0.5, 4) * 123.25)
})

test_that("a function is built once, and outlives the table of bodies", {
  skip_if(is.null(find_compiler("CC")), "no C compiler")
  make <- function() compile_on(TRUE, snippet_function(quote(a + 321.5)))
  first <- make()
  expect_null(native_state$broken)
  count <- length(native_state$bodies)
  second <- make()
  expect_length(native_state$bodies, count)
  utils::clrhash(native_state$bodies)
  rm(first)
  gc()
  expect_identical(run_snippet(second), 323)
})

test_that("a compiled function survives being saved", {
  f <- compile_on(TRUE, snippet_function(quote(x[x > 0]), env = globalenv()))
  expect_identical(run_snippet(unserialize(serialize(f, NULL))), c(2, 0.5, 4))
})

test_that("short cuts for small arrays give what the calls give", {
  f <- nimbleFunction(run = function(m = double(2), x = double(1),
                                     j = integer(0)) {
    returnType(double(1))
    n <- length(x)
    s <- t(m) %*% m / 2 - abs(t(m) %*% -m)^2
    m[, j] <- sqrt(abs((m %*% x)[, 1])) * m[, 1]
    m[1, 1:n] <- (x %*% s)[1, ] + x[1:n]
    m[1:j, 1] <- m[j, 1:j] - m[1:j, n]
    m[j, ] <- m[j, ] / sum(m)
    x[j:1] <- x[1:j]
    x[1:j] <- x[1] + x[j:j]
    return(c(m, s, x))
  })
  ways <- three_ways(f)
  set.seed(5)
  # The first call of each size finds no room, and so takes no short cut.
  for (size in sample(rep(c(1:9, 17, 70), 4))) {
    m <- matrix(rnorm(size * sample(size + 0:2, 1)), ncol = size)
    inputs <- list(m, rnorm(size), sample(size, 1))
    results <- lapply(ways, do.call, inputs)
    expect_identical(results$native, results$evaluator)
    expect_equal(results$native, results$r)
  }
  expect_error(ways$native(diag(2), 1:2, 3), class = "lithe_error_index")
  expect_error(ways$native(diag(2), 1:3, 1), class = "lithe_error_size")
})
