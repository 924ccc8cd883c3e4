#include "worker/gc/snapshot.h"

#include "worker/gc/spaces.h"

void snapshot_shade_all(const Ref *first, size_t count)
{
    for (const Ref *slot = first; slot < first + count; slot++) {
        Ref object = slot_read(slot);
        if (!is_old(object) || is_marked(object))
            continue;
        __atomic_fetch_or(&heap_snapshot->shaded[object >> BLOCK_SHIFT], mark_bit(object), __ATOMIC_SEQ_CST);
        __atomic_store_n(&heap_snapshot->summary[object >> SNAPSHOT_SUMMARY_SHIFT], CARD_DIRTY, __ATOMIC_RELEASE);
    }
}

bool snapshot_is_used(void)
{
    return has_regions();
}

bool snapshot_has_begun(void)
{
    return snapshot_is_used() && heap_snapshot->marks;
}
