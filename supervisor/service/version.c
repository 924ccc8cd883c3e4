#include "supervisor/service/version.h"

#include "supervisor/cli/arguments.h"
#include "supervisor/service/call_log.h"
#include "supervisor/service/service.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_FILES = 1000, LARGEST_SPECIFICATION = 256 * KIB };

static const char *const isolation_names[] = {"reset", "process", "reuse"};

static Status check_shape(json_t *specification, Problem *problem)
{
    static const char *const keys[] = {"handler", "class_path", "isolation", "image",   "warmup",
                                       "options", "policy",     "version",   "created", NULL};
    TRY(document_check_keys(specification, keys, problem));
    TRY(document_expect(specification, "handler", JSON_STRING, false, problem));
    TRY(document_expect(specification, "class_path", JSON_ARRAY, true, problem));
    TRY(document_expect(specification, "isolation", JSON_STRING, false, problem));
    TRY(document_expect(specification, "image", JSON_TRUE, false, problem));
    TRY(document_expect(specification, "warmup", JSON_ARRAY, true, problem));
    TRY(document_expect(specification, "options", JSON_ARRAY, true, problem));
    if (json_string_length(json_object_get(specification, "handler")) == 0)
        return FAIL(problem, STATUS_MALFORMED, "a function needs a handler: CLASS or CLASS::METHOD");
    if (json_array_size(json_object_get(specification, "class_path")) == 0)
        return FAIL(problem, STATUS_MALFORMED, "a function needs a class_path: the digests of uploaded jars");
    if (json_dumpb(specification, NULL, 0, JSON_COMPACT) > LARGEST_SPECIFICATION)
        return FAIL(problem, STATUS_MALFORMED, "a function's settings may take %d bytes", LARGEST_SPECIFICATION);
    return STATUS_OK;
}

static Status read_isolation(Version *version, Problem *problem)
{
    const char *name = document_text(version->specification, "isolation");
    for (size_t index = 0; index < COUNT_OF(isolation_names); index++) {
        version->isolation = (Isolation)index;
        if (!name || text_equal(name, isolation_names[index]))
            return STATUS_OK;
    }
    return FAIL(problem, STATUS_MALFORMED, "the isolation '%s' is none of reset, process and reuse", name);
}

static Status retain_files(Version *version, Problem *problem)
{
    json_t *jars = json_object_get(version->specification, "class_path");
    json_t *payloads = json_object_get(version->specification, "warmup");
    version->jar_count = json_array_size(jars);
    size_t count = version->jar_count + json_array_size(payloads);
    if (count > MOST_FILES)
        return FAIL(problem, STATUS_MALFORMED, "a function has at most %d jars and warm-up payloads", MOST_FILES);
    version->files = checked_allocate(count * sizeof *version->files);
    for (size_t index = 0; index < count; index++) {
        bool is_jar = index < version->jar_count;
        const char *digest = json_string_value(is_jar ? json_array_get(jars, index)
                                                      : json_array_get(payloads, index - version->jar_count));
        StoredFile *file = file_retain(version->tenant, digest);
        if (!file)
            return FAIL(problem, STATUS_MALFORMED, "no file has the digest '%.80s'; upload it to /v1/files", digest);
        version->files[version->file_count++] = file;
        if (!is_jar && file->size > PAYLOAD_MAX_SIZE)
            return FAIL(problem, STATUS_MALFORMED, "a warm-up payload may have %zu bytes", PAYLOAD_MAX_SIZE);
    }
    return STATUS_OK;
}

/* They come first, so that the function's own settings win. */
static void add_lambda_variables(Version *version)
{
    StringList variables = {0};
    Policy *policy = &version->job.policy;
    string_list_adopt(&variables, text_format("AWS_LAMBDA_FUNCTION_NAME=%s", version->name));
    string_list_adopt(&variables, text_format("AWS_LAMBDA_FUNCTION_VERSION=%" PRId64, version->number));
    string_list_adopt(&variables, text_format("AWS_LAMBDA_FUNCTION_MEMORY_SIZE=%" PRIu64, policy->limits.memory / MIB));
    string_list_adopt(&variables, text_format("AWS_LAMBDA_LOG_GROUP_NAME=/aws/lambda/%s", version->name));
    string_list_adopt(&variables, text_format("AWS_LAMBDA_LOG_STREAM_NAME=%" PRId64, version->number));
    string_list_add_all(&variables, &policy->env);
    string_list_free(&policy->env);
    policy->env = variables;
}

static Status derive(Version *version, bool clamp, Problem *problem)
{
    json_t *specification = version->specification;
    Job *job = &version->job;
    TRY(check_shape(specification, problem));
    TRY(retain_files(version, problem));
    TRY(read_isolation(version, problem));
    version->number = json_integer_value(json_object_get(specification, "version"));
    version->wants_image = !json_is_false(json_object_get(specification, "image"));
    job->form = LAUNCH_FUNCTION;
    text_replace(&job->main, text_copy(document_text(specification, "handler")));
    TRY(version_apply_options(job, json_object_get(specification, "options"), problem));
    TRY(tenant_grant_policy(version->tenant, json_object_get(specification, "policy"), clamp, job, problem));
    add_lambda_variables(version);
    return STATUS_OK;
}

Status version_apply_options(Job *job, const json_t *options, Problem *problem)
{
    for (size_t index = 0; index < json_array_size(options); index++) {
        const char *word = json_string_value(json_array_get(options, index));
        Status status = run_arguments_apply_to_vm(job, word, problem);
        if (status == STATUS_NOT_FOUND)
            return FAIL(problem, STATUS_MALFORMED, "options: '%s' is no -D, -X or -ea option", word);
        TRY(status);
    }
    return STATUS_OK;
}

Status version_new(Tenant *tenant, const char *name, json_t *specification, bool clamp, Version **out, Problem *problem)
{
    Version *version = checked_allocate(sizeof *version);
    *version = (Version){.references = 1,
                         .tenant = tenant,
                         .name = text_copy(name),
                         .specification = json_incref(specification),
                         .job = job_default()};
    TAILQ_INIT(&version->spares);
    Status status = derive(version, clamp, problem);
    *out = status == STATUS_OK ? version : NULL;
    if (status != STATUS_OK)
        version_release(version);
    return status;
}

Version *version_retain(Version *version)
{
    version->references++;
    return version;
}

void version_release(Version *version)
{
    if (!version || --version->references > 0)
        return;
    for (size_t index = 0; index < version->file_count; index++)
        file_release(version->files[index]);
    free(version->files);
    function_image_drop(&version->image);
    job_free(&version->job);
    json_decref(version->specification);
    free(version->name);
    free(version);
}

json_t *version_to_json(const Version *version)
{
    json_t *document = json_pack("{ss}", "name", version->name);
    json_object_update(document, version->specification);
    json_object_set_new(document, "isolation", json_string(isolation_names[version->isolation]));
    json_object_set_new(document, "image", json_boolean(version->wants_image));
    json_object_set_new(document, "policy", policy_to_json(&version->job.policy));
    return document;
}

Limits version_init_limits(Limits limits)
{
    limits.cpu_time = limits.wall_time = service.config.init_time;
    return limits;
}

/* The image is charged too, so a limit that is the tenant's whole budget gives way to it. */
static uint64_t memory_beside(const Version *version, uint64_t image_charge)
{
    uint64_t budget = version->tenant->quotas.memory;
    uint64_t left = budget - MIN(image_charge, budget);
    uint64_t asked = version->job.policy.limits.memory;
    return asked <= left ? asked : align_down(left, MIB);
}

Status version_check_image(const Version *version, uint64_t charge, Problem *problem)
{
    if (memory_beside(version, charge) >= MAX(version->job.policy.limits.memory / 2, SMALLEST_MEMORY))
        return STATUS_OK;
    return FAIL(problem, STATUS_NO_MEMORY,
                "the function's image takes %s, which leaves too little of the tenant's %s; 'cordon tenant set %s "
                "--memory' raises that",
                units_format(UNIT_BYTES, align_up(charge, MIB)).text,
                units_format(UNIT_BYTES, version->tenant->quotas.memory).text, version->tenant->name);
}

bool version_make_room(const Version *version, RoomKind kind)
{
    uint64_t charge = memory_beside(version, version->image.charge) + version->image.charge;
    return drivers_make_room(version->tenant, MIN(charge, version->tenant->quotas.memory), kind);
}

Status version_plan_worker(Version *version, const char *activity, const DriverCalls *calls, void *owner, Driver **out,
                           Problem *problem)
{
    TRY(version_check_image(version, version->image.charge, problem));
    for (size_t index = 0; index < version->jar_count; index++)
        TRY(file_put_on_disk(version->files[index], problem));
    Driver *driver = *out = driver_new(version->tenant, activity, calls, owner);
    Job *job = &driver->job;
    job_copy(job, &version->job);
    for (size_t index = 0; index < version->jar_count; index++) {
        const char *path = version->files[index]->path;
        text_replace(&job->class_path, text_format("%s%s%s", job->class_path, index ? ":" : "", path));
        grants_add(&driver->grants, REACH_OWN_READ, path);
    }
    job->policy.limits = version_init_limits(job->policy.limits);
    job->policy.limits.memory = memory_beside(version, version->image.charge);
    site_complete_job(&service.site, job);
    text_replace(&job->working_directory, text_copy(job->temporary_directory));
    driver->function = version->name;
    driver->granted = &version->job;
    driver->function_image = version->image.file;
    driver->image_charge = version->image.charge;
    driver->opens_files = !version->image.tenant;
    return STATUS_OK;
}

json_t *version_take_failure(Reader texts, Outcome *outcome, Buffer *output)
{
    enum { MOST_FRAMES = 1024 };
    Ending ending = {.verdict = VERDICT_EXCEPTION, .exit_code = 1};
    const char *text;
    if (texts.left > 0 && reader_string(&texts, &text) == STATUS_OK)
        snprintf(ending.exception_class, sizeof ending.exception_class, "%s", text);
    if (texts.left > 0 && reader_string(&texts, &text) == STATUS_OK)
        ending.has_message = snprintf(ending.message, sizeof ending.message, "%s", text) > 0;
    outcome_take_ending(outcome, &ending);

    json_t *frames = json_array();
    char line[sizeof ending.message];
    snprintf(line, sizeof line, "%s\n", outcome->message);
    call_log_collect(output, reader_of(line, strlen(line)));
    while (json_array_size(frames) < MOST_FRAMES && texts.left > 0 && reader_string(&texts, &text) == STATUS_OK) {
        char frame[sizeof line / 2];
        text_sanitize(frame, sizeof frame, text, true);
        json_array_append_new(frames, json_string(frame));
        snprintf(line, sizeof line, "%s%s\n", text_after(frame, "Caused by: ") ? "" : "\tat ", frame);
        call_log_collect(output, reader_of(line, strlen(line)));
    }
    return frames;
}
