// Memory that is freed all at once, by whoever owns the pool.
#ifndef LITHE_VM_POOL_H
#define LITHE_VM_POOL_H

#include <stddef.h>

typedef struct PoolChunk PoolChunk;

typedef struct {
  PoolChunk *chunks;
  char *spare;
  size_t spare_bytes, chunk_bytes;
  // Must not return. Jumping out loses nothing: the pool owns every chunk.
  void (*out_of_memory)(double bytes);
} Pool;

// Zeroed, aligned for vectors, and padded so that kernels may overrun it.
void *pool_allocate(Pool *pool, size_t count, size_t size);
void pool_release(Pool *pool);

#define POOL_NEW(pool, type, count)                                            \
  ((type *)pool_allocate(pool, (size_t)(count), sizeof(type)))

// Room for doubles that grows on demand, losing its contents when it does.
typedef struct {
  double *at;
  size_t capacity;
} Buffer;

double *buffer_reserve(Buffer *buffer, Pool *pool, size_t count);

#endif
