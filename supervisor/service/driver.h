/* supervisor/service/driver.h: a worker on the event loop, and the memory that it is charged.
 *
 * A worker that may run is charged its whole limit, so a budget holds whatever guests do. One that has been measured
 * while idle is charged what it holds. Either is also charged the function's image that it started from. */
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
    /* The owner fills these between driver_new and driver_start. What they point to lasts until the end. */
    Job job;
    Grants grants;
    const Job *granted;   /* What must stay under the tenant's ceiling. NULL for a compiler, which is the service's. */
    Image function_image; /* To start from, if it has a size. The descriptor need last only until the start. */
    uint64_t image_charge;
    const Image *new_image; /* Or NULL. */
    bool opens_files;       /* Like the next, as in a WorkerPlan. */
    bool resets;
    Reader input;
    const char *function; /* For `cordon ps`, or NULL. */

    Tenant *tenant;
    const char *activity; /* For `cordon ps`. */
    const DriverCalls *calls;
    void *owner;
    Worker *worker;
    struct event *watchers[WORKER_POLL_COUNT];
    struct event *timer;
    struct pollfd set[WORKER_POLL_COUNT];
    unsigned waking_brokers; /* A bit for each slot whose socket is to be handed over when the timer next fires. */
    uint64_t charge;
    uint64_t started;
    uint64_t spare_since; /* 0 unless it is a spare. */
    bool is_stepping;
    bool is_dismissed;
    bool was_ready_at_end; /* It had sent an EVENT_READY that its owner never heard. */
    TAILQ_ENTRY(Driver) in_all;
    TAILQ_ENTRY(Driver) in_spares;
} Driver;

typedef TAILQ_HEAD(, Driver) DriverList;
extern DriverList drivers;

/* For the first two, spares are ended if that makes the room, the oldest first. */
typedef enum { ROOM_TO_WAKE_SPARE, ROOM_FOR_NEW_WORKER, ROOM_FOR_NEW_SPARE } RoomKind;

/* Whether `bytes` more can be charged to the tenant, or with NULL to the service alone. */
bool drivers_make_room(Tenant *tenant, uint64_t bytes, RoomKind kind);

/* Whether a new worker would fit if spares were ended, and other nodes left the tenant's budget to this one. */
bool drivers_could_make_room(const Tenant *tenant, uint64_t bytes);

/* What it is charged while it may run. */
uint64_t driver_full_charge(const Driver *driver);

/* The job has its defaults, and the grants hide the service's folders. */
Driver *driver_new(Tenant *tenant, const char *activity, const DriverCalls *calls, void *owner);

/* For a driver that was never started. */
void driver_discard(Driver *driver);

/* The job is complete. Nothing is called back before the loop next runs, even if the worker cannot start. */
void driver_start(Driver *driver);

/* As worker_begin_period, for a worker that has not ended. `finished` may be NULL. */
void driver_begin_period(Driver *driver, const Limits *limits, Outcome *finished);

/* Begins a period with a command. */
void driver_send(Driver *driver, const Limits *limits, CommandKind kind, uint32_t flags, const char *request_id,
                 Reader payload);

/* Begins a period with worker_begin_heap_dump. */
void driver_dump(Driver *driver, const Limits *limits, HeapDump *dump);

/* A spare is a worker that nothing waits for. It may be ended at any time. */
void driver_set_spare(Driver *driver, bool is_spare);

/* Calls `end` now or, from one of this driver's own calls, as soon as that returns. */
void driver_stop(Driver *driver, Verdict verdict, const char *message);

/* Kills a worker whose verdict is of no interest, without waiting for the kernel to take it apart. Only `end` follows.
 */
void driver_dismiss(Driver *driver);

void drivers_stop_all(const Tenant *tenant, const char *message);

/* Stops the tenant's workers that have more than its ceiling and its budget now allow. */
void drivers_stop_above_ceiling(const Tenant *tenant);

/* Ends the spares that have been idle too long, and those of a tenant that is over its budget. */
void drivers_end_idle(void);

#endif
