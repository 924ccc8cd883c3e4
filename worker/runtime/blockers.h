/* worker/runtime/blockers.h: what a thread waits for, and who holds that. Nothing here collects or throws. */
#ifndef CORDON_WORKER_RUNTIME_BLOCKERS_H
#define CORDON_WORKER_RUNTIME_BLOCKERS_H

#include "worker/runtime/thread.h"

typedef enum { MONITORS_ONLY, MONITORS_AND_SYNCHRONIZERS } LockKinds;

/* The monitor that the thread waits for or in, or what it is parked for; or null. */
Ref thread_blocker(const Thread *waiter);
/* The java.lang.Thread that owns `object` if that is an AbstractOwnableSynchronizer; otherwise null. */
Ref synchronizer_owner(Ref object);
/* The thread that holds the blocker, or NULL. */
Thread *thread_blocker_holder(const Thread *waiter, LockKinds kinds);
/* Whether the thread is part of a cycle in which each waits for a lock that the next holds. */
bool thread_is_deadlocked(const Thread *thread, LockKinds kinds);

#endif
