#include "worker/runtime/waits.h"

#include "worker/link/link.h"
#include "worker/runtime/scheduler.h"
#include "worker/runtime/stack.h"
#include "worker/runtime/throw.h"

int64_t deadline_after(int64_t nanos)
{
    int64_t deadline;
    return __builtin_add_overflow(clock_now(), nanos, &deadline) ? NO_DEADLINE : deadline;
}

int64_t nanos_from_millis(int64_t millis)
{
    int64_t nanos;
    if (__builtin_mul_overflow(millis, 1000000, &nanos))
        return millis < 0 ? INT64_MIN : INT64_MAX;
    return nanos;
}

static uint8_t *interrupted_flag(const Thread *thread)
{
    return &OBJECT_FIELD(uint8_t, thread->object, FIELD_OFFSET("java/lang/Thread", "interrupted"));
}

bool thread_throw_if_interrupted(Thread *thread, const char *message)
{
    if (!*interrupted_flag(thread))
        return false;
    *interrupted_flag(thread) = false;
    throw_new(thread, "java/lang/InterruptedException", message ? "%s" : NULL, message);
    return true;
}

/* Whether this call repeats one that suspended the thread. */
static bool finish_wait(Thread *thread)
{
    bool is_repeated = thread->wait != WAIT_NONE;
    thread->wait = WAIT_NONE;
    return is_repeated;
}

static void begin_wait(Thread *thread, ThreadWait wait, ThreadStatus status, int64_t deadline)
{
    thread->wait = wait;
    thread_set_status(thread, status);
    scheduler_suspend(thread, deadline);
}

void thread_yield(Thread *thread)
{
    if (!finish_wait(thread) && scheduler_give_way(thread))
        thread->wait = WAIT_YIELD;
}

void thread_sleep(Thread *thread, int64_t nanos)
{
    bool is_repeated = finish_wait(thread);
    if (thread_throw_if_interrupted(thread, "sleep interrupted") || is_repeated)
        return;
    if (nanos > 0)
        begin_wait(thread, WAIT_SLEEP, THREAD_SLEEPING, deadline_after(nanos));
    else
        thread_yield(thread);
}

void thread_park(Thread *thread, int64_t deadline)
{
    if (finish_wait(thread) || thread->permit || *interrupted_flag(thread))
        thread->permit = false;
    else
        begin_wait(thread, WAIT_PARK, deadline == NO_DEADLINE ? THREAD_PARKED : THREAD_PARKED_TIMED, deadline);
}

void thread_unpark(Thread *target)
{
    target->permit = true;
    if (target->wait == WAIT_PARK)
        scheduler_wake(target);
}

void thread_interrupt(Thread *target)
{
    /* A thread can be preempted between setting the field and calling this, so the target may have consumed the
     * interrupt already and begun another sleep or wait. */
    if (*interrupted_flag(target) && (target->wait == WAIT_SLEEP || target->wait == WAIT_NOTIFICATION))
        scheduler_wake(target);
    thread_unpark(target);
}

static bool is_in_scoped_access(Thread *thread)
{
    /* Such a method blocks only to load or initialize a class, which takes C frames. */
    if (scheduler_is_suspended(thread) && !thread->c_frames)
        return false;
    StackWalk walk;
    for (stack_walk_begin(&walk, thread); stack_walk_next(&walk);)
        if (walk.method->info->member.annotations & ANNOTATION_SCOPED)
            return true;
    return false;
}

void thread_wait_for_scoped_accesses(Thread *thread)
{
    enum { PAUSE_NANOS = 100000 };
    bool is_repeated = finish_wait(thread);
    bool must_wait = false;
    /* A thread that has been seen outside since the session closed will find it closed. */
    for (Thread *other = thread_first(); other; other = thread_next(other)) {
        if (other != thread && (!is_repeated || other->may_be_scoped))
            other->may_be_scoped = is_in_scoped_access(other);
        must_wait |= other != thread && other->may_be_scoped;
    }
    if (must_wait)
        begin_wait(thread, WAIT_YIELD, THREAD_RUNNABLE, deadline_after(PAUSE_NANOS));
}
