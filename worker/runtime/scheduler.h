/* worker/runtime/scheduler.h: which thread has which carrier. For the rest of worker/runtime; see docs/threads.md.
 * A live thread is running, on a run queue, or suspended; a suspended one may be in one queue and have one timer.
 * Nothing here collects or throws. */
#ifndef CORDON_WORKER_RUNTIME_SCHEDULER_H
#define CORDON_WORKER_RUNTIME_SCHEDULER_H

#include "worker/runtime/thread.h"

/* The values of Thread.FieldHolder.threadStatus, which are JVMTI's. */
typedef enum {
    THREAD_TERMINATED = 0x002,
    THREAD_RUNNABLE = 0x005,
    THREAD_SLEEPING = 0x0e1,
    THREAD_WAITING = 0x191,
    THREAD_WAITING_TIMED = 0x1a1,
    THREAD_PARKED = 0x291,
    THREAD_PARKED_TIMED = 0x2a1,
    THREAD_BLOCKED = 0x401,
} ThreadStatus;

enum { SLICE_NANOS = 2000000 };

void thread_set_status(Thread *thread, ThreadStatus status);

void queue_append(ThreadQueue *queue, Thread *thread);
void queue_prepend(ThreadQueue *queue, Thread *thread);
void queue_leave(Thread *thread);

/* Adds a thread to those that thread_first lists, and takes one that is in no queue off that list. */
void scheduler_add(Thread *thread);
void scheduler_remove(Thread *thread);
/* Makes the first thread the current one, before scheduler_run. */
void scheduler_adopt(Thread *thread);

/* For a thread that stack_pack could shrink: does that once many others have followed it, unless it has run by then. */
void scheduler_pack_later(Thread *thread);

/* Sets must_suspend on the running thread, and a timer that wakes it unless `deadline` is NO_DEADLINE. */
void scheduler_suspend(Thread *thread, int64_t deadline);
/* Sends the running thread to the back of its run queue and sets must_suspend, unless no other thread is ready. */
bool scheduler_give_way(Thread *thread);
/* For a thread that waits for others to get on: the same, but if they are on other carriers it first lets
 * them run for a slice. */
bool scheduler_yield(Thread *thread);
/* Thread.onSpinWait among several carriers, as a leaf function. */
void scheduler_spin(void);
/* Takes a suspended thread out of its queue and cancels its timer. It stays suspended. */
void scheduler_withdraw(Thread *thread);
/* The same, and then puts it on a run queue. Does nothing if it is running or already there. */
void scheduler_wake(Thread *thread);
bool scheduler_is_suspended(const Thread *thread);

/* After a wait of the whole VM: puts every deadline off by so many nanoseconds. */
void scheduler_postpone(int64_t elapsed);
/* The same in a VM that comes from an image, for the time since. If that is negative, the clock makes up for it. */
void scheduler_restore(int64_t elapsed);

/* Drops the C frames of the running thread, which has no Java frames below them but those of its one native. It repeats
 * that native before any other thread runs. */
_Noreturn void thread_restart(Thread *thread);

/* Has the other carriers put their threads down, which lets those run to their next safepoints. Until this thread
 * blocks or runs Java code, the VM is then as if it had one carrier. */
void scheduler_clear_carriers(void);

/* For the handler of the interval timer's signal. Async-signal-safe. */
void scheduler_tick(void);

/* Runs the threads for good. `step` is called for a thread without C frames. It returns once it has suspended the
 * thread or removed it; the scheduler frees a removed thread. */
_Noreturn void scheduler_run(void (*step)(Thread *thread));

#endif
