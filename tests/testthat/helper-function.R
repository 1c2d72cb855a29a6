# A nimbleFunction from the code of its `run`, which needs no `returnType()`.
typed_function <- function(formals, result, body, env = parent.frame()) {
  body <- call("{", call("returnType", result), body)
  nimbleFunction(run = as.function(c(formals, body)), where = env)
}

compile_on <- function(native, ...) quietly(compileNimble(...), native = native)

# The function as R runs it, on the evaluator, and as native code.
three_ways <- function(f) {
  list(r = f, evaluator = compile_on(FALSE, f), native = compile_on(TRUE, f))
}

# Every snippet sees these arguments.
snippet_formals <- alist(
  a = double(0), n = integer(0), x = double(1), y = double(1), m = double(2),
  s = double(2), none = double(1)
)

snippet_inputs <- function() {
  list(
    a = 1.5, n = 3L, x = c(2, -1, 0.5, 4), y = c(1, NA, 3, -2),
    m = matrix(c(1, 2, 3, 4, 5, 7), 2), s = matrix(c(4, 1, 1, 3), 2),
    none = numeric()
  )
}

snippet_function <- function(code, result = quote(double(1)),
                             env = parent.frame()) {
  typed_function(snippet_formals, result, code, env)
}

run_snippet <- function(f, inputs = snippet_inputs()) {
  set.seed(1)
  do.call(f, inputs)
}

# Each expression gives compiled, on both paths, the numbers that it gives in R.
expect_as_in_r <- function(..., result = quote(double(1)), tolerance = NULL) {
  codes <- eval(substitute(alist(...)))
  functions <- lapply(codes, snippet_function, result, parent.frame())
  names(functions) <- paste0("f", seq_along(codes))
  wanted <- lapply(functions, function(f) {
    value <- suppressWarnings(run_snippet(f))
    structure(as.double(value), dim = if (result[[2L]] > 1) dim(value))
  })
  for (native in c(FALSE, TRUE)) {
    compiled <- c(compile_on(native, functions))
    for (k in seq_along(codes)) {
      got <- run_snippet(compiled[[k]])
      label <- deparse1(codes[[k]])
      if (is.null(tolerance)) {
        expect_identical(got, wanted[[k]], label = label)
      } else {
        expect_equal(got, wanted[[k]], tolerance = tolerance, label = label)
      }
    }
  }
}

# Each expression compiles, and on both paths gives an error that quotes it.
expect_faults <- function(kind, ...) {
  codes <- eval(substitute(alist(...)))
  functions <- lapply(codes, function(code) {
    snippet_function(call("{", code, quote(x)))
  })
  for (native in c(FALSE, TRUE)) {
    compiled <- c(compile_on(native, functions))
    for (k in seq_along(codes)) {
      expect_error(
        run_snippet(compiled[[k]]), paste("In:", deparse1(codes[[k]])),
        fixed = TRUE, class = paste0("lithe_error_", kind)
      )
    }
  }
}

expect_uncompilable <- function(code, kind, words) {
  f <- snippet_function(substitute(code), env = parent.frame())
  expect_error(
    compile_on(FALSE, f), words,
    fixed = TRUE, class = paste0("lithe_error_", kind)
  )
}
