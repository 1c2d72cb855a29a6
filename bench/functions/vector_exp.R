# Arithmetic and `exp` on long vectors.
decay <- nimbleFunction(
  run = function(x = double(1), z = double(1), times = integer(0)) {
    returnType(double(0))
    total <- 0
    for (r in 1:times) {
      value <- 2 * exp(-0.5 * x * x / r) + z * x - 1
      total <- total + sum(value)
    }
    return(total)
  }
)
x <- rnorm(1e5)
z <- runif(1e5)
list(
  compile = function() compileNimble(decay),
  run = function(compiled) compiled(x, z, 50L)
)
