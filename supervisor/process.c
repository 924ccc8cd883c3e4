#include "supervisor/process.h"

#include "shared/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_DESCRIPTORS = 32 };

typedef struct {
    char *const *arguments;
    const ChildSetup *setup;
    pid_t parent;
    int error; /* Written by the child, which shares our memory until it has called exec. */
} Spawn;

static bool place_descriptors(const ChildSetup *setup)
{
    int count = setup->descriptor_count;
    int sources[MOST_DESCRIPTORS];
    for (int index = 0; index < count; index++) { /* First move aside those that sit where another must go. */
        int source = setup->descriptors[index];
        sources[index] = source >= 0 && source < count ? fcntl(source, F_DUPFD, count) : source;
    }
    for (int index = 0; index < count; index++) {
        if (setup->descriptors[index] < 0)
            close(index);
        else if (dup2(sources[index], index) < 0)
            return false;
    }
    return close_range((unsigned)count, ~0U, 0) == 0;
}

static bool set_limit(const ResourceLimit *limit)
{
    struct rlimit own;
    if (getrlimit(limit->resource, &own) != 0)
        return false;
    struct rlimit value = {MIN(limit->value.rlim_cur, own.rlim_max), MIN(limit->value.rlim_max, own.rlim_max)};
    return setrlimit(limit->resource, &value) == 0;
}

/* Makes only system calls, since it may run in its parent's memory. */
static bool prepare_child(const ChildSetup *setup, pid_t parent)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        !place_descriptors(setup))
        return false;
    for (size_t index = 0; index < setup->limit_count; index++)
        if (!set_limit(&setup->limits[index]))
            return false;
    /* A terminal signals the whole process group. The supervisor acts on that, and ends its children itself. */
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGHUP);
    sigaddset(&blocked, SIGINT);
    sigaddset(&blocked, SIGQUIT);
    sigaddset(&blocked, SIGTERM);
    return sigprocmask(SIG_SETMASK, &blocked, NULL) == 0;
}

static int exec_child(void *argument)
{
    Spawn *spawn = argument;
    char *environment[] = {NULL};
    if (prepare_child(spawn->setup, spawn->parent))
        execve(spawn->arguments[0], spawn->arguments, environment);
    spawn->error = errno;
    return 1;
}

/* posix_spawn works in the same way, but can set neither resource limits nor the parent-death signal. */
Status process_spawn(char *const *arguments, const ChildSetup *setup, pid_t *pid, Problem *problem)
{
    static _Alignas(16) char stack[64 * KIB];
    CHECK(setup->descriptor_count <= MOST_DESCRIPTORS);
    Spawn spawn = {.arguments = arguments, .setup = setup, .parent = getpid()};
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    pid_t child = clone(exec_child, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, &spawn);
    int error = child < 0 ? errno : spawn.error;
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (error == 0) {
        *pid = child;
        return STATUS_OK;
    }
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return FAIL(problem, STATUS_SYSTEM, "cannot start %s: %s", arguments[0], strerror(error));
}

Status process_fork(void (*body)(void *), void *argument, const ChildSetup *setup, pid_t *pid, Problem *problem)
{
    CHECK(setup->descriptor_count <= MOST_DESCRIPTORS);
    pid_t parent = getpid();
    pid_t child = fork();
    if (child < 0)
        return FAIL(problem, STATUS_SYSTEM, "cannot start a process: %m");
    if (child == 0) {
        if (prepare_child(setup, parent))
            body(argument);
        _exit(0);
    }
    *pid = child;
    return STATUS_OK;
}

static uint64_t nanoseconds_of(struct timeval time)
{
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_usec * 1000;
}

int process_end(pid_t pid, uint64_t *cpu_time)
{
    int status = 0;
    struct rusage usage = {0};
    kill(pid, SIGKILL); /* Until it is reaped, its id cannot name another process. */
    TEMP_FAILURE_RETRY(wait4(pid, &status, 0, &usage));
    *cpu_time += nanoseconds_of(usage.ru_utime) + nanoseconds_of(usage.ru_stime);
    return status;
}

/* The kernel's name for that clock. clock_getcpuclockid gives the same, after a system call of its own to check it. */
uint64_t process_cpu_time(pid_t pid)
{
    enum { KIND_BITS = 3, KIND_SCHEDULER = 2 };
    return (uint64_t)clock_read((clockid_t)(~(unsigned)pid << KIND_BITS | KIND_SCHEDULER));
}

uint64_t monotonic_now(void)
{
    return (uint64_t)clock_read(CLOCK_MONOTONIC);
}

static uint64_t status_field(const char *text, const char *name)
{
    const char *field = strstr(text, name);
    return field ? strtoull(field + strlen(name), NULL, 10) * KIB : 0;
}

Status process_status(pid_t pid, ProcessStatus *status, Problem *problem)
{
    char text[16 * KIB];
    snprintf(text, sizeof text, "/proc/%d/status", pid);
    int descriptor = open(text, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL(problem, STATUS_SYSTEM, "cannot read %s, to watch the worker's memory: %m", text);
    ssize_t size = TEMP_FAILURE_RETRY(read(descriptor, text, sizeof text - 1));
    close(descriptor);
    text[MAX(size, 0)] = '\0';
    status->held = status_field(text, "\nRssAnon:") + status_field(text, "\nVmSwap:") + status_field(text, "\nVmPTE:");
    uint64_t high_water = status_field(text, "\nVmHWM:");
    uint64_t resident = status_field(text, "\nVmRSS:");
    status->peak = status->held + (high_water > resident ? high_water - resident : 0);
    status->is_runnable = strstr(text, "\nState:\tR") != NULL;
    return STATUS_OK;
}

void descriptor_close(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

bool descriptor_is_in_ram(int descriptor)
{
    struct statfs system;
    return fstatfs(descriptor, &system) == 0 && (system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC);
}
