library(testthat)
library(lithe)

test_check("lithe")
