/* supervisor/service/call_log.h: the latest calls of a function, in memory, within `log_size` and, with
 * those of the tenant's other functions, `tenant_log_size`. */
#ifndef CORDON_SUPERVISOR_SERVICE_CALL_LOG_H
#define CORDON_SUPERVISOR_SERVICE_CALL_LOG_H

#include "shared/function.h"
#include "shared/text.h"
#include "supervisor/outcome.h"
#include "supervisor/service/tenants.h"

typedef struct {
    Tenant *tenant;
    TAILQ_HEAD(, LoggedCall) calls;
    TAILQ_HEAD(, LoggedCall) quiet_calls; /* Those of them that succeeded and printed nothing. */
    size_t quiet_count;
    uint64_t size;
} CallLog;

void call_log_open(CallLog *log, Tenant *tenant);
void call_log_free(CallLog *log);

/* Collects a call's output. It keeps the end, which is where a failure shows. */
void call_log_collect(Buffer *output, Reader bytes);

void call_log_add(CallLog *log, const char *request_id, const char *kind, int64_t version, const Outcome *outcome,
                  Reader output);

/* The oldest first; all of them, or the one with this id. */
json_t *call_log_to_json(const CallLog *log, const char *request_id);

#endif
