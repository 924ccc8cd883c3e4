#include "supervisor/service/cluster/bucket.h"

#include "supervisor/service/cluster/streams.h"
#include "supervisor/service/service.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define PART_SIZE (256 * KIB)

/* A subject has no empty token, and no name is this. */
#define NO_NAME "-"

static const char *const kind_names[] = {
    [RECORD_FILE] = "file", [RECORD_TENANT] = "tenant", [RECORD_FUNCTION] = "function", [RECORD_ADMIN] = "admin"};

static LANE(records_lane, 1);
static LANE(bulk_lane, 2);

/* ---- Entries ---- */

Entry *entry_of_change(const Change *change)
{
    Entry *entry = checked_allocate(sizeof *entry);
    *entry = (Entry){.kind = change->kind, .record = json_deep_copy(change->record), .has_bytes = true};
    snprintf(entry->tenant, sizeof entry->tenant, "%s", change->tenant);
    snprintf(entry->name, sizeof entry->name, "%s", change->name);
    random_hexadecimal(entry->id, sizeof entry->id - 1);
    buffer_append(&entry->bytes, change->bytes.next, change->bytes.left);
    return entry;
}

Entry *entry_of_message(const json_t *message)
{
    Problem problem;
    char kind[16];
    Entry entry = {0};
    const json_t *value = json_object_get(message, "value");
    json_t *record = json_object_get(value, "record");
    if (sscanf(document_text(message, "key"), "%15[^.].%64[^.].%64s", kind, entry.tenant, entry.name) != 3 ||
        !document_text(value, "change") || name_check(entry.tenant, &problem) != STATUS_OK)
        return NULL;
    if (text_equal(entry.name, NO_NAME))
        entry.name[0] = '\0';
    else if (name_check(entry.name, &problem) != STATUS_OK)
        return NULL;
    const char *name = text_equal(kind, "removal") ? kind_names[RECORD_TENANT] : kind;
    while (entry.kind < COUNT_OF(kind_names) && !text_equal(name, kind_names[entry.kind]))
        entry.kind++;
    if (entry.kind == COUNT_OF(kind_names))
        return NULL;
    snprintf(entry.id, sizeof entry.id, "%s", document_text(value, "change"));
    entry.record = json_is_object(record) ? json_incref(record) : NULL;
    return memcpy(checked_allocate(sizeof entry), &entry, sizeof entry);
}

Change entry_as_change(const Entry *entry)
{
    return (Change){entry->kind, entry->tenant, entry->name, entry->record, reader_of_buffer(&entry->bytes)};
}

bool entry_is_upload(const Entry *entry)
{
    return entry->kind == RECORD_FILE && entry->record;
}

bool entry_is_removal(const Entry *entry)
{
    return entry->kind == RECORD_TENANT && !entry->record;
}

void entry_free(Entry *entry)
{
    if (!entry)
        return;
    json_decref(entry->record);
    buffer_free(&entry->bytes);
    free(entry);
}

static bool voids_files(const Entry *entry)
{
    return !entry->record && entry->kind != RECORD_FUNCTION;
}

/* ---- Records ---- */

/* Of nodes that start together, one writes it. Expecting no message under a key is checked in order. */
static Status found_cluster(json_t **message, Problem *problem)
{
    char id[25];
    TRY(streams_make(problem));
    TRY(stream_next(STREAM_RECORDS, "format", 1, message, problem));
    if (*message)
        return STATUS_OK;
    random_hexadecimal(id, sizeof id - 1);
    json_t *headers = json_pack("{ss}", "Nats-Expected-Last-Subject-Sequence", "0");
    json_t *value = json_pack("{si ss}", "format", CLUSTER_FORMAT, "cluster", id);
    Status status = stream_put_json(STREAM_RECORDS, "format", headers, value, problem);
    json_decref(value);
    json_decref(headers);
    TRY(status == STATUS_OUTDATED ? STATUS_OK : status);
    return stream_next(STREAM_RECORDS, "format", 1, message, problem);
}

static Status join(const char *expected, json_t *answer, Problem *problem)
{
    json_t *message;
    TRY(connection_open(problem));
    TRY(expected[0] ? stream_next(STREAM_RECORDS, "format", 1, &message, problem) : found_cluster(&message, problem));
    int64_t format = document_integer(json_object_get(message, "value"), "format");
    json_object_set(answer, "cluster", json_object_get(json_object_get(message, "value"), "cluster"));
    json_decref(message);
    const char *found = document_text(answer, "cluster");
    if (format > CLUSTER_FORMAT)
        return FAIL(problem, STATUS_UNSUPPORTED,
                    "%s has format %" PRId64 ", from a newer Cordon; this one reads format %d",
                    stream_name(STREAM_RECORDS).text, format, CLUSTER_FORMAT);
    if (!found || (expected[0] && !text_equal(found, expected)))
        return FAIL(problem, STATUS_UNREACHABLE, "%s is not that of the cluster whose copy is in the state folder",
                    stream_name(STREAM_RECORDS).text);
    return STATUS_OK;
}

static Status read_records(Errand *errand)
{
    json_t *messages = NULL;
    errand->answer = json_object();
    if (document_text(errand->order, "cluster"))
        TRY(join(document_text(errand->order, "cluster"), errand->answer, &errand->problem));
    Status status =
        stream_read(STREAM_RECORDS, document_integer(errand->order, "position") + 1, &messages, &errand->problem);
    json_object_set_new(errand->answer, "messages", messages);
    return status;
}

void bucket_read(const char *cluster, int64_t position, ErrandDone done)
{
    json_t *order = json_pack("{ss* sI}", "cluster", cluster, "position", (json_int_t)position);
    errand_start(&records_lane, (Errand){.work = read_records, .order = order, .done = done});
}

/* The bound is taken first. An upload that this write does not make start again then lies wholly beyond it. */
static Status write_record(Errand *errand)
{
    const json_t *order = errand->order;
    if (json_is_true(json_object_get(order, "voids_files"))) {
        json_t *state;
        TRY(stream_state(STREAM_FILES, NULL, &state, &errand->problem));
        errand->answer = json_integer(document_integer(state, "last_seq"));
        json_decref(state);
    }
    return stream_put_json(STREAM_RECORDS, document_text(order, "key"), json_object_get(order, "headers"),
                           json_object_get(order, "value"), &errand->problem);
}

void bucket_write(const Entry *entry, int64_t position, ErrandDone done, void *owner)
{
    Subject key = subject_of("%s.%s.%s", entry_is_removal(entry) ? "removal" : kind_names[entry->kind], entry->tenant,
                             entry->name[0] ? entry->name : NO_NAME);
    json_t *order = json_pack("{ss sb s{so} s{ss so?}}", "key", key.text, "voids_files", voids_files(entry), "headers",
                              "Nats-Expected-Last-Sequence", json_sprintf("%" PRId64, position), "value", "change",
                              entry->id, "record", json_deep_copy(entry->record));
    errand_start(&records_lane, (Errand){.work = write_record, .order = order, .done = done, .owner = owner});
}

static Status tidy(Errand *errand)
{
    const json_t *order = errand->order;
    TRY(stream_purge(STREAM_FILES, document_text(order, "files"), document_integer(order, "bound"), &errand->problem));
    return stream_purge(STREAM_RECORDS, document_text(order, "records"), document_integer(order, "before"),
                        &errand->problem);
}

void bucket_tidy(const Entry *entry, int64_t sequence, int64_t bound)
{
    if (!voids_files(entry))
        return;
    bool is_all = entry_is_removal(entry);
    json_t *order =
        json_pack("{ss sI ss sI}", "files", subject_of("%s.%s.*", entry->tenant, is_all ? "*" : entry->name).text,
                  "bound", (json_int_t)bound, "records", subject_of("*.%s.*", entry->tenant).text, "before",
                  (json_int_t)(is_all ? sequence - 1 : 0));
    errand_start(&bulk_lane, (Errand){.work = tidy, .order = order, .patience = service.config.nats_time});
}

/* ---- Files ---- */

static json_t *file_order(const Entry *entry)
{
    return json_pack("{ss ss sI}", "tenant", entry->tenant, "digest", entry->name, "size",
                     (json_int_t)document_integer(entry->record, "size"));
}

static Subject part_key(const json_t *order, size_t offset)
{
    return subject_of("%s.%s.%zu", document_text(order, "tenant"), document_text(order, "digest"), offset / PART_SIZE);
}

static Status upload(Errand *errand)
{
    for (size_t offset = 0; offset < errand->bytes.size; offset += PART_SIZE)
        TRY(stream_put(STREAM_FILES, part_key(errand->order, offset).text, NULL,
                       reader_of(errand->bytes.bytes + offset, MIN(PART_SIZE, errand->bytes.size - offset)),
                       &errand->problem));
    return STATUS_OK;
}

void bucket_upload(Entry *entry, ErrandDone done, void *owner)
{
    errand_start(&bulk_lane, (Errand){.work = upload,
                                      .order = file_order(entry),
                                      .bytes = entry->bytes,
                                      .patience = service.config.nats_time,
                                      .done = done,
                                      .owner = owner});
    entry->bytes = (Buffer){0};
}

static Status download(Errand *errand)
{
    const char *digest = document_text(errand->order, "digest");
    for (size_t offset = 0; offset < (size_t)document_integer(errand->order, "size"); offset += PART_SIZE)
        TRY(stream_get(STREAM_FILES, part_key(errand->order, offset).text, &errand->bytes, &errand->problem));
    if (!text_equal(digest_of(reader_of_buffer(&errand->bytes)).text, digest))
        return FAIL(&errand->problem, STATUS_MALFORMED, "its bytes in NATS have another digest");
    return STATUS_OK;
}

void bucket_download(const Entry *entry, ErrandDone done, void *owner)
{
    errand_start(&records_lane, (Errand){.work = download, .order = file_order(entry), .done = done, .owner = owner});
}
