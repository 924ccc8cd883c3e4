/* worker/gc/sizing.h: how large each space is, and when each kind of collection is due.
 *
 * The heap may use whatever the ledger has left, and gives back on demand what it does not use. Eden starts small
 * enough to stay in the cache, doubles when collecting it has cost more than growing it would, and halves again when
 * that has long been cheap. It is kept small enough that all young objects could be promoted, so it shrinks as the old
 * space fills; where they could not, a full collection runs instead. So promotion fails only where the old space's free
 * words are in too small pieces.
 *
 * CMS and G1 begin a concurrent cycle where the others would collect fully, or earlier if memory is short. They fall
 * back to a full collection when nearly all that was free has gone. Nothing here moves an object. */
#ifndef CORDON_WORKER_GC_SIZING_H
#define CORDON_WORKER_GC_SIZING_H

#include "shared/options.h"
#include "worker/gc/copy.h"

/* Lays out the spaces too. */
void sizing_initialize(CollectorKind collector, const VmOptions *options);

size_t sizing_max_heap(void);
/* Whether the heap could go on working after `size` more bytes of objects, or of memory outside it. */
bool sizing_has_room_for_objects(size_t size);
bool sizing_has_room_outside(size_t size);

/* How much of eden is to be used. A pause goal changes that too often to map and unmap the rest. */
size_t sizing_eden_size(void);
bool sizing_is_large(size_t size);
unsigned sizing_tenuring_age(void);
bool sizing_promotion_is_safe(void);
/* Whether the old space can be mapped up to `old_end`, and still leave the ledger what a pause may need. */
bool sizing_may_map_ahead(size_t old_end);
/* Whether a full collection is due before the old space takes `size` more bytes. */
bool sizing_old_is_full(size_t size);
/* Whether metadata or native memory has grown so much that a full collection is due. */
bool sizing_is_under_pressure(void);

/* Counts that growth from now. */
void sizing_watch_outside(void);
/* Whether a concurrent cycle is due before the old space takes `size` more bytes. */
bool sizing_cycle_is_due(size_t size);
/* Bytes that the old space may take while one runs. */
size_t sizing_cycle_headroom(void);
/* Bytes that a mixed collection may copy out of old regions. */
size_t sizing_evacuation_room(void);
/* What a young collection would promote now, in bytes, and copy and scan, in the units of goal.h. */
size_t sizing_expected_promotion(void);
size_t sizing_expected_work(void);
bool sizing_has_pause_goal(void);
/* See references.h. */
int64_t sizing_soft_lifetime(void);

/* What pauses are timed by. Each `start` below is a reading. `wanted` is the size of the allocation that is waiting. */
int64_t sizing_clock(void);
void sizing_after_young(const CopyResult *result, size_t eden_words, int64_t start);
void sizing_after_full(size_t wanted, int64_t start);
/* After that, if the program asked for it: lets the kernel have the pages that hold nothing, if they are many. */
void sizing_release_idle_pages(void);
/* After a sweep, and again after the last mixed collection. */
void sizing_after_cycle(void);

/* Sizes the young spaces for what is free now, keeping `kept` bytes for the old space. */
void sizing_fit(size_t kept);
/* Unmaps unused ends of spaces until `size` bytes have gone back to the ledger. */
void sizing_give_back(size_t size);

#endif
