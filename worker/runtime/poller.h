/* worker/runtime/poller.h: the descriptors that a queue of threads waits for. For the scheduler. */
#ifndef CORDON_WORKER_RUNTIME_POLLER_H
#define CORDON_WORKER_RUNTIME_POLLER_H

#include "worker/runtime/thread.h"

/* Wakes the threads whose descriptors are ready, waiting until `deadline`, which may be zero, for the first. */
void poller_wake_ready(const ThreadQueue *waiters, int64_t deadline);

/* For an idle core zero among several carriers. Gives the VM lock up until a descriptor may be ready, `deadline` has
 * passed, or the core has been rung. */
void poller_idle(const ThreadQueue *waiters, int64_t deadline);

#endif
