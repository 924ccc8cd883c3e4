#include "tests/support/unit.h"
#include "worker/runtime/thread.h"

#include <time.h>
#include <unistd.h>

enum { PAUSE_MICROS = 5000 };

static int64_t kernel_now(void)
{
    struct timespec now;
    CU_ASSERT_EQUAL(clock_gettime(CLOCK_MONOTONIC, &now), 0);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

TEST(clock_leaves_out_pauses_and_never_goes_back)
{
    memory_initialize(64 * MIB);
    for (int64_t pauses = 1; pauses <= 3; pauses++) {
        int64_t paused_at = clock_pause();
        CU_ASSERT_EQUAL(usleep(PAUSE_MICROS), 0);
        clock_resume(paused_at);
        int64_t now = clock_now();
        CU_ASSERT(now >= paused_at);
        CU_ASSERT(kernel_now() - now >= pauses * PAUSE_MICROS * 1000);
    }
}
