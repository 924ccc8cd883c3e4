#include "supervisor/service/client/client.h"

#include "supervisor/service/folders.h"
#include "supervisor/service/identifiers.h"

#include <event2/buffer.h>
#include <event2/bufferevent_ssl.h>
#include <event2/event.h>
#include <openssl/ssl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_URL "http://127.0.0.1:8750"

/* The service has its own limits on a call. This only ends a wait for one that has vanished. */
enum { PATIENCE_SECONDS = 24 * 60 * 60 };

/* A request that is refused for load has done nothing, so a command tries it again. */
enum { TOO_MANY_REQUESTS = 429, MOST_TRIES = 30 };

typedef struct {
    const char *url;
    struct evhttp_uri *uri;
    char *host; /* Without brackets. */
    char *token;
    struct event_base *events;
    struct evhttp_connection *connection;
    SSL_CTX *tls;
    SSL *session;
    Answer *answer;
} Exchange;

static Status find_token(Exchange *exchange, Problem *problem)
{
    const char *given = getenv("CORDON_TOKEN");
    if (given && given[0]) {
        exchange->token = text_format("%.*s", (int)strcspn(given, "\r\n"), given);
        return STATUS_OK;
    }
    char *state = site_state_folder();
    Status status = state ? admin_token_read(state, &exchange->token, problem) : STATUS_NOT_FOUND;
    if (status != STATUS_OK)
        problem_describe(problem, "set CORDON_TOKEN%s%s", state ? ", or start 'cordon serve' first: " : "",
                         state ? problem->text : "");
    free(state);
    return status;
}

/* SSL_CERT_FILE names other authorities than the system's. */
static struct bufferevent *open_tls(Exchange *exchange)
{
    exchange->tls = SSL_CTX_new(TLS_client_method());
    CHECK(exchange->tls && SSL_CTX_set_default_verify_paths(exchange->tls));
    SSL_CTX_set_verify(exchange->tls, SSL_VERIFY_PEER, NULL);
    exchange->session = SSL_new(exchange->tls);
    CHECK(exchange->session && SSL_set1_host(exchange->session, exchange->host) && SSL_up_ref(exchange->session));
    SSL_set_tlsext_host_name(exchange->session, exchange->host);
    struct bufferevent *stream =
        bufferevent_openssl_socket_new(exchange->events, -1, exchange->session, BUFFEREVENT_SSL_CONNECTING,
                                       BEV_OPT_CLOSE_ON_FREE | BEV_OPT_DEFER_CALLBACKS);
    CHECK(stream);
    bufferevent_openssl_set_allow_dirty_shutdown(stream, 1);
    return stream;
}

static Status open_connection(Exchange *exchange, Problem *problem)
{
    const char *given = getenv("CORDON_URL");
    exchange->url = given && given[0] ? given : DEFAULT_URL;
    exchange->uri = evhttp_uri_parse(exchange->url);
    const char *scheme = exchange->uri ? evhttp_uri_get_scheme(exchange->uri) : NULL;
    const char *host = scheme ? evhttp_uri_get_host(exchange->uri) : NULL;
    bool is_secure = scheme && strcasecmp(scheme, "https") == 0;
    if (!host || !host[0] || (!is_secure && strcasecmp(scheme, "http") != 0))
        return FAIL(problem, STATUS_MALFORMED, "CORDON_URL is '%s', and not like " DEFAULT_URL, exchange->url);
    int brackets = host[0] == '[';
    int port = evhttp_uri_get_port(exchange->uri);
    exchange->host = text_format("%.*s", (int)strlen(host) - 2 * brackets, host + brackets);
    exchange->events = event_base_new();
    CHECK(exchange->events);
    exchange->connection = evhttp_connection_base_bufferevent_new(exchange->events, NULL,
                                                                  is_secure ? open_tls(exchange) : NULL, exchange->host,
                                                                  port >= 0   ? port
                                                                  : is_secure ? 443
                                                                              : 80);
    CHECK(exchange->connection);
    evhttp_connection_set_timeout(exchange->connection, PATIENCE_SECONDS);
    return STATUS_OK;
}

static void on_answer(struct evhttp_request *request, void *argument)
{
    Exchange *exchange = argument;
    Answer *answer = exchange->answer;
    event_base_loopexit(exchange->events, NULL);
    answer->code = request ? evhttp_request_get_response_code(request) : 0;
    if (answer->code == 0)
        return;
    struct evbuffer *body = evhttp_request_get_input_buffer(request);
    const char *id = evhttp_find_header(evhttp_request_get_input_headers(request), "X-Request-Id");
    buffer_append(&answer->body, evbuffer_pullup(body, -1), evbuffer_get_length(body));
    const char *summary = evhttp_find_header(evhttp_request_get_input_headers(request), "X-Heap-Summary");
    answer->summary = summary ? json_loads(summary, 0, NULL) : NULL;
    text_sanitize(answer->request_id, sizeof answer->request_id, id ? id : "", true);
}

static Status send_and_wait(Exchange *exchange, enum evhttp_cmd_type method, const char *path, Reader body,
                            Problem *problem)
{
    struct evhttp_request *request = evhttp_request_new(on_answer, exchange);
    CHECK(request);
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    const char *base = evhttp_uri_get_path(exchange->uri);
    char *authorization = text_format("Bearer %s", exchange->token);
    char *length = text_format("%zu", body.left);
    char *target = text_format("%.*s%s", (int)strlen(base) - text_ends_with(base, "/"), base, path);
    evhttp_add_header(headers, "Host", evhttp_uri_get_host(exchange->uri));
    evhttp_add_header(headers, "Authorization", authorization);
    evhttp_add_header(headers, "Content-Length", length);
    if (body.left > MIB) /* So that a refusal for its size can be heard. */
        evhttp_add_header(headers, "Expect", "100-continue");
    if (body.left > 0)
        evbuffer_add_reference(evhttp_request_get_output_buffer(request), body.next, body.left, NULL, NULL);
    if (evhttp_make_request(exchange->connection, request, method, target) == 0)
        event_base_dispatch(exchange->events);
    free(target);
    free(length);
    free(authorization);
    if (exchange->answer->code != 0)
        return STATUS_OK;
    long verdict = exchange->session ? SSL_get_verify_result(exchange->session) : X509_V_OK;
    if (verdict != X509_V_OK)
        return FAIL(problem, STATUS_SYSTEM, "the certificate of %s is not trusted: %s; SSL_CERT_FILE can name it",
                    exchange->url, X509_verify_cert_error_string(verdict));
    return FAIL(problem, STATUS_SYSTEM, "no answer from %s; is 'cordon serve' running there? CORDON_URL names another",
                exchange->url);
}

Status client_exchange(enum evhttp_cmd_type method, const char *path, Reader body, Answer *answer, Problem *problem)
{
    *answer = (Answer){0};
    Exchange exchange = {.answer = answer};
    Status status = find_token(&exchange, problem);
    if (status == STATUS_OK)
        status = open_connection(&exchange, problem);
    if (status == STATUS_OK) {
        status = send_and_wait(&exchange, method, path, body, problem);
        evhttp_connection_free(exchange.connection);
        event_base_free(exchange.events);
    }
    if (exchange.uri)
        evhttp_uri_free(exchange.uri);
    SSL_free(exchange.session);
    SSL_CTX_free(exchange.tls);
    free(exchange.host);
    free(exchange.token);
    return status;
}

void answer_free(Answer *answer)
{
    buffer_free(&answer->body);
    json_decref(answer->summary);
}

static json_t *parse(const Answer *answer)
{
    return json_loadb((const char *)answer->body.bytes, answer->body.size, JSON_ALLOW_NUL, NULL);
}

Status client_check(const Answer *answer, Problem *problem)
{
    if (answer->code >= 200 && answer->code < 300)
        return STATUS_OK;
    json_t *document = parse(answer);
    if (document_text(document, "output"))
        client_print_text(stderr, document_text(document, "output"));
    if (document_text(document, "error"))
        problem_describe(problem, "%s", document_text(document, "error"));
    else if (document_text(document, "status") && document_text(document, "message"))
        problem_describe(problem, "%s: %s (request %s)", document_text(document, "status"),
                         document_text(document, "message"), answer->request_id);
    else if (answer->code == HTTP_ENTITYTOOLARGE)
        problem_describe(problem, "the request is larger than the service takes; see its upload_size");
    else
        problem_describe(problem, "the service answered with HTTP status %d", answer->code);
    json_decref(document);
    return STATUS_DENIED;
}

static Status ask(enum evhttp_cmd_type method, const char *path, Reader body, json_t **reply, Problem *problem)
{
    Answer answer;
    Status status = client_exchange(method, path, body, &answer, problem);
    for (int tries = 1; status == STATUS_OK && answer.code == TOO_MANY_REQUESTS && tries < MOST_TRIES; tries++) {
        answer_free(&answer);
        sleep(1);
        status = client_exchange(method, path, body, &answer, problem);
    }
    if (status == STATUS_OK)
        status = client_check(&answer, problem);
    if (status == STATUS_OK && reply && !(*reply = parse(&answer)))
        status = FAIL(problem, STATUS_MALFORMED, "the answer is not JSON; CORDON_URL may name some other server");
    answer_free(&answer);
    return status;
}

Status client_call(enum evhttp_cmd_type method, json_t *body, json_t **reply, Problem *problem, const char *path_format,
                   ...)
{
    char *path;
    va_list arguments;
    va_start(arguments, path_format);
    CHECK(vasprintf(&path, path_format, arguments) >= 0);
    va_end(arguments);
    char *text = body ? json_dumps(body, JSON_COMPACT) : NULL;
    Status status = body && !text ? FAIL(problem, STATUS_MALFORMED, "the settings are not UTF-8 text")
                                  : ask(method, path, reader_of(text, text ? strlen(text) : 0), reply, problem);
    free(text);
    free(path);
    json_decref(body);
    return status;
}

Status client_upload(Reader bytes, json_t *digests, Problem *problem)
{
    TRY(ask(EVHTTP_REQ_POST, "/v1/files", bytes, NULL, problem));
    json_array_append_new(digests, json_string(digest_of(bytes).text));
    return STATUS_OK;
}

Status client_upload_for(const char *tenant, Reader bytes, Problem *problem)
{
    char *path = text_format("/v1/files?tenant=%s", tenant);
    Status status = ask(EVHTTP_REQ_POST, path, bytes, NULL, problem);
    free(path);
    return status;
}

void client_print_text(FILE *stream, const char *text)
{
    size_t capacity = strlen(text) + 1;
    char *clean = checked_allocate(capacity);
    while (*text) {
        size_t length = strcspn(text, "\n\t");
        char *part = text_format("%.*s", (int)length, text);
        text_sanitize(clean, capacity, part, true);
        fprintf(stream, "%s%c", clean, text[length] ? text[length] : '\n');
        text += length + (text[length] != '\0');
        free(part);
    }
    free(clean);
}

Status client_read_file(const char *path, Buffer *out, Problem *problem)
{
    FILE *file = path ? fopen(path, "rbe") : stdin;
    char part[64 * KIB];
    for (size_t size; file && out->size <= GIB && (size = fread(part, 1, sizeof part, file)) > 0;)
        buffer_append(out, part, size);
    Status status = STATUS_OK;
    if (!file || ferror(file))
        status = FAIL(problem, STATUS_SYSTEM, "%s: %m", path ? path : "stdin");
    else if (out->size > GIB)
        status = FAIL(problem, STATUS_MALFORMED, "%s is larger than 1g", path ? path : "stdin");
    if (file && path)
        fclose(file);
    return status;
}
