# NIMBLE's argument names are kept, whatever their style.
# nolint start: object_name_linter.

#' Call R or C from compiled code
#'
#' Each gives a nimbleFunction that hands its arguments to other code. It can be
#' used in run code and in models.
#'
#' `Cfun` takes `double`, `int` or `bool` for each scalar, and a pointer to
#' those for each array. It returns a scalar or nothing, and can pass arrays
#' back by writing to its arguments. It runs only when compiled, and needs a C++
#' compiler.
#'
#' @param prototype A function with typed arguments and an empty body.
#' @param returnType The result's type, such as `double(1)` or `void()`.
#' @param Rfun A string: the name of an R function.
#' @param Cfun A string: the name of a C or C++ function.
#' @param headerFile A string: the path of the header that declares it.
#' @param oFile Character vector of paths of object files that define it.
#' @param where Environment in which to find `Rfun`.
#' @return A nimbleFunction.
#' @examples
#' middle <- nimbleRcall(function(x = double(1)) {}, double(0), "median")
#' compileNimble(middle)(c(1, 5, 9))
#' @export
nimbleRcall <- function(prototype, returnType, Rfun, where = parent.frame()) {
  arguments <- lapply(names(formals(prototype)), as.name)
  call <- as.call(c(as.name(as_string(Rfun)), arguments))
  foreign_function(
    prototype, substitute(returnType), call, where,
    list(kind = "r", name = Rfun)
  )
}

#' @rdname nimbleRcall
#' @export
nimbleExternalCall <- function(prototype, returnType, Cfun, headerFile, oFile,
                               where = parent.frame()) {
  name <- "[A-Za-z_][A-Za-z0-9_]*"
  if (!grepl(sprintf("^%s(::%s)*$", name, name), as_string(Cfun))) {
    abort("argument", "`Cfun` must be the name of a C function.")
  }
  if (!is.character(oFile)) {
    abort("argument", "`oFile` must be a character vector.")
  }
  files <- path.expand(c(as_string(headerFile), oFile[nzchar(oFile)]))
  is_relative <- !grepl("^([A-Za-z]:)?[/\\\\]", files)
  files[is_relative] <- file.path(getwd(), files[is_relative])
  refusal <- quote(lithe::nimStop("An external call runs only when compiled."))
  foreign_function(
    prototype, substitute(returnType), refusal, where,
    list(kind = "c", name = Cfun, header = files[[1L]], objects = files[-1L])
  )
}

# nolint end

foreign_function <- function(prototype, result, call, env, foreign) {
  if (!is.function(prototype)) {
    abort("argument", "`prototype` must be a function.")
  }
  declared <- call("returnType", result)
  source <- new_source(formals(prototype), declared, env, foreign = foreign)
  f <- plain_function(source)
  body(f, environment(f)) <- call
  f
}

# The part of a routine's description that stands for its code.
link_foreign <- function(source, signature, env) {
  foreign <- source$foreign
  if (foreign$kind == "c") {
    return(list(external = build_external(foreign, signature)))
  }
  f <- get0(foreign$name, env, "function") %||%
    abort("unknown", "There is no R function ", quoted(foreign$name), ".")
  types <- unname(signature$parameters)
  list(callback = r_call_spec(f, types, signature$result))
}

build_external <- function(foreign, signature) {
  files <- c(foreign$header, foreign$objects)
  if (!all(file.exists(files))) {
    absent <- files[!file.exists(files)]
    abort("argument", "There is no file ", quoted(absent[[1L]]), ".")
  }
  code <- external_code(foreign$name, signature)
  loaded <- cached(native_state, "externals", utils::hashtab())
  key <- list(code, tools::md5sum(files))
  if (is.null(loaded[[key]])) {
    compiler <- find_compiler("CXX") %||%
      abort("compiler", "An external call needs a C++ compiler.")
    # Its references to R's own functions are resolved when it is loaded.
    is_mac <- Sys.info()[["sysname"]] == "Darwin"
    deferred <- if (is_mac) "-Wl,-undefined,dynamic_lookup"
    arguments <- c("-I", R.home("include"), "-include", files, deferred)
    built <- build_library(code, compiler, ".cpp", "external", arguments)
    loaded[[key]] <- built[[1L]]
  }
  loaded[[key]]
}

# A C++ function that has the form of a Body. Arrays of other types than double
# are converted on the way in and out.
external_code <- function(name, signature) {
  c_type <- c(double = "double", integer = "int", logical = "bool")
  types <- c_type[vapply(signature$parameters, `[[`, "", "type")]
  result <- signature$result
  is_simple <- result$rank == 0L && result$type %in% c("void", names(c_type))
  if (anyNA(types) || !is_simple) {
    abort("type", "An external call takes numbers, and returns one or nothing.")
  }
  slot <- seq_along(types) - (result$type == "void")
  is_array <- vapply(signature$parameters, function(x) x$rank > 0L, NA)
  forms <- c("(%s)io[%d].real", "Lent<%s>(io[%d].array).at")[is_array + 1L]
  arguments <- sprintf(forms, types, slot)
  target <- if (result$type == "void") "" else "io[0].real = "
  c(
    "#include \"lithe/external.h\"",
    "extern \"C\"",
    "int external(Runtime *runtime, Slot *io, Array *, void *const *) {",
    sprintf("try { %s::%s(%s); }", target, name, toString(arguments)),
    "catch (...) { return !runtime->raise(runtime, FAULT_EXCEPTION, 0, 0); }",
    "return 0; }"
  )
}
