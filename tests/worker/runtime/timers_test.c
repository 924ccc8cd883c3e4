#include "tests/support/unit.h"
#include "worker/runtime/timers.h"

enum { THREAD_COUNT = 300, STEP_COUNT = 100000 };

static int64_t earliest(const int64_t *deadlines)
{
    int64_t first = NO_DEADLINE;
    for (size_t i = 0; i < THREAD_COUNT; i++)
        first = MIN(first, deadlines[i]);
    return first;
}

TEST(first_timer_is_the_earliest_whatever_is_added_and_removed)
{
    memory_initialize(64 * MIB);
    static Thread threads[THREAD_COUNT];
    int64_t deadlines[THREAD_COUNT];
    for (size_t i = 0; i < THREAD_COUNT; i++)
        deadlines[i] = NO_DEADLINE;
    Timers timers = {0};
    uint64_t seed = 1;
    for (int step = 0; step < STEP_COUNT; step++) {
        size_t index = unit_random(&seed) % THREAD_COUNT;
        if (timers.count && unit_random(&seed) % 4 == 0)
            index = (size_t)(timers_first(&timers).thread - threads);
        timers_remove(&timers, &threads[index]);
        deadlines[index] = NO_DEADLINE;
        if (unit_random(&seed) % 3) {
            deadlines[index] = (int64_t)(unit_random(&seed) % 1000);
            timers_add(&timers, &threads[index], deadlines[index]);
        }
        Timer first = timers_first(&timers);
        CU_ASSERT_EQUAL_FATAL(first.deadline, earliest(deadlines));
        CU_ASSERT_FATAL(!first.thread || deadlines[first.thread - threads] == first.deadline);
    }
}
