#include "supervisor/service/pool.h"

#include "supervisor/process.h"
#include "supervisor/service/service.h"

#include <stdlib.h>

typedef enum { INSTANCE_STARTING, INSTANCE_READY, INSTANCE_CALLING, INSTANCE_RECOVERING } InstanceState;

typedef struct Instance {
    Version *version;
    Driver *driver;
    InstanceState state;
    Call *call;           /* That it serves, or that waits for it. NULL for a spare. */
    bool was_spare;       /* So its end says nothing about a call that it has not begun. */
    bool wants_successor; /* It ended because it could not be used again. */
    Buffer output;        /* Since the last call's end, so the first call shows what initialization printed. */
    TAILQ_ENTRY(Instance) in_spares;
} Instance;

static void set_state(Instance *instance, InstanceState state)
{
    static const char *const activities[] = {"starting", "idle", "busy", "resetting"};
    instance->state = state;
    instance->driver->activity = activities[state];
}

/* The latest spare is used first, so that the others go idle and end. */
static void set_call(Instance *instance, Call *call)
{
    if (instance->driver->spare_since)
        TAILQ_REMOVE(&instance->version->spares, instance, in_spares);
    if (!call)
        TAILQ_INSERT_HEAD(&instance->version->spares, instance, in_spares);
    driver_set_spare(instance->driver, !call);
    instance->call = call;
    instance->was_spare |= !call;
}

static void count_call(Function *function, const Outcome *outcome)
{
    TenantUsage *usage = &function->tenant->usage;
    size_t bucket = 0;
    for (uint64_t bound = SHORTEST_DURATION; outcome->wall_time > bound && bucket < DURATION_BUCKETS - 1; bound *= 10)
        bucket++;
    usage->durations[bucket]++;
    usage->call_time += outcome->wall_time;
    usage->calls[outcome->verdict]++;
    function->calls++;
    function->failures += outcome->verdict != VERDICT_OK;
}

static void complete(Call *call, const CallResult *result)
{
    admission_release(call->task.tenant, false);
    if (result->outcome) {
        count_call(call->function, result->outcome);
        call_log_add(&call->function->log, call->request_id, "call", result->version, result->outcome, result->output);
    }
    call->done(call, result);
}

static void answer(Instance *instance, Call *call, CallResult result)
{
    result.version = instance->version->number;
    result.output = reader_of_buffer(&instance->output);
    complete(call, &result);
    buffer_free(&instance->output);
    json_decref(result.frames);
}

static void send_call(Instance *instance)
{
    const Call *call = instance->call;
    uint32_t flags = call->flags | (instance->version->isolation == ISOLATION_RESET ? CALL_THEN_RESET : 0);
    set_state(instance, INSTANCE_CALLING);
    version_send_call(instance->driver, &instance->version->job.policy.limits, flags, call->request_id, call->payload);
}

static void on_ready(Instance *instance)
{
    set_state(instance, INSTANCE_READY);
    if (instance->call)
        send_call(instance);
    else
        driver_begin_period(instance->driver, NULL, NULL);
}

static void on_result(Instance *instance, EventKind kind, Reader bytes)
{
    Version *version = instance->version;
    Outcome outcome;
    uint8_t is_json = 0;
    if (kind == EVENT_REPLY && reader_u1(&bytes, &is_json) != STATUS_OK) {
        driver_stop(instance->driver, VERDICT_VIOLATION, "the worker sent an empty reply");
        return;
    }
    bool was_calling = instance->state == INSTANCE_CALLING;
    Limits limits = version_init_limits(version);
    driver_begin_period(instance->driver, &limits, &outcome);
    CallResult result = {.outcome = &outcome, .is_json = is_json};
    if (kind == EVENT_REPLY)
        result.body = bytes;
    else
        result.frames = version_take_failure(bytes, &outcome, &instance->output);
    Call *call = instance->call;
    set_state(instance, INSTANCE_RECOVERING);
    set_call(instance, NULL);
    answer(instance, call, result);
    outcome_free(&outcome);
    if (!was_calling || version->isolation == ISOLATION_PROCESS || version->is_retired) {
        instance->wants_successor = was_calling;
        driver_stop(instance->driver, VERDICT_OK, "");
    }
}

static void on_event(void *owner, EventKind kind, Reader bytes)
{
    Instance *instance = owner;
    bool is_preparing = instance->state == INSTANCE_STARTING || instance->state == INSTANCE_RECOVERING;
    bool is_result = kind == EVENT_REPLY || kind == EVENT_FAILURE;
    if (kind == EVENT_READY && is_preparing) {
        on_ready(instance);
    } else if ((is_result && instance->state == INSTANCE_CALLING) ||
               (kind == EVENT_FAILURE && instance->call && !instance->was_spare)) {
        on_result(instance, kind, bytes);
    } else if (kind == EVENT_REFUSED && instance->state == INSTANCE_RECOVERING) {
        instance->version->tenant->usage.resets_refused++;
        instance->wants_successor = true;
        driver_stop(instance->driver, VERDICT_OK, "");
    } else if (kind == EVENT_FAILURE && is_preparing) {
        driver_stop(instance->driver, VERDICT_OK, "");
    } else {
        driver_stop(instance->driver, VERDICT_VIOLATION, "the worker spoke out of turn");
    }
}

static void on_output(void *owner, MessageKind stream, Reader bytes)
{
    call_log_collect(&((Instance *)owner)->output, bytes);
}

static void on_end(void *owner, Outcome *outcome)
{
    Instance *instance = owner;
    Call *call = instance->call;
    if (!call) {
        TAILQ_REMOVE(&instance->version->spares, instance, in_spares);
    } else if (instance->was_spare && instance->state != INSTANCE_CALLING) {
        admission_release(call->task.tenant, false);
        admission_resubmit(&call->task, true);
    } else {
        if (outcome->verdict == VERDICT_OK)
            outcome_set(outcome, VERDICT_EXIT, "the function exited with status 0 and no reply");
        answer(instance, call, (CallResult){.outcome = outcome});
    }
    if (instance->wants_successor)
        pool_prepare(instance->version);
    version_release(instance->version);
    buffer_free(&instance->output);
    free(instance);
}

static Status start_instance(Version *version, Call *call, Problem *problem)
{
    static const DriverCalls calls = {on_output, on_event, on_end};
    Instance *instance = checked_allocate(sizeof *instance);
    Status status = version_start_worker(version, &calls, instance, &instance->driver, problem);
    if (status != STATUS_OK) {
        free(instance);
        return status;
    }
    instance->version = version_retain(version);
    set_call(instance, call);
    return STATUS_OK;
}

void pool_prepare(Version *version)
{
    Problem problem;
    Tenant *tenant = version->tenant;
    if (version->is_retired || tenant->is_leaving || service.is_draining || !TAILQ_EMPTY(&version->spares) ||
        !drivers_make_room(tenant, version->job.policy.limits.memory, true, false))
        return;
    if (start_instance(version, NULL, &problem) != STATUS_OK)
        service_log("error", json_pack("{so}", "message", document_lossy_text(problem.text)));
}

void pool_retire(Version *version)
{
    version->is_retired = true;
    while (!TAILQ_EMPTY(&version->spares))
        driver_stop(TAILQ_FIRST(&version->spares)->driver, VERDICT_OK, "");
}

static Instance *best_spare(const Version *version)
{
    Instance *best = NULL;
    Instance *instance;
    TAILQ_FOREACH(instance, &version->spares, in_spares) {
        if (instance->state == INSTANCE_READY && !worker_outcome(instance->driver->worker))
            return instance;
        if (!best || best->state == INSTANCE_STARTING)
            best = instance;
    }
    return best;
}

static bool take_spare(Instance *instance, Call *call)
{
    Driver *driver = instance->driver;
    set_call(instance, call);
    if (!drivers_make_room(driver->tenant, instance->version->job.policy.limits.memory - driver->charge, false, true)) {
        set_call(instance, NULL);
        return false;
    }
    if (instance->state == INSTANCE_READY && !worker_outcome(driver->worker))
        send_call(instance);
    return true;
}

static bool start_call(Task *task)
{
    Call *call = (Call *)task;
    Version *version = call->function->current;
    if (!version) {
        complete(call, &(CallResult){0});
        return true;
    }
    Instance *spare = best_spare(version);
    if (spare)
        return take_spare(spare, call);
    if (!drivers_make_room(version->tenant, version->job.policy.limits.memory, true, true))
        return false;
    Problem problem;
    if (start_instance(version, call, &problem) != STATUS_OK) {
        Outcome outcome = {0};
        outcome_set(&outcome, VERDICT_INTERNAL_ERROR, "%s", problem.text);
        complete(call, &(CallResult){.outcome = &outcome, .version = version->number});
    }
    return true;
}

void pool_call(Call *call)
{
    call->task.tenant = call->function->tenant;
    call->task.start = start_call;
    admission_submit(&call->task);
}
