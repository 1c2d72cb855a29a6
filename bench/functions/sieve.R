# The sieve of Eratosthenes: scalar loops and branches, with little arithmetic.
count_primes <- nimbleFunction(run = function(n = integer(0)) {
  returnType(double(0))
  crossed <- numeric(n)
  count <- 0
  for (i in 2:n) {
    if (crossed[i] == 0) {
      count <- count + 1
      j <- i + i
      while (j <= n) {
        crossed[j] <- 1
        j <- j + i
      }
    }
  }
  return(count)
})
list(
  compile = function() compileNimble(count_primes),
  run = function(compiled) compiled(500000L),
  interpreted = function() count_primes(500000L)
)
