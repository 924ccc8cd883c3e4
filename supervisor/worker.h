/* supervisor/worker.h: one worker's life, from its start to its verdict. No call waits for the worker and there is no
 * global state, so one event loop can drive many:
 *
 *     while (!worker_outcome(worker)) {
 *         wait for worker_poll_set's descriptors, no longer than it says;
 *         worker_step(worker, set);
 *         deliver its output and supply its input, through worker_link, at whatever pace suits;
 *     }
 *
 * The process must ignore SIGPIPE and must not ignore SIGCHLD. */
#ifndef CORDON_SUPERVISOR_WORKER_H
#define CORDON_SUPERVISOR_WORKER_H

#include "policy/job.h"
#include "supervisor/files/grants.h"
#include "supervisor/images/image.h"
#include "supervisor/link.h"

#include <poll.h>

/* What a worker may hold beyond its memory limit: the C program's own data and stack, and page tables. */
#define WORKER_MEMORY_ALLOWANCE (6 * MIB)

/* All of it must outlive the worker. */
typedef struct {
    const char *programs; /* The folder that holds cordon-worker and cordon-network. */
    const Job *job;
    const Grants *grants;
    bool measure_at_end;     /* Makes the peak memory of a short run known, at the cost of a round trip. */
    bool opens_files;        /* Surely and at once, so the file broker can start while the worker does. */
    bool resets;             /* A function that returns to its first state after every call. */
    bool keeps_secrets;      /* This process holds more than this job, so the file broker must not be a copy of it. */
    int lone_jar;            /* Its descriptor, if the job names one. */
    const Image *image;      /* To start from, or NULL. */
    const Image *base_image; /* For a function: the one boot image that its images borrow pages from, or NULL. */
    const Image *new_image;  /* The draft for a job that makes an image, or NULL. */
    bool wants_stacks;       /* At a time limit the worker gets a moment more, to note its threads. */
    bool names_code;         /* Writes the worker's perf map. */
    Profile *profile;        /* Gets samples, unless it is NULL. */
    HeapDump *heap_dump;     /* Gets the worker's heap dump, unless it is NULL. */
} WorkerPlan;

typedef struct Worker Worker;

enum { WORKER_POLL_COUNT = 6 };

/* Always gives a worker; if it could not start, it has its outcome already. */
Worker *worker_start(const WorkerPlan *plan);

/* Fills `set`, and returns the milliseconds after which worker_step is due whatever the descriptors say. */
int worker_poll_set(Worker *worker, struct pollfd set[WORKER_POLL_COUNT]);
void worker_step(Worker *worker, const struct pollfd set[WORKER_POLL_COUNT]);

/* For link_peek_output, link_consume_output and `input_wish`. Output outlasts the worker's end. */
Link *worker_link(Worker *worker);
void worker_supply_input(Worker *worker, MessageKind kind, Reader bytes, uint64_t waiting);

/* Makes the guest's later writes to the stream fail, as they do when a pipe's reader is gone. */
void worker_close_stream(Worker *worker, MessageKind stream);

/* ---- A function's worker lives in periods, each with its own time and output: the first begins at its start. ---- */

/* Ends a period and begins the next. `finished` gets the figures and refusals of the one that ends, and the caller
 * frees it. With `limits` NULL the worker is idle: it has no wall time, and is looked at seldom. */
void worker_begin_period(Worker *worker, const Limits *limits, Outcome *finished);

void worker_send_command(Worker *worker, const Command *command, Reader payload);

/* Sends COMMAND_DUMP to a worker that is READY. Once it is READY again, worker_end_heap_dump lets go of `dump` and
 * gives the caller the worker's notes_about_memory. If the worker ends instead, `dump` is free at once. */
void worker_begin_heap_dump(Worker *worker, HeapDump *dump);
json_t *worker_end_heap_dump(Worker *worker);

/* What it held when last measured; and the same if it has been idle since before that, or else its limit. */
uint64_t worker_memory_held(const Worker *worker);
uint64_t worker_memory_bound(const Worker *worker);

/* Measures an idle worker now, unless that has been done. */
void worker_settle(Worker *worker);

pid_t worker_pid(const Worker *worker);

/* Has the VM print every thread's stack on its stdout. Does nothing while the VM is starting. */
void worker_ask_for_thread_dump(Worker *worker);

/* Ends the worker now, unless it has ended. */
void worker_stop(Worker *worker, Verdict verdict, const char *message);

/* NULL while it runs. The caller may take the outcome over, and leave zeros in its place. */
Outcome *worker_outcome(Worker *worker);

/* It must have ended. Leaves its temporary directory to the caller, for scratch_remove; -1 if it made none. */
int worker_take_scratch(Worker *worker);

/* It must have ended. Removes its temporary directory. */
void worker_free(Worker *worker);

#endif
