#include "worker/runtime/signals.h"

#include "worker/host/host.h"
#include "worker/jit/jit.h"
#include "worker/memory/ledger.h"
#include "worker/runtime/backtrace.h"
#include "worker/runtime/carriers.h"
#include "worker/runtime/scheduler.h"
#include "worker/runtime/stack.h"
#include "worker/runtime/throw.h"

#include <errno.h>

/* One instruction touches at most four pages: a copy whose source and target each straddle two. */
enum { STAND_IN_COUNT = 4, CRASH_FRAMES = 12 };

/* Zeroed pages that stand in for a file's missing ones, so that the faulting access can finish. Each leaves a hole,
 * where the next access faults again. */
static volatile uintptr_t stand_ins[STAND_IN_COUNT];
static volatile unsigned stand_ins_made;

static void remove_stand_in(unsigned index)
{
    if (stand_ins[index])
        pages_unmap(stand_ins[index], PAGE_BYTES);
    stand_ins[index] = 0;
}

static bool absorb_file_fault(uintptr_t address)
{
    Thread *thread = thread_current();
    if (!thread || address < FILE_MAPPINGS_BASE || address >= CODE_WRITE_BASE)
        return false;
    BORROW_VM_LOCK();
    uintptr_t page = align_down(address, PAGE_BYTES);
    unsigned index = stand_ins_made++ % STAND_IN_COUNT;
    remove_stand_in(index);
    pages_unmap(page, PAGE_BYTES);
    if (!pages_map(page, PAGE_BYTES))
        return false;
    stand_ins[index] = page;
    thread->has_memory_fault = true;
    return true;
}

void signals_throw_memory_fault(Thread *thread)
{
    thread->has_memory_fault = false;
    for (unsigned index = 0; index < STAND_IN_COUNT; index++)
        remove_stand_in(index);
    throw_new(thread, "java/lang/InternalError", "a fault occurred in an unsafe memory access operation");
}

static _Noreturn void crash(int number, siginfo_t *info, void *context)
{
    /* The stack may be too damaged to walk. A second fault comes back here, and the first is reported. */
    static siginfo_t *first_info;
    static void *first_context;
    if (first_info)
        host_crash(first_info->si_signo, first_info, first_context);
    first_info = info;
    first_context = context;

    if (thread_current()) {
        StackWalk walk;
        stack_walk_begin(&walk, thread_current());
        for (int count = 0; count < CRASH_FRAMES && stack_walk_next(&walk); count++)
            backtrace_print_frame((TraceFrame){.method = metadata_id(walk.method), .bci = walk.bci});
    }
    host_crash(number, info, context);
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    bool is_expected = (number == SIGSEGV && jit_handle_fault(info->si_addr, context)) ||
                       ((number == SIGSEGV || number == SIGBUS) && absorb_file_fault((uintptr_t)info->si_addr));
    if (!is_expected)
        crash(number, info, context);
    errno = saved_errno;
}

static void on_alarm(int number)
{
    scheduler_tick();
}

void signals_initialize(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        CHECK(sigaction(faults[i], &action, NULL) == 0);
    action = (struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_ONSTACK | SA_RESTART};
    CHECK(sigaction(SIGALRM, &action, NULL) == 0);
    host_accept_wishes();
}
