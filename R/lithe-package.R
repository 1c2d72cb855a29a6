#' @keywords internal
#' @useDynLib lithe, .registration = TRUE, .fixes = "C_"
"_PACKAGE"
