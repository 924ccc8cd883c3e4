/* jdk.internal.misc.Unsafe's memory outside the heap. Sizes are kept apart from the blocks, out of a stray write's way.
 */
#include "classlib-bridge/natives.h"
#include "classlib-bridge/unsafe/grants.h"
#include "classlib-bridge/unsafe/ranges.h"

#include <string.h>

MODULE_STATE(RangeSet, blocks, STATE_UNSAFE);

/* May collect, block and throw. */
static uintptr_t allocate(Thread *thread, size_t size)
{
    bool has_room = heap_make_room_blocking(thread, ARENA_NATIVE, size);
    uintptr_t block = has_room ? (uintptr_t)memory_try_allocate(ARENA_NATIVE, size) : 0;
    if (block)
        ranges_add(blocks, block, block + size);
    else if (has_room)
        throw_out_of_memory(thread, "Native memory");
    return block;
}

static size_t block_size(uintptr_t address)
{
    const Range *block = ranges_find(blocks, address, address + 1);
    CHECK(block && block->start == address);
    return block->end - address;
}

static void release(uintptr_t address, size_t size)
{
    ranges_remove(blocks, address, address + size);
    memory_free(ARENA_NATIVE, (void *)address, size);
}

NATIVE(allocate_memory)
{
    return (Value){.bits = allocate(thread, arguments[1].bits)};
}

NATIVE(reallocate_memory)
{
    uintptr_t address = arguments[1].bits;
    size_t size = block_size(address);
    uintptr_t moved = grants_revoke(thread, address, size) ? allocate(thread, arguments[2].bits) : 0;
    if (moved) {
        memcpy((void *)moved, (const void *)address, MIN(size, arguments[2].bits));
        release(address, size);
    }
    return (Value){.bits = moved};
}

NATIVE(free_memory)
{
    uintptr_t address = arguments[1].bits;
    size_t size = block_size(address);
    if (grants_revoke(thread, address, size))
        release(address, size);
    return NO_VALUE;
}

NATIVE_CLASS("jdk/internal/misc/Unsafe", CONCURRENT_ROW("allocateMemory0", "(J)J", CAPABILITY_COMPUTE, allocate_memory),
             CONCURRENT_ROW("reallocateMemory0", "(JJ)J", CAPABILITY_COMPUTE, reallocate_memory),
             CONCURRENT_ROW("freeMemory0", "(J)V", CAPABILITY_COMPUTE, free_memory));
