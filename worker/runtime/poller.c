/* The arrays are indexed by descriptor, because poll refuses more entries than a process may have descriptors. */
#include "worker/runtime/poller.h"

#include "worker/runtime/carriers.h"
#include "worker/runtime/scheduler.h"

#include <poll.h>

/* An idle core keeps its array on its C stack, out of a reset's way. With more descriptors it looks every slice. */
enum { MOST_IDLE_ENTRIES = 4096 };

static size_t entry_count(const ThreadQueue *waiters)
{
    size_t count = 0;
    for (const Thread *thread = waiters->first; thread; thread = thread->queue_next)
        count = MAX(count, (size_t)(thread->descriptor + 1));
    return count;
}

static void fill_entries(const ThreadQueue *waiters, struct pollfd *entries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        entries[i] = (struct pollfd){.fd = -1};
    for (const Thread *thread = waiters->first; thread; thread = thread->queue_next) {
        if ((size_t)thread->descriptor >= count)
            continue;
        struct pollfd *entry = &entries[thread->descriptor];
        *entry = (struct pollfd){.fd = thread->descriptor, .events = (short)(entry->events | thread->events)};
    }
}

static int64_t nanos_until(int64_t deadline)
{
    if (deadline == NO_DEADLINE)
        return NO_TIMEOUT;
    return deadline ? MAX(deadline - clock_now(), 0) : 0;
}

void poller_wake_ready(const ThreadQueue *waiters, int64_t deadline)
{
    size_t count = entry_count(waiters);
    size_t size = (count + 1) * sizeof(struct pollfd);
    struct pollfd *entries = memory_allocate(ARENA_SCRATCH, size);
    fill_entries(waiters, entries, count);
    bool has_events = descriptors_poll(entries, count, nanos_until(deadline));
    for (Thread *thread = waiters->first, *next; has_events && thread; thread = next) {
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

void poller_idle(const ThreadQueue *waiters, int64_t deadline)
{
    struct pollfd entries[MOST_IDLE_ENTRIES + 1];
    size_t count = entry_count(waiters);
    if (count > MOST_IDLE_ENTRIES) {
        count = MOST_IDLE_ENTRIES;
        deadline = MIN(deadline, clock_now() + SLICE_NANOS);
    }
    fill_entries(waiters, entries, count);
    int64_t timeout = nanos_until(deadline);
    core_vacate();
    carrier_unlock(CARRIER_STOPPED);
    core_idle(entries, count, timeout);
    carrier_lock();
}
