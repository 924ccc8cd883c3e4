#include "classlib-bridge/function/pauses.h"

#include "classlib-bridge/function/state.h"
#include "classlib-bridge/natives.h"
#include "shared/units.h"
#include "worker/runtime/scheduler.h"

#include <time.h>

#define SCHEDULED_TASK "java/util/concurrent/ScheduledThreadPoolExecutor$ScheduledFutureTask"
#define DELAY_SCHEDULER "java/util/concurrent/DelayScheduler"
#define TIMER_QUEUE "java/util/TaskQueue"
#define TIMER_TASK "java/util/TimerTask"

/* The longest delay that the executor takes, so that the difference of two times cannot overflow. */
#define LONGEST_DELAY (INT64_MAX / 2 - 1)

void pause_begin(void)
{
    function_state->paused_at = clock_now();
}

void pause_continue(void)
{
    function_state->paused_for += clock_now() - function_state->paused_at;
    pause_begin();
}

void pause_end(bool postpones)
{
    function_state->resumed_at = clock_now();
    int64_t length = function_state->resumed_at - function_state->paused_at;
    function_state->paused_for += length;
    scheduler_postpone(postpones ? length : 0);
}

/* A positive period is a fixed rate, and a negative one a fixed delay. */
NATIVE(set_next_run_time)
{
    Ref task = arguments[0].ref;
    int64_t period = OBJECT_FIELD(int64_t, task, FIELD_OFFSET(SCHEDULED_TASK, "period"));
    int64_t *time = &OBJECT_FIELD(int64_t, task, FIELD_OFFSET(SCHEDULED_TASK, "time"));
    bool was_due_in_pause = function_state->resumed_at && *time - function_state->resumed_at < 0;
    if (period > 0 && !was_due_in_pause)
        *time += period;
    else
        *time = clock_now() + MIN(period > 0 ? period : -period, LONGEST_DELAY);
    return NO_VALUE;
}

NATIVE_CLASS(SCHEDULED_TASK, ROW("setNextRunTime", "()V", CAPABILITY_CLOCK, set_next_run_time));

/* The scheduler of ForkJoinPool shows its clock to nobody, so that one can stand still. */
NATIVE(delay_scheduler_now)
{
    return long_value(INT64_MIN + clock_now() - function_state->paused_for);
}

NATIVE_CLASS(DELAY_SCHEDULER, ROW("now", "()J", CAPABILITY_CLOCK, delay_scheduler_now));

/* (TaskQueue queue, long time): gives the first task of a java.util.Timer its next time, in milliseconds since 1970. */
NATIVE(reschedule_first)
{
    Ref task = array_load(object_load(arguments[0].ref, FIELD_OFFSET(TIMER_QUEUE, "queue")), 1);
    int64_t period = OBJECT_FIELD(int64_t, task, FIELD_OFFSET(TIMER_TASK, "period"));
    int64_t *time = &OBJECT_FIELD(int64_t, task, FIELD_OFFSET(TIMER_TASK, "nextExecutionTime"));
    int64_t next = arguments[1].j;
    if (function_state->resumed_at && period > 0) {
        struct timespec wall;
        CHECK(clock_gettime(CLOCK_REALTIME, &wall) == 0);
        int64_t now = wall.tv_sec * 1000 + wall.tv_nsec / (int64_t)MILLISECOND;
        if (*time < now - (clock_now() - function_state->resumed_at) / (int64_t)MILLISECOND)
            next = now + period;
    }
    *time = next;
    return java_call(thread, class_declared_method(object_class(arguments[0].ref), "fixDown", "(I)V"),
                     (Value[]){arguments[0], {.i = 1}});
}

NATIVE_CLASS(TIMER_QUEUE, ROW("rescheduleMin", "(J)V", CAPABILITY_CLOCK, reschedule_first));
