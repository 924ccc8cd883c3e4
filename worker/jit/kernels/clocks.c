/* worker/jit/kernels/clocks.c: the time of day. */
#include "shared/clock.h"
#include "worker/jit/kernels/kernels.h"

int64_t kernel_current_millis(void)
{
    return clock_read(CLOCK_REALTIME) / (int64_t)MILLISECOND;
}

/* Returns -1 if that second of the epoch is 2^32 seconds or more away. */
int64_t kernel_nanos_since(int64_t epoch_second)
{
    const int64_t second = SECOND;
    int64_t now = clock_read(CLOCK_REALTIME);
    int64_t seconds;
    if (__builtin_sub_overflow(now / second, epoch_second, &seconds) || seconds > UINT32_MAX ||
        seconds < -(int64_t)UINT32_MAX)
        return -1;
    return seconds * second + now % second;
}
