# Prints routines as C, and compiles and loads that. Only numbers reach the C:
# names and strings stay in the links.

# Recently loaded bodies, by their text. A library is closed when neither this
# table nor a routine refers to it.
native_state <- new.env(parent = emptyenv())

most_kept_bodies <- 256L

c_types <- c(real = "double ", whole = "ptrdiff_t ", array = "Array *")

c_number <- function(x) {
  text <- sprintf("%a", x)
  # R's NA is the NaN with this payload.
  text[is.na(x)] <- "__builtin_nan(\"1954\")"
  text[is.nan(x)] <- "__builtin_nan(\"\")"
  sub("Inf", "__builtin_inf()", text, fixed = TRUE)
}

# The operands that are not registers, by operation.
immediate_operands <- list(
  extent = 3L, descend = 3L, count = 4L, read_real = 2L, read_array = 2L,
  write_real = 2L, local_array = 2L, linked_array = 2L, get_member = 2L,
  set_member = 2L, clear = 2L
)

c_command <- function(command, variant, records) {
  operands <- as.integer(command$operands)
  if (command$op == "label") {
    return(sprintf("L%d:;", operands))
  }
  line <- sprintf("line = %d; ", command$line)
  if (command$op == "call") {
    link <- operands[[1L]]
    registers <- operands[-(1:2)]
    names <- sprintf("r%d", registers)
    return(paste(
      line, c_short_cut(variant$links[[link + 1L]], names, records),
      c_call(link, operands[[2L]], registers, variant$banks)
    ))
  }
  text <- sprintf("r%d", operands)
  label <- if (command$op %in% jumping_operations) 1L
  plain <- c(immediate_operands[[command$op]], label)
  text[plain] <- operands[plain]
  padded <- c(text, rep("0", 4L - length(text)))
  sprintf("%sOP_%s(%s)", line, command$op, toString(padded))
}

c_call <- function(link, n_results, registers, banks) {
  slots <- sprintf("s[%d].%s", seq_along(registers) - 1L, banks[registers + 1L])
  is_result <- seq_along(registers) <= n_results &
    banks[registers + 1L] != "array"
  paste(
    sprintf("{ Slot s[%d];", length(registers) + 1L),
    paste(sprintf("%s = r%d;", slots, registers)[!is_result], collapse = " "),
    sprintf("CALL(%d, s)", link),
    paste(sprintf("r%d = %s;", registers, slots)[is_result], collapse = " "),
    "}"
  )
}

# One that `records` is the routine's twin.
c_body <- function(variant, records = FALSE) {
  cached(variant, if (records) "twin_text" else "text", {
    banks <- variant$banks
    initial <- sprintf("%.0f", variant$initial)
    initial[banks == "real"] <- c_number(variant$initial[banks == "real"])
    paste(collapse = "\n", c(
      "(Runtime *runtime, Slot *io, Array *frame, void *const *link) {",
      "int line = 0; ptrdiff_t fuel = LOOPS_BETWEEN_POLLS;",
      sprintf("%sr%d = %s;", c_types[banks], seq_along(banks) - 1L, initial),
      vapply(variant$commands, c_command, "", variant, records),
      if (records) "} // twin" else "}"
    ))
  })
}

# R's own command for a compiler, split into words; NULL if it is not there.
find_compiler <- function(variable) {
  makeconf <- paste0(R.home("etc"), Sys.getenv("R_ARCH"), "/Makeconf")
  line <- grep(paste0("^", variable, " *="), readLines(makeconf), value = TRUE)
  # Rtools names its compilers through a prefix that is normally empty.
  command <- gsub("^[^=]*=|\\$\\([A-Z_]*\\)", "", line[1L])
  words <- strsplit(trimws(command), " +")[[1L]]
  program <- words[1L]
  if (!is.na(program) && nzchar(Sys.which(program))) words
}

# Loads `code` as a library and gives the named symbols' addresses. Raises an
# error with the compiler's own words if that fails.
build_library <- function(code, compiler, extension, symbols,
                          arguments = character()) {
  stem <- tempfile("lithe", tempdir(check = TRUE))
  files <- paste0(stem, c(extension, .Platform$dynlib.ext))
  on.exit(unlink(files))
  writeLines(code, files[[1L]])
  words <- shQuote(c(
    compiler[-1L], "-O2", "-fPIC", "-shared", "-pipe", "-w",
    "-ffp-contract=off", "-fno-math-errno", "-fno-tree-vectorize",
    "-I", system.file("include", package = "lithe"),
    "-o", files[[2L]], files[[1L]], arguments, "-lm"
  ))
  output <- suppressWarnings(
    system2(compiler[[1L]], words, stdout = TRUE, stderr = TRUE)
  )
  addresses <- if (is.null(attr(output, "status"))) {
    .Call(C_load_library, files[[2L]], symbols)
  }
  if (!is.list(addresses)) {
    report <- c("The C code did not build:", output, addresses)
    abort("compiler", paste(report, collapse = "\n"))
  }
  addresses
}

# Gives native code to the `waiting` routines. Where there is no working
# compiler they stay on the evaluator, with the same results.
make_native <- function(waiting) {
  bodies <- native_bodies(vapply(waiting, function(x) c_body(x$variant), ""))
  for (k in seq_along(waiting)) {
    .Call(C_routine_set_native, waiting[[k]]$routine, bodies[[k]])
    waiting[[k]]$twin$is_native <- TRUE
  }
}

# The address of each body, or NULL.
native_bodies <- function(texts, records = FALSE) {
  loaded <- cached(native_state, "bodies", utils::hashtab())
  if (length(loaded) > most_kept_bodies) utils::clrhash(loaded)
  fresh <- Filter(function(text) is.null(loaded[[text]]), unique(texts))
  should_build <- length(fresh) > 0L && is.null(native_state$broken)
  compiler <- if (should_build) find_compiler("CC")
  if (!is.null(compiler)) {
    symbols <- sprintf("routine_%d", seq_along(fresh))
    code <- c(
      sprintf("#include \"lithe/%s.h\"", c("small", if (records) "record")),
      "#define FAIL return line",
      "#define GO(label) goto L##label", paste0("int ", symbols, fresh)
    )
    addresses <- tryCatch(build_library(code, compiler, ".c", symbols),
      lithe_error_compiler = function(error) {
        native_state$broken <- TRUE
        note(
          "nimbleFunctions will run without native code. ",
          conditionMessage(error)
        )
      }
    )
    for (k in seq_along(addresses)) loaded[[fresh[[k]]]] <- addresses[[k]]
  }
  lapply(texts, function(text) loaded[[text]])
}
