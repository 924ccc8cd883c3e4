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
static Status revive(Tenant *tenant, const char *name, json_t *specification, Version **version, Problem *problem)
{
    *version = NULL;
    return json_is_object(specification) ? version_new(tenant, name, specification, true, version, problem) : STATUS_OK;
}

/* The caller releases both whatever the result. */
static Status revive_both(Tenant *tenant, const char *name, json_t *record, Version *versions[2], Problem *problem)
{
    TRY(name_check(name, problem));
    TRY(revive(tenant, name, json_object_get(record, "current"), &versions[0], problem));
    if (record && !versions[0])
        return FAIL(problem, STATUS_MALFORMED, "the function has no current version");
    return revive(tenant, name, json_object_get(record, "previous"), &versions[1], problem);
}

Status function_check(Tenant *tenant, const char *name, json_t *record, Problem *problem)
{
    Version *versions[2] = {0};
    Status status = revive_both(tenant, name, record, versions, problem);
    version_release(versions[0]);
    version_release(versions[1]);
    return status;
}

Status function_apply(Tenant *tenant, const char *name, json_t *record, Problem *problem)
{
    Version *versions[2] = {0};
    Status status = revive_both(tenant, name, record, versions, problem);
    if (status != STATUS_OK) {
        version_release(versions[0]);
        return status;
    }
    Function *function = function_retain(tenant, name);
    Version *built = function->deploying; /* It has its image already. */
    if (versions[0] && built && !built->is_retired && built != function->current &&
        json_equal(built->specification, versions[0]->specification)) {
        version_release(versions[0]);
        versions[0] = version_retain(built);
    }
    for (size_t index = 0; versions[0] && index < versions[0]->file_count; index++)
        file_take_up(versions[0]->files[index]);
    function->changes++;
    set_versions(function, versions[0], versions[1]);
    function_release(function);
    return STATUS_OK;
}

static Status load_function(const char *tenant_name, const char *name, json_t *record, Problem *problem)
{
    Tenant *tenant = tenant_find(tenant_name);
    return tenant ? function_apply(tenant, name, record, problem)
                  : FAIL(problem, STATUS_MALFORMED, "the function has no tenant");
}

Status functions_load(Problem *problem)
{
    return store_each_record(service.store, RECORD_FUNCTION, load_function, problem);
}

json_t *function_record(const Version *current, const Version *previous)
{
    return json_pack("{sO sO?}", "current", current->specification, "previous",
                     previous ? previous->specification : NULL);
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
