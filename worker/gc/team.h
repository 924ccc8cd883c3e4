/* worker/gc/team.h: the cores that work in a pause, and how they share what is left to trace.
 *
 * Each member works from a private stack, and pays nothing for that. Now and then it looks whether another has run out,
 * and if so hands some over. None of this is VM state: it means nothing outside team_run. */
#ifndef CORDON_WORKER_GC_TEAM_H
#define CORDON_WORKER_GC_TEAM_H

#include "worker/host/cores.h"

enum {
    TEAM_MOST_ENTRIES = 128,
    /* Objects between two looks. Handing over costs about as much as tracing a hundred. */
    TEAM_LOOK_PERIOD = 256,
};

/* Like gang_run. A team of one is a plain call. */
void team_run(unsigned size, void (*work)(unsigned member, void *context), void *context);

bool team_is_hungry(void);
/* Follows team_is_hungry. False if another member was quicker: the entries are then still the caller's. */
MUST_CHECK bool team_give(const uint64_t *entries, size_t count);
/* For a member that has nothing left: waits for up to TEAM_MOST_ENTRIES. Returns zero once no member has any. */
size_t team_take(uint64_t *entries);

/* For short sections. All zeros is unlocked. */
typedef atomic_bool SpinLock;

static inline void spin_lock(SpinLock *lock)
{
    for (unsigned rounds = 0; atomic_exchange_explicit(lock, true, memory_order_acquire);)
        core_relax(&rounds);
}

static inline void spin_unlock(SpinLock *lock)
{
    atomic_store_explicit(lock, false, memory_order_release);
}

#endif
