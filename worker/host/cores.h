/* worker/host/cores.h: the worker's kernel threads, one for each core that its policy lets it use.
 *
 * They all start before confinement, and the kernel wall lets none start or end after it. So collectors, the compiler
 * and Java threads share them, and no worker can use more cores than it was given. Each has a stack like the first
 * thread's, and takes no signal but its own faults. None of this is VM state: an image or a reset leaves it alone, and
 * so must find no task or gang at work.
 *
 * Work is given out only by the core that runs the VM's C code. A task or a gang member may use what it was given, and
 * nothing that assumes one thread: no allocator, ledger, host call or Java object that another may move. */
#ifndef CORDON_WORKER_HOST_CORES_H
#define CORDON_WORKER_HOST_CORES_H

#include "shared/status.h"

#include <poll.h>
#include <stdatomic.h>

enum { MOST_CORES = 64, CACHE_LINE = 64 };

/* What the ledger is charged for each core but the first: its stacks, as far as they are ordinarily touched. */
#define CORE_MEMORY (128 * KIB)

/* For host_start, and for tests that have no supervisor. Once in a process. */
MUST_CHECK Status cores_start(unsigned count, Problem *problem);

extern unsigned cores_started;
extern _Thread_local unsigned core_own_index;

static inline unsigned cores_count(void)
{
    return cores_started;
}

/* Of the calling thread, below cores_count. The process began on core zero. */
static inline unsigned core_index(void)
{
    return core_own_index;
}

/* ---- Gangs, for pauses ---- */

/* Only while no other core runs Java code: see carriers_stop. The caller and the cores that have no task. It does not
 * fall until the caller starts a task. */
unsigned gang_size(void);
/* Calls `work` with each `member` below `size`, all at the same time, so they may wait for each other. The caller is
 * member zero. Returns when all have, and then sees what they wrote. `size` is at most gang_size. */
void gang_run(unsigned size, void (*work)(unsigned member, void *context), void *context);

/* ---- Tasks, which run beside the caller ---- */

/* All zeros is a task that is not running. It must stay where it is while it runs. */
typedef struct {
    _Atomic uint32_t state;
    void (*work)(void *context);
    void *context;
} Task;

/* Starts `work` on an idle core, or returns false if there is none. Java threads may be waiting for that core, so long
 * work comes in tasks of some milliseconds. */
MUST_CHECK bool task_start(Task *task, void (*work)(void *context), void *context);
/* Once this is false, or task_await has returned, the caller sees what the task wrote, and its core is free. */
bool task_is_running(const Task *task);
void task_await(Task *task);
/* Whether task_start is likely to succeed. */
bool cores_have_idle(void);

extern _Thread_local Task *core_own_task;

static inline bool core_runs_task(void)
{
    return UNLIKELY(core_own_task != NULL);
}

/* Calls `errand` as the VM's own code, which may allocate but not collect. A task waits until tasks_serve or task_await
 * has done that for it. */
void task_delegate(void (*errand)(void *context), void *context);
void tasks_serve(void);
/* `alert` is called on a task's core when it has ended, and now and then while it waits in task_delegate. */
void tasks_set_alert(void (*alert)(void));

/* ---- Carriers. A core is idle, has a task, or is occupied by its carrier, as core zero is at first. ---- */

#define NO_TIMEOUT INT64_MAX

/* From now on a core that is rung for the first time calls `carry`, which does not return. */
void cores_enlist(void (*carry)(void));
/* Ends the core's present or next core_sleep or core_idle. Async-signal-safe, like the next. */
void core_ring(unsigned index);
bool core_has_task(unsigned index);

/* How one kind of wait has gone on one core. On a busy host the core that it waits for is often not running, and
 * spinning would only use up the guest's CPU time. */
typedef struct {
    unsigned failures;
    unsigned sleeps;
} Spinner;

/* These three serve a gang that needs the core. The first is one round of spinning, with `*rounds` at zero for the
 * first; it returns false, with that zero again, when it is time to sleep. The second returns false if `timeout`
 * nanoseconds pass. */
bool core_spin(Spinner *spinner, unsigned *rounds);
bool core_sleep(int64_t timeout);
/* After core_vacate: runs tasks too, and returns occupied. Core zero alone gives `entries`, with room for one more.
 * With them or a timeout, it returns after whatever woke it. */
void core_idle(struct pollfd *entries, size_t count, int64_t timeout);
void core_vacate(void);

/* ---- Waiting ---- */

/* Whether a descriptor has events within `timeout` nanoseconds. A signal ends the wait. */
bool descriptors_poll(struct pollfd *entries, size_t count, int64_t timeout);

/* One round of a wait for another core that is about to act. `*rounds` starts at zero. It soon gives up the processor,
 * which that core may need. */
void core_relax(unsigned *rounds);

/* Spins for so long. */
void core_pause(int64_t nanos);

/* Returns once `*word` is not `value`. Whoever changes it calls futex_wake. */
void futex_await_change(const _Atomic uint32_t *word, uint32_t value);
void futex_wake(_Atomic uint32_t *word);

#endif
