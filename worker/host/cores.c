#include "worker/host/cores.h"

#include "shared/channel.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SIGNAL_STACK_SIZE (128 * KIB)

/* Some microseconds: about what it costs to sleep and be woken. */
enum { SPIN_ROUNDS = 400 };

enum { ORDER_GANG = 1, ORDER_TASK = 2 };
enum { TASK_IDLE, TASK_RUNNING, TASK_AWAITED };

typedef struct {
    _Alignas(CACHE_LINE) _Atomic uint32_t orders;
    unsigned member;
    Task *_Atomic task;
    void *signal_stack;
} Core;

unsigned cores_started = 1;
_Thread_local unsigned core_own_index;

static Core cores[MOST_CORES];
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
    atomic_fetch_or(&core->orders, order);
    futex_wake(&core->orders);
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

static bool is_free(unsigned index)
{
    return index != core_index() && !atomic_load(&cores[index].task);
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

bool task_start(Task *task, void (*work)(void *context), void *context)
{
    ASSERT(!task_is_running(task));
    for (unsigned index = 1; index < cores_count(); index++) {
        if (is_free(index)) {
            *task = (Task){.state = TASK_RUNNING, .work = work, .context = context};
            atomic_store(&cores[index].task, task);
            give_order(&cores[index], ORDER_TASK);
            return true;
        }
    }
    return false;
}

bool task_is_running(const Task *task)
{
    return atomic_load(&task->state) != TASK_IDLE;
}

void task_await(Task *task)
{
    atomic_compare_exchange_strong(&task->state, &(uint32_t){TASK_RUNNING}, TASK_AWAITED);
    futex_await_change(&task->state, TASK_AWAITED);
}

static void run_task(Core *core)
{
    Task *task = atomic_load(&core->task);
    task->work(task->context);
    atomic_store(&core->task, NULL);
    if (atomic_exchange(&task->state, TASK_IDLE) == TASK_AWAITED)
        futex_wake(&task->state);
}

static void *serve(void *argument)
{
    Core *core = argument;
    core_own_index = (unsigned)(core - cores);
    CHECK(sigaltstack(&(stack_t){.ss_sp = core->signal_stack, .ss_size = SIGNAL_STACK_SIZE}, NULL) == 0);
    leave_gang();
    for (;;) {
        futex_await_change(&core->orders, 0);
        uint32_t orders = atomic_exchange(&core->orders, 0);
        if (orders & ORDER_GANG) {
            gang.work(core->member, gang.context);
            leave_gang();
        }
        if (orders & ORDER_TASK)
            run_task(core);
    }
    return NULL;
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
    atomic_store(&gang.unfinished, cores_started - 1);
    for (unsigned index = 1; index < cores_started; index++) {
        int error = start_thread(&cores[index]);
        if (error != 0)
            return FAIL(problem, STATUS_SYSTEM, "cannot start a thread for each of --cpus: %s", strerror(error));
    }
    await_gang(); /* A thread starts with system calls that confinement refuses. */
    return STATUS_OK;
}
