/* worker/runtime/clock.h: the VM's clocks, in nanoseconds. */
#ifndef CORDON_WORKER_RUNTIME_CLOCK_H
#define CORDON_WORKER_RUNTIME_CLOCK_H

#include <stdint.h>

#define NO_DEADLINE INT64_MAX

/* The one clock of System.nanoTime and all deadlines. */
int64_t clock_now(void);
/* From now on clock_now gives one time, so no deadline comes. */
void clock_stop(void);
/* Puts clock_now forward, in this process. */
void clock_advance(int64_t nanos);

/* The processor time that the worker has used. A system call. */
int64_t clock_processor_time(void);

#endif
