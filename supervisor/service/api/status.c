/* What the service is doing: health, workers and metrics. A tenant sees its own, and the admin all. */
#include "supervisor/process.h"
#include "supervisor/service/api/routes.h"
#include "supervisor/service/cluster/records.h"
#include "supervisor/service/functions.h"
#include "supervisor/service/server.h"
#include "supervisor/service/service.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void api_health(Request *request)
{
    Problem problem;
    if (images_check_current(&problem) == STATUS_OK)
        reply_json(request, CODE_OK, json_pack("{ss}", "status", "ok"));
    else
        reply_error(request, CODE_UNAVAILABLE, "%s", problem.text);
}

void api_workers(Request *request)
{
    json_t *list = json_array();
    const Driver *driver;
    TAILQ_FOREACH(driver, &drivers, in_all)
        if (request_may_see(request, driver->tenant))
            json_array_append_new(list, json_pack("{ss ss? ss si sI sI sI}", "tenant", driver->tenant->name, "function",
                                                  driver->function, "state", driver->activity, "pid",
                                                  worker_pid(driver->worker), "memory_bytes",
                                                  (json_int_t)worker_memory_held(driver->worker), "charged_bytes",
                                                  (json_int_t)driver->charge, "age_ms",
                                                  (json_int_t)((monotonic_now() - driver->started) / MILLISECOND)));
    reply_json(request, CODE_OK, json_pack("{so}", "workers", list));
}

/* ---- Metrics. Names of tenants and functions hold nothing that a label would have to escape. ---- */

typedef struct {
    const char *name;
    const char *type;
    const char *help;
    void (*write)(FILE *out, const char *name, const Tenant *tenant, size_t offset);
    size_t offset;
} Metric;

static const uint64_t *field_of(const void *structure, size_t offset)
{
    return (const uint64_t *)((const char *)structure + offset);
}

static void write_amount(FILE *out, const char *name, const Tenant *tenant, size_t offset)
{
    fprintf(out, "%s{tenant=\"%s\"} %" PRIu64 "\n", name, tenant->name, *field_of(tenant, offset));
}

static void write_seconds(FILE *out, const char *name, const Tenant *tenant, size_t offset)
{
    fprintf(out, "%s{tenant=\"%s\"} %.6f\n", name, tenant->name, (double)*field_of(tenant, offset) / SECOND);
}

static void write_verdicts(FILE *out, const char *name, const Tenant *tenant, size_t offset)
{
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (verdict == VERDICT_OK || field_of(tenant, offset)[verdict] > 0)
            fprintf(out, "%s{tenant=\"%s\",status=\"%s\"} %" PRIu64 "\n", name, tenant->name, verdict_name(verdict),
                    field_of(tenant, offset)[verdict]);
}

static void write_durations(FILE *out, const char *name, const Tenant *tenant, size_t offset)
{
    uint64_t count = 0;
    uint64_t bound = SHORTEST_DURATION;
    for (size_t bucket = 0; bucket < DURATION_BUCKETS; bucket++, bound *= 10) {
        char label[32] = "+Inf";
        if (bucket < DURATION_BUCKETS - 1)
            snprintf(label, sizeof label, "%g", (double)bound / SECOND);
        count += tenant->usage.durations[bucket];
        fprintf(out, "%s_bucket{tenant=\"%s\",le=\"%s\"} %" PRIu64 "\n", name, tenant->name, label, count);
    }
    fprintf(out, "%s_sum{tenant=\"%s\"} %.6f\n", name, tenant->name, (double)*field_of(tenant, offset) / SECOND);
    fprintf(out, "%s_count{tenant=\"%s\"} %" PRIu64 "\n", name, tenant->name, count);
}

static void write_functions(FILE *out, const char *name, const Tenant *tenant, size_t offset)
{
    const Function *function;
    TAILQ_FOREACH(function, &tenant->functions, in_tenant)
        fprintf(out, "%s{tenant=\"%s\",function=\"%s\"} %" PRIu64 "\n", name, tenant->name, function->name,
                *field_of(function, offset));
}

static void write_workers(FILE *out, const char *name, const Tenant *tenant, size_t offset)
{
    size_t count = 0;
    const Driver *driver;
    TAILQ_FOREACH(driver, &drivers, in_all)
        count += driver->tenant == tenant;
    fprintf(out, "%s{tenant=\"%s\"} %zu\n", name, tenant->name, count);
}

#define IN_TENANT(field) offsetof(Tenant, field)
static const Metric metrics[] = {
    {"cordon_calls_total", "counter", "Calls, by verdict.", write_verdicts, IN_TENANT(usage.calls)},
    {"cordon_runs_total", "counter", "Inputs that were run, by verdict.", write_verdicts, IN_TENANT(usage.runs)},
    {"cordon_call_seconds", "histogram", "Wall time of calls.", write_durations, IN_TENANT(usage.call_time)},
    {"cordon_function_calls_total", "counter", "Calls.", write_functions, offsetof(Function, calls)},
    {"cordon_function_failures_total", "counter", "Calls that failed.", write_functions, offsetof(Function, failures)},
    {"cordon_refusals_total", "counter", "Work refused for load.", write_amount, IN_TENANT(usage.refusals)},
    {"cordon_cpu_seconds_total", "counter", "CPU time of workers.", write_seconds, IN_TENANT(usage.cpu_time)},
    {"cordon_workers", "gauge", "Worker processes.", write_workers, 0},
    {"cordon_workers_started_total", "counter", "Workers started.", write_amount, IN_TENANT(usage.workers_started)},
    {"cordon_resets_refused_total", "counter", "Resets that gave way to a new worker.", write_amount,
     IN_TENANT(usage.resets_refused)},
    {"cordon_images_improved_total", "counter", "Images made again with more compiled code.", write_amount,
     IN_TENANT(usage.images_improved)},
    {"cordon_calls_passed_total", "counter", "Calls that another node took.", write_amount,
     IN_TENANT(usage.calls_passed)},
    {"cordon_events_total", "counter", "Asynchronous calls accepted.", write_amount, IN_TENANT(usage.events_accepted)},
    {"cordon_dead_letters_total", "counter", "Those that were given up.", write_amount, IN_TENANT(usage.events_dead)},
    {"cordon_image_bytes", "gauge", "Images of functions, on disk.", write_amount, IN_TENANT(images_size)},
    {"cordon_memory_bytes", "gauge", "Memory charged to the budget.", write_amount, IN_TENANT(used.memory)},
    {"cordon_memory_budget_bytes", "gauge", "The memory budget.", write_amount, IN_TENANT(quotas.memory)},
    {"cordon_in_progress", "gauge", "Calls, runs and deploys at work.", write_amount, IN_TENANT(used.concurrency)},
    {"cordon_queued", "gauge", "Those that wait.", write_amount, IN_TENANT(used.queue)},
    {"cordon_storage_bytes", "gauge", "Stored files.", write_amount, IN_TENANT(used.storage)},
};

static void write_heading(FILE *out, const char *name, const char *type, const char *help)
{
    fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

void api_metrics(Request *request)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    CHECK(out);
    for (const Metric *metric = metrics; metric < metrics + COUNT_OF(metrics); metric++) {
        const Tenant *tenant;
        write_heading(out, metric->name, metric->type, metric->help);
        TAILQ_FOREACH(tenant, &tenants, in_all)
            if (request_may_see(request, tenant))
                metric->write(out, metric->name, tenant, metric->offset);
    }
    if (request->scope & SCOPE_ADMIN) {
        write_heading(out, "cordon_connections", "gauge", "Open HTTP connections.");
        fprintf(out, "cordon_connections %zu\n", server_connection_count());
        write_heading(out, "cordon_cut_off", "gauge", "Whether the node cannot read its cluster's store.");
        fprintf(out, "cordon_cut_off %d\n", service.is_clustered && !records_are_reachable());
    }
    CHECK(fclose(out) == 0);
    reply_bytes(request, CODE_OK, "text/plain; version=0.0.4; charset=utf-8", reader_of(text, size));
    free(text);
}
