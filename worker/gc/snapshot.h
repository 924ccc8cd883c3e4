/* worker/gc/snapshot.h: the barrier of snapshot-at-the-beginning marking.
 *
 * While G1 marks, whatever was reachable when it began must be found. So a reference is shaded before it is
 * overwritten, and after it is read from a weak place. Shading sets a bit in a table that the marker empties: it needs
 * no queue and cannot overflow. Any core may shade at any time. Nothing here collects or throws. */
#ifndef CORDON_WORKER_GC_SNAPSHOT_H
#define CORDON_WORKER_GC_SNAPSHOT_H

#include "worker/memory/layout.h"

/* A byte of `summary` covers this power of two of the heap's words. */
enum { SNAPSHOT_SUMMARY_SHIFT = 12 };

/* STUB_SHADE reads this too. It changes only in pauses. */
typedef struct {
    bool is_active;
    Ref young_start;
    const uint64_t *marks;
    uint64_t *shaded;
    uint8_t *summary;
} SnapshotBarrier;

MODULE_STATE(SnapshotBarrier, heap_snapshot, STATE_SNAPSHOT);

void snapshot_shade_all(const Ref *first, size_t count);

/* Before `count` references from `first` are overwritten. */
static inline void snapshot_keep_all(const Ref *first, size_t count)
{
    if (UNLIKELY(heap_snapshot->is_active))
        snapshot_shade_all(first, count);
}

static inline void snapshot_keep(const Ref *slot)
{
    snapshot_keep_all(slot, 1);
}

/* Whether code that is compiled now should have the barrier. An image's code, which lacks it, can run until the first
 * marking has begun. */
bool snapshot_is_used(void);
bool snapshot_has_begun(void);

#endif
