/* The run queue, the waits for time and descriptors, and the loop that hands the carrier from thread to thread. */
#include "worker/runtime/scheduler.h"

#include "worker/diagnose/diagnose.h"
#include "worker/link/link.h"
#include "worker/runtime/accounting.h"
#include "worker/runtime/carrier.h"
#include "worker/runtime/monitor.h"
#include "worker/runtime/stack.h"
#include "worker/runtime/timers.h"

#include <errno.h>
#include <poll.h>
#include <sanitizer/asan_interface.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>

enum { NANOS_PER_SECOND = 1000000000, NANOS_PER_MICRO = 1000, SLICE_MICROS = 2000 };

typedef struct {
    Thread *volatile current; /* NULL between threads. */
    Thread *first;
    Thread *last;
    ThreadQueue ready;
    ThreadQueue polling;
    Timers timers;
    bool current_was_removed;
} Scheduler;

MODULE_STATE(Scheduler, scheduler, STATE_THREADS);

/* The state of this process, which is no part of the VM's. */
static uint8_t *carrier_base;
PROCESS_STATE static int64_t clock_offset;
static int64_t stopped_at;
PROCESS_STATE static bool is_restarting;
PROCESS_STATE static volatile sig_atomic_t tick_is_pending;
/* When the interval timer first fires: NO_DEADLINE if it is off, EVERY_SLICE if it is sharing out the carrier. */
PROCESS_STATE static int64_t alarm_time = NO_DEADLINE;
#define EVERY_SLICE INT64_MIN

int64_t clock_now(void)
{
    if (UNLIKELY(stopped_at))
        return stopped_at;
    struct timespec now;
    CHECK(clock_gettime(CLOCK_MONOTONIC, &now) == 0);
    return now.tv_sec * NANOS_PER_SECOND + now.tv_nsec + clock_offset;
}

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
    return scheduler->ready.first || scheduler->polling.first ? EVERY_SLICE : timers_first(&scheduler->timers).deadline;
}

/* Only a tick or an idle carrier puts the alarm off, so threads that wake each other make no system calls. */
static void advance_alarm(void)
{
    if (alarm_time != EVERY_SLICE && wanted_alarm() < alarm_time)
        set_alarm(wanted_alarm());
}

void clock_stop(void)
{
    stopped_at = clock_now();
}

void scheduler_restore(int64_t elapsed)
{
    clock_offset = MAX(-elapsed, 0); /* The machine has been restarted. */
    scheduler_postpone(elapsed + clock_offset);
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

static void queue_insert(ThreadQueue *queue, Thread *thread, Thread *previous, Thread *next)
{
    ASSERT(!thread->queue);
    thread->queue = queue;
    thread->queue_previous = previous;
    thread->queue_next = next;
    *(previous ? &previous->queue_next : &queue->first) = thread;
    *(next ? &next->queue_previous : &queue->last) = thread;
}

void queue_append(ThreadQueue *queue, Thread *thread)
{
    queue_insert(queue, thread, queue->last, NULL);
}

void queue_prepend(ThreadQueue *queue, Thread *thread)
{
    queue_insert(queue, thread, NULL, queue->first);
}

static void queue_leave(Thread *thread)
{
    Thread *previous = thread->queue_previous;
    Thread *next = thread->queue_next;
    *(previous ? &previous->queue_next : &thread->queue->first) = next;
    *(next ? &next->queue_previous : &thread->queue->last) = previous;
    thread->queue = NULL;
}

Thread *thread_current(void)
{
    return scheduler->current;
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
    ASSERT(thread == scheduler->current && !thread->queue);
    *(thread->previous ? &thread->previous->next : &scheduler->first) = thread->next;
    *(thread->next ? &thread->next->previous : &scheduler->last) = thread->previous;
    scheduler->current_was_removed = true;
    accounting_thread_ended(thread);
}

void scheduler_adopt(Thread *thread)
{
    scheduler->current = thread;
}

void scheduler_suspend(Thread *thread, int64_t deadline)
{
    if (deadline != NO_DEADLINE)
        timers_add(&scheduler->timers, thread, deadline);
    thread->must_suspend = true;
}

bool scheduler_yield(Thread *thread)
{
    if (!scheduler->ready.first)
        return false;
    queue_append(&scheduler->ready, thread);
    thread->must_suspend = true;
    return true;
}

void scheduler_withdraw(Thread *thread)
{
    if (thread->queue)
        queue_leave(thread);
    timers_remove(&scheduler->timers, thread);
}

bool scheduler_is_suspended(const Thread *thread)
{
    return thread != scheduler->current && thread->queue != &scheduler->ready;
}

void scheduler_wake(Thread *thread)
{
    if (!scheduler_is_suspended(thread))
        return;
    scheduler_withdraw(thread);
    thread_set_status(thread, THREAD_RUNNABLE);
    queue_append(&scheduler->ready, thread);
    if (scheduler->current)
        advance_alarm();
}

static void expire_timers(void)
{
    if (scheduler->timers.count == 0)
        return;
    int64_t now = clock_now();
    while (timers_first(&scheduler->timers).deadline <= now)
        scheduler_wake(timers_first(&scheduler->timers).thread);
}

/* Wakes the threads whose descriptors are ready, waiting until `deadline` for the first. The array is indexed by
 * descriptor, because poll refuses more entries than a process may have descriptors. */
static void poll_descriptors(int64_t deadline)
{
    size_t count = 0;
    for (const Thread *thread = scheduler->polling.first; thread; thread = thread->queue_next)
        count = MAX(count, (size_t)(thread->descriptor + 1));
    size_t size = (count + 1) * sizeof(struct pollfd);
    struct pollfd *entries = memory_allocate(ARENA_SCRATCH, size);
    for (size_t i = 0; i < count; i++)
        entries[i].fd = -1;
    for (const Thread *thread = scheduler->polling.first; thread; thread = thread->queue_next) {
        if (thread->descriptor < 0)
            continue;
        struct pollfd *entry = &entries[thread->descriptor];
        *entry = (struct pollfd){.fd = thread->descriptor, .events = (short)(entry->events | thread->events)};
    }

    int64_t nanos = deadline ? MAX(deadline - clock_now(), 0) : 0;
    struct timespec timeout = {.tv_sec = nanos / NANOS_PER_SECOND, .tv_nsec = nanos % NANOS_PER_SECOND};
    int ready = ppoll(entries, count, deadline == NO_DEADLINE ? NULL : &timeout, NULL);
    CHECK(ready >= 0 || errno == EINTR);

    for (Thread *thread = scheduler->polling.first, *next; ready > 0 && thread; thread = next) {
        next = thread->queue_next;
        if (thread->descriptor < 0)
            continue;
        int events = entries[thread->descriptor].revents & (thread->events | POLLERR | POLLHUP | POLLNVAL);
        if (events) {
            thread->events = (int16_t)events;
            thread->has_events = true;
            scheduler_wake(thread);
        }
    }
    memory_free(ARENA_SCRATCH, entries, size);
}

static void handle_tick(void)
{
    tick_is_pending = false;
    diagnose_grant_wishes(scheduler->current);
    expire_timers();
    if (scheduler->polling.first)
        poll_descriptors(0);
    if (alarm_time != EVERY_SLICE || wanted_alarm() != EVERY_SLICE)
        set_alarm(wanted_alarm());
}

void scheduler_tick(void)
{
    tick_is_pending = true;
    thread_request_poll();
}

void thread_request_poll(void)
{
    Thread *thread = scheduler->current;
    if (thread)
        thread->poll_limit = UINTPTR_MAX;
}

void thread_poll(Thread *thread)
{
    thread->poll_limit = thread->stack.limit;
    heap_poll(thread);
    if (tick_is_pending) {
        handle_tick();
        scheduler_yield(thread);
    }
}

static void save_c_frames(Thread *thread, uint8_t *low)
{
    size_t size = (size_t)(carrier_base - low);
    /* The next fiber lays out other frames here, and these come back without their red zones. */
    ASAN_UNPOISON_MEMORY_REGION(low, size);
    thread->c_frames = memory_allocate(ARENA_STACKS, size);
    thread->c_frames_size = (uint32_t)size;
    memcpy(thread->c_frames, low, size);
}

void thread_block(Thread *thread)
{
    thread->must_suspend = false;
    carrier_leave(thread, save_c_frames, carrier_base);
    memory_free(ARENA_STACKS, thread->c_frames, thread->c_frames_size);
    thread->c_frames = NULL;
    thread->c_frames_size = 0;
}

static void drop_c_frames(Thread *thread, uint8_t *low)
{
    ASAN_UNPOISON_MEMORY_REGION(low, (size_t)(carrier_base - low));
}

void thread_restart(Thread *thread)
{
    thread->roots = NULL;
    is_restarting = true;
    carrier_leave(thread, drop_c_frames, carrier_base);
    UNREACHABLE();
}

/* Where the variable at `address` is now. */
static void *locate(const Thread *thread, void *address)
{
    uintptr_t offset = (uintptr_t)address - ((uintptr_t)carrier_base - thread->c_frames_size);
    return offset < thread->c_frames_size ? thread->c_frames + offset : address;
}

void thread_visit_references(Thread *thread, RefVisitor visit, void *context)
{
    visit(&thread->object, context);
    visit(&thread->exception, context);
    visit(&thread->awaited, context);
    visit(&thread->scoped_value_cache, context);
    for (LockEntry *entry = thread->locks; entry != thread->lock_top; entry++)
        visit(&entry->object, context);
    for (Root *root = thread->roots; root; root = root->next) {
        root = locate(thread, root);
        if (!root->signature) {
            visit(locate(thread, root->first), context);
            continue;
        }
        Value *arguments = locate(thread, root->first);
        for (unsigned i = 0; i < root->signature->argument_count; i++)
            if (root->signature->argument_types[i] == TYPE_REFERENCE)
                visit(&arguments[i].ref, context);
    }
}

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
        ASSERT(queue->first != scheduler->current);
        scheduler_wake(queue->first);
    }
}

int thread_wait_descriptor(Thread *thread, int descriptor, int events, int64_t deadline)
{
    thread->descriptor = descriptor;
    thread->has_events = false;
    thread->events = (int16_t)events;
    queue_append(&scheduler->polling, thread);
    scheduler_suspend(thread, deadline);
    thread_block(thread);
    return thread->has_events ? thread->events : 0;
}

void thread_cancel_wait(Thread *thread)
{
    if (thread->queue == &scheduler->polling)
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

/* With every thread blocked for good this never returns, as on HotSpot: the wall-time limit ends the run. */
static Thread *take_ready_thread(void)
{
    if (tick_is_pending)
        handle_tick();
    while (!scheduler->ready.first) {
        if (tick_is_pending) {
            set_alarm(NO_DEADLINE);
            tick_is_pending = false;
            diagnose_grant_wishes(NULL);
        }
        poll_descriptors(timers_first(&scheduler->timers).deadline);
        expire_timers();
    }
    Thread *thread = scheduler->ready.first;
    queue_leave(thread);
    advance_alarm();
    return thread;
}

_Noreturn void scheduler_run(void (*step)(Thread *thread))
{
    for (Thread *thread = scheduler->current;;) {
        carrier_enter(&carrier_base, step, thread, thread->c_frames, thread->c_frames_size);
        if (is_restarting) {
            is_restarting = false;
            continue;
        }

        accounting_switch(thread);
        scheduler->current = NULL;
        AllocationBuffer buffer = thread->buffer;
        bool wants_poll = thread->poll_limit == UINTPTR_MAX;
        thread->buffer = (AllocationBuffer){0};
        if (scheduler->current_was_removed)
            memory_free(ARENA_STACKS, thread, sizeof(Thread));
        else if (thread->is_virtual && !thread->c_frames)
            stack_pack(thread);
        scheduler->current_was_removed = false;

        thread = take_ready_thread();
        stack_unpack(thread);
        thread->holds_no_young = false;
        thread->buffer = buffer;
        thread->poll_limit = wants_poll ? UINTPTR_MAX : thread->stack.limit;
        scheduler->current = thread;
    }
}
