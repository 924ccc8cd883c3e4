/* supervisor/service/errands.h: work that may block, which threads do while the event loop goes on.
 *
 * Only `work` runs on such a thread. It may use its errand and the configuration, and nothing else of the service. */
#ifndef CORDON_SUPERVISOR_SERVICE_ERRANDS_H
#define CORDON_SUPERVISOR_SERVICE_ERRANDS_H

#include "supervisor/service/tenants.h"

#include <pthread.h>

typedef struct Errand {
    Status (*work)(struct Errand *errand);
    json_t *order;       /* Not changed by anyone once it has started. */
    Buffer bytes;        /* For `work`, or from it. */
    uint64_t patience;   /* For so long, `work` is tried again after STATUS_UNREACHABLE. */
    const Tenant *asker; /* If not NULL, `done` is called before that tenant is freed, at the latest. */
    void (*done)(void *owner, struct Errand *errand); /* May be NULL. It may take the bytes. */
    void *owner;

    Status status;
    Problem problem;
    json_t *answer;
    uint64_t deadline;
    STAILQ_ENTRY(Errand) in_queue;
    TAILQ_ENTRY(Errand) in_asked;
} Errand;

typedef STAILQ_HEAD(, Errand) ErrandQueue;

/* Errands begin in their order, on at most `most_threads`, which start when they are first needed. */
typedef struct Lane {
    size_t most_threads;
    size_t thread_count;
    size_t unfinished;
    pthread_t threads[4];
    pthread_cond_t has_errand;
    ErrandQueue waiting;
    struct Lane *next;
} Lane;

#define LANE(name, count)                                \
    Lane name = {.most_threads = (count),                \
                 .has_errand = PTHREAD_COND_INITIALIZER, \
                 .waiting = STAILQ_HEAD_INITIALIZER(name.waiting)}

void errands_open(void);

/* Takes over the order and the bytes. `done` is called on the loop, and never before this returns. */
void errand_start(Lane *lane, Errand plan);

/* From any thread: has the loop call `done`, as if the errand had been run. */
void errand_post(Errand plan);

/* In the place of the event loop, before it runs: waits a moment for errands to finish, and calls their `done`. */
void errands_wait(void);

/* Calls `done` now, with STATUS_UNREACHABLE, for each errand of this asker. Their work goes on. */
void errands_abandon(const Tenant *asker);

/* Gives what is left one try, within a second, and ends the threads. No `done` is called any more. */
void errands_finish(void);

/* Once nothing can post. */
void errands_close(void);

#endif
