/* GET /v1/overview: all that the console shows each second, of the tenants that the token may see. */
#include "supervisor/service/api/routes.h"
#include "supervisor/service/console/activity.h"
#include "supervisor/service/functions.h"
#include "supervisor/service/service.h"

/* The reply is made on the event loop, while calls wait. */
enum { MOST_FUNCTIONS = 500 };

static json_t *function_row(const Function *function)
{
    const Version *version = function->current;
    return json_pack("{ss ss sI ss sI sI sf sI sI}", "tenant", function->tenant->name, "name", function->name,
                     "version", (json_int_t)version->number, "handler",
                     document_text(version->specification, "handler"), "calls", (json_int_t)function->calls, "failures",
                     (json_int_t)function->failures, "wall_ms", (double)function->wall_time / MILLISECOND,
                     "peak_memory_bytes", (json_int_t)function->peak_memory, "memory_limit_bytes",
                     (json_int_t)MIN(version->job.policy.limits.memory, service.config.memory));
}

static uint64_t budget_of(const Tenant *tenant)
{
    return MIN(tenant ? tenant->quotas.memory : CONFIG_NONE, service.config.memory);
}

static json_t *tenant_row(const Tenant *tenant)
{
    uint64_t calls = 0;
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        calls += tenant->usage.calls[verdict] + tenant->usage.runs[verdict];
    return json_pack("{ss sI sI sI sI sI sI}", "name", tenant->name, "calls_and_runs", (json_int_t)calls, "in_progress",
                     (json_int_t)tenant->used.concurrency, "queued", (json_int_t)tenant->used.queue, "cpu_ms",
                     (json_int_t)(tenant->usage.cpu_time / MILLISECOND), "memory_bytes",
                     (json_int_t)tenant->used.memory, "memory_limit_bytes", (json_int_t)budget_of(tenant));
}

void api_overview(Request *request)
{
    bool is_admin = request->scope & SCOPE_ADMIN;
    Tenant *chosen = is_admin ? NULL : request->tenant;
    if (!request_choose_tenant(request, &chosen))
        return;
    json_t *tenant_rows = json_array();
    json_t *function_rows = json_array();
    json_int_t function_count = 0;
    const Tenant *tenant;
    TAILQ_FOREACH(tenant, &tenants, in_all) {
        if (is_admin || tenant == chosen)
            json_array_append_new(tenant_rows, tenant_row(tenant));
        if (chosen && tenant != chosen)
            continue;
        const Function *function;
        TAILQ_FOREACH(function, &tenant->functions, in_tenant)
            if (function->current && ++function_count <= MOST_FUNCTIONS)
                json_array_append_new(function_rows, function_row(function));
    }
    json_t *overview = json_pack("{ss sb sI so so sI}", "viewer", request->tenant->name, "is_admin", is_admin,
                                 "memory_limit_bytes", (json_int_t)budget_of(chosen), "tenants", tenant_rows,
                                 "functions", function_rows, "function_count", function_count);
    json_object_update_new(overview, activity_to_json(chosen));
    reply_add_header(request, "Cache-Control", "no-store");
    reply_json(request, CODE_OK, overview);
}
