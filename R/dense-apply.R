# Runs the dense operation `name` of src/vm. Names of `args` appear in errors.
# With `lanes`, it runs that many times and the results are joined; the first
# `n_varying` arguments then give one element to each lane. `stream` is the key
# of a random stream to use in place of R's generator.
apply_dense <- function(name, args, lanes = NULL, n_varying = 0L,
                        stream = NULL) {
  operands <- Map(as_dense_operand, args, dense_labels(args))
  result <- .Call(C_apply_dense, name, operands, lanes, n_varying, stream)
  if (is.null(result)) {
    abort_dense_sizes(args)
  }
  result
}

# Evaluates an expression of `array_distributions`, given a list of values.
evaluate_dense <- function(expr, values, stream = NULL) {
  if (!is.call(expr)) {
    return(eval(expr, values, emptyenv()))
  }
  name <- as.character(expr[[1]])
  operands <- as.list(expr)[-1]
  args <- lapply(operands, evaluate_dense, values, stream)
  if (name %in% c("+", "-", "/", "sqrt", "length")) {
    return(do.call(name, args))
  }
  names(args) <- vapply(operands, function(operand) {
    if (is.name(operand)) as.character(operand) else ""
  }, "")
  apply_dense(name, args, stream = stream)
}

dense_labels <- function(args) {
  if (is.null(names(args))) {
    return(sprintf("operand %d", seq_along(args)))
  }
  ifelse(nzchar(names(args)), sprintf("`%s`", names(args)), NA)
}

as_dense_operand <- function(x, label) {
  if (!is.numeric(x) && !is.logical(x)) {
    abort("argument", label, " must be numeric, not ", class(x)[1], ".")
  }
  storage.mode(x) <- "double"
  x
}

abort_dense_sizes <- function(args) {
  labels <- dense_labels(args)
  sizes <- vapply(args, function(x) {
    if (length(dim(x)) < 2) {
      return(paste("has length", length(x)))
    }
    paste("is", paste(dim(x), collapse = " by "))
  }, "")
  facts <- paste(labels, sizes)[!is.na(labels)]
  abort("size", "Sizes do not fit: ", paste(facts, collapse = ", "), ".")
}
