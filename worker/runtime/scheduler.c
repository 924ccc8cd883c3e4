/* Time slices, the waits for time and descriptors, and the loop that hands each carrier from thread to thread. */
#include "worker/runtime/scheduler.h"

#include "worker/diagnose/diagnose.h"
#include "worker/gc/collect.h"
#include "worker/host/host.h"
#include "worker/jit/jit.h"
#include "worker/link/link.h"
#include "worker/runtime/accounting.h"
#include "worker/runtime/c_stack.h"
#include "worker/runtime/carriers.h"
#include "worker/runtime/monitor.h"
#include "worker/runtime/poller.h"
#include "worker/runtime/run_queues.h"
#include "worker/runtime/stack.h"
#include "worker/runtime/timers.h"

#include <sys/time.h>

/* A thief watches a thread wait for about as long as its waker takes to block. It naps for long enough to cost the
 * program little CPU time. */
enum { WATCH_NANOS = 3000, NAP_NANOS = 250000 };
enum { NANOS_PER_MICRO = 1000, SLICE_MICROS = SLICE_NANOS / NANOS_PER_MICRO };

enum { MOST_RESTING = 64 };

typedef struct {
    Thread *first;
    Thread *last;
    ThreadQueue polling;
    Timers timers;
    Thread *resting[MOST_RESTING]; /* Virtual threads that left their carriers last, and are not packed yet. */
    uint32_t next_resting;
} Scheduler;

MODULE_STATE(Scheduler, scheduler, STATE_THREADS);

/* The state of this process, which is no part of the VM's. */
PROCESS_STATE static void (*step_thread)(Thread *thread);
PROCESS_STATE static atomic_bool tick_is_pending;
PROCESS_STATE static bool is_clearing;
PROCESS_STATE static uintptr_t last_preempted;
/* When the interval timer first fires: NO_DEADLINE if it is off, EVERY_SLICE if it is sharing out the carriers. */
PROCESS_STATE static int64_t alarm_time = NO_DEADLINE;
#define EVERY_SLICE INT64_MIN

/* The timer repeats even when it is set for one deadline, since a thread whose stack is growing can miss a request. */
static void set_alarm(int64_t time)
{
    struct itimerval timer = {0};
    if (time != NO_DEADLINE) {
        int64_t micros = time == EVERY_SLICE ? SLICE_MICROS : MAX(time - clock_now(), 0) / NANOS_PER_MICRO + 1;
        timer.it_value = (struct timeval){.tv_sec = micros / 1000000, .tv_usec = micros % 1000000};
        timer.it_interval.tv_usec = SLICE_MICROS;
    }
    CHECK(setitimer(ITIMER_REAL, &timer, NULL) == 0);
    alarm_time = time;
}

static int64_t wanted_alarm(void)
{
    bool is_sharing = !run_queues_are_empty() || scheduler->polling.first;
    return is_sharing ? EVERY_SLICE : timers_first(&scheduler->timers).deadline;
}

/* Only a tick or an idle carrier puts the alarm off, so threads that wake each other make no system calls. */
static void advance_alarm(void)
{
    if (alarm_time != EVERY_SLICE && wanted_alarm() < alarm_time)
        set_alarm(wanted_alarm());
}

void scheduler_restore(int64_t elapsed)
{
    Thread *thread = scheduler->first;
    while (!thread->is_running)
        thread = thread->next;
    scheduler_adopt(thread);
    clock_advance(MAX(-elapsed, 0)); /* The machine has been restarted. */
    scheduler_postpone(MAX(elapsed, 0));
}

void scheduler_postpone(int64_t elapsed)
{
    for (uint32_t index = 1; index <= scheduler->timers.count; index++) {
        int64_t *deadline = &scheduler->timers.entries[index].deadline;
        if (__builtin_add_overflow(*deadline, elapsed, deadline))
            *deadline = NO_DEADLINE - 1;
    }
    advance_alarm();
}

void thread_set_status(Thread *thread, ThreadStatus status)
{
    enum { WAITING_BIT = 0x80 };
    thread->blocked_count += status == THREAD_BLOCKED;
    thread->waited_count += (status & WAITING_BIT) != 0;
    Ref holder = thread->object ? object_load(thread->object, FIELD_OFFSET("java/lang/Thread", "holder")) : 0;
    if (holder)
        OBJECT_FIELD(int32_t, holder, FIELD_OFFSET("java/lang/Thread$FieldHolder", "threadStatus")) = status;
}

Thread *thread_current(void)
{
    return carrier_self()->thread;
}

Thread *thread_first(void)
{
    return scheduler->first;
}

Thread *thread_next(const Thread *thread)
{
    return thread->next;
}

void scheduler_add(Thread *thread)
{
    accounting_thread_started(thread);
    thread->previous = scheduler->last;
    *(scheduler->last ? &scheduler->last->next : &scheduler->first) = thread;
    scheduler->last = thread;
}

void scheduler_remove(Thread *thread)
{
    ASSERT(thread == thread_current() && !thread->queue);
    *(thread->previous ? &thread->previous->next : &scheduler->first) = thread->next;
    *(thread->next ? &thread->next->previous : &scheduler->last) = thread->previous;
    thread->has_ended = true;
    accounting_thread_ended(thread);
}

void scheduler_adopt(Thread *thread)
{
    thread->is_running = true;
    thread->core = (uint8_t)core_index();
    atomic_store_explicit(&carrier_self()->thread, thread, memory_order_release);
}

void scheduler_suspend(Thread *thread, int64_t deadline)
{
    monitor_pass_on_turn(thread);
    if (deadline != NO_DEADLINE)
        timers_add(&scheduler->timers, thread, deadline);
    thread->must_suspend = true;
}

/* ---- Who runs ---- */

/* While core zero watches a descriptor, closing it has no effect. It may have been called, and not yet rung. */
static void end_watch(void)
{
    if (carriers_are_several() && core_index() != 0 && !carriers[0].thread)
        core_ring(0);
}

static bool others_are_running(void)
{
    bool found = false;
    for (unsigned core = 0; carriers_are_several() && core < cores_count(); core++)
        found |= core != core_index() && carriers[core].thread;
    return found;
}

static void go_to_back(Thread *thread)
{
    run_queues_add(thread);
    thread->must_suspend = true;
}

bool scheduler_give_way(Thread *thread)
{
    if (is_clearing)
        go_to_back(thread);
    else if (run_queues_add_behind_other(thread))
        thread->must_suspend = true;
    else
        return false;
    return true;
}

static bool others_are_busy(void)
{
    return others_are_running() || !run_queues_are_empty();
}

bool scheduler_yield(Thread *thread)
{
    if (scheduler_give_way(thread))
        return true;
    if (!others_are_busy())
        return false;
    /* By processor time, since a busy host may keep them waiting. */
    for (int64_t end = clock_processor_time() + SLICE_NANOS; others_are_busy() && clock_processor_time() < end;) {
        carrier_unlock(CARRIER_STOPPED);
        core_sleep(SLICE_NANOS / 2);
        carrier_lock();
        if (scheduler_give_way(thread))
            return true;
    }
    go_to_back(thread);
    return true;
}

void scheduler_spin(void)
{
    __builtin_ia32_pause();
    if (run_queues_have_work()) {
        carrier_self()->slice_is_over = true;
        thread_request_poll();
    }
}

void scheduler_withdraw(Thread *thread)
{
    if (thread->queue == &scheduler->polling)
        end_watch();
    if (thread->queue)
        queue_leave(thread);
    timers_remove(&scheduler->timers, thread);
}

bool scheduler_is_suspended(const Thread *thread)
{
    return !thread->is_running && !run_queues_hold(thread);
}

void scheduler_wake(Thread *thread)
{
    if (!scheduler_is_suspended(thread))
        return;
    scheduler_withdraw(thread);
    thread_set_status(thread, THREAD_RUNNABLE);
    run_queues_add(thread);
    /* A carrier between threads takes one itself, and calls another if more are left. */
    if (thread_current()) {
        run_queues_offer();
        advance_alarm();
    }
}

static void expire_timers(void)
{
    if (scheduler->timers.count == 0)
        return;
    int64_t now = clock_now();
    while (timers_first(&scheduler->timers).deadline <= now)
        scheduler_wake(timers_first(&scheduler->timers).thread);
}

static void handle_tick(void)
{
    tick_is_pending = false;
    run_queues_tick();
    diagnose_grant_wishes(thread_current());
    expire_timers();
    if (scheduler->polling.first)
        poller_wake_ready(&scheduler->polling, 0);
    if (alarm_time != EVERY_SLICE || wanted_alarm() != EVERY_SLICE)
        set_alarm(wanted_alarm());
}

void scheduler_tick(void)
{
    tick_is_pending = true;
    bool is_noticed = false;
    for (unsigned core = 0; core < cores_count(); core++) {
        carriers[core].slice_is_over = true;
        carrier_request_poll(core);
        is_noticed |= carriers[core].thread != NULL;
    }
    if (carriers_are_several() && !is_noticed)
        core_ring(core_has_task(0));
}

void thread_request_poll(void)
{
    Thread *thread = thread_current();
    if (thread)
        thread->poll_limit = UINTPTR_MAX;
}

static _Noreturn void carry(Thread *thread);

static _Noreturn void begin_carrying(void)
{
    carrier_lock();
    carry(NULL);
}

static void start_carriers(void)
{
    if (cores_count() == 1 || carriers_are_several())
        return;
    jit_carriers_multiplied();
    cores_enlist(begin_carrying);
    carriers_several = true;
    run_queues_enlist_idle();
    run_queues_offer();
}

/* One carrier is the quicker for a thread, so the others start only when two in a row have had to be interrupted. */
static void end_slice(Thread *thread)
{
    carrier_self()->slice_is_over = false;
    uintptr_t preempted = scheduler_give_way(thread) ? (uintptr_t)thread : 0;
    if (preempted && last_preempted && preempted != last_preempted)
        start_carriers();
    last_preempted = preempted;
}

static void alert_for_task(void)
{
    for (unsigned core = 0; core < cores_count(); core++) {
        if (carriers[core].thread) {
            carrier_request_poll(core);
            return;
        }
    }
    for (unsigned core = 0; carriers_are_several() && core < cores_count(); core++) {
        if (!core_has_task(core)) {
            core_ring(core);
            return;
        }
    }
}

static void attend_to_tasks(void)
{
    tasks_serve();
    jit_poll();
}

void thread_poll(Thread *thread)
{
    thread->poll_limit = thread->stack.limit;
    if (carriers_are_several())
        carrier_offer_lock();
    if (cores_count() > 1)
        attend_to_tasks();
    heap_poll(thread);
    if (tick_is_pending)
        handle_tick();
    if (carrier_self()->slice_is_over || is_clearing)
        end_slice(thread);
}

void scheduler_clear_carriers(void)
{
    if (!carriers_are_several())
        return;
    is_clearing = true;
    for (unsigned core = 0; core < cores_count(); core++) {
        if (core == core_index())
            continue;
        for (unsigned rounds = 0; carriers[core].thread; core_relax(&rounds)) {
            carrier_request_poll(core);
            carrier_offer_lock();
        }
    }
    is_clearing = false;
    carriers_stop();
    carriers_await_requests();
    for (unsigned core = 0; core < cores_count(); core++)
        collect_replace_buffer(core, &carriers[core].buffer, (AllocationBuffer){0});
    if (scheduler->polling.first)
        end_watch();
    run_queues_gather();
    run_queues_offer();
}

/* ---- Waits in C ---- */

void thread_retry_in(Thread *thread, ThreadQueue *queue)
{
    queue_append(queue, thread);
    scheduler_suspend(thread, NO_DEADLINE);
}

void thread_wait_in(Thread *thread, ThreadQueue *queue)
{
    queue_append(queue, thread);
    thread_block(thread);
}

void thread_wake_all(ThreadQueue *queue)
{
    while (queue->first) {
        ASSERT(!queue->first->is_running);
        scheduler_wake(queue->first);
    }
}

int thread_wait_descriptor(Thread *thread, int descriptor, int events, int64_t deadline)
{
    thread->descriptor = descriptor;
    thread->has_events = false;
    thread->events = (int16_t)events;
    queue_append(&scheduler->polling, thread);
    run_queues_call(0);
    scheduler_suspend(thread, deadline);
    thread_block(thread);
    return thread->has_events ? thread->events : 0;
}

void thread_cancel_wait(const Thread *target)
{
    Thread *thread = scheduler->polling.first;
    while (thread && thread != target)
        thread = thread->queue_next;
    if (thread)
        scheduler_wake(thread);
}

void thread_cancel_waits_for(int descriptor)
{
    for (Thread *thread = scheduler->polling.first, *next; thread; thread = next) {
        next = thread->queue_next;
        if (thread->descriptor == descriptor)
            scheduler_wake(thread);
    }
}

/* ---- A carrier's loop ---- */

/* Core zero waits for deadlines and descriptors itself, and needs no alarm unless another carrier runs. */
static void idle_on_core_zero(int64_t latest)
{
    if (others_are_running() || !run_queues_are_empty()) {
        advance_alarm();
    } else if (tick_is_pending) {
        set_alarm(NO_DEADLINE);
        tick_is_pending = false;
        diagnose_grant_wishes(NULL);
    }
    int64_t deadline = MIN(timers_first(&scheduler->timers).deadline, latest);
    if (carriers_are_several()) {
        poller_idle(&scheduler->polling, deadline);
        run_queues_end_idle();
        deadline = 0;
    }
    if (deadline || scheduler->polling.first)
        poller_wake_ready(&scheduler->polling, deadline);
    expire_timers();
}

static void idle(bool was_idle)
{
    bool naps = carriers_are_several() && run_queues_begin_idle(was_idle);
    if (core_index() == 0) {
        idle_on_core_zero(naps ? clock_now() + NAP_NANOS : NO_DEADLINE);
        return;
    }
    advance_alarm();
    core_vacate();
    carrier_unlock(CARRIER_STOPPED);
    core_idle(NULL, 0, naps ? NAP_NANOS : NO_TIMEOUT);
    carrier_lock();
    run_queues_end_idle();
    if (tick_is_pending)
        handle_tick();
}

static Thread *find_ready_thread(void)
{
    if (is_clearing)
        return NULL;
    Thread *thread = run_queues_take();
    if (thread || !run_queues_watch())
        return thread;
    carrier_unlock(CARRIER_STOPPED);
    core_pause(WATCH_NANOS);
    carrier_lock();
    return is_clearing ? NULL : run_queues_take();
}

/* With every thread blocked for good this never returns, as on HotSpot: the wall-time limit ends the run. */
static Thread *take_ready_thread(void)
{
    if (tick_is_pending)
        handle_tick();
    Thread *thread;
    for (bool was_idle = false; !(thread = find_ready_thread()); was_idle = true) {
        tasks_serve();
        idle(was_idle);
    }
    run_queues_offer();
    advance_alarm();
    return thread;
}

void scheduler_pack_later(Thread *thread)
{
    uint32_t place = scheduler->next_resting++ % MOST_RESTING;
    if (scheduler->resting[place])
        stack_pack(scheduler->resting[place]);
    scheduler->resting[place] = thread;
    thread->stack.resting_place = (uint8_t)place;
}

static void pick_up(Carrier *carrier, Thread *thread, bool wants_poll)
{
    if (scheduler->resting[thread->stack.resting_place] == thread)
        scheduler->resting[thread->stack.resting_place] = NULL;
    stack_unpack(thread);
    thread->holds_no_young = false;
    thread->buffer = carrier->buffer;
    carrier->buffer = (AllocationBuffer){0};
    thread->poll_limit = wants_poll ? UINTPTR_MAX : thread->stack.limit;
    atomic_store_explicit(&carrier->slice_is_over, false, memory_order_relaxed);
    scheduler_adopt(thread);
    if (carriers_are_several())
        accounting_switch(thread);
}

static void put_down(Carrier *carrier, Thread *thread)
{
    accounting_switch(NULL);
    atomic_store_explicit(&carrier->thread, NULL, memory_order_release);
    thread->is_running = false;
    carrier->buffer = thread->buffer;
    thread->buffer = (AllocationBuffer){0};
    if (thread->has_ended) {
        carriers_await_requests();
        memory_free(ARENA_STACKS, thread, sizeof(Thread));
    } else if (thread->is_virtual && !thread->c_frames) {
        scheduler_pack_later(thread);
    }
}

static _Noreturn void carry(Thread *thread)
{
    Carrier *carrier = carrier_self();
    for (bool wants_poll = false;;) {
        if (!thread) {
            thread = take_ready_thread();
            pick_up(carrier, thread, wants_poll);
        }
        c_stack_enter(&carrier->c_stack_base, step_thread, thread, thread->c_frames, thread->c_frames_size);
        if (thread->is_restarting) {
            thread->is_restarting = false;
            continue;
        }
        wants_poll = thread->poll_limit == UINTPTR_MAX;
        put_down(carrier, thread);
        thread = NULL;
    }
}

_Noreturn void scheduler_run(void (*step)(Thread *thread))
{
    step_thread = step;
    tasks_set_alert(alert_for_task);
    /* A function's code is compiled before its calls, so it must suit them. */
    if (host_job()->options.start_all_carriers || host_job()->form == LAUNCH_FUNCTION)
        start_carriers();
    carry(thread_current());
}
