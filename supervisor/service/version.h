/* supervisor/service/version.h: one deployment of a function, as it may run under the ceiling of its tenant.
 *
 * Its specification never changes: {"version", "created", "handler", "class_path", "isolation", "image", "warmup",
 * "options", "policy"}, where files are named by their digests. */
#ifndef CORDON_SUPERVISOR_SERVICE_VERSION_H
#define CORDON_SUPERVISOR_SERVICE_VERSION_H

#include "supervisor/service/driver.h"
#include "supervisor/service/files.h"
#include "supervisor/service/images.h"

typedef enum { ISOLATION_RESET, ISOLATION_PROCESS, ISOLATION_REUSE } Isolation;

typedef struct Version {
    uint64_t references;
    Tenant *tenant;
    char *name;
    json_t *specification;
    int64_t number;
    Isolation isolation;
    Job job;            /* All but its class path and folders. */
    StoredFile **files; /* The class path, and then the warm-up payloads. */
    size_t jar_count;
    size_t file_count;
    bool is_retired; /* It gets no more calls, so it keeps no spare worker. */
    bool wants_image;
    bool is_rebuilding;
    bool is_improving;
    FunctionImage image;
    uint64_t generation; /* How many images it has had. */
    SLIST_HEAD(, Call) awaiting_image;
    TAILQ_HEAD(, Instance) spares;
} Version;

/* Checks a specification and makes a version with one reference. `clamp` is as for tenant_grant_policy. */
MUST_CHECK Status version_new(Tenant *tenant, const char *name, json_t *specification, bool clamp, Version **version,
                              Problem *problem);
Version *version_retain(Version *version);
void version_release(Version *version); /* Takes NULL too. */

/* Applies a list of -D, -X and -ea words. */
MUST_CHECK Status version_apply_options(Job *job, const json_t *options, Problem *problem);

/* The specification with the policy that is in effect, and without the values of variables. */
json_t *version_to_json(const Version *version);

/* The limits for initializing, for each warm-up and for a dump, from those of a call. */
Limits version_init_limits(Limits limits);

/* Fails if an image of this charge would take more than half of the memory that the function asks for. */
MUST_CHECK Status version_check_image(const Version *version, uint64_t charge, Problem *problem);

/* drivers_make_room, for a worker with the version's present image. */
bool version_make_room(const Version *version, RoomKind kind);

/* A driver that is ready for driver_start, from that image. Its owner keeps a reference to the version. */
MUST_CHECK Status version_plan_worker(Version *version, const char *activity, const DriverCalls *calls, void *owner,
                                      Driver **driver, Problem *problem);

/* Makes `outcome` that of an EVENT_FAILURE, adds the stack trace to `output`, and returns its frames. */
json_t *version_take_failure(Reader texts, Outcome *outcome, Buffer *output);

#endif
