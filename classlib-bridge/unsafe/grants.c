/* The natives of jdk.internal.misc.GrantedMemory, which reads the cache of recent answers itself and describes it. */
#include "classlib-bridge/unsafe/grants.h"

#include "classlib-bridge/natives.h"
#include "classlib-bridge/unsafe/ranges.h"
#include "worker/memory/spans.h"
#include "worker/runtime/waits.h"

enum { COARSE, FINE, TABLE_KINDS };

typedef struct {
    RangeSet exposed[2];     /* Buffers, for reading and for writing. */
    RangeSet owned;          /* The guest's blocks, but for the small ones. */
    _Atomic uint64_t *cache; /* For reading and then for writing, a table of each kind. */
    size_t table_length;
    unsigned length_bits;
    unsigned index_shifts[TABLE_KINDS];
    unsigned unit_shifts[TABLE_KINDS];
} Grants;

MODULE_STATE(Grants, grants, STATE_GRANTS);

static void cache_set(bool write, unsigned kind, uintptr_t number, uint64_t entry)
{
    size_t index = ((size_t)write * TABLE_KINDS + kind) * grants->table_length + (number & (grants->table_length - 1));
    atomic_store_explicit(&grants->cache[index], entry, memory_order_relaxed);
}

/* As much of `range` around `address` as an entry can express. */
static uint64_t cache_entry(unsigned unit_shift, uintptr_t address, const Range *range)
{
    size_t unit = (size_t)1 << unit_shift;
    size_t longest = (((size_t)1 << (grants->length_bits + unit_shift)) - 1) * unit;
    uintptr_t start = align_up(address - MIN(address - range->start, longest / 2), unit);
    bool fits = start < range->end && start >> (64 - grants->length_bits) == 0;
    return fits ? start << grants->length_bits | MIN(range->end - start, longest) >> unit_shift : 0;
}

static void cache_put(bool write, uintptr_t address, const Range *range)
{
    for (unsigned kind = 0; kind < TABLE_KINDS; kind++) {
        cache_set(write, kind, address >> grants->index_shifts[kind],
                  cache_entry(grants->unit_shifts[kind], address, range));
    }
}

/* A range stands only in the entries of its own addresses. */
static void cache_forget(const Range *range)
{
    for (unsigned kind = 0; kind < TABLE_KINDS; kind++) {
        uintptr_t first = range->start >> grants->index_shifts[kind];
        uintptr_t last = MIN((range->end - 1) >> grants->index_shifts[kind], first + grants->table_length - 1);
        for (uintptr_t number = first; number <= last; number++) {
            cache_set(false, kind, number, 0);
            cache_set(true, kind, number, 0);
        }
    }
}

/* False if the native is to be called again. */
static bool await_accesses(Thread *thread)
{
    carriers_stop();
    thread_wait_for_scoped_accesses(thread);
    return !thread->must_suspend;
}

bool grants_revoke(Thread *thread, uintptr_t address, size_t size)
{
    bool must_wait = thread->wait == WAIT_YIELD;
    for (const Range *range; (range = ranges_find(&grants->exposed[false], address, address + size));) {
        Range gone = *range;
        cache_forget(&gone);
        for (int write = false; write <= true; write++)
            ranges_remove(&grants->exposed[write], gone.start, gone.end);
        must_wait = true;
    }
    return !must_wait || await_accesses(thread);
}

/* The number of entries is a power of two. */
NATIVE(create_cache)
{
    grants->table_length = (size_t)arguments[0].i;
    grants->length_bits = (unsigned)arguments[1].i;
    grants->index_shifts[COARSE] = (unsigned)arguments[2].i;
    grants->unit_shifts[COARSE] = (unsigned)arguments[3].i;
    grants->index_shifts[FINE] = (unsigned)arguments[4].i;
    grants->cache = memory_allocate(ARENA_NATIVE, grants->table_length * 2 * TABLE_KINDS * sizeof(uint64_t));
    return (Value){.bits = (uintptr_t)grants->cache};
}

static void add_range(RangeSet *set, bool write, uintptr_t address, size_t size)
{
    ranges_add(set, address, address + size);
    cache_put(write, address, &(Range){.start = address, .end = address + size});
}

NATIVE(grant)
{
    for (int write = false; write <= (arguments[2].i != 0); write++)
        add_range(&grants->exposed[write], write, arguments[0].bits, arguments[1].bits);
    return NO_VALUE;
}

/* A new block is written before it is read. */
NATIVE(own)
{
    add_range(&grants->owned, true, arguments[0].bits, arguments[1].bits);
    return NO_VALUE;
}

static const Range *block_at(uintptr_t address)
{
    const Range *block = ranges_find(&grants->owned, address, address + 1);
    return block && block->start == address ? block : NULL;
}

NATIVE(owned_size)
{
    const Range *block = block_at(arguments[0].bits);
    return (Value){.bits = block ? block->end - block->start : 0};
}

NATIVE(disown)
{
    if (thread->wait != WAIT_YIELD) {
        const Range *block = block_at(arguments[0].bits);
        if (!block)
            return boolean_value(false);
        cache_forget(block);
        ranges_remove(&grants->owned, block->start, block->end);
    }
    return boolean_value(await_accesses(thread));
}

NATIVE(look_up)
{
    uintptr_t address = arguments[0].bits;
    bool write = arguments[2].i;
    const Range *range = ranges_find(&grants->owned, address, address + 1);
    if (!range)
        range = ranges_find(&grants->exposed[write], address, address + 1);
    if (!range || arguments[1].bits > range->end - address)
        return boolean_value(false);
    cache_put(write, address, range);
    return boolean_value(true);
}

NATIVE_CLASS("jdk/internal/misc/GrantedMemory", ROW("createCache", "(IIIII)J", CAPABILITY_UNSAFE, create_cache),
             CONCURRENT_ROW("grant", "(JJZ)V", CAPABILITY_UNSAFE, grant),
             CONCURRENT_ROW("own", "(JJ)V", CAPABILITY_UNSAFE, own),
             CONCURRENT_ROW("ownedSize", "(J)J", CAPABILITY_UNSAFE, owned_size),
             ROW("disown", "(J)Z", CAPABILITY_UNSAFE, disown),
             CONCURRENT_ROW("lookUp", "(JJZ)Z", CAPABILITY_UNSAFE, look_up));

NATIVE(first_slab)
{
    CHECK(arguments[0].i == SLAB_PAGES * PAGE_BYTES);
    return (Value){.bits = NATIVE_BASE};
}

NATIVE(await_all_accesses)
{
    thread_wait_for_scoped_accesses(thread);
    return NO_VALUE;
}

NATIVE_CLASS("jdk/internal/misc/SmallBlocks", ROW("firstSlab", "(I)J", CAPABILITY_UNSAFE, first_slab),
             ROW("awaitAccesses", "()V", CAPABILITY_UNSAFE, await_all_accesses));
