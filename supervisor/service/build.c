#include "supervisor/service/build.h"

#include "supervisor/service/call_log.h"
#include "supervisor/service/service.h"

#include <stdlib.h>

typedef enum { STAGE_INITIALIZING, STAGE_WARMING, STAGE_CAPTURING } Stage;

typedef struct {
    Version *version;
    char request_id[REQUEST_ID_SIZE];
    BuildDone done;
    void *owner;
    Driver *driver;
    FunctionDraft draft;
    Stage stage;
    EventKind expected;
    size_t warmups_left;
    CommandKind capture;
    Reader hints;
    bool has_outcome;
    Outcome outcome;
    json_t *frames;
    Buffer output;
} Build;

/* The worker is dead. */
static void conclude(Build *build)
{
    static const char *const stages[] = {"initialization", "a warm-up call", "making the image"};
    Version *version = build->version;
    Problem problem;
    bool has_image = build->outcome.verdict == VERDICT_OK && version->wants_image && !version->is_retired;
    if (has_image && version_check_image(version, function_draft_charge(&build->draft), &problem) != STATUS_OK) {
        outcome_set(&build->outcome, VERDICT_REJECTED, "%s", problem.text);
    } else if (has_image && image_fill_holes(&build->draft.writable, &problem) != STATUS_OK) {
        outcome_set(&build->outcome, VERDICT_INTERNAL_ERROR, "%s", problem.text);
    } else if (has_image) {
        function_image_adopt(&version->image, version->tenant, &build->draft);
        version->generation++;
    }
    function_draft_close(&build->draft);
    build->done(build->owner,
                &(BuildResult){&build->outcome, stages[build->stage], build->frames, reader_of_buffer(&build->output)});
    version_release(version);
    outcome_free(&build->outcome);
    json_decref(build->frames);
    buffer_free(&build->output);
    free(build);
}

static void end_period(Build *build)
{
    driver_begin_period(build->driver, NULL, &build->outcome);
    build->has_outcome = true;
    driver_stop(build->driver, VERDICT_OK, "");
}

static void send_command(Build *build, Stage stage, Reader payload)
{
    Limits limits = version_init_limits(build->driver->job.policy.limits);
    build->stage = stage;
    build->expected = stage == STAGE_WARMING ? EVENT_REPLY : EVENT_CAPTURED;
    driver_send(build->driver, &limits, stage == STAGE_WARMING ? COMMAND_CALL : build->capture, 0, build->request_id,
                payload);
}

static void send_warmup(Build *build)
{
    Problem problem;
    Buffer payload = {0};
    const Version *version = build->version;
    const StoredFile *file = version->files[version->file_count - build->warmups_left--];
    if (store_get_file(service.store, version->tenant->name, file->digest.text, &payload, &problem) == STATUS_OK)
        send_command(build, STAGE_WARMING, reader_of_buffer(&payload));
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
        build->frames = version_take_failure(bytes, &build->outcome, &build->output);
    } else if (kind == EVENT_REFUSED && build->stage == STAGE_CAPTURING) {
        end_period(build);
        outcome_set(&build->outcome, VERDICT_REJECTED, "%.*s", (int)bytes.left,
                    bytes.left ? (const char *)bytes.next : "");
    } else if (kind != build->expected) {
        driver_stop(build->driver, VERDICT_VIOLATION, "the worker spoke out of turn");
    } else if (kind == EVENT_REPLY) {
        build->expected = EVENT_READY;
    } else if (build->warmups_left > 0) {
        send_warmup(build);
    } else if (kind == EVENT_READY && version->wants_image) {
        send_command(build, STAGE_CAPTURING, build->hints);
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

static Status start_worker(Build *build, Problem *problem)
{
    static const DriverCalls calls = {.output = on_output, .event = on_event, .end = on_end};
    if (build->version->wants_image)
        TRY(function_draft_open(&build->draft, problem));
    TRY(version_plan_worker(build->version, build->capture == COMMAND_IMPROVE ? "compiling" : "deploying", &calls,
                            build, &build->driver, problem));
    build->driver->new_image = build->version->wants_image ? &build->draft.writable : NULL;
    driver_start(build->driver);
    return STATUS_OK;
}

static void start(Build plan)
{
    Problem problem;
    Build *build = checked_allocate(sizeof *build);
    *build = plan;
    version_retain(build->version);
    build->draft = (FunctionDraft){.writable.descriptor = -1, .readable.descriptor = -1};
    build->expected = EVENT_READY;
    if (start_worker(build, &problem) != STATUS_OK) {
        outcome_set(&build->outcome, VERDICT_INTERNAL_ERROR, "%s", problem.text);
        conclude(build);
    }
}

void build_start(Version *version, const char *request_id, BuildDone done, void *owner)
{
    Build plan = {.version = version, .done = done, .owner = owner, .capture = COMMAND_CAPTURE};
    plan.warmups_left = version->file_count - version->jar_count;
    memcpy(plan.request_id, request_id, REQUEST_ID_SIZE);
    start(plan);
}

void build_improve(Version *version, Reader hints, BuildDone done, void *owner)
{
    start((Build){.version = version, .done = done, .owner = owner, .capture = COMMAND_IMPROVE, .hints = hints});
}
