#include "supervisor/service/pool.h"

#include "supervisor/process.h"
#include "supervisor/service/build.h"
#include "supervisor/service/console/activity.h"
#include "supervisor/service/improvement.h"
#include "supervisor/service/service.h"

#include <stdlib.h>

/* A call that took less cannot have dirtied much, so the next may be sent before the reset is over, and pay for it. */
#define BRIEF_CALL (UINT64_C(2) * QUIET_TIME)

typedef enum { INSTANCE_STARTING, INSTANCE_IDLE, INSTANCE_CALLING, INSTANCE_RESETTING, INSTANCE_ENDING } InstanceState;

typedef struct Instance {
    Version *version;
    Driver *driver;
    Limits limits;       /* Of a call. */
    uint64_t generation; /* Of the image that it started from. */
    InstanceState state;
    Call *call;      /* That it serves, or that waits for it; or NULL. */
    bool owes_ready; /* It has not said READY since its last result, so it has not begun a call sent since. */
    bool is_spare;
    bool was_spare;       /* So its end says nothing about a call that it has not begun. */
    bool wants_successor; /* It ended because it could not be used again. */
    Buffer output;        /* Since the last call's end, so the first call shows what initialization printed. */
    TAILQ_ENTRY(Instance) in_spares;
} Instance;

/* ---- Calls ---- */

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
    function->wall_time += outcome->wall_time;
    function->peak_memory = MAX(function->peak_memory, outcome->peak_memory);
    function->failures += outcome->verdict != VERDICT_OK;
}

static void complete(Call *call, const CallResult *result)
{
    admission_release(call->task.tenant, false);
    if (result->outcome && !call->dump) {
        count_call(call->function, result->outcome);
        activity_note_outcome(call->task.tenant, WORK_CALL, call->function->name, call->request_id, result->outcome);
        call_log_add(&call->function->log, call->request_id, "call", result->version, result->outcome, result->output);
    }
    call->done(call, result);
}

/* For a call that no handler has seen. */
static void retry(Call *call)
{
    admission_release(call->task.tenant, false);
    admission_resubmit(&call->task, true);
}

/* ---- Workers ---- */

static void set_state(Instance *instance, InstanceState state)
{
    static const char *const activities[] = {"starting", "idle", "busy", "resetting", "ending"};
    instance->state = state;
    instance->driver->activity = activities[state];
}

/* The latest spare is used first, so that the others go idle and end. */
static void set_spare(Instance *instance, bool is_spare)
{
    if (instance->is_spare)
        TAILQ_REMOVE(&instance->version->spares, instance, in_spares);
    if (is_spare)
        TAILQ_INSERT_HEAD(&instance->version->spares, instance, in_spares);
    driver_set_spare(instance->driver, is_spare);
    instance->is_spare = is_spare;
    instance->was_spare |= is_spare;
}

static void dismiss(Instance *instance, bool wants_successor)
{
    instance->wants_successor = wants_successor;
    set_spare(instance, false);
    set_state(instance, INSTANCE_ENDING);
    driver_dismiss(instance->driver);
}

static void answer(Instance *instance, CallResult result)
{
    Call *call = instance->call;
    instance->call = NULL;
    result.version = instance->version->number;
    result.output = reader_of_buffer(&instance->output);
    complete(call, &result);
    buffer_free(&instance->output);
    json_decref(result.frames);
    json_decref(result.summary);
}

static void send_call(Instance *instance)
{
    const Call *call = instance->call;
    set_state(instance, INSTANCE_CALLING);
    if (call->dump) {
        Limits limits = version_init_limits(instance->limits);
        driver_dump(instance->driver, &limits, call->dump);
    } else {
        driver_send(instance->driver, &instance->limits, COMMAND_CALL, call->flags | CALL_QUIETLY, call->request_id,
                    call->payload);
    }
}

static void dismiss_spares(Version *version)
{
    while (!TAILQ_EMPTY(&version->spares))
        dismiss(TAILQ_FIRST(&version->spares), false);
}

static void on_improved(Version *version)
{
    dismiss_spares(version);
    pool_prepare(version);
}

/* A JNI library has state that no reset can reach, so there a clean call takes a new worker. */
static bool resets(const Version *version)
{
    return version->isolation == ISOLATION_RESET && version->job.policy.libraries.count == 0;
}

static bool is_outdated(const Instance *instance)
{
    return instance->version->is_retired || instance->generation != instance->version->generation;
}

static void await_ready(Instance *instance, bool was_brief)
{
    instance->owes_ready = true;
    set_state(instance, was_brief ? INSTANCE_IDLE : INSTANCE_RESETTING);
    set_spare(instance, true);
    if (!was_brief) {
        Limits limits = version_init_limits(instance->limits);
        driver_begin_period(instance->driver, &limits, NULL);
    }
}

static void on_result(Instance *instance, EventKind kind, Reader bytes)
{
    Outcome outcome;
    uint8_t is_json = 0;
    if (kind == EVENT_REPLY && reader_u1(&bytes, &is_json) != STATUS_OK) {
        driver_stop(instance->driver, VERDICT_VIOLATION, "the worker sent an empty reply");
        return;
    }
    driver_begin_period(instance->driver, NULL, &outcome);
    if (outcome.peak_memory == 0 || kind == EVENT_FAILURE) { /* It may have been over before the first look. */
        worker_settle(instance->driver->worker);
        outcome.peak_memory = MAX(outcome.peak_memory, worker_memory_held(instance->driver->worker));
    }
    bool was_brief = outcome.cpu_time < BRIEF_CALL;
    CallResult result = {.outcome = &outcome, .is_json = is_json};
    if (kind == EVENT_REPLY)
        result.body = bytes;
    else
        result.frames = version_take_failure(bytes, &outcome, &instance->output);
    answer(instance, result);
    outcome_free(&outcome);

    bool was_calling = instance->state == INSTANCE_CALLING;
    if (was_calling && (instance->version->isolation == ISOLATION_REUSE || instance->driver->resets) &&
        !is_outdated(instance)) {
        await_ready(instance, was_brief);
    } else {
        dismiss(instance, was_calling);
    }
}

static void on_dumped(Instance *instance)
{
    driver_begin_period(instance->driver, NULL, NULL);
    answer(instance, (CallResult){.outcome = &(Outcome){0}, .summary = worker_end_heap_dump(instance->driver->worker)});
    set_state(instance, INSTANCE_IDLE);
    set_spare(instance, true);
    if (is_outdated(instance))
        dismiss(instance, false);
}

static void on_ready(Instance *instance)
{
    instance->owes_ready = false;
    set_state(instance, INSTANCE_IDLE);
    if (instance->call)
        send_call(instance);
    else
        driver_begin_period(instance->driver, NULL, NULL);
}

static void on_event(void *owner, EventKind kind, Reader bytes)
{
    Instance *instance = owner;
    bool is_starting = instance->state == INSTANCE_STARTING;
    bool has_begun = instance->state == INSTANCE_CALLING && !instance->owes_ready;
    if (kind == EVENT_READY && (is_starting || instance->state == INSTANCE_RESETTING)) {
        on_ready(instance);
    } else if (kind == EVENT_READY && instance->owes_ready) {
        instance->owes_ready = false;
    } else if (kind == EVENT_HINTS && instance->owes_ready && instance->driver->resets) {
        if (!is_outdated(instance))
            improvement_offer(instance->version, bytes, on_improved);
    } else if (has_begun && instance->call->dump) {
        if (kind == EVENT_READY)
            on_dumped(instance);
        else
            driver_stop(instance->driver, VERDICT_VIOLATION, "the worker spoke out of turn");
    } else if ((kind == EVENT_REPLY && has_begun) ||
               (kind == EVENT_FAILURE && (has_begun || (is_starting && !instance->was_spare)))) {
        on_result(instance, kind, bytes);
    } else if (kind == EVENT_REFUSED && instance->owes_ready) {
        instance->version->tenant->usage.resets_refused++;
        dismiss(instance, true);
    } else if (kind == EVENT_FAILURE) {
        dismiss(instance, false);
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
    bool has_begun =
        instance->state == INSTANCE_CALLING && (!instance->owes_ready || instance->driver->was_ready_at_end);
    set_spare(instance, false);
    if (instance->call && instance->was_spare && !has_begun) {
        retry(instance->call);
    } else if (instance->call) {
        if (outcome->verdict == VERDICT_OK)
            outcome_set(outcome, VERDICT_EXIT, "the function exited with status 0 and no reply");
        answer(instance, (CallResult){.outcome = outcome});
    }
    if (instance->wants_successor)
        pool_prepare(instance->version);
    version_release(instance->version);
    buffer_free(&instance->output);
    free(instance);
}

static Status start_instance(Version *version, Call *call, Problem *problem)
{
    static const DriverCalls calls = {.output = on_output, .event = on_event, .end = on_end};
    Driver *driver;
    TRY(version_plan_worker(version, "starting", &calls, NULL, &driver, problem));
    Instance *instance = driver->owner = checked_allocate(sizeof *instance);
    *instance = (Instance){.version = version_retain(version),
                           .driver = driver,
                           .limits = version->job.policy.limits,
                           .generation = version->generation,
                           .call = call};
    instance->limits.memory = driver->job.policy.limits.memory;
    driver->resets = resets(version);
    driver_start(driver);
    set_spare(instance, !call);
    return STATUS_OK;
}

static bool lacks_image(const Version *version)
{
    return version->wants_image && !version->image.tenant;
}

void pool_prepare(Version *version)
{
    Problem problem;
    const Tenant *tenant = version->tenant;
    if (version->is_retired || tenant->is_leaving || tenant->used.queue > 0 || service.is_draining ||
        lacks_image(version) || !TAILQ_EMPTY(&version->spares) || !version_make_room(version, ROOM_FOR_NEW_SPARE))
        return;
    if (start_instance(version, NULL, &problem) != STATUS_OK)
        service_log_error(NULL, "%s", problem.text);
}

void pool_retire(Version *version)
{
    version->is_retired = true;
    function_image_drop(&version->image);
    dismiss_spares(version);
}

/* ---- Finding a worker for a call ---- */

static Instance *best_spare(const Version *version)
{
    Instance *best = NULL;
    Instance *instance;
    TAILQ_FOREACH(instance, &version->spares, in_spares) {
        if (instance->state == INSTANCE_IDLE)
            return instance;
        if (!best || best->state == INSTANCE_STARTING) /* Of those, the oldest is the furthest along. */
            best = instance;
    }
    return best;
}

static bool take_spare(Instance *instance, Call *call)
{
    Driver *driver = instance->driver;
    set_spare(instance, false);
    if (!drivers_make_room(driver->tenant, driver_full_charge(driver) - driver->charge, ROOM_TO_WAKE_SPARE)) {
        set_spare(instance, true);
        return false;
    }
    instance->call = call;
    if (instance->state == INSTANCE_IDLE && !worker_outcome(driver->worker))
        send_call(instance);
    return true;
}

/* The last to have come is the first in the list, so that they are queued again in their order. */
static void on_rebuilt(void *owner, const BuildResult *built)
{
    Version *version = owner;
    version->is_rebuilding = false;
    while (!SLIST_EMPTY(&version->awaiting_image)) {
        Call *call = SLIST_FIRST(&version->awaiting_image);
        SLIST_REMOVE_HEAD(&version->awaiting_image, in_version);
        if (built->outcome->verdict == VERDICT_OK || version->is_retired)
            retry(call);
        else
            complete(call, &(CallResult){.outcome = built->outcome,
                                         .version = version->number,
                                         .frames = built->frames,
                                         .output = built->output});
    }
}

/* After a restart, a change of the ceiling, or the image's eviction. */
static bool await_image(Version *version, Call *call)
{
    if (!version->is_rebuilding && !version_make_room(version, ROOM_FOR_NEW_WORKER))
        return false;
    SLIST_INSERT_HEAD(&version->awaiting_image, call, in_version);
    if (!version->is_rebuilding) {
        char build_id[REQUEST_ID_SIZE]; /* Not the call's: nothing of a live request may reach an image. */
        random_uuid(build_id);
        version->is_rebuilding = true;
        build_start(version, build_id, on_rebuilt, version);
    }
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
    function_image_note_use(&version->image);
    Instance *spare = best_spare(version);
    if (spare)
        return take_spare(spare, call);
    if (lacks_image(version))
        return await_image(version, call);
    if (!version_make_room(version, ROOM_FOR_NEW_WORKER))
        return false;
    Problem problem;
    if (start_instance(version, call, &problem) != STATUS_OK) {
        Outcome outcome = {0};
        outcome_set(&outcome, VERDICT_INTERNAL_ERROR, "%s", problem.text);
        complete(call, &(CallResult){.outcome = &outcome, .version = version->number});
    }
    return true;
}

static Task *task_of(Call *call)
{
    call->task.tenant = call->function->tenant;
    call->task.start = start_call;
    return &call->task;
}

bool pool_try_call(Call *call)
{
    return admission_try(task_of(call));
}

void pool_call(Call *call)
{
    admission_submit(task_of(call));
}
