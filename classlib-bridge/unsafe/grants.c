/* The natives of jdk.internal.misc.GrantedMemory, which reads the cache of recent answers itself. */
#include "classlib-bridge/unsafe/grants.h"

#include "classlib-bridge/natives.h"
#include "classlib-bridge/unsafe/ranges.h"
#include "worker/runtime/waits.h"

typedef struct {
    uintptr_t start;
    uintptr_t end;
} CacheEntry;

enum { GRAINS = 2 };

typedef struct {
    RangeSet permitted[2]; /* For reading, and for writing. */
    RangeSet owned;        /* The blocks that the guest may free. */
    CacheEntry *cache;     /* For reading and then for writing, a table for each grain. */
    size_t table_length;
    unsigned shifts[GRAINS];
} Grants;

MODULE_STATE(Grants, grants, STATE_GRANTS);

static CacheEntry *cache_entry(bool write, unsigned grain, uintptr_t number)
{
    return &grants->cache[((size_t)write * GRAINS + grain) * grants->table_length +
                          (number & (grants->table_length - 1))];
}

static void cache_put(bool write, uintptr_t address, CacheEntry range)
{
    for (unsigned grain = 0; grain < GRAINS; grain++)
        *cache_entry(write, grain, address >> grants->shifts[grain]) = range;
}

/* A range stands only in the entries of its own addresses. */
static void cache_forget(uintptr_t start, uintptr_t end)
{
    for (unsigned grain = 0; grain < GRAINS; grain++) {
        uintptr_t first = start >> grants->shifts[grain];
        uintptr_t last = MIN((end - 1) >> grants->shifts[grain], first + grants->table_length - 1);
        for (uintptr_t number = first; number <= last; number++)
            *cache_entry(false, grain, number) = *cache_entry(true, grain, number) = (CacheEntry){0};
    }
}

bool grants_revoke(Thread *thread, uintptr_t address, size_t size)
{
    bool revoked = false;
    for (const Range *range; (range = ranges_find(&grants->permitted[false], address, address + size));) {
        CacheEntry gone = {range->start, range->end};
        cache_forget(gone.start, gone.end);
        for (int write = false; write <= true; write++)
            ranges_remove(&grants->permitted[write], gone.start, gone.end);
        revoked = true;
    }
    if (revoked || thread->wait == WAIT_YIELD)
        thread_wait_for_scoped_accesses(thread);
    return !thread->must_suspend;
}

/* (int entries, int coarseShift, int fineShift), where the first is a power of two. */
NATIVE(create_cache)
{
    grants->table_length = (size_t)arguments[0].i;
    for (unsigned grain = 0; grain < GRAINS; grain++)
        grants->shifts[grain] = (unsigned)arguments[1 + grain].i;
    grants->cache = memory_allocate(ARENA_NATIVE, grants->table_length * 2 * GRAINS * sizeof(CacheEntry));
    return (Value){.bits = (uintptr_t)grants->cache};
}

static void permit(uintptr_t address, size_t size, bool writable)
{
    for (int write = false; write <= writable; write++) {
        ranges_add(&grants->permitted[write], address, address + size);
        cache_put(write, address, (CacheEntry){address, address + size});
    }
}

NATIVE(grant)
{
    permit(arguments[0].bits, arguments[1].bits, arguments[2].i);
    return NO_VALUE;
}

NATIVE(own)
{
    permit(arguments[0].bits, arguments[1].bits, true);
    ranges_add(&grants->owned, arguments[0].bits, arguments[0].bits + arguments[1].bits);
    return NO_VALUE;
}

static size_t owned_size(uintptr_t address)
{
    const Range *block = ranges_find(&grants->owned, address, address + 1);
    return block && block->start == address ? block->end - address : 0;
}

NATIVE(size_of_owned)
{
    return (Value){.bits = owned_size(arguments[0].bits)};
}

NATIVE(disown)
{
    uintptr_t address = arguments[0].bits;
    return boolean_value(owned_size(address) && ranges_remove(&grants->owned, address, address + 1));
}

NATIVE(look_up)
{
    uintptr_t address = arguments[0].bits;
    const Range *range = ranges_find(&grants->permitted[arguments[2].i != 0], address, address + 1);
    if (!range || arguments[1].bits > range->end - address)
        return boolean_value(false);
    cache_put(arguments[2].i != 0, address, (CacheEntry){range->start, range->end});
    return boolean_value(true);
}

NATIVE_CLASS("jdk/internal/misc/GrantedMemory", ROW("createCache", "(III)J", CAPABILITY_UNSAFE, create_cache),
             ROW("grant", "(JJZ)V", CAPABILITY_UNSAFE, grant), ROW("own", "(JJ)V", CAPABILITY_UNSAFE, own),
             ROW("ownedSize", "(J)J", CAPABILITY_UNSAFE, size_of_owned),
             ROW("disown", "(J)Z", CAPABILITY_UNSAFE, disown), ROW("lookUp", "(JJZ)Z", CAPABILITY_UNSAFE, look_up));
