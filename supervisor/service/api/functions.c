/* Uploads, deploys and what else changes or shows a function. */
#include "supervisor/service/api/routes.h"
#include "supervisor/service/build.h"
#include "supervisor/service/changes.h"
#include "supervisor/service/console/activity.h"
#include "supervisor/service/pool.h"
#include "supervisor/service/service.h"

#include <stdlib.h>

enum { MOST_FUNCTIONS = 2000 };

typedef struct {
    Task task;
    Request *request;
    Function *function;
    Version *version;
    uint64_t changes; /* Of the function, when the deploy began. */
} Deploy;

typedef struct {
    Request *request;
    Digest digest;
} Upload;

static Function *named_function(Request *request, const Tenant *tenant)
{
    Function *function = function_find(tenant, request->names.items[0]);
    if (function && function->current)
        return function;
    if (!routes_catch_up(request))
        reply_error(request, CODE_NOT_FOUND, "there is no function '%s'", request->names.items[0]);
    return NULL;
}

Function *request_function(Request *request)
{
    return named_function(request, request->tenant);
}

static void on_uploaded(void *owner, Status status, const Problem *problem)
{
    Upload *upload = owner;
    if (routes_accept(upload->request, status, problem))
        reply_json(upload->request, CODE_CREATED, json_pack("{ss}", "sha256", upload->digest.text));
    free(upload);
}

void api_upload(Request *request)
{
    Problem problem;
    Tenant *tenant = request->tenant;
    Digest digest = digest_of(request->body);
    if (!request_choose_tenant(request, &tenant) ||
        !routes_accept(request, file_check_room(tenant, digest.text, request->body.left, &problem), &problem))
        return;
    Upload *upload = checked_allocate(sizeof *upload);
    *upload = (Upload){request, digest};
    json_t *record = json_pack("{sI}", "size", (json_int_t)request->body.left);
    change_submit(&(Change){RECORD_FILE, tenant->name, digest.text, record, request->body}, request->tenant,
                  on_uploaded, upload);
    json_decref(record);
}

static void log_change(const char *event, const Request *request, const Version *version)
{
    service_log(event,
                json_pack("{ss ss ss so*}", "request_id", request->id, "tenant", request->tenant->name, "function",
                          request->names.items[0], "version", version ? json_integer(version->number) : NULL));
}

static void release(Deploy *deploy)
{
    deploy->function->deploying = NULL;
    function_release(deploy->function);
    version_release(deploy->version);
    free(deploy);
}

static void publish(Deploy *deploy);

static void on_published(void *owner, Status status, const Problem *problem)
{
    Deploy *deploy = owner;
    Function *function = deploy->function;
    if (status == STATUS_OUTDATED) {
        publish(deploy);
        return;
    }
    if (status != STATUS_OK) {
        reply_problem(deploy->request, status, problem);
    } else if (!function->current) {
        reply_error(deploy->request, CODE_CONFLICT, "'%s' was undeployed through another node", function->name);
    } else {
        function_refit(function); /* The ceiling may have come down meanwhile. */
        log_change("deploy", deploy->request, deploy->version);
        reply_json(deploy->request, CODE_OK, function_to_json(function));
        pool_prepare(function->current);
    }
    release(deploy);
}

/* Only in a cluster can the function have changed, or a file have gone, during the build. */
static void publish(Deploy *deploy)
{
    Problem problem;
    const Function *function = deploy->function;
    Tenant *tenant = function->tenant;
    json_t *record = function_record(deploy->version, function->current);
    Status status =
        function->changes == deploy->changes
            ? function_check(tenant, function->name, record, &problem)
            : FAIL(&problem, STATUS_OUTDATED, "'%s' was changed through another node meanwhile", function->name);
    if (status == STATUS_OK) {
        change_submit(&(Change){RECORD_FUNCTION, tenant->name, function->name, .record = record}, tenant, on_published,
                      deploy);
    } else {
        reply_problem(deploy->request, status, &problem);
        release(deploy);
    }
    json_decref(record);
}

static void on_built(void *owner, const BuildResult *result)
{
    Deploy *deploy = owner;
    Request *request = deploy->request;
    const Outcome *outcome = result->outcome;
    admission_release(deploy->task.tenant, false);
    activity_note_outcome(request->tenant, WORK_DEPLOY, deploy->function->name, request->id, outcome);
    call_log_add(&deploy->function->log, request->id, "deploy", deploy->version->number, outcome, result->output);
    if (outcome->verdict == VERDICT_OK) {
        publish(deploy);
        return;
    }
    reply_json(request, outcome->verdict == VERDICT_INTERNAL_ERROR ? CODE_INTERNAL : CODE_UNPROCESSABLE,
               json_pack("{so ss so so}", "error", json_sprintf("%s failed: %s", result->stage, outcome->message),
                         "request_id", request->id, "report", outcome_to_json(outcome), "output",
                         document_lossy_string(result->output)));
    release(deploy);
}

static bool start_build(Task *task)
{
    Deploy *deploy = (Deploy *)task;
    if (!tenant_still_grants(task->tenant, &deploy->version->job)) {
        admission_release(task->tenant, false);
        reply_error(deploy->request, CODE_FORBIDDEN, "the tenant's ceiling was lowered");
        release(deploy);
    } else if (version_make_room(deploy->version, ROOM_FOR_NEW_WORKER)) {
        build_start(deploy->version, deploy->request->id, on_built, deploy);
    } else {
        return false;
    }
    return true;
}

static void on_refusal(Task *task, Refusal refusal, const char *reason)
{
    Deploy *deploy = (Deploy *)task;
    reply_refusal(deploy->request, refusal, reason);
    release(deploy);
}

static bool refuse_if_deploying(Request *request, const Function *function)
{
    if (function && function->deploying)
        reply_error(request, CODE_CONFLICT, "a deploy of '%s' is in progress", function->name);
    return function && function->deploying;
}

static Status check_new_name(const Tenant *tenant, const char *name, Problem *problem)
{
    size_t count = 0;
    const Function *function;
    TAILQ_FOREACH(function, &tenant->functions, in_tenant)
        count++;
    if (count >= MOST_FUNCTIONS)
        return FAIL(problem, STATUS_DENIED, "a tenant has at most %d functions", MOST_FUNCTIONS);
    return name_check(name, problem);
}

static void start_deploy(Request *request, json_t *specification, bool clamp)
{
    Problem problem;
    Version *version = NULL;
    const char *name = request->names.items[0];
    const Function *known = function_find(request->tenant, name);
    if (refuse_if_deploying(request, known))
        return;
    Status status = known ? STATUS_OK : check_new_name(request->tenant, name, &problem);
    if (status == STATUS_OK)
        status = version_new(request->tenant, name, specification, clamp, &version, &problem);
    if (status == STATUS_OK && version->wants_image && version->job.policy.libraries.count > 0)
        status = FAIL(&problem, STATUS_MALFORMED,
                      "a function that is granted a JNI library cannot have an image; deploy it with --no-image");
    if (status != STATUS_OK) {
        version_release(version);
        reply_problem(request, status, &problem);
        return;
    }
    Deploy *deploy = checked_allocate(sizeof *deploy);
    *deploy = (Deploy){.task = {.tenant = request->tenant, .start = start_build, .refuse = on_refusal},
                       .request = request,
                       .function = function_retain(request->tenant, name),
                       .version = version};
    deploy->function->deploying = version;
    deploy->changes = deploy->function->changes;
    admission_submit(&deploy->task);
}

/* A rollback swaps the two versions, so the higher of them is the highest that there has been. */
void api_deploy(Request *request)
{
    const Function *function = function_find(request->tenant, request->names.items[0]);
    int64_t current = function && function->current ? function->current->number : 0;
    int64_t previous = function && function->previous ? function->previous->number : 0;
    json_object_set_new(request->document, "version", json_integer(MAX(current, previous) + 1));
    json_object_set_new(request->document, "created", document_time(wall_clock_milliseconds()));
    start_deploy(request, request->document, false);
}

void api_update(Request *request)
{
    const Function *function = request_function(request);
    if (!function)
        return;
    json_t *merged = json_deep_copy(function->current->specification);
    json_object_update_recursive(merged, request->document);
    json_decref(request->document);
    request->document = merged;
    api_deploy(request);
}

void api_rollback(Request *request)
{
    const Function *function = request_function(request);
    if (function && function->previous)
        start_deploy(request, function->previous->specification, true);
    else if (function)
        reply_error(request, CODE_CONFLICT, "'%s' has no previous version", function->name);
}

static void on_undeployed(void *owner, Status status, const Problem *problem)
{
    Request *request = owner;
    if (!routes_accept(request, status, problem))
        return;
    log_change("undeploy", request, NULL);
    reply_empty(request, CODE_NO_CONTENT);
}

void api_undeploy(Request *request)
{
    const Function *function = request_function(request);
    if (function && !refuse_if_deploying(request, function))
        change_submit(&(Change){RECORD_FUNCTION, request->tenant->name, .name = request->names.items[0]},
                      request->tenant, on_undeployed, request);
}

void api_function_show(Request *request)
{
    const Function *function = request_function(request);
    if (function)
        reply_json(request, CODE_OK, function_to_json(function));
}

void api_function_list(Request *request)
{
    json_t *list = json_array();
    const Function *function;
    TAILQ_FOREACH(function, &request->tenant->functions, in_tenant)
        if (function->current)
            json_array_append_new(list, function_to_json(function));
    reply_json(request, CODE_OK, json_pack("{so}", "functions", list));
}

void api_logs(Request *request)
{
    Tenant *tenant = request->tenant;
    const Function *function = request_choose_tenant(request, &tenant) ? named_function(request, tenant) : NULL;
    if (!function)
        return;
    char *id = request_parameter(request, "request");
    json_t *calls = call_log_to_json(&function->log, id);
    if (id && json_array_size(calls) == 0)
        reply_error(request, CODE_NOT_FOUND, "the log of '%s' has no request %s", function->name, id);
    else
        reply_json(request, CODE_OK, json_pack("{sO}", "calls", calls));
    json_decref(calls);
    free(id);
}
