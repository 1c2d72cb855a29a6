# A Kalman filter with four states and two observations at each step.
filter <- nimbleFunction(
  run = function(y = double(2), move = double(2), see = double(2),
                 drift = double(2), noise = double(2)) {
    returnType(double(0))
    mu <- numeric(4)
    spread <- diag(4)
    total <- 0
    for (t in 1:dim(y)[1]) { # nolint: seq_linter.
      mu <- (move %*% mu)[, 1]
      spread <- move %*% spread %*% t(move) + drift
      surprise <- y[t, ] - (see %*% mu)[, 1]
      variance <- see %*% spread %*% t(see) + noise
      precision <- inverse(variance)
      gain <- spread %*% t(see) %*% precision
      mu <- mu + (gain %*% surprise)[, 1]
      spread <- spread - gain %*% see %*% spread
      distance <- inprod(surprise, (precision %*% surprise)[, 1])
      total <- total - 0.5 * (logdet(variance) + distance)
    }
    return(total)
  }
)
move <- 0.8 * diag(4) + matrix(runif(16, -0.05, 0.05), 4)
see <- matrix(rnorm(8), 2)
y <- matrix(rnorm(4e4), ncol = 2)
list(
  compile = function() compileNimble(filter),
  run = function(compiled) compiled(y, move, see, diag(0.3, 4), diag(2))
)
