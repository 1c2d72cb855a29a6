test_that("run code reads and sets nodes, variables and slices", {
  access <- nimbleFunction(
    setup = function(model) {
      node <- "x[2]"
      nodes <- c("mu", "x[3]", "x[1]")
      block <- "g[1:2, 2:3]"
    },
    run = function(i = integer(0)) {
      returnType(double(1))
      old <- model[["x"]]
      model[[node]] <<- 20
      model$x[i] <<- model$x[i] + 0.5
      model[[nodes[i]]] <<- 7
      model$g[2, 1:2] <<- c(-1, -2)
      model[[block]][1, 2] <<- 9
      values(model, nodes)[2] <<- 30
      return(c(old, values(model, nodes), model[[block]][, 1], model$g[1, 3]))
    }
  )
  in_each_mode(function(make) {
    model <- model_of(
      {
        mu ~ dnorm(0, 1)
        for (i in 1:3) x[i] ~ dnorm(mu + sum(g[1:2, i]), 1)
      },
      inits = list(mu = 0, x = 1:3, g = matrix(1:6, 2))
    )
    object <- make(access(model))
    expect_equal(object$run(1), c(1:3, 7, 30, 1.5, 3, -2, 9))
    expect_equal(object$model$x, c(1.5, 20, 30))
    expect_error(object$run(4))
  })
})

test_that("tasks work on subsets that the run chooses", {
  tasks <- nimbleFunction(
    setup = function(model) nodes <- c("mu", "twice", "y[1]", "y[2:3]"),
    run = function(i = integer(0), which = integer(1)) {
      returnType(double(1))
      model$mu <<- 1
      stored <- model$getLogProb(nodes[i])
      change <- calculateDiff(model, nodes[1:i])
      return(c(
        stored, change, model$calculate(nodes[which]),
        getLogProb(model, nodes[-1]), model$calculate()
      ))
    },
    methods = list(draw = function(i = integer(0), data = logical(0)) {
      model$simulate(nodes[i], includeData = data)
    })
  )
  in_each_mode(function(make) {
    object <- make(tasks(doubled_model()))
    y <- dnorm(c(1, 2, 3, 0), 2, log = TRUE)
    expect_equal(object$run(3, c(4, 3)), c(
      dnorm(0, log = TRUE), -0.375 - 0.5, sum(y[1:3]), sum(y[1:3]),
      sum(y) + dnorm(1, log = TRUE)
    ))
    object$draw(4, FALSE)
    expect_equal(object$model$y, c(1, 2, 3, 0))
    set.seed(1)
    object$draw(4, TRUE)
    set.seed(1)
    expect_equal(object$model$y, c(1, rnorm(2, 2), 0))
  })
})

test_that("run code gets parameters and bounds", {
  ask <- nimbleFunction(
    setup = function(model) nodes <- c("x[2]", "x[1]"),
    run = function(i = integer(0)) {
      returnType(double(1))
      return(c(
        model$getParam(nodes[i], "mean"), getParam(model, "x[1]", "var"),
        model$getParam("z[1:2]", "mean"),
        model$getParam("z[1:2]", "prec")[1, ], model$getBound("s", "upper")
      ))
    }
  )
  in_each_mode(function(make) {
    expect_equal(make(ask(small_model()))$run(2), c(0, 4, 1, 2, 1, 0, 5))
  })
})

test_that("a modelValues is read and set in every spelling", {
  rows <- nimbleFunction(
    setup = function(model) mv <- modelValues(model),
    run = function() {
      returnType(double(1))
      resize(mv, 3)
      for (i in 1:3) copy(model, mv, "x", rowTo = i, logProb = TRUE)
      mv["x", 1][2] <<- 10
      mv[["x"]][[2]][1:2] <<- c(5, 6)
      mv["mu", 3] <<- 4
      nimCopy(mv, model, "x[1]", "x[3]", row = 2)
      nimCopy(mv, mv, "x", row = 1, rowTo = 3)
      return(c(
        mv["x", 3], mv$x[[2]][2], mv["mu", 3][1], model$x[3], getsize(mv),
        mv["logProb_x", 2][1]
      ))
    }
  )
  in_each_mode(function(make) {
    object <- make(rows(small_model()))
    expect_equal(
      object$run(), c(1, 10, 3, 6, 4, 5, 3, dnorm(1, 0, 2, log = TRUE))
    )
    expect_equal(object$mv["x", 2], c(5, 6, 3))
  })
})

test_that("resizing keeps the rows that remain, and blanks new ones", {
  mv <- modelValues(modelValuesConf(vars = "x", sizes = list(x = 2)), 2)
  mv["x", 1] <- 1:2
  mv["x", 2] <- 3:4
  resize(mv, 1)
  expect_refusal(mv["x", 2], "index")
  resize(mv, 2)
  mv$resize(3)
  expect_equal(unname(as.matrix(mv)), rbind(1:2, NA, NA))
  expect_equal(mv$sizes, list(x = 2))
  expect_equal(mv$getVarNames(), "x")
})

test_that("a row that is in use survives a resize", {
  mv <- NULL
  grow <- function() {
    resize(mv, 1e5)
    gc()
    invisible()
  }
  call_grow <- nimbleRcall(function() NULL, void(), "grow")
  total <- nimbleFunction(run = function(x = double(1)) {
    returnType(double(0))
    call_grow()
    return(sum(x))
  })
  reader <- nimbleFunction(function(mv) NULL, function() {
    returnType(double(0))
    return(total(mv["x", 1]))
  })
  mv <- modelValues(modelValuesConf(vars = "x", sizes = list(x = 30)))
  mv["x", 1] <- 1:30
  object <- compileNimble(reader(mv))
  mv <- object$mv
  expect_equal(object$run(), 465)
  expect_equal(getsize(mv), 1e5)
})

test_that("copying every variable leaves the constants alone", {
  model <- small_model()
  mv <- modelValues(model)
  for (name in model$getVarNames()) mv[name, 1] <- model[[name]]
  nimCopy(mv, model, row = 1)
  expect_equal(model$calculate(), small_log_density())
})

test_that("the helpers work on the nodes that NIMBLE's do", {
  density <- function(mu) {
    dnorm(mu, log = TRUE) + sum(dnorm(c(1, 2, 3, 0), 2 * mu, log = TRUE))
  }
  in_each_mode(function(make) {
    model <- doubled_model()
    mv <- modelValues(model)
    it <- make(
      model = model, one = setAndCalculateOne(model, "mu"),
      set = setAndCalculate(model, "mu"),
      diff = setAndCalculateDiff(model, "mu"), calc = calcNodes(model, "mu"),
      get = getLogProbNodes(model, "mu"), sim = simNodes(model, "mu"),
      jump = decideAndJump(model, mv, "mu"),
      sim_mv = simNodesMV(model, mv, "mu"),
      calc_mv = calcNodesMV(model, mv, "mu"),
      get_mv = getLogProbNodesMV(model, mv, "mu"),
      start = initializeModel(model)
    )
    expect_equal(it$one$run(targetValue = 1), density(1))
    expect_true(it$jump$run(1, 0, 0, 0))
    expect_equal(it$set$run(2), density(2))
    expect_equal(it$diff$run(3), density(3) - density(2))
    expect_false(it$jump$run(0, 0, Inf, 0))
    expect_equal(it$get$run(), density(1))
    expect_equal(it$get_mv$run(), density(1))
    set.seed(1)
    draws <- rnorm(2)
    set.seed(1)
    it$sim$run()
    expect_equal(it$calc$run(), density(draws[[1]]))
    it$sim_mv$run(1)
    expect_equal(it$calc_mv$run(TRUE), density(draws[[2]]))
    expect_equal(it$get_mv$run(), density(draws[[2]]))
    it$model$mu <- NA
    it$start$run()
    expect_equal(it$model$twice, 2 * it$model$mu)
    expect_false(is.na(it$model$mu))
  })
})

test_that("adaptation factors shrink as they are used", {
  in_each_mode(function(make) {
    factor <- make(calcAdaptationFactor(3, 0.8))
    expect_equal(factor$run(0.1), 0.4839715, tolerance = 1e-6)
    expect_equal(factor$run(0.5), 1.6432939, tolerance = 1e-6)
    expect_equal(factor$getGamma1(), 5^-0.8)
    factor$reset()
    expect_equal(factor$run(0.1), 0.4839715, tolerance = 1e-6)
  })
})

test_that("run code reads an MCMC's draws, made before or after it is", {
  replay <- nimbleFunction(function(model, samples) NULL, function() {
    returnType(double(1))
    result <- numeric(getsize(samples))
    for (i in seq_along(result)) {
      nimCopy(samples, model, "mu", row = i)
      model$calculate("twice")
      result[i] <- model$twice + samples["mu", i][1]
    }
    return(result)
  })
  in_each_mode(function(make) {
    model <- doubled_model()
    mcmc <- quiet_mcmc(quiet_conf(model))
    it <- make(model, mcmc, replay(model, mcmc$mvSamples))
    for (n in c(5, 40, 3)) {
      draws <- run_draws(it[[2]], n)
      expect_equal(it[[3]]$run(), 3 * unname(draws[, "mu"]))
    }
    resize(it[[2]]$mvSamples, 0)
    expect_equal(it[[3]]$run(), numeric())
    draws <- run_draws(it[[2]], 4)
    later <- make(replay(model, mcmc$mvSamples))
    expect_equal(later$run(), 3 * unname(draws[, "mu"]))
    expect_equal(mcmc$mvSamples$getVarNames(), "mu")
    expect_refusal(nimCopy(model, mcmc$mvSamples, "mu"), "argument", "draws")
  })
})
