/* worker/runtime/thread.h: a Java thread, which is a fiber whose whole state is data in the arenas.
 *
 * Threads switch only where Java code may run or a function says that it blocks. A thread that is suspended between
 * bytecodes or in a native that asked for a retry has no C frames. One that blocks with C frames (it is loading,
 * linking or initializing a class, or inside a native) has them copied off its carrier's C stack until it resumes
 * there, so no other thread may be given an address on that stack. For several carriers, see carriers.h. */
#ifndef CORDON_WORKER_RUNTIME_THREAD_H
#define CORDON_WORKER_RUNTIME_THREAD_H

#include "worker/gc/heap.h"
#include "worker/runtime/clock.h"

/* Each monitorenter pushes one entry. Only the outermost entry for an object has `recursive` zero. */
typedef struct {
    Ref object;
    uint32_t recursive;
} LockEntry;

/* Makes C variables visible to the collector. */
typedef struct Root {
    struct Root *next;
    Thread *thread;
    void *first; /* One Ref; or, with `signature`, that method's arguments as Values. */
    const Method *signature;
} Root;

/* The operation that a suspended thread will repeat, by which the repetition knows itself. */
typedef enum __attribute__((packed)) {
    WAIT_NONE,
    WAIT_YIELD,
    WAIT_SLEEP,
    WAIT_PARK,
    WAIT_NOTIFICATION,
    WAIT_RELOCK,          /* Object.wait timed out or was interrupted, and needs its lock back. */
    WAIT_RELOCK_NOTIFIED, /* The same after a notification. */
} ThreadWait;

/* What the thread's first activation is. Each step of a thread's life starts on an empty stack. */
typedef enum __attribute__((packed)) {
    PHASE_LAUNCH,   /* None: the main thread is booting in C. */
    PHASE_RUN,      /* Thread.run, or the main method. */
    PHASE_UNCAUGHT, /* Thread.dispatchUncaughtException. */
    PHASE_EXIT,     /* Thread.exit. */
    PHASE_END,      /* None: it needs its own lock, to wake the threads that join it. */
    PHASE_SHUTDOWN, /* Shutdown.shutdown, after the last thread that is not a daemon. */
} ThreadPhase;

/* Nanoseconds and bytes; see accounting.h. */
typedef struct {
    int64_t cpu_time;
    int64_t user_time;
    int64_t allocated;
} Usage;

struct Thread {
    /* Compiled code uses the fields up to `stack`. */
    /* Calls and backward branches compare the stack pointer with this. It is stack.limit, or UINTPTR_MAX when
     * thread_poll is wanted; a signal handler may set that at any time. */
    volatile uintptr_t poll_limit;
    AllocationBuffer buffer;
    LockEntry *lock_top; /* The next free entry. */
    LockEntry *lock_end;
    Ref object;                /* The java.lang.Thread that currentThread returns. */
    Ref exception;             /* Pending, or null. */
    uintptr_t c_stack;         /* The C stack pointer while compiled code runs. */
    struct Transfer *transfer; /* The carrier's, while compiled code runs. */

    /* Owned by worker/runtime/stack.c. */
    struct {
        uint8_t *low;
        uint8_t *high;
        uintptr_t limit;
        size_t max_size;
        uint32_t top; /* The newest frame, as its depth below `high`; zero for none. */
        bool top_is_compiled;
        uint8_t resting_place; /* See scheduler_pack_later. */
        uint32_t code_epoch;
        uint32_t unpacked_size; /* Zero unless stack_pack has shrunk it. */
    } stack;

    LockEntry *locks;
    Root *roots;
    /* Owned by the linker: the classes whose supertypes are being loaded, and how deeply it has recursed. */
    struct PendingClass *pending_classes;
    uint32_t link_depth;
    uint32_t nesting; /* Calls of java_call in progress. */
    /* Set by thread_poll, monitor_enter or a native after they have put the thread on some queue. The interpreter
     * clears it, gives up the carrier, and repeats the operation once the thread is woken. */
    bool must_suspend;

    /* Owned by the scheduler. */
    ThreadWait wait;
    ThreadPhase phase;
    uint8_t core; /* Of the carrier that it is on, or was on last. */
    bool is_running : 1;
    bool is_restarting : 1;
    bool has_ended : 1;
    bool daemon : 1;
    bool is_virtual : 1;
    bool counted : 1;        /* Against the limit on the guest's platform threads. */
    bool permit : 1;         /* Of Unsafe.park. */
    bool was_woken : 1;      /* To take a lock, which it has not got yet. */
    bool is_starving : 1;    /* It lost that race, so the next unlock hands the lock over. */
    bool was_granted : 1;    /* That has happened. */
    bool has_events : 1;     /* Its wait for a descriptor ended with some. */
    bool may_be_scoped : 1;  /* It was inside a @Scoped method when a memory session was closed. */
    bool holds_no_young : 1; /* Set by the collector, and cleared when the thread runs. */
    bool is_refusing : 1;    /* The gate is making an exception, whose constructor needs natives itself. */
    volatile bool has_memory_fault;
    uint8_t queue_core;  /* Whose run queue it is on, or was on last. */
    int16_t events;      /* Wanted from `descriptor`; after the wait, those that came. */
    uint16_t ready_tick; /* When it became ready. */
    Ref awaited;         /* The object that it is queued on, or was woken to lock. */
    Ref scoped_value_cache;
    uint32_t timer_index; /* In the timer heap, or zero. */
    uint32_t c_frames_size;
    int32_t descriptor;
    uint8_t *c_frames; /* While it is blocked with C frames, their copy. */
    struct ThreadQueue *queue;
    Thread *queue_next;
    Thread *queue_previous;
    Thread *next;
    Thread *previous;
    Usage usage;
    uint32_t blocked_count;
    uint32_t waited_count;
};

static inline void root_pop(const Root *root)
{
    root->thread->roots = root->next;
}

/* gcc loses track of the cleanup that unlinks a Root, and takes it for an address that escapes. */
#if __GNUC__ >= 12 && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif

#define ROOT_LINK(name, owner, address, method)                                                    \
    Root name __attribute__((cleanup(root_pop))) = {(owner)->roots, (owner), (address), (method)}; \
    (owner)->roots = &name

#define ROOT_NAME_(counter) root_##counter
#define ROOT_NAME(counter) ROOT_NAME_(counter)
#define ROOT_NAMED(name, ...) ROOT_LINK(name, __VA_ARGS__)

/* Keeps the Ref `variable` alive and up to date until the end of its block. Every Ref that is used after a call that
 * can collect needs this. C does not order arguments: never pass such a variable beside a call that can collect. */
#define ROOT(thread, variable) ROOT_NAMED(ROOT_NAME(__COUNTER__), thread, &(variable), NULL)
/* The same for an array of Values that holds the arguments of `method`. */
#define ROOT_ARGUMENTS(thread, arguments, method) ROOT_NAMED(ROOT_NAME(__COUNTER__), thread, arguments, method)

/* The thread on this carrier. For signal handlers and code that was given none. */
Thread *thread_current(void);
/* All threads that have been started and not ended. */
Thread *thread_first(void);
Thread *thread_next(const Thread *thread);

/* Visits what the thread holds outside its Java stack: its fields, locks and roots. */
void thread_visit_references(Thread *thread, RefVisitor visit, void *context);

/* Asks the running thread to call thread_poll soon. Async-signal-safe. */
void thread_request_poll(void);
/* A safepoint: restores poll_limit, collects if that was asked for, and sets must_suspend if another thread's turn has
 * come. Does not throw. */
void thread_poll(Thread *thread);

/* Runs other threads, keeping this one's C frames, until it is woken. The caller has put it on some queue. */
void thread_block(Thread *thread);

/* Threads that wait in C for some event. All zeros is an empty queue. It must live in an arena. */
typedef struct ThreadQueue {
    Thread *first;
    Thread *last;
} ThreadQueue;

/* Blocks until thread_wake_all. Callers test their condition again. */
void thread_wait_in(Thread *thread, ThreadQueue *queue);
void thread_wake_all(ThreadQueue *queue);
/* For a native: waits in `queue` without C frames. The native returns at once and is called again after the wake-up. */
void thread_retry_in(Thread *thread, ThreadQueue *queue);

/* Blocks until the kernel's `descriptor` has one of poll's `events`, `deadline` passes, or thread_cancel_wait. Returns
 * poll's revents, or zero in the other two cases. A negative descriptor never has events. */
int thread_wait_descriptor(Thread *thread, int descriptor, int events, int64_t deadline);
/* `target` may have ended and been freed. */
void thread_cancel_wait(const Thread *target);
/* Cancels every wait for `descriptor`, before it is closed. */
void thread_cancel_waits_for(int descriptor);

#endif
