# An AR(2) simulator: nearly all of its time goes to R's normal generator.
simulate_path <- nimbleFunction(
  run = function(n = double(0), rho1 = double(0), rho2 = double(0)) {
    returnType(double(1))
    path <- numeric(n, init = FALSE)
    path[1:2] <- rnorm(2)
    for (i in 3:n) {
      path[i] <- rho1 * path[i - 1] + rho2 * path[i - 2] + rnorm(1)
    }
    return(path)
  }
)
list(
  compile = function() compileNimble(simulate_path),
  run = function(compiled) sum(compiled(1e6, 0.5, 0.3))
)
