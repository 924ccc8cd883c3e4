#include "worker/runtime/carriers.h"

enum {
    /* In rounds of spinning: the lock is seldom held for longer than this, unless its holder is interpreting. */
    NUDGE_ROUNDS = 128,
    /* The rest are in nanoseconds. */
    FIRST_PAUSE = 250,
    LONGEST_PAUSE = 4000,
    /* A sleeper is rung when the lock is free; it wakes by itself only to nudge the holder. */
    FIRST_SLEEP = 500000,
    LONGEST_SLEEP = 1000000000,
};

typedef struct Leftover {
    struct Leftover *next;
    void *block;
    size_t size;
} Leftover;

PROCESS_STATE Carrier carriers[MOST_CORES];
PROCESS_STATE bool carriers_several;

PROCESS_STATE static struct {
    _Alignas(CACHE_LINE) _Atomic unsigned holder; /* 1 + its core, or zero. */
    _Atomic uint64_t waiting;                     /* A bit for each core. */
    _Atomic uint64_t sleeping;                    /* Those of them that need a ring. */
    uint64_t rings_due;                           /* The same. */
    atomic_bool is_stopping;
    atomic_uint requests; /* Calls of carrier_request_poll that are under way. */
} lock = {.holder = 1};

static Leftover *leftovers;
static _Thread_local bool is_borrowing;

void carrier_request_poll(unsigned index)
{
    atomic_fetch_add(&lock.requests, 1);
    Thread *thread = carriers[index].thread;
    if (thread)
        thread->poll_limit = UINTPTR_MAX;
    atomic_fetch_sub(&lock.requests, 1);
}

void carriers_await_requests(void)
{
    if (cores_count() == 1)
        return;
    atomic_thread_fence(memory_order_seq_cst);
    for (unsigned rounds = 0; atomic_load(&lock.requests);)
        core_relax(&rounds);
}

/* ---- The lock ---- */

static void set_state(Carrier *carrier, CarrierState state)
{
    atomic_store_explicit(&carrier->state, state, memory_order_release);
}

/* For a change that a holder in carriers_stop waits for. */
static void announce_state(CarrierState state)
{
    atomic_store(&carrier_self()->state, state);
    unsigned holder = atomic_load(&lock.is_stopping) ? atomic_load(&lock.holder) : 0;
    if (holder)
        core_ring(holder - 1);
}

void carrier_ring_later(unsigned index)
{
    lock.rings_due |= UINT64_C(1) << index;
}

void carrier_unlock(CarrierState state)
{
    uint64_t rings = lock.rings_due;
    lock.rings_due = 0;
    set_state(carrier_self(), state);
    atomic_store(&lock.holder, 0);
    uint64_t sleeping = atomic_load(&lock.sleeping);
    uint64_t later = sleeping & -(UINT64_C(2) << core_index());
    uint64_t next = later ? later : sleeping;
    for (rings |= next & -next; rings; rings &= rings - 1)
        core_ring((unsigned)__builtin_ctzll(rings));
}

bool carrier_try_lock(void)
{
    if (atomic_load(&lock.holder) || !atomic_compare_exchange_strong(&lock.holder, &(unsigned){0}, core_index() + 1))
        return false;
    set_state(carrier_self(), CARRIER_STOPPED);
    return true;
}

static void nudge_holder(void)
{
    unsigned holder = atomic_load(&lock.holder);
    if (holder)
        carrier_request_poll(holder - 1);
}

/* A carrier that has just offered the lock is patient at first, or two interpreters would do nothing but swap it. */
static void await_lock(bool is_patient)
{
    static _Thread_local Spinner spinner;
    uint64_t self = UINT64_C(1) << core_index();
    int64_t sleep = FIRST_SLEEP;
    atomic_fetch_or(&lock.waiting, self);
    for (unsigned rounds = 0; !carrier_try_lock() && carrier_self()->state != CARRIER_BORROWING;) {
        bool spins = core_spin(&spinner, &rounds);
        if (!is_patient && rounds % NUDGE_ROUNDS == 0)
            nudge_holder();
        if (spins)
            continue;
        atomic_fetch_or(&lock.sleeping, self);
        if (atomic_load(&lock.holder) && !core_sleep(sleep))
            sleep = MIN(2 * sleep, LONGEST_SLEEP);
        is_patient = false;
    }
    if (atomic_load(&lock.sleeping) & self)
        atomic_fetch_and(&lock.sleeping, ~self);
    atomic_fetch_and(&lock.waiting, ~self);
}

/* Each look takes the lock's cache line from its holder. While this carrier keeps away, the holder can take and free
 * the lock many times at the speed of one core. */
static bool try_lock_briefly(void)
{
    for (int64_t pause = FIRST_PAUSE; pause <= LONGEST_PAUSE; pause *= 2) {
        core_pause(pause);
        if (carrier_try_lock())
            return true;
    }
    return false;
}

void carrier_lock(void)
{
    if (carrier_try_lock())
        return;
    announce_state(CARRIER_STOPPED);
    if (!try_lock_briefly())
        await_lock(false);
}

void carrier_offer_lock(void)
{
    if (!atomic_load(&lock.waiting) && !lock.rings_due)
        return;
    carrier_unlock(CARRIER_STOPPED);
    static _Thread_local Spinner spinner;
    for (unsigned rounds = 0; atomic_load(&lock.waiting) && !atomic_load(&lock.holder);) {
        if (!core_spin(&spinner, &rounds)) {
            /* Whoever takes the lock rings this core on giving it up. */
            uint64_t self = UINT64_C(1) << core_index();
            atomic_fetch_or(&lock.sleeping, self);
            if (atomic_fetch_or(&lock.waiting, self) || atomic_load(&lock.holder))
                core_sleep(FIRST_SLEEP);
            break;
        }
    }
    await_lock(true);
}

bool carrier_borrow_lock(void)
{
    if (carrier_self()->state != CARRIER_RUNNING)
        return false;
    if (!carrier_try_lock()) {
        announce_state(CARRIER_BEGGING);
        await_lock(false);
    }
    return is_borrowing = true;
}

void carrier_return_lock(void)
{
    is_borrowing = false;
    if (carrier_self()->state == CARRIER_BORROWING)
        announce_state(CARRIER_RUNNING);
    else
        carrier_unlock(CARRIER_RUNNING);
}

/* ---- Stopping ---- */

static void await_stop(unsigned index)
{
    Carrier *carrier = &carriers[index];
    static _Thread_local Spinner spinner;
    for (unsigned rounds = 0; carrier->state != CARRIER_STOPPED;) {
        if (carrier->state == CARRIER_BEGGING) {
            set_state(carrier, CARRIER_BORROWING);
            core_ring(index);
        } else if (!core_spin(&spinner, &rounds)) {
            atomic_store(&lock.is_stopping, true);
            if (carrier->state == CARRIER_RUNNING || carrier->state == CARRIER_BORROWING)
                core_sleep(LONGEST_SLEEP);
            atomic_store(&lock.is_stopping, false);
        }
    }
}

void carriers_stop_others(void)
{
    CHECK(!is_borrowing);
    for (unsigned index = 0; index < cores_count(); index++) {
        if (carriers[index].state != CARRIER_STOPPED)
            carrier_request_poll(index);
    }
    for (unsigned index = 0; index < cores_count(); index++)
        await_stop(index);
    while (leftovers) {
        Leftover *leftover = leftovers;
        leftovers = leftover->next;
        memory_free(ARENA_METADATA, leftover->block, leftover->size);
        memory_free(ARENA_METADATA, leftover, sizeof *leftover);
    }
}

void carriers_free_later(void *block, size_t size)
{
    bool may_be_read = is_borrowing;
    for (unsigned index = 0; carriers_are_several() && index < cores_count(); index++)
        may_be_read |= carriers[index].state != CARRIER_STOPPED;
    if (!may_be_read) {
        memory_free(ARENA_METADATA, block, size);
        return;
    }
    Leftover *leftover = memory_allocate(ARENA_METADATA, sizeof *leftover);
    *leftover = (Leftover){leftovers, block, size};
    leftovers = leftover;
}

/* ---- Copying. The C library may use an instruction that moves single bytes. ---- */

typedef uint8_t Piece __attribute__((vector_size(16), aligned(1)));

/* The volatile accesses keep the compiler from making a loop of these a call of memmove. */
#define MOVE(Type, offset)                                                                       \
    do {                                                                                         \
        typedef Type Unaligned __attribute__((aligned(1)));                                      \
        *(volatile Unaligned *)(to + (offset)) = *(const volatile Unaligned *)(from + (offset)); \
    } while (false)

static ALWAYS_INLINE void move_piece(uint8_t *to, const uint8_t *from, size_t offset, size_t width)
{
    switch (width) {
    case 1: MOVE(uint8_t, offset); break;
    case 2: MOVE(uint16_t, offset); break;
    case 4: MOVE(uint32_t, offset); break;
    case 8: MOVE(uint64_t, offset); break;
    default: MOVE(Piece, offset); break;
    }
}

/* A piece holds whole elements, and the processor divides an access only between cache lines. */
void elements_move_whole(void *target, const void *source, size_t size)
{
    bool goes_up = (uintptr_t)target - (uintptr_t)source >= size;
    size_t done = 0;
#pragma GCC unroll 5
    for (size_t width = sizeof(Piece); width > 0; width /= 2) {
        for (; goes_up && size - done >= width; done += width)
            move_piece(target, source, done, width);
        for (; !goes_up && size - done >= width; done += width)
            move_piece(target, source, size - done - width, width);
    }
}
