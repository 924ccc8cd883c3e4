#include "tests/support/unit.h"
#include "worker/host/cores.h"

enum { CORES = 4 };

typedef struct {
    unsigned size;
    _Atomic unsigned arrived;
    unsigned core_of[CORES];
} Meeting;

/* Ends only if all members run at the same time. */
static void meet(unsigned member, void *context)
{
    Meeting *meeting = context;
    atomic_fetch_add(&meeting->arrived, 1);
    for (unsigned rounds = 0; atomic_load(&meeting->arrived) < meeting->size;)
        core_relax(&rounds);
    meeting->core_of[member] = core_index();
}

static void check_gang(unsigned size)
{
    Meeting meeting = {.size = size};
    gang_run(size, meet, &meeting);
    unsigned used = 0;
    for (unsigned member = 0; member < size; member++)
        used |= 1U << meeting.core_of[member];
    CU_ASSERT_EQUAL(meeting.core_of[0], 0);
    CU_ASSERT_EQUAL(__builtin_popcount(used), size);
}

static void wait_for_gate(void *gate)
{
    futex_await_change(gate, 0);
}

TEST(one_core_is_a_gang_and_takes_no_task)
{
    CU_ASSERT_EQUAL(gang_size(), 1);
    check_gang(1);
    CU_ASSERT_FALSE(task_start(&(Task){0}, wait_for_gate, NULL));
}

TEST(each_member_has_a_core_of_its_own)
{
    Problem problem;
    CU_ASSERT_EQUAL_FATAL(cores_start(CORES, &problem), STATUS_OK);
    CU_ASSERT_EQUAL(gang_size(), CORES);
    for (unsigned round = 0; round < 40; round++)
        check_gang(1 + round % CORES);
}

TEST(gangs_do_without_the_cores_that_have_tasks)
{
    _Atomic uint32_t gate = 0;
    Task tasks[CORES] = {0};
    for (unsigned index = 1; index < CORES; index++) {
        CU_ASSERT_TRUE(task_start(&tasks[index], wait_for_gate, &gate));
        CU_ASSERT_TRUE(task_is_running(&tasks[index]));
        CU_ASSERT_EQUAL(gang_size(), CORES - index);
        check_gang(gang_size());
    }
    CU_ASSERT_FALSE(task_start(&tasks[0], wait_for_gate, &gate));
    atomic_store(&gate, 1);
    futex_wake(&gate);
    for (unsigned index = 0; index < CORES; index++) {
        task_await(&tasks[index]);
        CU_ASSERT_FALSE(task_is_running(&tasks[index]));
    }
    CU_ASSERT_EQUAL(gang_size(), CORES);
}
