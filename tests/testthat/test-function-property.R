test_that("R, the evaluator and native code agree on random programs", {
  expect_programs_agree(seed = 1, count = 60L)
})
