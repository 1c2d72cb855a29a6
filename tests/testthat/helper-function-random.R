# Random programs over numbers `a` and `b`, vectors `x` and `y` of length 4,
# flags `f` of length 4, and 4 by 4 matrices `p` and `q`. They use only
# operations that are exact, and indices that are in bounds. `loops` names the
# loop variables in scope, which run within 1:4.

# Picks a template and fills its placeholders: S for a scalar, V a vector, M a
# matrix, L flags, C a condition, I an index, and B a block of statements.
program_part <- function(kind, depth, loops) {
  templates <- program_templates[[kind]]
  choices <- if (depth > 0L) unlist(templates) else templates$leaves
  if (kind %in% c("S", "I")) choices <- c(choices, lapply(loops, as.name))
  fill_template(choices[[sample.int(length(choices), 1L)]], depth - 1L, loops)
}

fill_template <- function(code, depth, loops) {
  if (is.name(code) && as.character(code) %in% names(program_templates)) {
    return(program_part(as.character(code), depth, loops))
  }
  if (!is.call(code)) {
    return(code)
  }
  if (identical(code[[1L]], quote(`for`))) {
    code[[2L]] <- as.name(paste0("i", length(loops) + 1L))
    code[[3L]] <- fill_template(code[[3L]], depth, loops)
    inner <- c(loops, as.character(code[[2L]]))
    code[[4L]] <- fill_template(code[[4L]], depth, inner)
    return(code)
  }
  as.call(lapply(as.list(code), fill_template, depth, loops))
}

program_templates <- list(
  I = list(
    leaves = alist(1, 2, 3L, 4, k, length(x)),
    calls = alist(5 - I, I %% 4 + 1, min(I, I), dim(p)[2])
  ),
  S = list(
    leaves = alist(a, b, 2, -0.5, k, x[I], p[I, I]),
    calls = alist(
      S + S, S - S, S * S, S / 4, -S, abs(S), floor(S), min(S, S), sum(V),
      max(V), V[I], M[I, I], M[I + 4], sum(L), sum(V[L]), mean(V), sum(M),
      sum(V[I:I]), length(which(L)), if (C) S else S, ifelse(C, S, S),
      blend(V, w = S)[I], runif(1), sum(M[I:I, I]), (a <- S), C + 0
    )
  ),
  C = list(
    leaves = alist(a < b, f[I], k == 2),
    calls = alist(S < S, S >= S, I == I, C && C, C || C, !C, any(L), all(L))
  ),
  L = list(
    leaves = alist(f, x > 0),
    calls = alist(V > S, V <= V, L & L, L | C, !L, rev(L), c(C, L[-1]))
  ),
  V = list(
    leaves = alist(x, y, 1:4, p[I, ], q[, I]),
    calls = alist(
      V + V, V * S, S - V, V / 2, -V, abs(V), pmax(V, V), rev(V), V[4:1],
      V[c(I, I, I, I)], c(V[-I], S), c(S, S, V[1:2]), rep(V[2:3], each = 2),
      V + c(S, S), diag(M), M[I, ], M[, I], ifelse(L, V, S), blend(V),
      if (C) V else V, numeric(4, S), M[5:8], runif(4), (x <- V), L * 2
    )
  ),
  M = list(
    leaves = alist(p, q),
    calls = alist(
      M + M, M * S, M - V, t(M), M[4:1, ], M[, c(I, I, I, I)], diag(V),
      matrix(V, 4, 4), if (C) M else M
    )
  )
)

control_templates <- lapply(FUN = str2lang, c(
  "if (C) B", "if (C) B else B", "for (i in 1:I) B", "for (i in I:1) B",
  "for (i in c(I, I)) B", "for (i in seq_along(x)) if (C) next else B",
  "for (i in 2:4) if (C) break else B"
))

program_templates$B <- list(
  leaves = alist(
    a <- b, x <- y, y <- x <- x[4:1], x[] <- x, p <- q, k <- I, b <- k
  ),
  calls = c(
    alist(
      a <- S, b <- a <- S, k <- I, x <- V, y <- V, p <- M, q <- M, f <- L,
      f[I] <- C, x[I] <- S, y[I:I] <- S, x[4:1] <- V, y[f] <- S, x[-I] <- S,
      x[c(I, I)] <- c(S, S), p[I, I] <- S, p[I, ] <- V, q[, I] <- V,
      q[1:2, 3:4] <- M[3:4, 1:2], p[p > 1] <- S, diag(q) <- V,
      x[2:4][I %% 3 + 1] <- S
    ),
    rep(control_templates, 2L),
    rep(list(call("{", quote(B), quote(B))), 6L)
  )
)

random_program <- function(env) {
  statements <- replicate(4L, program_part("B", 4L, character()), FALSE)
  body <- as.call(c(
    quote(`{`), alist(b <- 1, k <- 2, y <- rev(x), q <- t(p), f <- x > 0),
    statements, quote(c(a, b, k, x, y, f, p, q))
  ))
  formals <- alist(a = double(0), x = double(1), p = double(2))
  typed_function(formals, quote(double(1)), body, env)
}

expect_programs_agree <- function(seed, count) {
  set.seed(seed)
  # It changes its argument, which the caller must not see. R would evaluate
  # the arguments in the order in which they are first used.
  blend <- nimbleFunction(run = function(v = double(1),
                                         w = double(0, default = 0.5)) {
    returnType(double(1))
    v[1] <- v[4]
    v * w
  })
  env <- environment()
  programs <- replicate(count, random_program(env), FALSE)
  inputs <- function() {
    list(a = 0.75, x = c(1, -2, 0.5, 3), p = matrix((1:16 * 7) %% 11 - 5, 4))
  }
  given <- inputs()
  wanted <- lapply(programs, run_snippet, given)
  for (native in c(FALSE, TRUE)) {
    got <- lapply(compile_on(native, programs), run_snippet, given)
    for (k in seq_along(programs)) {
      label <- deparse1(body(programs[[k]]), "\n")
      expect_identical(got[[k]], wanted[[k]], label = label)
    }
  }
  expect_identical(given, inputs())
}
