#include "supervisor/service/build.h"

#include "supervisor/service/call_log.h"
#include "supervisor/service/service.h"

static void conclude(Build *build)
{
    Outcome outcome = build->outcome;
    Buffer output = build->output;
    admission_release(build->task.tenant, false);
    build->done(build, &outcome, build->warmups_sent ? "a warm-up call" : "initialization", reader_of_buffer(&output));
    outcome_free(&outcome);
    buffer_free(&output);
}

static void end_period(Build *build)
{
    driver_begin_period(build->driver, NULL, &build->outcome);
    build->has_outcome = true;
    driver_stop(build->driver, VERDICT_OK, "");
}

static void send_warmup(Build *build)
{
    Problem problem;
    Buffer payload = {0};
    const Version *version = build->version;
    const StoredFile *file = version->files[version->jar_count + build->warmups_sent++];
    Limits limits = version_init_limits(version);
    build->awaits_result = true;
    if (store_get_file(service.store, version->tenant->name, file->digest.text, &payload, &problem) == STATUS_OK)
        version_send_call(build->driver, &limits, 0, build->request_id, reader_of_buffer(&payload));
    else
        driver_stop(build->driver, VERDICT_INTERNAL_ERROR, problem.text);
    buffer_free(&payload);
}

static void on_event(void *owner, EventKind kind, Reader bytes)
{
    Build *build = owner;
    const Version *version = build->version;
    if (kind == EVENT_FAILURE) {
        end_period(build);
        json_decref(version_take_failure(bytes, &build->outcome, &build->output));
    } else if (kind != (build->awaits_result ? EVENT_REPLY : EVENT_READY)) {
        driver_stop(build->driver, VERDICT_VIOLATION, "the worker spoke out of turn");
    } else if (kind == EVENT_REPLY) {
        build->awaits_result = false;
    } else if (version->jar_count + build->warmups_sent < version->file_count) {
        send_warmup(build);
    } else {
        end_period(build);
    }
}

static void on_output(void *owner, MessageKind stream, Reader bytes)
{
    call_log_collect(&((Build *)owner)->output, bytes);
}

static void on_end(void *owner, Outcome *outcome)
{
    Build *build = owner;
    if (!build->has_outcome) {
        build->outcome = *outcome;
        *outcome = (Outcome){0};
        if (build->outcome.verdict == VERDICT_OK)
            outcome_set(&build->outcome, VERDICT_EXIT, "the function exited with status 0");
    }
    conclude(build);
}

static bool start(Task *task)
{
    static const DriverCalls calls = {on_output, on_event, on_end};
    Problem problem;
    Build *build = (Build *)task;
    if (!drivers_make_room(task->tenant, build->version->job.policy.limits.memory, true, true))
        return false;
    if (version_start_worker(build->version, &calls, build, &build->driver, &problem) == STATUS_OK) {
        build->driver->activity = "deploying";
    } else {
        outcome_set(&build->outcome, VERDICT_INTERNAL_ERROR, "%s", problem.text);
        conclude(build);
    }
    return true;
}

void build_start(Build *build)
{
    build->task.tenant = build->version->tenant;
    build->task.start = start;
    admission_submit(&build->task);
}
