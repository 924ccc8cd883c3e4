#include "supervisor/service/functions.h"

#include "supervisor/service/pool.h"
#include "supervisor/service/service.h"

#include <stdlib.h>

Function *function_find(const Tenant *tenant, const char *name)
{
    Function *function;
    TAILQ_FOREACH(function, &tenant->functions, in_tenant)
        if (text_equal(function->name, name))
            break;
    return function;
}

Function *function_retain(Tenant *tenant, const char *name)
{
    Function *function = function_find(tenant, name);
    if (!function) {
        function = checked_allocate(sizeof *function);
        function->tenant = tenant;
        function->name = text_copy(name);
        call_log_open(&function->log, tenant);
        TAILQ_INSERT_TAIL(&tenant->functions, function, in_tenant);
    }
    function->references++;
    return function;
}

void function_release(Function *function)
{
    if (--function->references > 0)
        return;
    TAILQ_REMOVE(&function->tenant->functions, function, in_tenant);
    call_log_free(&function->log);
    free(function->name);
    free(function);
}

/* Takes over a reference to each version. The caller holds one to the function. */
static void set_versions(Function *function, Version *current, Version *previous)
{
    function->references += (current != NULL) - (function->current != NULL);
    if (function->current)
        pool_retire(function->current);
    version_release(function->current);
    version_release(function->previous);
    function->current = current;
    function->previous = previous;
}

/* Null is no version. */
static Status revive(const Function *function, json_t *specification, Version **version, Problem *problem)
{
    *version = NULL;
    if (!json_is_object(specification))
        return STATUS_OK;
    return version_new(function->tenant, function->name, specification, true, version, problem);
}

static Status load_function(const char *tenant_name, const char *name, json_t *record, Problem *problem)
{
    Tenant *tenant = tenant_find(tenant_name);
    if (!tenant)
        return FAIL(problem, STATUS_MALFORMED, "the function has no tenant");
    Function *function = function_retain(tenant, name);
    Version *current;
    Version *previous = NULL;
    Status status = revive(function, json_object_get(record, "current"), &current, problem);
    if (current)
        status = revive(function, json_object_get(record, "previous"), &previous, problem);
    set_versions(function, current, previous);
    function_release(function);
    return status;
}

Status functions_load(Problem *problem)
{
    return store_each_record(service.store, RECORD_FUNCTION, load_function, problem);
}

Status function_publish(Function *function, Version *version, Problem *problem)
{
    Version *previous = version ? function->current : NULL;
    json_t *record = version ? json_pack("{sO sO?}", "current", version->specification, "previous",
                                         previous ? previous->specification : NULL)
                             : NULL;
    Status status =
        store_put_record(service.store, RECORD_FUNCTION, function->tenant->name, function->name, record, problem);
    json_decref(record);
    TRY(status);
    set_versions(function, version ? version_retain(version) : NULL, previous ? version_retain(previous) : NULL);
    return STATUS_OK;
}

void function_refit(Function *function)
{
    Problem problem;
    Version *refitted;
    if (!function->current)
        return;
    /* The specification was good before, and clamping refuses nothing. */
    CHECK(version_new(function->tenant, function->name, function->current->specification, true, &refitted, &problem) ==
          STATUS_OK);
    if (job_equal(&refitted->job, &function->current->job))
        version_release(refitted);
    else
        set_versions(function, refitted, function->previous ? version_retain(function->previous) : NULL);
}

void functions_forget(Tenant *tenant)
{
    for (Function *function = TAILQ_FIRST(&tenant->functions), *next; function; function = next) {
        next = TAILQ_NEXT(function, in_tenant);
        function->references++;
        set_versions(function, NULL, NULL);
        function_release(function);
    }
}

json_t *function_to_json(const Function *function)
{
    json_t *document = version_to_json(function->current);
    json_object_update_new(document,
                           json_pack("{so* sI sI}", "previous_version",
                                     function->previous ? json_integer(function->previous->number) : NULL, "calls",
                                     (json_int_t)function->calls, "failures", (json_int_t)function->failures));
    return document;
}
