/* supervisor/service/pool.h: calls, and the workers that serve them.
 *
 * A call takes a spare worker of the current version, even one that is still starting or resetting, or else starts one.
 * After the call the worker is a spare again or, where it cannot be used twice, a new spare starts in its place. A call
 * is tried again only if no handler has seen it. */
#ifndef CORDON_SUPERVISOR_SERVICE_POOL_H
#define CORDON_SUPERVISOR_SERVICE_POOL_H

#include "supervisor/service/admission.h"
#include "supervisor/service/functions.h"

/* All of it is borrowed. */
typedef struct {
    const Outcome *outcome; /* NULL if the function was undeployed while the call waited. */
    int64_t version;
    Reader body;
    bool is_json;
    json_t *frames; /* Of the exception that it threw, or NULL. */
    Reader output;
    json_t *summary;  /* Of a dump. */
    const char *node; /* NULL unless another node ran it. Then `outcome` has only its verdict and its texts, */
    json_t *report;   /* and this is the report of a failure. */
} CallResult;

/* The caller fills all of it but the task, of which it sets only `refuse`. */
typedef struct Call {
    Task task;
    Function *function; /* The caller holds a reference until the end. */
    const char *request_id;
    Reader payload;
    uint32_t flags;
    HeapDump *dump; /* If not NULL, the worker writes its heap here and the handler is not called. */
    void (*done)(struct Call *call, const CallResult *result);
    SLIST_ENTRY(Call) in_version;
} Call;

/* Either `done` or `task.refuse` is called once, perhaps before this returns. */
void pool_call(Call *call);

/* The same if the call can start at once. Otherwise it returns false, and nothing is called. */
bool pool_try_call(Call *call);

/* Starts a spare worker if the version has none, and if there is room for it. */
void pool_prepare(Version *version);

/* Ends the version's spares, and each of its other workers after the call that it has. */
void pool_retire(Version *version);

#endif
