# The same forward pass, written with vectors and a matrix product.
forward <- nimbleFunction(
  run = function(y = double(1), move = double(2), emit = double(2)) {
    returnType(double(0))
    k <- dim(move)[1]
    belief <- rep(1 / k, k)
    total <- 0
    for (t in 1:length(y)) { # nolint: seq_linter.
      ahead <- (belief %*% move)[1, ] * emit[, y[t]]
      mass <- sum(ahead)
      belief <- ahead / mass
      total <- total + log(mass)
    }
    return(total)
  }
)
move <- proportions(matrix(runif(25), 5), 1)
emit <- proportions(matrix(runif(20), 5), 1)
y <- as.double(sample(4, 2e5, replace = TRUE))
list(
  compile = function() compileNimble(forward),
  run = function(compiled) compiled(y, move, emit)
)
