# The forward pass of a hidden Markov model with five states, in scalar loops.
forward <- nimbleFunction(
  run = function(y = double(1), move = double(2), emit = double(2)) {
    returnType(double(0))
    k <- dim(move)[1]
    belief <- rep(1 / k, k)
    ahead <- numeric(k)
    total <- 0
    for (t in 1:length(y)) { # nolint: seq_linter.
      mass <- 0
      for (j in 1:k) {
        reach <- 0
        for (i in 1:k) reach <- reach + belief[i] * move[i, j]
        ahead[j] <- reach * emit[j, y[t]]
        mass <- mass + ahead[j]
      }
      for (j in 1:k) belief[j] <- ahead[j] / mass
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
  run = function(compiled) compiled(y, move, emit),
  interpreted = function() forward(y, move, emit)
)
