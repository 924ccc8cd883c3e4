#include "worker/host/cores.h"
#include "worker/memory/ledger.h"
#include "worker/memory/memory.h"

typedef struct PoolChunk {
    struct PoolChunk *next;
    size_t size;
} PoolChunk;

#define CHUNK_MAX (64 * KIB)
/* A task waits for each of its chunks. */
#define TASK_CHUNK_MAX (512 * KIB)

/* What is left of a pool's last chunk is waste for as long as the pool lives, so lasting pools grow more slowly. */
static size_t next_chunk_size(const Pool *pool)
{
    size_t size = pool->arena == ARENA_SCRATCH ? MAX(pool->size, 2 * KIB) : MAX(pool->size / 4, 512);
    return MIN(size, core_runs_task() ? TASK_CHUNK_MAX : CHUNK_MAX);
}

typedef struct {
    Arena arena;
    size_t size;
    PoolChunk *chunk;
} ChunkOrder;

static void allocate_chunk(void *context)
{
    ChunkOrder *order = context;
    order->chunk = memory_allocate(order->arena, order->size);
}

void *pool_allocate_slow(Pool *pool, size_t size)
{
    if (size > ledger_budget())
        ledger_exhausted();
    size_t usual = next_chunk_size(pool);
    size_t needed = sizeof(PoolChunk) + size;
    size_t chunk_size = memory_block_size(needed > usual / 2 ? needed : usual);
    ChunkOrder order = {pool->arena, chunk_size, NULL};
    task_delegate(allocate_chunk, &order);
    PoolChunk *chunk = order.chunk;
    *chunk = (PoolChunk){.next = pool->chunks, .size = chunk_size};
    pool->chunks = chunk;
    pool->size += chunk_size;
    if (chunk_size - needed >= (size_t)(pool->end - pool->next)) {
        pool->next = (uint8_t *)chunk + needed;
        pool->end = (uint8_t *)chunk + chunk_size;
    }
    return chunk + 1;
}

void pool_release(Pool *pool)
{
    while (pool->chunks) {
        PoolChunk *chunk = pool->chunks;
        pool->chunks = chunk->next;
        memory_free(pool->arena, chunk, chunk->size);
    }
    *pool = (Pool){.arena = pool->arena};
}

void pool_adopt(Pool *into, Pool *from)
{
    ASSERT(into->arena == from->arena);
    PoolChunk **tail = &from->chunks;
    while (*tail)
        tail = &(*tail)->next;
    *tail = into->chunks;
    into->chunks = from->chunks;
    into->size += from->size;
    if (from->end - from->next > into->end - into->next) {
        into->next = from->next;
        into->end = from->end;
    }
    *from = (Pool){.arena = from->arena};
}
