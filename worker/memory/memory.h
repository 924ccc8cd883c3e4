/* worker/memory/memory.h: the allocators for everything outside the Java heap. All of them draw on the one ledger.
 *
 * What the VM needs for itself is allocated infallibly: it may overdraw into a reserve, which requests a full
 * collection at the next safepoint, and past the reserve the worker ends with the memory_limit verdict. What a guest
 * can size is preceded by heap_make_room or uses a `try` form, so that the guest sees an OutOfMemoryError first.
 * A leaf function may allocate and free blocks. Nothing here collects or throws. All memory is zeroed and 8-byte
 * aligned (16 in ARENA_NATIVE). */
#ifndef CORDON_WORKER_MEMORY_MEMORY_H
#define CORDON_WORKER_MEMORY_MEMORY_H

#include "worker/memory/layout.h"

typedef enum {
    ARENA_METADATA, /* Classes, symbols, profiles, tables. Addressable by metadata_id. */
    ARENA_STACKS,   /* Threads, Java stacks and saved C frames. */
    ARENA_NATIVE,   /* Direct buffers, Unsafe blocks and zlib state. */
    ARENA_SCRATCH,  /* Short-lived work of the verifier, compiler and natives. Never part of an image. */
    ARENA_COUNT,
} Arena;

/* Maps the state arena and opens the ledger. The first call of a VM's life. */
void memory_initialize(size_t limit);

/* Leaves every block so far to an image. Whoever maps that allocates elsewhere, and freeing its blocks does nothing. */
void memory_seal(void);

void *memory_allocate(Arena arena, size_t size);
/* The one exception: its bytes may be anything. */
void *memory_allocate_dirty(Arena arena, size_t size);
MUST_CHECK void *memory_try_allocate(Arena arena, size_t size);
/* `size` is what the block was allocated with. NULL is ignored. */
void memory_free(Arena arena, void *block, size_t size);
/* Keeps the first MIN(old_size, new_size) bytes and zeroes the rest. `block` may be NULL. */
void *memory_resize(Arena arena, void *block, size_t old_size, size_t new_size);

/* The size of the block that a request for `size` bytes gets. */
size_t memory_block_size(size_t size);
/* The bytes in live blocks. */
size_t memory_used(Arena arena);

/* A bump allocator whose blocks are freed together. `(Pool){.arena = ...}` is an empty pool. Chunks start small and
 * grow, so a pool that holds one small class stays small. A task (worker/host/cores.h) may allocate from its own. */
typedef struct {
    uint8_t *next;
    uint8_t *end;
    struct PoolChunk *chunks;
    size_t size; /* Bytes in all chunks. */
    Arena arena;
} Pool;

void *pool_allocate_slow(Pool *pool, size_t size);

static inline void *pool_allocate(Pool *pool, size_t size)
{
    size = align_up(size, 8);
    if (UNLIKELY(size > (size_t)(pool->end - pool->next)))
        return pool_allocate_slow(pool, size);
    void *block = pool->next;
    pool->next += size;
    return block;
}

#define POOL_NEW(pool, Type, count) ((Type *)pool_allocate(pool, sizeof(Type) * (size_t)(count)))

/* Frees every block and leaves the pool empty. */
void pool_release(Pool *pool);
/* Moves the blocks of `from`, a pool of the same arena, to `into`. */
void pool_adopt(Pool *into, Pool *from);

#endif
