/* cordon export. */
#include "supervisor/service/client/export.h"

#include "supervisor/service/client/commands.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    FILE *file;
    bool has_events;
    json_int_t lines;
    const char *tenant;
    const char *event_kind;
    json_t *digests; /* Of the tenant's files that it has written. */
} Export;

/* Releases the line. */
static Status write_line(Export *export, json_t *line, Problem *problem)
{
    bool is_written = json_dumpf(line, export->file, JSON_COMPACT) == 0 && fputc('\n', export->file) != EOF;
    json_decref(line);
    export->lines++;
    return is_written ? STATUS_OK : FAIL(problem, STATUS_SYSTEM, "cannot write the export: %m");
}

static Status write_record(Export *export, const char *kind, const char *name, json_t *record, Problem *problem)
{
    return write_line(
        export, json_pack("{ss ss ss* sO}", "kind", kind, "tenant", export->tenant, "name", name, "record", record),
        problem);
}

static Status write_file(Export *export, const char *digest, Problem *problem)
{
    if (!digest || json_object_get(export->digests, digest))
        return STATUS_OK;
    json_object_set_new(export->digests, digest, json_true());
    Answer answer;
    char *path = text_format("/v1/export/files/%s?tenant=%s", digest, export->tenant);
    Status status = client_exchange(EVHTTP_REQ_GET, path, (Reader){0}, &answer, problem);
    if (status == STATUS_OK)
        status = client_check(&answer, problem);
    if (status == STATUS_OK)
        status = write_line(export,
                            json_pack("{ss ss ss so}", "kind", "file", "tenant", export->tenant, "name", digest,
                                      "base64", document_base64(reader_of_buffer(&answer.body))),
                            problem);
    answer_free(&answer);
    free(path);
    return status;
}

static Status write_function(Export *export, const char *name, json_t *record, Problem *problem)
{
    static const char *const places[][2] = {
        {"current", "class_path"}, {"current", "warmup"}, {"previous", "class_path"}, {"previous", "warmup"}};
    for (size_t place = 0; place < COUNT_OF(places); place++) {
        const json_t *digests = json_object_get(json_object_get(record, places[place][0]), places[place][1]);
        for (size_t index = 0; index < json_array_size(digests); index++)
            TRY(write_file(export, json_string_value(json_array_get(digests, index)), problem));
    }
    return write_record(export, "function", name, record, problem);
}

static Status write_event(json_t *event, void *argument, Problem *problem)
{
    Export *export = argument;
    return write_record(export, export->event_kind, NULL, event, problem);
}

static Status write_events(Export *export, const char *kind, const char *route, Problem *problem)
{
    char *path = text_format("%s?tenant=%s&", route, export->tenant);
    export->event_kind = kind;
    Status status = client_each_event(path, write_event, export, problem);
    free(path);
    return status;
}

/* Calls that wait come before dead letters, so one that fails in the meantime is not missed. */
static Status write_tenant(Export *export, const json_t *tenant, Problem *problem)
{
    export->tenant = cell_text(tenant, "name");
    json_object_clear(export->digests);
    TRY(write_record(export, "tenant", NULL, json_object_get(tenant, "record"), problem));
    json_t *functions = json_object_get(tenant, "functions");
    for (void *next = json_object_iter(functions); next; next = json_object_iter_next(functions, next))
        TRY(write_function(export, json_object_iter_key(next), json_object_iter_value(next), problem));
    if (!export->has_events)
        return STATUS_OK;
    TRY(write_events(export, "event", "/v1/export/events", problem));
    return write_events(export, "dead_letter", "/v1/dead-letters", problem);
}

static Status write_all(const Words *words, FILE *file, Problem *problem)
{
    json_t *contents;
    TRY(client_call(EVHTTP_REQ_GET, NULL, &contents, problem, "/v1/export"));
    Export export = {.file = file, .has_events = !words_value(words, "--no-events"), .digests = json_object()};
    const json_t *list = json_object_get(contents, "tenants");
    Status status = write_line(&export, json_pack("{ss si}", "kind", EXPORT_MARK, "format", EXPORT_FORMAT), problem);
    for (size_t index = 0; status == STATUS_OK && index < json_array_size(list); index++)
        status = write_tenant(&export, json_array_get(list, index), problem);
    if (status == STATUS_OK)
        status = write_line(&export, json_pack("{ss sI}", "kind", "end", "entries", export.lines - 1), problem);
    json_decref(export.digests);
    json_decref(contents);
    return status;
}

/* It holds secrets, so only its owner may read it; and an earlier export stays until this one is whole. */
Status client_export(const Words *words, Problem *problem)
{
    if (!words->file && isatty(STDOUT_FILENO))
        return FAIL(problem, STATUS_MALFORMED, "name a file, or redirect stdout");
    if (!words->file)
        return write_all(words, stdout, problem);
    char *draft = text_format("%s.XXXXXX", words->file);
    int descriptor = mkstemp(draft);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    Status status =
        file ? write_all(words, file, problem) : FAIL(problem, STATUS_SYSTEM, "cannot make %s: %m", words->file);
    if (status == STATUS_OK && (fflush(file) != 0 || fsync(descriptor) != 0 || rename(draft, words->file) != 0))
        status = FAIL(problem, STATUS_SYSTEM, "cannot write %s: %m", words->file);
    if (file)
        fclose(file);
    if (file && status != STATUS_OK)
        unlink(draft);
    free(draft);
    return status;
}
