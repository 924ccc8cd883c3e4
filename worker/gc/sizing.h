/* worker/gc/sizing.h: how large each space is, and when each kind of collection is due.
 *
 * The heap may use whatever the ledger has left, and gives back on demand what it does not use. Eden starts small
 * enough to stay in the cache and doubles when collecting it has cost more than growing it would. It is kept small
 * enough that all young objects could be promoted, so it shrinks as the old space fills; where they could not, a full
 * collection runs instead. A young collection therefore never fails halfway. Nothing here moves an object. */
#ifndef CORDON_WORKER_GC_SIZING_H
#define CORDON_WORKER_GC_SIZING_H

#include "shared/options.h"
#include "worker/gc/copy.h"

/* Lays out the spaces too. */
void sizing_initialize(const VmOptions *options);

size_t sizing_max_heap(void);
/* Bytes that objects could still take, garbage not counted. */
size_t sizing_free(void);
/* Whether the heap could go on working after `size` more bytes of objects, or of memory outside it. */
bool sizing_has_room_for_objects(size_t size);
bool sizing_has_room_outside(size_t size);

bool sizing_is_large(size_t size);
unsigned sizing_tenuring_age(void);
bool sizing_promotion_is_safe(void);
/* Whether a full collection is due before the old space takes `size` more bytes. */
bool sizing_old_is_full(size_t size);
/* Whether metadata or native memory has grown so much that a full collection is due. */
bool sizing_is_under_pressure(void);

/* In nanoseconds of processor time. */
typedef struct {
    int64_t pause;
    int64_t period; /* Since the end of the last collection of the same kind. */
} PauseCost;

/* `wanted` is the size of the allocation that is waiting. */
void sizing_after_young(const AgeTable *ages, PauseCost cost);
void sizing_after_full(size_t wanted, PauseCost cost);

/* Sizes the young spaces for what is free now, keeping `kept` bytes for the old space. */
void sizing_fit(size_t kept);
/* Unmaps unused ends of spaces until `size` bytes have gone back to the ledger. */
void sizing_give_back(size_t size);

#endif
