#include "supervisor/service/changes.h"

#include "supervisor/service/admission.h"
#include "supervisor/service/api/submissions.h"
#include "supervisor/service/backlog/keeper.h"
#include "supervisor/service/cluster/forward.h"
#include "supervisor/service/cluster/records.h"
#include "supervisor/service/functions.h"
#include "supervisor/service/service.h"

void tenant_dismiss(Tenant *tenant)
{
    tenant->is_leaving = true;
    admission_expire();
    drivers_stop_all(tenant, service.is_draining ? "the service stopped" : tenant_leaving_reason());
    forward_abandon(tenant);
    records_abandon(tenant);
    errands_abandon(tenant);
    functions_forget(tenant);
    submissions_forget(tenant);
    files_collect(tenant);
    tenant_free(tenant);
}

static Status set_tenant(const Change *change, Problem *problem)
{
    TRY(tenant_apply(change->tenant, change->record, problem));
    Tenant *tenant = tenant_find(change->tenant);
    Function *function;
    TAILQ_FOREACH(function, &tenant->functions, in_tenant)
        function_refit(function);
    drivers_stop_above_ceiling(tenant);
    drivers_end_idle();
    admission_wake();
    return STATUS_OK;
}

Status change_take_effect(const Change *change, Problem *problem)
{
    Tenant *tenant = tenant_find(change->tenant);
    if (change->kind == RECORD_TENANT && change->record)
        return set_tenant(change, problem);
    if (!tenant)
        return change->record ? FAIL(problem, STATUS_MALFORMED, "it has no tenant") : STATUS_OK;
    switch (change->kind) {
    case RECORD_FUNCTION: return function_apply(tenant, change->name, change->record, problem);
    case RECORD_FILE: file_apply(tenant, change->name, change->record); break;
    case RECORD_ADMIN: tenants_share_admin(change->record); break;
    case RECORD_TENANT:
        keeper_remove_all(tenant);
        tenant_dismiss(tenant);
        break;
    default: UNREACHABLE();
    }
    return STATUS_OK;
}

Status change_store(const Change *change, Problem *problem)
{
    if (change->kind == RECORD_TENANT && !change->record)
        return store_delete_tenant(service.store, change->tenant, problem);
    if (change->kind != RECORD_FILE || !change->record)
        return store_put_record(service.store, change->kind, change->tenant, change->name, change->record, problem);
    Tenant *tenant = tenant_find(change->tenant);
    if (!tenant)
        return FAIL(problem, STATUS_MALFORMED, "it has no tenant");
    if (file_is_stored(tenant, change->name))
        return STATUS_OK;
    return store_put_file(service.store, change->tenant, change->name, change->bytes, problem);
}

void change_submit(const Change *change, const Tenant *asker, ChangeDone done, void *owner)
{
    if (service.is_clustered) {
        records_submit(change, asker, done, owner);
        return;
    }
    Problem problem;
    Status status = change_store(change, &problem);
    if (status == STATUS_OK)
        status = change_take_effect(change, &problem);
    done(owner, status, &problem);
}
