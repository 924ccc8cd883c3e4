#include "worker/host/cores.h"

#include "shared/channel.h"
#include "shared/clock.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SIGNAL_STACK_SIZE (128 * KIB)

/* Some microseconds: about what it costs to sleep and be woken. */
enum { SPIN_ROUNDS = 512, MOST_FAILURES = 6, SLEEPS_PER_TRIAL = 32 };

/* What a core is wanted for; and, in the same word, how it sleeps. */
enum { ORDER_GANG = 1, ORDER_TASK = 2, ORDER_RING = 4, ORDERS = 7, SLEEPS_ON_FUTEX = 8, SLEEPS_IN_POLL = 16 };
enum { CORE_OCCUPIED, CORE_IDLE, CORE_TASKED };
enum { TASK_IDLE, TASK_RUNNING, TASK_DELEGATING };

typedef struct {
    _Alignas(CACHE_LINE) _Atomic uint32_t orders;
    unsigned member;
    _Atomic uint32_t use;
    Task *task;
    void *signal_stack;
} Core;

unsigned cores_started = 1;
_Thread_local unsigned core_own_index;
_Thread_local Task *core_own_task;

static Core cores[MOST_CORES];
static int poll_bell;
static void (*_Atomic alert_vm)(void);
static void (*_Atomic carry_threads)(void);
static struct {
    void (*work)(unsigned member, void *context);
    void *context;
    _Atomic uint32_t unfinished;
} gang;

void core_relax(unsigned *rounds)
{
    if (++*rounds < SPIN_ROUNDS)
        __builtin_ia32_pause();
    else
        sched_yield();
}

void core_pause(int64_t nanos)
{
    for (int64_t end = clock_read(CLOCK_MONOTONIC) + nanos; clock_read(CLOCK_MONOTONIC) < end;)
        __builtin_ia32_pause();
}

void futex_await_change(const _Atomic uint32_t *word, uint32_t value)
{
    int saved_errno = errno;
    for (unsigned rounds = 0; atomic_load(word) == value; rounds++) {
        if (rounds < SPIN_ROUNDS)
            __builtin_ia32_pause();
        else
            syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, NULL);
    }
    errno = saved_errno;
}

void futex_wake(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

static void give_order(Core *core, uint32_t order)
{
    uint32_t before = atomic_fetch_or(&core->orders, order);
    int saved_errno = errno;
    if (before == SLEEPS_ON_FUTEX)
        futex_wake(&core->orders);
    else if (before == SLEEPS_IN_POLL)
        eventfd_write(poll_bell, 1);
    errno = saved_errno;
}

static bool take_order(Core *core, uint32_t order)
{
    return atomic_load(&core->orders) & order && atomic_fetch_and(&core->orders, ~order) & order;
}

static const struct timespec *as_timespec(int64_t timeout, struct timespec *time)
{
    *time = (struct timespec){.tv_sec = timeout / (int64_t)SECOND, .tv_nsec = timeout % (int64_t)SECOND};
    return timeout == NO_TIMEOUT ? NULL : time;
}

bool descriptors_poll(struct pollfd *entries, size_t count, int64_t timeout)
{
    int ready = ppoll(entries, count, as_timespec(timeout, &(struct timespec){0}), NULL);
    CHECK(ready >= 0 || errno == EINTR);
    return ready > 0;
}

/* Returns at once if the core has an order. */
static void await_order(Core *core, struct pollfd *entries, size_t count, int64_t timeout)
{
    if (!atomic_compare_exchange_strong(&core->orders, &(uint32_t){0}, entries ? SLEEPS_IN_POLL : SLEEPS_ON_FUTEX))
        return;
    int saved_errno = errno;
    if (entries) {
        entries[count] = (struct pollfd){.fd = poll_bell, .events = POLLIN};
        if (descriptors_poll(entries, count + 1, timeout) && entries[count].revents)
            eventfd_read(poll_bell, &(eventfd_t){0});
    } else {
        syscall(SYS_futex, &core->orders, FUTEX_WAIT_PRIVATE, SLEEPS_ON_FUTEX,
                as_timespec(timeout, &(struct timespec){0}));
    }
    errno = saved_errno;
    atomic_fetch_and(&core->orders, ORDERS);
}

static void leave_gang(void)
{
    if (atomic_fetch_sub(&gang.unfinished, 1) == 1)
        futex_wake(&gang.unfinished);
}

static void await_gang(void)
{
    for (uint32_t left; (left = atomic_load(&gang.unfinished)) != 0;)
        futex_await_change(&gang.unfinished, left);
}

bool core_has_task(unsigned index)
{
    return atomic_load(&cores[index].use) == CORE_TASKED;
}

static bool is_free(unsigned index)
{
    return index != core_index() && !core_has_task(index);
}

unsigned gang_size(void)
{
    unsigned size = 1;
    for (unsigned index = 0; index < cores_count(); index++)
        size += is_free(index);
    return size;
}

void gang_run(unsigned size, void (*work)(unsigned member, void *context), void *context)
{
    CHECK(size >= 1 && size <= gang_size());
    gang.work = work;
    gang.context = context;
    atomic_store(&gang.unfinished, size - 1);
    for (unsigned index = 0, member = 1; member < size; index++) {
        if (is_free(index)) {
            cores[index].member = member++;
            give_order(&cores[index], ORDER_GANG);
        }
    }
    work(0, context);
    await_gang();
}

/* A core that has been rung is about to be occupied. */
static bool is_idle(const Core *core)
{
    return atomic_load(&core->use) == CORE_IDLE && !(atomic_load(&core->orders) & ORDER_RING);
}

bool cores_have_idle(void)
{
    bool found = false;
    for (unsigned index = 0; index < cores_count(); index++)
        found |= is_idle(&cores[index]);
    return found;
}

/* Core zero comes last, since it watches the descriptors. */
bool task_start(Task *task, void (*work)(void *context), void *context)
{
    ASSERT(!task_is_running(task));
    for (unsigned index = cores_count(); index-- > 0;) {
        Core *core = &cores[index];
        if (is_idle(core) && atomic_compare_exchange_strong(&core->use, &(uint32_t){CORE_IDLE}, CORE_TASKED)) {
            *task = (Task){.state = TASK_RUNNING, .work = work, .context = context};
            core->task = task;
            give_order(core, ORDER_TASK);
            return true;
        }
    }
    return false;
}

bool task_is_running(const Task *task)
{
    return atomic_load(&task->state) != TASK_IDLE;
}

static void run_errand(Task *task)
{
    if (atomic_load(&task->state) != TASK_DELEGATING)
        return;
    task->work(task->context);
    atomic_store(&task->state, TASK_RUNNING);
    futex_wake(&task->state);
}

void task_await(Task *task)
{
    for (; task_is_running(task); run_errand(task))
        futex_await_change(&task->state, TASK_RUNNING);
}

void tasks_serve(void)
{
    for (unsigned index = 0; index < cores_count(); index++) {
        if (core_has_task(index))
            run_errand(cores[index].task);
    }
}

void tasks_set_alert(void (*alert)(void))
{
    alert_vm = alert;
}

static void announce(Task *task, uint32_t state)
{
    atomic_store(&task->state, state);
    futex_wake(&task->state);
    if (alert_vm)
        alert_vm();
}

void task_delegate(void (*errand)(void *context), void *context)
{
    Task *task = core_own_task;
    if (!task) {
        errand(context);
        return;
    }
    task->work = errand;
    task->context = context;
    announce(task, TASK_DELEGATING);
    for (unsigned rounds = 0; rounds < SPIN_ROUNDS && atomic_load(&task->state) == TASK_DELEGATING; rounds++)
        __builtin_ia32_pause();
    for (uint64_t patience = MILLISECOND; atomic_load(&task->state) == TASK_DELEGATING;
         patience = MIN(2 * patience, SECOND)) {
        const struct timespec *timeout = as_timespec((int64_t)patience, &(struct timespec){0});
        if (syscall(SYS_futex, &task->state, FUTEX_WAIT_PRIVATE, TASK_DELEGATING, timeout) != 0 && errno == ETIMEDOUT &&
            alert_vm)
            alert_vm();
    }
}

static void serve_task(Core *core)
{
    if (!take_order(core, ORDER_TASK))
        return;
    Task *task = core_own_task = core->task;
    task->work(task->context);
    core_own_task = NULL;
    atomic_store(&core->use, CORE_IDLE);
    announce(task, TASK_IDLE);
}

static void serve_gang(Core *core)
{
    if (!take_order(core, ORDER_GANG))
        return;
    gang.work(core->member, gang.context);
    leave_gang();
}

void cores_enlist(void (*carry)(void))
{
    carry_threads = carry;
}

void core_ring(unsigned index)
{
    give_order(&cores[index], ORDER_RING);
}

/* Now and then a spin has its full length, or short ones might fail for ever. */
bool core_spin(Spinner *spinner, unsigned *rounds)
{
    if (*rounds == 0)
        spinner->failures -= spinner->failures > 0;
    if (*rounds >= (unsigned)SPIN_ROUNDS >> (spinner->sleeps % SLEEPS_PER_TRIAL ? spinner->failures : 0)) {
        spinner->failures = MIN(spinner->failures + 2, MOST_FAILURES);
        spinner->sleeps++;
        *rounds = 0;
        return false;
    }
    ++*rounds;
    __builtin_ia32_pause();
    serve_gang(&cores[core_index()]);
    return true;
}

bool core_sleep(int64_t timeout)
{
    Core *core = &cores[core_index()];
    await_order(core, NULL, 0, timeout);
    serve_gang(core);
    return take_order(core, ORDER_RING);
}

void core_vacate(void)
{
    atomic_store(&cores[core_index()].use, CORE_IDLE);
}

void core_idle(struct pollfd *entries, size_t count, int64_t timeout)
{
    Core *core = &cores[core_index()];
    for (bool is_due = false;;) {
        static _Thread_local Spinner spinner;
        for (unsigned rounds = 0; !atomic_load(&core->orders) && core_spin(&spinner, &rounds);)
            ;
        await_order(core, entries, count, timeout);
        serve_gang(core);
        serve_task(core);
        is_due |= take_order(core, ORDER_RING) || entries || timeout != NO_TIMEOUT;
        if (is_due && atomic_compare_exchange_strong(&core->use, &(uint32_t){CORE_IDLE}, CORE_OCCUPIED))
            return;
    }
}

static void *serve(void *argument)
{
    Core *core = argument;
    core_own_index = (unsigned)(core - cores);
    CHECK(sigaltstack(&(stack_t){.ss_sp = core->signal_stack, .ss_size = SIGNAL_STACK_SIZE}, NULL) == 0);
    core_vacate();
    leave_gang();
    core_idle(NULL, 0, NO_TIMEOUT);
    carry_threads();
    UNREACHABLE();
}

/* With MAP_GROWSDOWN the kernel treats it like the first thread's stack: it is no data, has a gap below it, and is
 * already as large as a stack may grow. */
static int start_thread(Core *core)
{
    uint8_t *stack = mmap(NULL, WORKER_STACK_SIZE, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK | MAP_GROWSDOWN, -1, 0);
    if (stack == MAP_FAILED)
        return errno;
    (void)madvise(stack, WORKER_STACK_SIZE, MADV_NOHUGEPAGE);
    core->signal_stack = stack + WORKER_STACK_SIZE - SIGNAL_STACK_SIZE;
    sigset_t blocked;
    sigfillset(&blocked);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    for (size_t index = 0; index < COUNT_OF(faults); index++)
        sigdelset(&blocked, faults[index]);
    pthread_attr_t attributes;
    CHECK(pthread_attr_init(&attributes) == 0 && pthread_attr_setsigmask_np(&attributes, &blocked) == 0 &&
          pthread_attr_setstack(&attributes, stack, WORKER_STACK_SIZE - SIGNAL_STACK_SIZE) == 0);
    int error = pthread_create(&(pthread_t){0}, &attributes, serve, core);
    pthread_attr_destroy(&attributes);
    return error;
}

Status cores_start(unsigned count, Problem *problem)
{
    if (count <= 1)
        return STATUS_OK;
    cores_started = MIN(count, MOST_CORES);
    mallopt(M_ARENA_MAX, 1); /* Another arena would need mprotect. */
    poll_bell = eventfd(0, EFD_NONBLOCK);
    if (poll_bell < 0)
        return FAIL(problem, STATUS_SYSTEM, "cannot make an eventfd: %m");
    atomic_store(&gang.unfinished, cores_started - 1);
    for (unsigned index = 1; index < cores_started; index++) {
        int error = start_thread(&cores[index]);
        if (error != 0)
            return FAIL(problem, STATUS_SYSTEM, "cannot start a thread for each of --cpus: %s", strerror(error));
    }
    await_gang(); /* A thread starts with system calls that confinement refuses. */
    return STATUS_OK;
}
