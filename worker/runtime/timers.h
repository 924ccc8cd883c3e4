/* worker/runtime/timers.h: the threads that wait for a deadline, as a binary heap in the stacks arena. */
#ifndef CORDON_WORKER_RUNTIME_TIMERS_H
#define CORDON_WORKER_RUNTIME_TIMERS_H

#include "worker/runtime/thread.h"

typedef struct {
    int64_t deadline;
    Thread *thread;
} Timer;

/* All zeros is an empty heap. Entry 0 is unused, so that a thread's timer_index of zero means none. */
typedef struct {
    Timer *entries;
    uint32_t count;
    uint32_t capacity;
} Timers;

/* `thread` has no timer. */
void timers_add(Timers *timers, Thread *thread, int64_t deadline);
/* Does nothing if `thread` has no timer. */
void timers_remove(Timers *timers, Thread *thread);

/* The timer that is due first, or one with NO_DEADLINE and no thread. */
static inline Timer timers_first(const Timers *timers)
{
    return timers->count ? timers->entries[1] : (Timer){.deadline = NO_DEADLINE};
}

#endif
