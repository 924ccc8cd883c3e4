#include "worker/runtime/run_queues.h"

#include "worker/runtime/carriers.h"
#include "worker/runtime/scheduler.h"

/* Each mask has a bit for each core. */
typedef struct {
    ThreadQueue of_core_zero;
    uint64_t occupied; /* Its queue is not empty. */
    uint64_t crowded;  /* It holds more than one thread. */
    uint16_t tick;
} RunQueues;

MODULE_STATE(RunQueues, queues, STATE_RUN_QUEUES);

/* An image has no threads in these. */
static ThreadQueue of_other_cores[MOST_CORES];
/* Threads that a thief found first in a queue, but whose C frames belong on that carrier. Their turn has come. */
static ThreadQueue pinned[MOST_CORES];
static uint64_t has_pinned;

PROCESS_STATE static struct {
    uint64_t idle;       /* And not called since. */
    uint64_t napping;    /* At most one of those. */
    uint64_t watched;    /* The first thread of its queue has been there since run_queues_watch. */
    uint64_t unbalanced; /* It has not compared its queue with the others since the last tick. */
    bool has_added;      /* Since a carrier last became idle. */
} thieves;

static uint64_t bit_of(unsigned core)
{
    return UINT64_C(1) << core;
}

static uint64_t own_bit(void)
{
    return bit_of(core_index());
}

static ThreadQueue *queue_of(unsigned core)
{
    return core == 0 ? &queues->of_core_zero : &of_other_cores[core];
}

static void append(unsigned core, Thread *thread)
{
    queues->crowded |= queues->occupied & bit_of(core);
    queues->occupied |= bit_of(core);
    thread->queue_core = (uint8_t)core;
    queue_append(queue_of(core), thread);
}

static Thread *remove_first(unsigned core)
{
    ThreadQueue *queue = queue_of(core);
    Thread *thread = queue->first;
    queue_leave(thread);
    if (queue->first == queue->last)
        queues->crowded &= ~bit_of(core);
    if (!queue->first)
        queues->occupied &= ~bit_of(core);
    thieves.watched &= ~bit_of(core);
    return thread;
}

void run_queues_add(Thread *thread)
{
    unsigned core = thread->c_frames ? thread->core : core_index();
    thread->ready_tick = queues->tick;
    append(core, thread);
    thieves.has_added = true;
    if (core != core_index())
        run_queues_call(core);
}

bool run_queues_hold(const Thread *thread)
{
    return thread->queue == queue_of(thread->queue_core) || thread->queue == &pinned[thread->queue_core];
}

bool run_queues_are_empty(void)
{
    return !(queues->occupied | has_pinned);
}

bool run_queues_have_work(void)
{
    return __atomic_load_n(&queues->occupied, __ATOMIC_RELAXED) ||
           (__atomic_load_n(&has_pinned, __ATOMIC_RELAXED) & own_bit());
}

/* ---- Stealing ---- */

/* The first thread of another carrier's queue that can leave it, or NULL. */
static Thread *first_movable(unsigned victim)
{
    while (queue_of(victim)->first && queue_of(victim)->first->c_frames) {
        queue_append(&pinned[victim], remove_first(victim));
        has_pinned |= bit_of(victim);
        run_queues_call(victim);
    }
    return queue_of(victim)->first;
}

static int age_of(const Thread *thread)
{
    return (uint16_t)(queues->tick - thread->ready_tick);
}

/* Takes the oldest thread that is first in a queue of `victims`, if it has waited for at least `least_age` ticks. */
static Thread *steal(uint64_t victims, int least_age)
{
    const Thread *oldest = NULL;
    for (victims &= queues->occupied & ~own_bit(); victims; victims &= victims - 1) {
        const Thread *thread = first_movable((unsigned)__builtin_ctzll(victims));
        if (thread && age_of(thread) >= least_age) {
            oldest = thread;
            least_age = age_of(thread) + 1;
        }
    }
    return oldest ? remove_first(oldest->queue_core) : NULL;
}

bool run_queues_add_behind_other(Thread *thread)
{
    if (!((queues->occupied | has_pinned) & own_bit())) {
        Thread *stolen = steal(UINT64_MAX, 0);
        if (!stolen)
            return false;
        append(core_index(), stolen);
    }
    run_queues_add(thread);
    return true;
}

static Thread *take_among_several(void)
{
    unsigned core = core_index();
    Thread *thread = pinned[core].first;
    if (thread) {
        queue_leave(thread);
        if (!pinned[core].first)
            has_pinned &= ~own_bit();
        return thread;
    }
    const Thread *own = queue_of(core)->first;
    if (!own)
        return steal(queues->crowded | thieves.watched, 0);
    /* Ticks cut across waits, so two that are as long may differ by one. */
    if (thieves.unbalanced & own_bit() && (thread = steal(UINT64_MAX, age_of(own) + 2)))
        return thread;
    thieves.unbalanced &= ~own_bit();
    return remove_first(core);
}

Thread *run_queues_take(void)
{
    if (carriers_are_several())
        return take_among_several();
    return queues->occupied ? remove_first(0) : NULL;
}

void run_queues_tick(void)
{
    queues->tick++;
    thieves.unbalanced = UINT64_MAX;
}

void run_queues_gather(void)
{
    for (unsigned core = 1; core < cores_count(); core++) {
        while (first_movable(core))
            append(0, remove_first(core));
    }
}

/* ---- Idle carriers ---- */

bool run_queues_watch(void)
{
    thieves.watched = queues->occupied;
    return queues->occupied != 0;
}

static void forget_idle(uint64_t cores)
{
    thieves.idle &= ~cores;
    thieves.napping &= ~cores;
}

void run_queues_call(unsigned core)
{
    if (thieves.idle & bit_of(core))
        carrier_ring_later(core);
    forget_idle(bit_of(core));
}

/* Core zero comes last, since it watches the descriptors. Carriers that have tasks are called too, for afterwards. */
void run_queues_offer(void)
{
    while (UNLIKELY(thieves.idle) && (thieves.napping ? queues->crowded : queues->occupied)) {
        unsigned core = 63 - (unsigned)__builtin_clzll(thieves.idle);
        run_queues_call(core);
        if (!core_has_task(core))
            return;
    }
}

bool run_queues_begin_idle(bool was_idle)
{
    bool naps = !thieves.napping && (queues->occupied || (was_idle && thieves.has_added));
    thieves.has_added = false;
    thieves.idle |= own_bit();
    thieves.napping |= naps ? own_bit() : 0;
    return naps;
}

void run_queues_end_idle(void)
{
    forget_idle(own_bit());
}

void run_queues_enlist_idle(void)
{
    thieves.idle = (UINT64_MAX >> (MOST_CORES - cores_count())) - 1;
}
