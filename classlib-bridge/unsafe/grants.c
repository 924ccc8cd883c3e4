/* The natives of jdk.internal.misc.GrantedMemory, which reads the cache of recent answers itself. */
#include "classlib-bridge/unsafe/grants.h"

#include "classlib-bridge/natives.h"
#include "classlib-bridge/unsafe/ranges.h"
#include "worker/runtime/waits.h"

#include <string.h>

typedef struct {
    RangeSet permitted[2]; /* For reading, and for writing. */
    RangeSet owned;        /* The blocks that the guest may free. */
    void *cache;
    size_t cache_size;
    bool cache_is_used;
} Grants;

MODULE_STATE(Grants, grants, STATE_GRANTS);

bool grants_revoke(Thread *thread, uintptr_t address, size_t size)
{
    bool revoked = ranges_remove(&grants->permitted[false], address, address + size);
    if (revoked) {
        ranges_remove(&grants->permitted[true], address, address + size);
        if (grants->cache_is_used)
            memset(grants->cache, 0, grants->cache_size);
        grants->cache_is_used = false;
    }
    if (revoked || thread->wait == WAIT_YIELD)
        thread_wait_for_scoped_accesses(thread);
    return !thread->must_suspend;
}

NATIVE(create_cache)
{
    grants->cache_size = (size_t)arguments[0].i;
    grants->cache = memory_allocate(ARENA_NATIVE, grants->cache_size);
    return (Value){.bits = (uintptr_t)grants->cache};
}

static void permit(uintptr_t address, size_t size, bool writable)
{
    for (int write = false; write <= writable; write++)
        ranges_add(&grants->permitted[write], address, address + size);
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
    for (size_t argument = 3; argument <= 4; argument++) {
        uintptr_t *entry = (uintptr_t *)arguments[argument].bits;
        entry[0] = range->start;
        entry[1] = range->end;
    }
    grants->cache_is_used = true;
    return boolean_value(true);
}

NATIVE_CLASS("jdk/internal/misc/GrantedMemory", ROW("createCache", "(I)J", CAPABILITY_UNSAFE, create_cache),
             ROW("grant", "(JJZ)V", CAPABILITY_UNSAFE, grant), ROW("own", "(JJ)V", CAPABILITY_UNSAFE, own),
             ROW("ownedSize", "(J)J", CAPABILITY_UNSAFE, size_of_owned),
             ROW("disown", "(J)Z", CAPABILITY_UNSAFE, disown), ROW("lookUp", "(JJZJJ)Z", CAPABILITY_UNSAFE, look_up));
