#include "worker/runtime/clock.h"

#include "shared/clock.h"
#include "worker/memory/layout.h"

static int64_t stopped_at;
PROCESS_STATE static int64_t offset;

int64_t clock_now(void)
{
    return UNLIKELY(stopped_at) ? stopped_at : clock_read(CLOCK_MONOTONIC) + offset;
}

int64_t clock_processor_time(void)
{
    return clock_read(CLOCK_PROCESS_CPUTIME_ID);
}

void clock_stop(void)
{
    stopped_at = clock_now();
}

void clock_advance(int64_t nanos)
{
    offset += nanos;
}
