/* supervisor/service/console/activity.h: what has happened lately, for each tenant and for the whole service: figures
 * for each of the last seconds, and the latest verdicts and refusals. Each record has a fixed size, and noting
 * something allocates nothing after a tenant's first time. */
#ifndef CORDON_SUPERVISOR_SERVICE_CONSOLE_ACTIVITY_H
#define CORDON_SUPERVISOR_SERVICE_CONSOLE_ACTIVITY_H

#include "supervisor/outcome.h"
#include "supervisor/service/tenants.h"

typedef enum { WORK_CALL, WORK_RUN, WORK_DEPLOY } WorkKind;

/* `function` and `request_id` may be empty, and any text may be a stranger's. */
void activity_note_outcome(Tenant *tenant, WorkKind kind, const char *function, const char *request_id,
                           const Outcome *outcome);

/* For a request that was turned away. `reason` is a literal. */
void activity_note_refusal(Tenant *tenant, const char *function, const char *request_id, const char *reason,
                           const char *message);

/* After each change to `tenant->used.memory`. */
void activity_note_memory(Tenant *tenant);

/* {"seconds", "verdicts", "refusals"}, of the tenant or, for NULL, of them all. */
json_t *activity_to_json(Tenant *tenant);

#endif
