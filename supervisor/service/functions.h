/* supervisor/service/functions.h: the names under which versions serve. A record is {"current", "previous"}. */
#ifndef CORDON_SUPERVISOR_SERVICE_FUNCTIONS_H
#define CORDON_SUPERVISOR_SERVICE_FUNCTIONS_H

#include "supervisor/service/call_log.h"
#include "supervisor/service/version.h"

typedef struct Function {
    uint64_t references; /* One for each call and deploy in progress, and one while it has a current version. */
    Tenant *tenant;
    char *name;
    Version *current; /* NULL before its first deploy has succeeded, and after an undeploy. */
    Version *previous;
    Version *deploying; /* Borrowed from the deploy in progress on this node, or NULL. */
    uint64_t changes;   /* How many records it has taken up. */
    CallLog log;
    uint64_t calls;
    uint64_t failures;
    uint64_t wall_time;   /* Of all its calls together. */
    uint64_t peak_memory; /* Of any of them. */
    TAILQ_ENTRY(Function) in_tenant;
} Function;

MUST_CHECK Status functions_load(Problem *problem);

/* Finds it even if it has no current version. */
Function *function_find(const Tenant *tenant, const char *name);

/* Makes it if it is not there. */
Function *function_retain(Tenant *tenant, const char *name);
void function_release(Function *function);

/* Takes up a record, or changes nothing. With NULL both versions go. The one that was current finishes the calls that
 * it has. */
MUST_CHECK Status function_apply(Tenant *tenant, const char *name, json_t *record, Problem *problem);

/* Whether function_apply would take it. */
MUST_CHECK Status function_check(Tenant *tenant, const char *name, json_t *record, Problem *problem);

/* `previous` may be NULL. */
json_t *function_record(const Version *current, const Version *previous);

/* Puts the tenant's present ceiling into effect. */
void function_refit(Function *function);

/* For a tenant that is leaving and has no work in progress. It leaves the store alone. */
void functions_forget(Tenant *tenant);

json_t *function_to_json(const Function *function);

#endif
