/* shared/clock.h: reading the kernel's clocks. */
#ifndef CORDON_SHARED_CLOCK_H
#define CORDON_SHARED_CLOCK_H

#include "shared/units.h"

#include <time.h>

/* In nanoseconds; zero for the clock of a process that has gone. */
static inline int64_t clock_read(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return time.tv_sec * (int64_t)SECOND + time.tv_nsec;
}

#endif
