/* The end of a run, by choice or by a signal. Everything here may run in a signal handler; snprintf is safe there as
 * long as it formats only integers and strings. */
#include "worker/host/state.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

static _Alignas(16) char signal_stack[128 * KIB];

static void copy_cut(char *out, size_t capacity, const char *text)
{
    size_t length = text ? strnlen(text, capacity - 1) : 0;
    if (length > 0)
        memcpy(out, text, length);
    out[length] = '\0';
}

void host_finish(Verdict verdict, int exit_code, const char *exception_class, const char *message)
{
    Channel *channel = host_state.channel;
    if (!channel) { /* A unit test of the VM, which has no supervisor. */
        dprintf(STDERR_FILENO, "verdict %d: %s %s\n", verdict, exception_class ? exception_class : "",
                message ? message : "");
        _exit(EXIT_STOPPED);
    }
    channel->ending.verdict = verdict;
    channel->ending.exit_code = exit_code;
    channel->ending.has_message = message != NULL;
    copy_cut(channel->ending.exception_class, sizeof channel->ending.exception_class, exception_class);
    copy_cut(channel->ending.message, sizeof channel->ending.message, message);
    atomic_store(&channel->ended, 1);
    /* The supervisor then ends the brokers while the kernel takes this process apart. */
    host_ring_supervisor();
    while (atomic_load(&channel->stay_after_end))
        poll(NULL, 0, -1);
    _exit(0);
}

typedef struct {
    char text[1024];
    size_t length;
} Description;

static _Unwind_Reason_Code describe_frame(struct _Unwind_Context *frame, void *argument)
{
    Description *description = argument;
    size_t room = sizeof description->text - description->length;
    if (room < 32 || _Unwind_GetIP(frame) == 0)
        return _URC_END_OF_STACK;
    description->length +=
        (size_t)snprintf(description->text + description->length, room, " %#lx", _Unwind_GetIP(frame));
    return _URC_NO_REASON;
}

/* Adds the C call chain, for addr2line. Unwinding a broken stack can fault again, and then the chain is cut short. */
static _Noreturn void finish_with_call_chain(Verdict verdict, const char *what, const ucontext_t *context)
{
    static Description description;
    static Verdict first_verdict;
    if (description.length == 0) {
        first_verdict = verdict;
        description.length =
            (size_t)snprintf(description.text, sizeof description.text, "%s at pc %#llx; call chain:", what,
                             (unsigned long long)context->uc_mcontext.gregs[REG_RIP]);
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        _Unwind_Backtrace(describe_frame, &description);
    }
    host_finish(first_verdict, 0, NULL, description.text);
}

static HostLibraryHooks library_hooks;

void host_set_library_hooks(HostLibraryHooks hooks)
{
    library_hooks = hooks;
}

static const char *library_culprit(void)
{
    return library_hooks.culprit ? library_hooks.culprit() : NULL;
}

void host_crash(int signal_number, siginfo_t *info, void *context)
{
    const char *library = library_culprit();
    char what[384];
    snprintf(what, sizeof what, "%s failed with SIG%s (address %p)", library ? library : "the VM",
             sigabbrev_np(signal_number), info->si_addr);
    finish_with_call_chain(VERDICT_CRASH, what, context);
}

static bool answer_for_library(long number, greg_t *registers)
{
    const long arguments[] = {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                              registers[REG_R10], registers[REG_R8],  registers[REG_R9]};
    int saved_errno = errno;
    long result;
    if (!library_hooks.answer_system_call || !library_hooks.answer_system_call(number, arguments, &result))
        return false;
    registers[REG_RAX] = result;
    errno = saved_errno;
    return true;
}

static void on_refused_system_call(int signal_number, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (answer_for_library(info->si_syscall, registers))
        return;
    const char *library = library_culprit();
    char what[384];
    if (info->si_syscall == SYS_tgkill && registers[REG_RDX] == SIGABRT) {
        snprintf(what, sizeof what, "%s aborted", library ? library : "the VM");
        finish_with_call_chain(VERDICT_CRASH, what, context);
    }
    snprintf(what, sizeof what, "the kernel wall refused system call %d%s%s", info->si_syscall, library ? " of " : "",
             library ? library : "");
    finish_with_call_chain(VERDICT_VIOLATION, what, context);
}

void host_install_crash_handlers(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    CHECK(sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL) == 0);
    struct sigaction action = {.sa_sigaction = host_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t index = 0; index < COUNT_OF(faults); index++)
        CHECK(sigaction(faults[index], &action, NULL) == 0);
    action.sa_sigaction = on_refused_system_call;
    CHECK(sigaction(SIGSYS, &action, NULL) == 0);
    CHECK(sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL) == 0);
}
