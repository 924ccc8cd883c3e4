/* worker/runtime/run_queues.h: the threads that are ready to run, in one queue for each carrier, and the carriers that
 * are idle. For the scheduler, under the VM lock; nothing here gives that up, collects or throws.
 *
 * A thread joins the queue of the carrier that woke or preempted it, whose cache holds what it is about to use. A
 * carrier with an empty queue steals the oldest thread of another. But the waker of a thread is often about to block,
 * so a lone thread is stolen only once the thief has watched it wait.
 *
 * While a queue is not empty, either no carrier is idle, or one has been called, or one is napping. */
#ifndef CORDON_WORKER_RUNTIME_RUN_QUEUES_H
#define CORDON_WORKER_RUNTIME_RUN_QUEUES_H

#include "worker/runtime/thread.h"

/* The caller then calls run_queues_offer, unless it is about to take a thread. */
void run_queues_add(Thread *thread);
/* For the running thread: adds it behind some other ready thread that this carrier can run, or returns false. */
MUST_CHECK bool run_queues_add_behind_other(Thread *thread);
/* The next thread for this carrier, out of its queue; or NULL. */
Thread *run_queues_take(void);
/* Calls an idle carrier, if one is needed. */
void run_queues_offer(void);

bool run_queues_hold(const Thread *thread);
bool run_queues_are_empty(void);
/* Whether some ready thread may be one for this carrier. A hint, which a leaf function may read without the lock. */
bool run_queues_have_work(void);

/* At the end of each slice. A thread that has waited much longer than those of another queue then moves there. */
void run_queues_tick(void);
/* Moves every thread without C frames to the one queue that is part of an image. */
void run_queues_gather(void);

/* ---- Idle carriers ---- */

/* Notes which threads are waiting, so that the next run_queues_take can steal one that still is. Returns whether any
 * is. */
bool run_queues_watch(void);

/* Counts this carrier as idle until it is called, or calls run_queues_end_idle. Returns whether it must only nap: the
 * others are handing work from thread to thread, and will not call it for each. `was_idle` says that it has found
 * nothing since it last woke. */
bool run_queues_begin_idle(bool was_idle);
void run_queues_end_idle(void);
/* For the carriers but the first, when they start. */
void run_queues_enlist_idle(void);
/* Wakes that carrier, if it is idle. */
void run_queues_call(unsigned core);

#endif
