#include "vm/pool.h"

#include <stdint.h>
#include <stdlib.h>

#include "math/elementwise.h"

enum { ALIGNMENT = 32, FIRST_CHUNK = 1 << 11, LARGEST_CHUNK = 1 << 16 };

struct PoolChunk {
  PoolChunk *next;
};

static char *add_chunk(Pool *pool, size_t bytes) {
  PoolChunk *chunk = calloc(1, sizeof(PoolChunk) + ALIGNMENT + bytes);
  if (chunk == NULL) {
    pool->out_of_memory((double)bytes);
    return NULL;
  }
  chunk->next = pool->chunks;
  pool->chunks = chunk;
  char *start = (char *)(chunk + 1);
  return start + (ALIGNMENT - (uintptr_t)start % ALIGNMENT) % ALIGNMENT;
}

void *pool_allocate(Pool *pool, size_t count, size_t size) {
  if (count > SIZE_MAX / 2 / size)
    pool->out_of_memory((double)count * (double)size);
  const size_t padded = count * size + LANE_PADDING * sizeof(double);
  const size_t bytes = (padded + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  if (bytes > LARGEST_CHUNK / 4) return add_chunk(pool, bytes);
  if (bytes > pool->spare_bytes) {
    // Chunks start small, since every routine of every object has a pool.
    size_t chunk =
        pool->chunk_bytes < FIRST_CHUNK ? FIRST_CHUNK : pool->chunk_bytes;
    while (chunk < bytes) chunk *= 2;
    pool->spare = add_chunk(pool, chunk);
    pool->spare_bytes = chunk;
    pool->chunk_bytes = chunk < LARGEST_CHUNK ? 2 * chunk : chunk;
  }
  char *result = pool->spare;
  pool->spare += bytes;
  pool->spare_bytes -= bytes;
  return result;
}

void pool_release(Pool *pool) {
  while (pool->chunks != NULL) {
    PoolChunk *next = pool->chunks->next;
    free(pool->chunks);
    pool->chunks = next;
  }
  pool->spare_bytes = pool->chunk_bytes = 0;
}

double *buffer_reserve(Buffer *buffer, Pool *pool, size_t count) {
  if (count > buffer->capacity || buffer->at == NULL) {
    const size_t doubled = 2 * buffer->capacity;
    const size_t capacity = count > doubled ? count : doubled;
    buffer->at = POOL_NEW(pool, double, capacity);
    buffer->capacity = capacity;
  }
  return buffer->at;
}
