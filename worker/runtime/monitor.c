/* A woken thread competes for the lock like any other, so a thread that locks in a loop keeps its time slice. One that
 * loses that race is handed the lock by the next unlock, so none starves.
 * A thread in Object.wait keeps its entries on its lock stack; only the mark word says that the lock is free.
 * Compiled code on other carriers takes and frees locks at any time, but not while MARK_INFLATED is set. */
#include "worker/runtime/monitor.h"

#include "worker/runtime/carriers.h"
#include "worker/runtime/scheduler.h"
#include "worker/runtime/waits.h"

enum { INITIAL_LOCKS = 4, INITIAL_BUCKETS = 64, SPIN_ROUNDS = 200 };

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

/* The generators of the cores but the first. */
static struct {
    _Alignas(CACHE_LINE) uint64_t state;
} other_hashes[MOST_CORES];

static uint32_t mark_of(Ref object)
{
    return __atomic_load_n(&object_header(object)->mark, __ATOMIC_ACQUIRE);
}

static bool try_change_mark(Ref object, uint32_t old, uint32_t new)
{
    if (carriers_are_several())
        return __sync_bool_compare_and_swap(&object_header(object)->mark, old, new);
    object_header(object)->mark = new;
    return true;
}

/* Returns the old mark. */
static uint32_t change_mark(Ref object, uint32_t cleared, uint32_t set)
{
    uint32_t mark = mark_of(object);
    while (!try_change_mark(object, mark, (mark & ~cleared) | set))
        mark = mark_of(object);
    return mark;
}

static uint32_t assigned_hash(Ref object)
{
    return mark_of(object) >> MARK_HASH_SHIFT;
}

/* The high bits of a 64-bit linear congruential generator with Knuth's MMIX multiplier, and an increment for each core.
 */
static uint32_t random_hash_bits(void)
{
    unsigned core = core_index();
    uint64_t *state = core ? &other_hashes[core].state : &monitors->hash_state;
    *state = *state * 6364136223846793005U + 1442695040888963407U * (2 * core + 1);
    return (uint32_t)(*state >> 32) >> MARK_HASH_SHIFT << MARK_HASH_SHIFT;
}

int32_t object_identity_hash(Ref object)
{
    uint32_t mark = mark_of(object);
    for (; UNLIKELY(mark >> MARK_HASH_SHIFT == 0); mark = mark_of(object))
        try_change_mark(object, mark, mark | random_hash_bits());
    return (int32_t)(mark >> MARK_HASH_SHIFT);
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
    change_mark(thread->awaited, 0, MARK_INFLATED);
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

/* In one step, so that the owner of a lock that stays taken is sure to call the runtime. */
static bool lock_or_inflate(Ref object)
{
    uint32_t mark = mark_of(object);
    while (!try_change_mark(object, mark, mark | (mark & MARK_LOCKED ? MARK_INFLATED : MARK_LOCKED)))
        mark = mark_of(object);
    return !(mark & MARK_LOCKED);
}

/* Takes a lock that `thread` does not hold, or queues it. */
static bool acquire(Thread *thread, Ref object)
{
    if (UNLIKELY(thread->was_woken) && thread->awaited != object)
        monitor_pass_on_turn(thread);
    if (thread->was_granted || lock_or_inflate(object)) {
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
        change_mark(object, 0, MARK_LOCKED);
    }
    if (!monitor->entering.first) {
        change_mark(object, MARK_INFLATED, 0);
        find_monitor(object);
    }
}

static void release(Ref object)
{
    if (UNLIKELY(change_mark(object, MARK_LOCKED, 0) & MARK_INFLATED))
        wake_successor(object);
}

void monitor_pass_on_turn(Thread *thread)
{
    if (!thread->was_woken)
        return;
    if (thread->was_granted || (mark_of(thread->awaited) & (MARK_LOCKED | MARK_INFLATED)) == MARK_INFLATED)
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
    return (mark_of(object) & MARK_LOCKED) && find_entry(thread, object, 0);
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

bool monitor_enter_spinning(Thread *thread, Ref object)
{
    for (int round = 0; round < SPIN_ROUNDS && thread->lock_top != thread->lock_end; round++) {
        uint32_t mark = mark_of(object);
        if (mark & MARK_INFLATED)
            break;
        if (!(mark & MARK_LOCKED) && try_change_mark(object, mark, mark | MARK_LOCKED)) {
            *thread->lock_top++ = (LockEntry){.object = object};
            return true;
        }
        __builtin_ia32_pause();
    }
    return false;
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
