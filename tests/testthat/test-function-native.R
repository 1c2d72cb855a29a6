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
