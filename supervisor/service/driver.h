/* supervisor/service/driver.h: a worker on the event loop, and the memory that it is charged.
 *
 * A worker that may run is charged its whole limit, so a budget holds whatever guests do. One that has been measured
 * while idle is charged what it holds. */
#ifndef CORDON_SUPERVISOR_SERVICE_DRIVER_H
#define CORDON_SUPERVISOR_SERVICE_DRIVER_H

#include "supervisor/service/tenants.h"
#include "supervisor/worker.h"

#include <event2/event.h>

typedef struct {
    void (*output)(void *owner, MessageKind stream, Reader bytes);
    void (*event)(void *owner, EventKind kind, Reader bytes); /* Only for a function. */
    void (*end)(void *owner, Outcome *outcome);               /* The last call. The driver is then freed. */
} DriverCalls;

typedef struct Driver {
    /* The owner fills these between driver_new and driver_start. */
    Job job;
    Grants grants;
    Reader input;         /* Borrowed until the end. */
    const char *function; /* For `cordon ps`, or NULL. */
    bool is_compiler;     /* Its memory is the service's, not the tenant's. */

    Tenant *tenant;
    const char *activity; /* For `cordon ps`. */
    const DriverCalls *calls;
    void *owner;
    Worker *worker;
    struct event *watchers[WORKER_POLL_COUNT];
    struct event *timer;
    struct pollfd set[WORKER_POLL_COUNT];
    uint64_t charge;
    uint64_t started;
    uint64_t spare_since; /* 0 unless it is a spare. */
    bool is_stepping;
    TAILQ_ENTRY(Driver) in_all;
    TAILQ_ENTRY(Driver) in_spares;
} Driver;

typedef TAILQ_HEAD(, Driver) DriverList;
extern DriverList drivers;

/* Whether `bytes` more can be charged to the tenant, or with NULL to the service alone; and with `for_new`, whether
 * there may be another worker. With `evict`, it ends spares if that makes the room, the oldest first. */
bool drivers_make_room(Tenant *tenant, uint64_t bytes, bool for_new, bool evict);

/* The job has its defaults, and the grants hide the service's folders. */
Driver *driver_new(Tenant *tenant, const char *activity, const DriverCalls *calls, void *owner);

/* For a driver that was never started. */
void driver_discard(Driver *driver);

/* The job is complete. Nothing is called back before the loop next runs, even if the worker cannot start. */
void driver_start(Driver *driver);

/* As worker_begin_period and worker_send_command, for a worker that has not ended. `finished` may be NULL. */
void driver_begin_period(Driver *driver, const Limits *limits, Outcome *finished);
void driver_send(Driver *driver, const Command *command, Reader payload);

/* A spare is a worker that nothing waits for. It may be ended at any time. */
void driver_set_spare(Driver *driver, bool is_spare);

/* Calls `end` now or, from one of this driver's own calls, as soon as that returns. */
void driver_stop(Driver *driver, Verdict verdict, const char *message);
void drivers_stop_all(const Tenant *tenant, const char *message);

/* Ends the spares that have been idle too long, and those of a tenant that is over its budget. */
void drivers_end_idle(void);

#endif
