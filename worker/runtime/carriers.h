/* worker/runtime/carriers.h: the cores as carriers of Java threads, and the one lock that they share.
 *
 * A carrier holds the VM lock whenever it runs C, and gives it up only to run compiled code, to idle, and where another
 * thread could be given a turn anyway. So the VM's C code is single-threaded, and the only thing that can go on beside
 * it is compiled code with its leaf functions. C code that cannot bear that calls carriers_stop.
 *
 * A worker begins with one carrier, which never gives the lock up. Nothing here collects or throws. */
#ifndef CORDON_WORKER_RUNTIME_CARRIERS_H
#define CORDON_WORKER_RUNTIME_CARRIERS_H

#include "worker/host/cores.h"
#include "worker/runtime/thread.h"

#include <string.h>

typedef enum {
    CARRIER_STOPPED,   /* It has no thread, or one whose stack can be read; or it holds the lock. */
    CARRIER_RUNNING,   /* In compiled code. */
    CARRIER_BEGGING,   /* It needs the lock for a moment, at a place where it cannot stop. */
    CARRIER_BORROWING, /* A holder that waits for it to stop has let it have that moment. */
} CarrierState;

/* No part of the VM's state, so it names nothing in an arena when an image is made or a reset is done, but the thread
 * that does it. */
typedef struct {
    _Alignas(CACHE_LINE) Thread *_Atomic thread;
    _Atomic CarrierState state;
    atomic_bool slice_is_over;
    uint8_t *c_stack_base;
    AllocationBuffer buffer; /* While it has no thread. */
} Carrier;

extern Carrier carriers[MOST_CORES];
extern bool carriers_several;

static inline Carrier *carrier_self(void)
{
    return &carriers[core_index()];
}

/* Once true, it stays so. It becomes true at a safepoint. */
static inline bool carriers_are_several(void)
{
    return UNLIKELY(carriers_several);
}

/* Waits until no other carrier runs compiled code. The stacks of their threads can then be read and their objects
 * moved, until this carrier gives the lock up. Meanwhile they may allocate metadata, and wake threads. */
void carriers_stop_others(void);

static inline void carriers_stop(void)
{
    if (carriers_are_several())
        carriers_stop_others();
}

/* After carriers_stop: the buffer of the carrier on core `index`, wherever it is now. */
static inline AllocationBuffer *carrier_buffer(unsigned index)
{
    Thread *thread = carriers[index].thread;
    return thread ? &thread->buffer : &carriers[index].buffer;
}

/* memory_free for metadata that compiled code can no longer find, but may still be reading. */
void carriers_free_later(void *block, size_t size);

/* Asks the thread on core `index`, if there is one, to call thread_poll soon. Async-signal-safe, and needs no lock. */
void carrier_request_poll(unsigned index);
/* Before a thread that has left its carrier is freed. */
void carriers_await_requests(void);

/* ---- The lock ---- */

void carrier_unlock(CarrierState state);
MUST_CHECK bool carrier_try_lock(void);
/* The carrier counts as stopped while it waits. */
void carrier_lock(void);
/* At a safepoint: lets any carrier that waits for the lock have it first. */
void carrier_offer_lock(void);

/* core_ring once the lock is next given up or offered. A carrier that woke sooner could only spin, perhaps on the very
 * processor that the holder needs. */
void carrier_ring_later(unsigned index);

/* Around long work in a concurrent native, which between them must behave like a leaf function. The second may collect.
 */
static inline void carrier_begin_leaf_work(void)
{
    if (carriers_are_several())
        carrier_unlock(CARRIER_RUNNING);
}

static inline void carrier_end_leaf_work(void)
{
    if (carriers_are_several())
        carrier_lock();
}

bool carrier_borrow_lock(void);
void carrier_return_lock(void);

static inline void carrier_end_loan(const bool *has_borrowed)
{
    if (*has_borrowed)
        carrier_return_lock();
}

/* For C code that a leaf function can reach: holds the lock to the end of the block, which must not collect, block or
 * call carriers_stop. Does nothing for any other caller. */
#define BORROW_VM_LOCK() \
    __attribute__((cleanup(carrier_end_loan), unused)) bool loan_ = carriers_are_several() && carrier_borrow_lock()

/* ---- The Java memory model, for C code ---- */

/* After a volatile store. The processor keeps every other order by itself. */
static inline void carriers_fence(void)
{
    if (carriers_are_several())
        atomic_thread_fence(memory_order_seq_cst);
}

void elements_move_whole(void *target, const void *source, size_t size);

/* memmove for aligned Java variables, none of which another carrier may see or change in part. */
static inline void elements_move(void *target, const void *source, size_t size)
{
    if (carriers_are_several())
        elements_move_whole(target, source, size);
    else
        memmove(target, source, size);
}

#endif
