/* supervisor/process.h: child processes that hold only the descriptors given them, and die with their supervisor. */
#ifndef CORDON_SUPERVISOR_PROCESS_H
#define CORDON_SUPERVISOR_PROCESS_H

#include "shared/status.h"

#include <sys/resource.h>
#include <sys/types.h>

typedef struct {
    int resource;
    struct rlimit value; /* Lowered to the hard limit that we have ourselves. */
} ResourceLimit;

typedef struct {
    const int *descriptors; /* Each becomes the child's descriptor of its index; -1 leaves that closed. */
    int descriptor_count;
    const ResourceLimit *limits;
    size_t limit_count;
} ChildSetup;

/* Runs a program with an empty environment. `arguments` ends with NULL, and its first is the program's path. */
MUST_CHECK Status process_spawn(char *const *arguments, const ChildSetup *setup, pid_t *pid, Problem *problem);

/* Runs `body` in a copy of this process. */
MUST_CHECK Status process_fork(void (*body)(void *), void *argument, const ChildSetup *setup, pid_t *pid,
                               Problem *problem);

/* Kills and reaps a child, which may have exited already. Returns its wait status and adds its time to `*cpu_time`. */
int process_end(pid_t pid, uint64_t *cpu_time);

/* Nanoseconds that a child has run, by the kernel's count. */
uint64_t process_cpu_time(pid_t pid);

typedef struct {
    uint64_t held;    /* Private pages, resident or swapped, and page tables. */
    uint64_t peak;    /* The most that it has held, at least; exact unless it touched more file pages afterwards. */
    bool is_runnable; /* It is running, or waits only for a processor. */
} ProcessStatus;

/* Reads /proc. A process that has exited holds nothing. */
MUST_CHECK Status process_status(pid_t pid, ProcessStatus *status, Problem *problem);

uint64_t monotonic_now(void);

/* Closes `*descriptor`, unless it is -1, and sets it to -1. */
void descriptor_close(int *descriptor);

/* Whether the file lies on a file system that keeps its contents in memory. */
bool descriptor_is_in_ram(int descriptor);

#endif
