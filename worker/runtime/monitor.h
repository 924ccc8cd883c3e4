/* worker/runtime/monitor.h: Java monitors.
 * A thin lock is MARK_LOCKED plus an entry on the owner's lock stack; no word names the owner. Compiled code does the
 * uncontended cases itself: it sets the bit and pushes, pushes a recursive entry when it finds the object on its own
 * lock stack, and pops and clears the bit unless MARK_INFLATED is set. Entry queues and wait sets are side records. */
#ifndef CORDON_WORKER_RUNTIME_MONITOR_H
#define CORDON_WORKER_RUNTIME_MONITOR_H

#include "worker/runtime/thread.h"

/* `object` is not null. Returns false when the lock is taken: the thread is then queued with must_suspend set, and the
 * caller repeats the call after it is woken. Neither collects nor throws. */
MUST_CHECK bool monitor_enter(Thread *thread, Ref object);
/* Needs no VM lock: takes a lock that its owner on another carrier frees within some microseconds, or returns false. */
MUST_CHECK bool monitor_enter_spinning(Thread *thread, Ref object);
/* monitor_enter for C code, which waits. May collect. */
void monitor_enter_blocking(Thread *thread, Ref object);
/* Undoes the newest entry for `object` among those from index `floor` up, or returns false if there is none. Neither
 * collects nor throws. */
bool monitor_exit(Thread *thread, Ref object, uint32_t floor);

static inline uint32_t monitor_depth(const Thread *thread)
{
    return (uint32_t)(thread->lock_top - thread->locks);
}

/* For a thread that begins to wait. If it was woken to take a lock and did not, as when an error came first, this wakes
 * the next in the queue instead. */
void monitor_pass_on_turn(Thread *thread);

bool monitor_is_held(const Thread *thread, Ref object);
/* Releases every lock of a thread that is ending, and its lock stack. */
void monitor_release_all(Thread *thread);

/* Object.wait for a thread that holds the lock. It sets must_suspend, and is repeated until it does not. May throw
 * InterruptedException. */
void monitor_wait(Thread *thread, Ref object, int64_t deadline);
/* Object.notify or notifyAll; the running thread holds the lock. Neither collects nor throws. */
void monitor_notify(Ref object, bool all);

/* The identity hash, which is assigned on first use and is never zero. */
int32_t object_identity_hash(Ref object);

#endif
