/* One kernel thread plays every carrier in turn, as the VM lock has them do. */
#include "tests/support/unit.h"
#include "worker/runtime/carriers.h"
#include "worker/runtime/run_queues.h"

#include <sys/mman.h>

enum { CORES = 4, THREADS = 12, STEPS = 200000 };

static Thread threads[THREADS];

static void start(void)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
    CU_ASSERT_FATAL(mmap((void *)STATE_BASE, STATE_SIZE, PROT_READ | PROT_WRITE, flags, -1, 0) != MAP_FAILED);
    memset(threads, 0, sizeof threads);
    cores_started = CORES;
    carriers_several = true;
}

static void add_on(unsigned core, Thread *thread)
{
    core_own_index = core;
    run_queues_add(thread);
}

static Thread *take_on(unsigned core)
{
    core_own_index = core;
    return run_queues_take();
}

TEST(a_lone_thread_is_stolen_only_after_it_was_watched)
{
    start();
    add_on(1, &threads[0]);
    CU_ASSERT_PTR_NULL(take_on(2));
    CU_ASSERT(run_queues_watch());
    CU_ASSERT_PTR_EQUAL(take_on(1), &threads[0]);
    add_on(1, &threads[1]);
    CU_ASSERT_PTR_NULL(take_on(2));
    CU_ASSERT(run_queues_watch());
    CU_ASSERT_PTR_EQUAL(take_on(2), &threads[1]);
    CU_ASSERT_FALSE(run_queues_watch());
}

TEST(a_carrier_prefers_its_own_threads_until_others_have_waited_long)
{
    start();
    add_on(1, &threads[0]);
    add_on(1, &threads[1]);
    run_queues_tick();
    add_on(2, &threads[2]);
    CU_ASSERT_PTR_EQUAL(take_on(2), &threads[2]);
    run_queues_tick();
    add_on(2, &threads[2]);
    for (size_t index = 0; index < 3; index++)
        CU_ASSERT_PTR_EQUAL(take_on(2), &threads[index]);
}

TEST(a_carrier_naps_while_others_hand_work_over)
{
    start();
    add_on(1, &threads[0]);
    core_own_index = 2;
    CU_ASSERT(run_queues_begin_idle(false));
    core_own_index = 3;
    CU_ASSERT_FALSE(run_queues_begin_idle(false));
    run_queues_end_idle();
    CU_ASSERT_PTR_EQUAL(take_on(1), &threads[0]);
    core_own_index = 2;
    run_queues_end_idle();
    CU_ASSERT_FALSE(run_queues_begin_idle(true));
    run_queues_end_idle();
}

static void take_and_check(unsigned core, bool *is_ready)
{
    run_queues_watch();
    Thread *thread = take_on(core);
    if (thread) {
        CU_ASSERT_FATAL(is_ready[thread - threads] && (!thread->c_frames || thread->core == core));
        is_ready[thread - threads] = false;
    }
    for (size_t index = 0; !thread && index < THREADS; index++)
        CU_ASSERT_FATAL(!is_ready[index] || (threads[index].c_frames && threads[index].core != core));
}

TEST(each_thread_is_taken_once_and_where_it_can_run)
{
    start();
    uint64_t seed = 1;
    uint8_t frames;
    bool is_ready[THREADS] = {0};
    for (int step = 0; step < STEPS; step++) {
        unsigned core = core_own_index = unit_random(&seed) % CORES;
        size_t index = unit_random(&seed) % THREADS;
        uint64_t choice = unit_random(&seed) % 20;
        CU_ASSERT_EQUAL_FATAL(run_queues_hold(&threads[index]), is_ready[index]);
        CU_ASSERT_EQUAL_FATAL(run_queues_are_empty(), !memchr(is_ready, true, sizeof is_ready));
        if (choice == 0) {
            run_queues_tick();
        } else if (choice == 1) {
            run_queues_gather();
        } else if (choice < 8 || is_ready[index]) {
            take_and_check(core, is_ready);
        } else if (choice < 11) {
            threads[index] = (Thread){.core = (uint8_t)core};
            is_ready[index] = run_queues_add_behind_other(&threads[index]);
        } else {
            threads[index] = (Thread){.core = unit_random(&seed) % CORES, .c_frames = choice % 3 ? NULL : &frames};
            add_on(core, &threads[index]);
            is_ready[index] = true;
        }
    }
}
