/* supervisor/service/admission.h: which work starts next.
 *
 * Work waits in the queue of its tenant, in order. Whenever something can start, it is taken from the tenant that has
 * the least in progress, and among equals from the one that has waited longest. A tenant has no more runs in progress
 * than there are cores, so that its own load does not eat their wall time. */
#ifndef CORDON_SUPERVISOR_SERVICE_ADMISSION_H
#define CORDON_SUPERVISOR_SERVICE_ADMISSION_H

#include "supervisor/service/tenants.h"

typedef enum { REFUSED_OVERLOAD, REFUSED_CLOSING } Refusal;

typedef struct Task {
    Tenant *tenant;
    bool is_run;
    bool is_patient; /* It waits beyond `queue_time`. */
    /* Returns false, having done nothing, if there is no memory yet. Otherwise the task holds a place until
     * admission_release, which it may call at once. */
    bool (*start)(struct Task *task);
    void (*refuse)(struct Task *task, Refusal refusal, const char *reason);
    uint64_t deadline;
    TAILQ_ENTRY(Task) in_queue;
} Task;

void admission_open(void);
void admission_close(void);

/* Starts the task, queues it or refuses it. It may be gone when this returns. */
void admission_submit(Task *task);

/* Starts the task if nothing waits before it, and there is a place and memory. Otherwise it does nothing. */
bool admission_try(Task *task);

/* Whether a new call would have a place at once; with NULL, as far as the service as a whole goes. */
bool admission_has_free_place(Tenant *tenant);

/* Whether a new task would find a place, or room in the queue. */
bool admission_has_room(const Tenant *tenant, bool is_run);

/* Queues more work of a task that was admitted, however long the queue is. Only a leaving tenant's is refused. */
void admission_resubmit(Task *task, bool goes_first);

void admission_release(Tenant *tenant, bool is_run);

/* Has the queues looked at again, before the loop next sleeps. */
void admission_wake(void);

/* Refuses what has waited too long, and all that a leaving tenant has waiting. */
void admission_expire(void);

bool admission_is_idle(void);

#endif
