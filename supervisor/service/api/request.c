#include "supervisor/service/api/request.h"

#include "supervisor/process.h"
#include "supervisor/service/console/activity.h"
#include "supervisor/service/server.h"
#include "supervisor/service/service.h"

#include <event2/buffer.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

Request *request_new(struct evhttp_request *http)
{
    Request *request = checked_allocate(sizeof *request);
    request->http = http;
    request->received = monotonic_now();
    random_uuid(request->id);
    return request;
}

void request_reset(Request *request)
{
    if (request->tenant)
        request->tenant->requests_size -= request->body.left;
    string_list_free(&request->names);
    json_decref(request->document);
    request->tenant = NULL;
    request->names = (StringList){0};
    request->body = (Reader){0};
    request->document = NULL;
}

const char *request_header(const Request *request, const char *name)
{
    return evhttp_find_header(evhttp_request_get_input_headers(request->http), name);
}

char *request_decode(const char *start, size_t length)
{
    char *text = strndup(start, length);
    CHECK(text);
    if (strchr(text, '%') && !strstr(text, "%00"))
        text_replace(&text, evhttp_uridecode(text, 0, NULL));
    CHECK(text);
    return text;
}

/* evhttp_parse_query_str would give up the whole query for one parameter that has no value. */
char *request_parameter(const Request *request, const char *name)
{
    const char *next = evhttp_uri_get_query(evhttp_request_get_evhttp_uri(request->http));
    for (; next && *(next += strspn(next, "&")); next += strcspn(next, "&")) {
        const char *rest = text_after(next, name);
        if (rest && *rest == '=')
            return request_decode(rest + 1, strcspn(rest + 1, "&"));
    }
    return NULL;
}

bool request_may_see(const Request *request, const Tenant *tenant)
{
    return tenant == request->tenant || (request->scope & SCOPE_ADMIN);
}

bool request_flag(const Request *request, const char *name)
{
    char *value = request_parameter(request, name);
    bool is_set = value && strcasecmp(value, "true") == 0;
    free(value);
    return is_set;
}

void reply_add_header(Request *request, const char *name, const char *value)
{
    evhttp_add_header(evhttp_request_get_output_headers(request->http), name, value);
}

static void log_request(const Request *request, HttpCode code)
{
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request->http));
    path = path ? path : "";
    uint64_t microseconds = (monotonic_now() - request->received) / 1000;
    service_log("request", json_pack("{ss ss* so si sf}", "request_id", request->id, "tenant",
                                     request->tenant ? request->tenant->name : NULL, "path",
                                     document_lossy_string(reader_of(path, strnlen(path, 256))), "status", code, "ms",
                                     (double)microseconds / 1000));
}

static const char *phrase_of(HttpCode code)
{
    switch (code) {
    case CODE_UNPROCESSABLE: return "Unprocessable Content";
    case CODE_TOO_MANY: return "Too Many Requests";
    case CODE_NO_STORAGE: return "Insufficient Storage";
    default: return NULL; /* libevent knows the others. */
    }
}

/* The body is in the request's output buffer. */
static void send_reply(Request *request, HttpCode code, const char *type)
{
    struct evbuffer *output = evhttp_request_get_output_buffer(request->http);
    if (evhttp_request_get_command(request->http) == EVHTTP_REQ_HEAD)
        evbuffer_drain(output, evbuffer_get_length(output));
    if (type)
        reply_add_header(request, "Content-Type", type);
    reply_add_header(request, "X-Request-Id", request->id);
    reply_add_header(request, "X-Content-Type-Options", "nosniff");
    if (request->is_lambda)
        reply_add_header(request, "X-Amzn-RequestId", request->id);
    if (service.is_draining)
        reply_add_header(request, "Connection", "close");
    if (code >= CODE_BAD_REQUEST || text_equal(service.config.log_requests, "all"))
        log_request(request, code);
    server_reply(request->http, (int)code, phrase_of(code));
    request_reset(request);
    free(request);
}

void reply_bytes(Request *request, HttpCode code, const char *type, Reader body)
{
    if (body.left > 0)
        CHECK(evbuffer_add(evhttp_request_get_output_buffer(request->http), body.next, body.left) == 0);
    send_reply(request, code, type);
}

void reply_empty(Request *request, HttpCode code)
{
    send_reply(request, code, NULL);
}

void reply_file(Request *request, const char *type, int descriptor)
{
    struct evbuffer_file_segment *segment = evbuffer_file_segment_new(descriptor, 0, -1, EVBUF_FS_CLOSE_ON_FREE);
    if (segment && evbuffer_add_file_segment(evhttp_request_get_output_buffer(request->http), segment, 0, -1) == 0) {
        evbuffer_file_segment_free(segment);
        send_reply(request, CODE_OK, type);
        return;
    }
    if (!segment) /* Otherwise libevent has released it. */
        close(descriptor);
    reply_error(request, CODE_INTERNAL, "the service cannot read its own file");
}

void reply_json(Request *request, HttpCode code, json_t *document)
{
    char *text = json_dumps(document, JSON_COMPACT | JSON_REAL_PRECISION(12));
    CHECK(text);
    json_decref(document);
    reply_bytes(request, code, "application/json", reader_of(text, strlen(text)));
    free(text);
}

static const char *lambda_error_type(HttpCode code)
{
    switch (code) {
    case CODE_BAD_REQUEST: return "InvalidParameterValueException";
    case CODE_UNAUTHORIZED: return "UnrecognizedClientException";
    case CODE_FORBIDDEN: return "AccessDeniedException";
    case CODE_NOT_FOUND: return "ResourceNotFoundException";
    case CODE_TOO_LARGE: return "RequestTooLargeException";
    case CODE_TOO_MANY: return "TooManyRequestsException";
    default: return "ServiceException";
    }
}

/* Those errors that a tenant's quotas or rights are the cause of. */
static void note_if_refusal(const Request *request, HttpCode code, const char *message)
{
    const char *reason = code == CODE_TOO_MANY     ? "overload"
                         : code == CODE_FORBIDDEN  ? "forbidden"
                         : code == CODE_TOO_LARGE  ? "too_large"
                         : code == CODE_NO_STORAGE ? "storage"
                                                   : NULL;
    if (!reason || !request->tenant)
        return;
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request->http));
    bool names_function = request->names.count > 0 && strstr(path, "/functions/");
    activity_note_refusal(request->tenant, names_function ? request->names.items[0] : "", request->id, reason, message);
}

void reply_error(Request *request, HttpCode code, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    note_if_refusal(request, code, text);
    if (code == CODE_TOO_MANY || code == CODE_UNAVAILABLE)
        reply_add_header(request, "Retry-After", "1");
    if (code == CODE_UNAUTHORIZED)
        reply_add_header(request, "WWW-Authenticate", "Bearer");
    if (request->is_lambda)
        reply_add_header(request, "X-Amzn-ErrorType", lambda_error_type(code));
    reply_json(request, code,
               json_pack("{so ss}", request->is_lambda ? "message" : "error", document_lossy_text(text), "request_id",
                         request->id));
}

void reply_problem(Request *request, Status status, const Problem *problem)
{
    HttpCode code = status == STATUS_MALFORMED     ? CODE_BAD_REQUEST
                    : status == STATUS_DENIED      ? CODE_FORBIDDEN
                    : status == STATUS_FULL        ? CODE_NO_STORAGE
                    : status == STATUS_NOT_FOUND   ? CODE_NOT_FOUND
                    : status == STATUS_OUTDATED    ? CODE_CONFLICT
                    : status == STATUS_UNREACHABLE ? CODE_UNAVAILABLE
                                                   : CODE_INTERNAL;
    if (code >= CODE_INTERNAL)
        service_log_error(request->id, "%s", problem->text);
    reply_error(request, code, "%s", problem->text);
}

void reply_refusal(Request *request, Refusal refusal, const char *reason)
{
    reply_error(request, refusal == REFUSED_OVERLOAD ? CODE_TOO_MANY : CODE_UNAVAILABLE, "%s", reason);
}

void reply_overload(Request *request, const char *reason)
{
    request->tenant->usage.refusals++;
    reply_refusal(request, REFUSED_OVERLOAD, reason);
}
