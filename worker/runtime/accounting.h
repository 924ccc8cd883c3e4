/* worker/runtime/accounting.h: what threads have used, for the management beans. Nothing here collects or throws. */
#ifndef CORDON_WORKER_RUNTIME_ACCOUNTING_H
#define CORDON_WORKER_RUNTIME_ACCOUNTING_H

#include "worker/runtime/thread.h"

/* Of platform threads. */
typedef struct {
    uint64_t started;
    uint32_t live;
    uint32_t peak;
} ThreadCounts;

ThreadCounts *accounting_threads(void);
void accounting_thread_started(const Thread *thread);
void accounting_thread_ended(const Thread *thread);

/* For an image: forgets all but the threads that live. */
void accounting_seal(void);

/* Adds to the running threads' `usage` all that has been used and is nobody's yet. Threads are measured only from the
 * first call on. */
void accounting_settle(void);
/* The same as a turn ends, or as that of `newcomer` begins. Short turns are timed by the clock, and the next settling
 * makes up the difference. */
void accounting_switch(const Thread *newcomer);

Usage accounting_process_usage(void);
/* How many processors have been in use, on average, since the last call. */
double accounting_recent_load(void);

#endif
