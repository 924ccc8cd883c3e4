#include "supervisor/service/cluster/streams.h"

#include "supervisor/service/service.h"

#include <stdlib.h>

static const struct {
    const char *suffix;
    bool is_bucket;
} streams[STREAM_COUNT] = {{"records", true}, {"shares", true}, {"files", false}, {"events", false}};

Subject stream_name(Stream stream)
{
    return subject_of(streams[stream].is_bucket ? "KV_%s-%s" : "%s-%s", service.config.nats_name,
                      streams[stream].suffix);
}

Subject stream_subject(Stream stream, const char *key)
{
    return subject_of(streams[stream].is_bucket ? "$KV.%s-%s.%s" : "%s.%s.%s", service.config.nats_name,
                      streams[stream].suffix, key);
}

static Status status_of(const json_t *error)
{
    switch (document_integer(error, "err_code")) {
    case JSNoMessageFoundErr:
    case JSStreamMsgDeleteFailed:
    case JSConsumerNotFoundErr:
    case JSStreamNotFoundErr: return STATUS_NOT_FOUND;
    case JSStreamWrongLastSequenceErr:
    case JSStreamNameExistErr: return STATUS_OUTDATED;
    case JSStreamReplicasNotSupportedErr: return STATUS_UNSUPPORTED;
    case JSAccountResourcesExceededErr:
    case JSInsufficientResourcesErr:
    case JSStorageResourcesExceededErr: return STATUS_FULL;
    case JSNotEnabledErr:
    case JSNotEnabledForAccountErr: return STATUS_DENIED;
    case JSClusterNoPeersErr: return STATUS_UNREACHABLE;
    default: return document_integer(error, "code") == 503 ? STATUS_UNREACHABLE : STATUS_SYSTEM;
    }
}

/* `code` is that of JetStream's error, or 0. */
static Status exchange(const char *subject, json_t *headers, Reader body, json_t **reply, int64_t *code,
                       Problem *problem)
{
    natsMsg *answer;
    *code = 0;
    Status status = connection_ask(subject, headers, body, &answer, problem);
    if (status == STATUS_EMPTY)
        return FAIL(problem, STATUS_UNREACHABLE, "JetStream does not answer; it is turned off, or has no leader");
    TRY(status);
    json_t *document = json_loadb(natsMsg_GetData(answer), message_body(answer).left, 0, NULL);
    natsMsg_Destroy(answer);
    const json_t *error = json_object_get(document, "error");
    *code = document_integer(error, "err_code");
    if (!json_is_object(document))
        status = FAIL(problem, STATUS_SYSTEM, "JetStream's answer is not JSON");
    else if (error)
        status = FAIL(problem, status_of(error), "JetStream: %s",
                      document_text(error, "description") ? document_text(error, "description") : "an error");
    else if (reply)
        *reply = json_incref(document);
    json_decref(document);
    return status;
}

static Status call(const char *action, Stream stream, const char *more, json_t *request, json_t **reply, int64_t *code,
                   Problem *problem)
{
    char *text = request ? json_dumps(request, JSON_COMPACT) : NULL;
    Subject subject =
        subject_of("$JS.API.%s.%s%s%s", action, stream_name(stream).text, more ? "." : "", more ? more : "");
    Status status = exchange(subject.text, NULL, reader_of(text, text ? strlen(text) : 0), reply, code, problem);
    free(text);
    json_decref(request);
    return status;
}

Status stream_call(const char *action, Stream stream, const char *more, json_t *request, json_t **reply,
                   Problem *problem)
{
    int64_t code;
    return call(action, stream, more, request, reply, &code, problem);
}

static Status create(Stream stream, uint64_t replicas, Problem *problem)
{
    json_t *settings = json_pack("{ss s[s] ss sI si sI sb}", "name", stream_name(stream).text, "subjects",
                                 stream_subject(stream, ">").text, "storage", "file", "num_replicas",
                                 (json_int_t)replicas, "max_msgs_per_subject", stream == STREAM_EVENTS ? -1 : 1,
                                 "max_age", (json_int_t)(stream == STREAM_SHARES ? service.config.node_time : 0),
                                 "allow_rollup_hdrs", streams[stream].is_bucket);
    Status status = stream_call("STREAM.CREATE", stream, NULL, settings, NULL, problem);
    return status == STATUS_OUTDATED ? STATUS_OK : status; /* Another node was first, with other settings. */
}

Status streams_make(Problem *problem)
{
    for (Stream stream = 0; stream < STREAM_COUNT; stream++) {
        Status status = stream_call("STREAM.INFO", stream, NULL, NULL, NULL, problem);
        if (status == STATUS_NOT_FOUND)
            status = create(stream, service.config.nats_replicas, problem);
        if (status == STATUS_UNSUPPORTED)
            status = create(stream, 1, problem);
        TRY(status);
    }
    return STATUS_OK;
}

Status stream_put(Stream stream, const char *key, json_t *headers, Reader body, Problem *problem)
{
    json_t *reply;
    int64_t code;
    TRY(exchange(stream_subject(stream, key).text, headers, body, &reply, &code, problem));
    bool is_stored = document_integer(reply, "seq") > 0;
    json_decref(reply);
    return is_stored ? STATUS_OK : FAIL(problem, STATUS_SYSTEM, "JetStream's answer is no acknowledgement");
}

Status stream_put_json(Stream stream, const char *key, json_t *headers, const json_t *value, Problem *problem)
{
    char *text = json_dumps(value, JSON_COMPACT);
    CHECK(text);
    Status status = stream_put(stream, key, headers, reader_of(text, strlen(text)), problem);
    free(text);
    return status;
}

/* The envelope is NULL if there is no such message. A missing stream is no such answer. */
static Status fetch(Stream stream, json_t *request, json_t **envelope, Buffer *body, Problem *problem)
{
    json_t *reply;
    int64_t code;
    *envelope = NULL;
    Status status = call("STREAM.MSG.GET", stream, NULL, request, &reply, &code, problem);
    if (status != STATUS_OK)
        return code == JSNoMessageFoundErr ? STATUS_OK : status == STATUS_NOT_FOUND ? STATUS_UNREACHABLE : status;
    json_t *found = json_object_get(reply, "message");
    if (document_text(found, "subject") && document_integer(found, "seq") > 0 &&
        base64_decode(document_bytes(json_object_get(found, "data")), body) == STATUS_OK)
        *envelope = json_incref(found);
    json_decref(reply);
    return *envelope ? STATUS_OK : FAIL(problem, STATUS_SYSTEM, "JetStream's answer holds no message");
}

Status stream_next(Stream stream, const char *filter, int64_t sequence, json_t **message, Problem *problem)
{
    json_t *envelope;
    Buffer body = {0};
    *message = NULL;
    TRY(fetch(stream,
              json_pack("{sI ss}", "seq", (json_int_t)sequence, "next_by_subj", stream_subject(stream, filter).text),
              &envelope, &body, problem));
    if (envelope) {
        const char *key = text_after(document_text(envelope, "subject"), stream_subject(stream, "").text);
        *message = json_pack("{ss sO so?}", "key", key ? key : "", "sequence", json_object_get(envelope, "seq"),
                             "value", json_loadb((const char *)body.bytes, body.size, 0, NULL));
    }
    json_decref(envelope);
    buffer_free(&body);
    return STATUS_OK;
}

Status stream_read(Stream stream, int64_t sequence, json_t **messages, Problem *problem)
{
    json_decref(*messages);
    *messages = json_array();
    for (json_t *message;; sequence = document_integer(message, "sequence") + 1) {
        TRY(stream_next(stream, ">", sequence, &message, problem));
        if (!message)
            return STATUS_OK;
        json_array_append_new(*messages, message);
    }
}

Status stream_get(Stream stream, const char *key, Buffer *out, Problem *problem)
{
    json_t *envelope;
    TRY(fetch(stream, json_pack("{ss}", "last_by_subj", stream_subject(stream, key).text), &envelope, out, problem));
    if (!envelope)
        return FAIL(problem, STATUS_NOT_FOUND, "%s has no %s", stream_name(stream).text, key);
    json_decref(envelope);
    return STATUS_OK;
}

Status stream_state(Stream stream, const char *filter, json_t **state, Problem *problem)
{
    json_t *reply;
    json_t *request = filter ? json_pack("{ss}", "subjects_filter", stream_subject(stream, filter).text) : NULL;
    TRY(stream_call("STREAM.INFO", stream, NULL, request, &reply, problem));
    *state = json_incref(json_object_get(reply, "state"));
    json_decref(reply);
    return STATUS_OK;
}

/* To JetStream a bound of 0 or 1 is none. */
Status stream_purge(Stream stream, const char *filter, int64_t last, Problem *problem)
{
    if (last < 1)
        return STATUS_OK;
    return stream_call("STREAM.PURGE", stream, NULL,
                       json_pack("{ss sI}", "filter", stream_subject(stream, filter).text, "seq", (json_int_t)last + 1),
                       NULL, problem);
}
