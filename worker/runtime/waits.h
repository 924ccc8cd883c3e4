/* worker/runtime/waits.h: the blocking operations of java.lang.Thread and Unsafe.park, for their natives.
 * Each either completes or sets must_suspend, and is then called again with the same arguments. */
#ifndef CORDON_WORKER_RUNTIME_WAITS_H
#define CORDON_WORKER_RUNTIME_WAITS_H

#include "worker/runtime/thread.h"

/* The deadline `nanos` from now, or NO_DEADLINE if the clock would never reach it. */
int64_t deadline_after(int64_t nanos);
/* Saturates. */
int64_t nanos_from_millis(int64_t millis);

void thread_yield(Thread *thread);
/* May throw InterruptedException. */
void thread_sleep(Thread *thread, int64_t nanos);
void thread_park(Thread *thread, int64_t deadline);
void thread_unpark(Thread *target);

/* Waits until no other thread is inside a @Scoped method. */
void thread_wait_for_scoped_accesses(Thread *thread);

/* Ends the target's sleep, park or Object.wait. The library has set its `interrupted` field. */
void thread_interrupt(Thread *target);
/* If the thread has been interrupted: clears that, throws InterruptedException and returns true. */
bool thread_throw_if_interrupted(Thread *thread, const char *message);

#endif
