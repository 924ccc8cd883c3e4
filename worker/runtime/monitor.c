/* A woken thread competes for the lock like any other, so a thread that locks in a loop keeps its time slice. One that
 * loses that race is handed the lock by the next unlock, so none starves.
 * A thread in Object.wait keeps its entries on its lock stack; only the mark word says that the lock is free. */
#include "worker/runtime/monitor.h"

#include "worker/runtime/scheduler.h"
#include "worker/runtime/waits.h"

enum { INITIAL_LOCKS = 4, INITIAL_BUCKETS = 64 };

/* Exists while threads are queued on an object. Their `awaited` names it, so the collector need not know of this. */
typedef struct Monitor {
    struct Monitor *next;
    ThreadQueue entering;
    ThreadQueue waiting;
    uint32_t hash;
} Monitor;

typedef struct {
    Monitor **buckets; /* By identity hash. */
    uint32_t bucket_count;
    uint32_t count;
    uint64_t hash_state;
} Monitors;

MODULE_STATE(Monitors, monitors, STATE_MONITORS);

static uint32_t assigned_hash(Ref object)
{
    return object_header(object)->mark >> MARK_HASH_SHIFT;
}

int32_t object_identity_hash(Ref object)
{
    while (UNLIKELY(assigned_hash(object) == 0)) {
        /* The high bits of a 64-bit linear congruential generator, with Knuth's MMIX constants. */
        monitors->hash_state = monitors->hash_state * 6364136223846793005U + 1442695040888963407U;
        object_header(object)->mark |= (uint32_t)(monitors->hash_state >> 32) >> MARK_HASH_SHIFT << MARK_HASH_SHIFT;
    }
    return (int32_t)assigned_hash(object);
}

/* The object's monitor or NULL. Frees the deserted monitors that it passes, so call it after leaving a queue. */
static Monitor *find_monitor(Ref object)
{
    if (monitors->count == 0 || assigned_hash(object) == 0)
        return NULL;
    Monitor **link = &monitors->buckets[assigned_hash(object) & (monitors->bucket_count - 1)];
    for (Monitor *monitor = *link; monitor; monitor = *link) {
        const Thread *queued = monitor->entering.first ? monitor->entering.first : monitor->waiting.first;
        if (!queued) {
            *link = monitor->next;
            monitors->count--;
            memory_free(ARENA_STACKS, monitor, sizeof(Monitor));
        } else if (queued->awaited == object) {
            return monitor;
        } else {
            link = &monitor->next;
        }
    }
    return NULL;
}

static void link_monitor(Monitor *monitor)
{
    Monitor **bucket = &monitors->buckets[monitor->hash & (monitors->bucket_count - 1)];
    monitor->next = *bucket;
    *bucket = monitor;
}

static void grow_buckets(void)
{
    Monitor **old = monitors->buckets;
    uint32_t old_count = monitors->bucket_count;
    monitors->bucket_count = MAX(old_count * 2, INITIAL_BUCKETS);
    monitors->buckets = memory_allocate(ARENA_STACKS, monitors->bucket_count * sizeof(Monitor *));
    for (uint32_t i = 0; i < old_count; i++) {
        for (Monitor *monitor = old[i], *next; monitor; monitor = next) {
            next = monitor->next;
            link_monitor(monitor);
        }
    }
    memory_free(ARENA_STACKS, old, old_count * sizeof(Monitor *));
}

/* The caller queues `thread` in the result at once. */
static Monitor *monitor_for(Thread *thread, Ref object)
{
    thread->awaited = object;
    Monitor *monitor = find_monitor(object);
    if (monitor)
        return monitor;
    if (monitors->count >= 2 * monitors->bucket_count)
        grow_buckets();
    monitor = memory_allocate(ARENA_STACKS, sizeof(Monitor));
    monitor->hash = (uint32_t)object_identity_hash(object);
    link_monitor(monitor);
    monitors->count++;
    return monitor;
}

static void queue_for_entry(Monitor *monitor, Thread *thread)
{
    object_header(thread->awaited)->mark |= MARK_INFLATED;
    thread_set_status(thread, THREAD_BLOCKED);
    if (thread->is_starving)
        queue_prepend(&monitor->entering, thread);
    else
        queue_append(&monitor->entering, thread);
}

static void end_turn(Thread *thread)
{
    thread->was_woken = thread->is_starving = thread->was_granted = false;
    thread->awaited = 0;
}

/* Takes a lock that `thread` does not hold, or queues it. */
static bool acquire(Thread *thread, Ref object)
{
    if (UNLIKELY(thread->was_woken) && thread->awaited != object)
        monitor_pass_on_turn(thread);
    ObjectHeader *header = object_header(object);
    if (!(header->mark & MARK_LOCKED) || thread->was_granted) {
        header->mark |= MARK_LOCKED;
        end_turn(thread);
        return true;
    }
    thread->is_starving = thread->was_woken;
    thread->was_woken = false;
    queue_for_entry(monitor_for(thread, object), thread);
    scheduler_suspend(thread, NO_DEADLINE);
    return false;
}

static NO_INLINE void wake_successor(Ref object)
{
    Monitor *monitor = find_monitor(object);
    Thread *successor = monitor->entering.first;
    scheduler_wake(successor);
    successor->was_woken = true;
    if (successor->is_starving) {
        successor->was_granted = true;
        object_header(object)->mark |= MARK_LOCKED;
    }
    if (!monitor->entering.first) {
        object_header(object)->mark &= ~(uint32_t)MARK_INFLATED;
        find_monitor(object);
    }
}

static void release(Ref object)
{
    ObjectHeader *header = object_header(object);
    header->mark &= ~(uint32_t)MARK_LOCKED;
    if (UNLIKELY(header->mark & MARK_INFLATED))
        wake_successor(object);
}

void monitor_pass_on_turn(Thread *thread)
{
    if (!thread->was_woken)
        return;
    if (thread->was_granted || !(object_header(thread->awaited)->mark & MARK_LOCKED))
        release(thread->awaited);
    end_turn(thread);
}

static NO_INLINE void grow_lock_stack(Thread *thread)
{
    size_t depth = monitor_depth(thread);
    size_t capacity = MAX(depth * 2, INITIAL_LOCKS);
    thread->locks = memory_resize(ARENA_STACKS, thread->locks, depth * sizeof(LockEntry), capacity * sizeof(LockEntry));
    thread->lock_top = thread->locks + depth;
    thread->lock_end = thread->locks + capacity;
}

/* The newest entry for `object` from index `floor` up, or NULL. */
static LockEntry *find_entry(const Thread *thread, Ref object, uint32_t floor)
{
    for (uint32_t index = monitor_depth(thread); index > floor; index--)
        if (thread->locks[index - 1].object == object)
            return &thread->locks[index - 1];
    return NULL;
}

bool monitor_is_held(const Thread *thread, Ref object)
{
    return (object_header(object)->mark & MARK_LOCKED) && find_entry(thread, object, 0);
}

bool monitor_enter(Thread *thread, Ref object)
{
    bool recursive = monitor_is_held(thread, object);
    if (!recursive && !acquire(thread, object))
        return false;
    if (UNLIKELY(thread->lock_top == thread->lock_end))
        grow_lock_stack(thread);
    *thread->lock_top++ = (LockEntry){.object = object, .recursive = recursive};
    return true;
}

void monitor_enter_blocking(Thread *thread, Ref object)
{
    ROOT(thread, object);
    while (!monitor_enter(thread, object))
        thread_block(thread);
}

bool monitor_exit(Thread *thread, Ref object, uint32_t floor)
{
    LockEntry *entry = find_entry(thread, object, floor);
    if (!entry)
        return false;
    if (!entry->recursive)
        release(object);
    for (thread->lock_top--; entry != thread->lock_top; entry++)
        entry[0] = entry[1];
    return true;
}

void monitor_release_all(Thread *thread)
{
    for (const LockEntry *entry = thread->locks; entry != thread->lock_top; entry++)
        if (!entry->recursive)
            release(entry->object);
    memory_free(ARENA_STACKS, thread->locks, (size_t)(thread->lock_end - thread->locks) * sizeof(LockEntry));
    thread->locks = thread->lock_top = thread->lock_end = NULL;
}

void monitor_wait(Thread *thread, Ref object, int64_t deadline)
{
    if (thread->wait == WAIT_NONE) {
        if (thread_throw_if_interrupted(thread, NULL))
            return;
        monitor_pass_on_turn(thread);
        queue_append(&monitor_for(thread, object)->waiting, thread);
        thread->wait = WAIT_NOTIFICATION;
        thread_set_status(thread, deadline == NO_DEADLINE ? THREAD_WAITING : THREAD_WAITING_TIMED);
        scheduler_suspend(thread, deadline);
        release(object);
        return;
    }
    if (thread->wait == WAIT_NOTIFICATION) {
        thread->wait = WAIT_RELOCK;
        thread->awaited = 0;
        find_monitor(object);
    }
    if (!acquire(thread, object))
        return;
    /* A thread that was both notified and interrupted returns normally, or the notification would be lost. */
    bool was_notified = thread->wait == WAIT_RELOCK_NOTIFIED;
    thread->wait = WAIT_NONE;
    if (!was_notified)
        thread_throw_if_interrupted(thread, NULL);
}

void monitor_notify(Ref object, bool all)
{
    Monitor *monitor = find_monitor(object);
    for (bool more = monitor != NULL; more && monitor->waiting.first; more = all) {
        Thread *waiter = monitor->waiting.first;
        scheduler_withdraw(waiter);
        waiter->wait = WAIT_RELOCK_NOTIFIED;
        queue_for_entry(monitor, waiter);
    }
}
