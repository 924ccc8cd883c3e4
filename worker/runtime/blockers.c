#include "worker/runtime/blockers.h"

#include "worker/link/link.h"
#include "worker/runtime/lifecycle.h"
#include "worker/runtime/monitor.h"

#define SYNCHRONIZER "java/util/concurrent/locks/AbstractOwnableSynchronizer"

Ref thread_blocker(const Thread *waiter)
{
    if (waiter->awaited || waiter->wait != WAIT_PARK)
        return waiter->awaited;
    return object_load(waiter->object, FIELD_OFFSET("java/lang/Thread", "parkBlocker"));
}

/* By name, since loading the class would run Java code. Only the JDK can define a class of that name. */
Ref synchronizer_owner(Ref object)
{
    for (const Class *class = object ? object_class(object) : NULL; class; class = class->super) {
        if (class->name == SYMBOL(SYNCHRONIZER))
            return object_load(object, FIELD_OFFSET(SYNCHRONIZER, "exclusiveOwnerThread"));
    }
    return 0;
}

Thread *thread_blocker_holder(const Thread *waiter, LockKinds kinds)
{
    Ref blocker = thread_blocker(waiter);
    if (!waiter->awaited) {
        Ref owner = kinds == MONITORS_AND_SYNCHRONIZERS ? synchronizer_owner(blocker) : 0;
        return owner ? thread_of(owner) : NULL;
    }
    if (!(object_header(blocker)->mark & MARK_LOCKED))
        return NULL;
    for (Thread *other = thread_first(); other; other = thread_next(other)) {
        if (other != waiter && monitor_is_held(other, blocker))
            return other;
    }
    return NULL;
}

/* Brent's search, because the chain may lead into a cycle that `thread` is no part of. */
bool thread_is_deadlocked(const Thread *thread, LockKinds kinds)
{
    const Thread *waiter = thread;
    const Thread *landmark = thread;
    for (size_t steps = 1;; steps++) {
        waiter = waiter->wait == WAIT_NOTIFICATION ? NULL : thread_blocker_holder(waiter, kinds);
        if (!waiter || waiter == thread || waiter == landmark)
            return waiter == thread;
        if ((steps & (steps - 1)) == 0)
            landmark = waiter;
    }
}
