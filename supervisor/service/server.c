#include "supervisor/service/server.h"

#include "supervisor/process.h"
#include "supervisor/service/service.h"

#include <event2/buffer.h>
#include <event2/bufferevent_ssl.h>
#include <event2/listener.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <search.h>
#include <stdlib.h>
#include <sys/queue.h>

/* Each byte of a request or reply moves its deadline on by this much: 64 KiB a second is fast enough. */
#define TIME_PER_BYTE (SECOND / (64 * KIB))

/* What unfinished requests and replies may hold together, besides the largest of them, in units of the largest body. */
enum { LARGEST_BODIES_HELD = 8 };

typedef enum { CONNECTION_IDLE, CONNECTION_RECEIVING, CONNECTION_HANDLED, CONNECTION_SENDING } ConnectionState;

typedef struct Connection {
    struct evhttp_connection *http;
    struct bufferevent *stream;
    struct evbuffer_cb_entry *counter;
    struct event *anchor;
    bool has_new_bytes; /* Since the anchor last fired. */
    ConnectionState state;
    uint64_t deadline;
    uint64_t held; /* What it has received since its last request was handed on, and a reply that it has not taken. */
    TAILQ_ENTRY(Connection) in_all;
} Connection;

static struct {
    struct evhttp *http;
    struct evhttp_bound_socket *socket;
    struct event *trimmer;
    SSL_CTX *tls;
    void (*handle)(struct evhttp_request *http);
    TAILQ_HEAD(, Connection) all; /* The one that has been quiet longest comes first. */
    void *by_http;
    size_t count;
    uint64_t held;
} server = {.all = TAILQ_HEAD_INITIALIZER(server.all)};

static uint64_t largest_body(void)
{
    return MIN(MAX(MAX(service.config.upload_size, service.config.body_size), 8 * MIB), GIB);
}

static int compare_connections(const void *left, const void *right)
{
    uintptr_t first = (uintptr_t)((const Connection *)left)->http;
    uintptr_t second = (uintptr_t)((const Connection *)right)->http;
    return (first > second) - (first < second);
}

/* NULL if the client has gone. */
static Connection *connection_of(struct evhttp_request *http)
{
    Connection **found =
        tfind(&(Connection){.http = evhttp_request_get_connection(http)}, &server.by_http, compare_connections);
    return found ? *found : NULL;
}

static void enter(Connection *connection, ConnectionState state, uint64_t time)
{
    connection->state = state;
    connection->deadline = monotonic_now() + time;
    TAILQ_REMOVE(&server.all, connection, in_all);
    TAILQ_INSERT_TAIL(&server.all, connection, in_all);
}

static void set_held(Connection *connection, uint64_t held)
{
    server.held += held - connection->held;
    connection->held = held;
    if (server.held > LARGEST_BODIES_HELD * largest_body())
        event_active(server.trimmer, 0, 0);
}

/* A connection whose request is being handled is never closed from here, since that would free the request. */
static void trim(evutil_socket_t descriptor, short what, void *argument)
{
    for (Connection *connection = TAILQ_FIRST(&server.all), *next; connection; connection = next) {
        next = TAILQ_NEXT(connection, in_all);
        if (server.count > service.config.connections && connection->state != CONNECTION_HANDLED)
            evhttp_connection_free(connection->http);
    }
    while (server.held > LARGEST_BODIES_HELD * largest_body()) {
        Connection *largest = NULL;
        Connection *connection;
        TAILQ_FOREACH(connection, &server.all, in_all)
            if (connection->state != CONNECTION_HANDLED && (!largest || connection->held > largest->held))
                largest = connection;
        if (!largest || server.held - largest->held <= LARGEST_BODIES_HELD * largest_body())
            break;
        evhttp_connection_free(largest->http);
    }
}

static void on_bytes(struct evbuffer *input, const struct evbuffer_cb_info *change, void *argument)
{
    Connection *connection = argument;
    if (change->n_added == 0)
        return;
    connection->has_new_bytes = true;
    if (connection->state == CONNECTION_IDLE)
        enter(connection, CONNECTION_RECEIVING, service.config.request_time);
    if (connection->state == CONNECTION_RECEIVING)
        connection->deadline += change->n_added * TIME_PER_BYTE;
    set_held(connection, connection->held + change->n_added);
}

/* libevent stops reading while a request is handled, which would take the socket out of epoll and put it back each
 * time. The anchor keeps it in. It lets go if the socket is readable and nobody reads, since the loop would spin. */
static void on_anchor(evutil_socket_t descriptor, short what, void *argument)
{
    Connection *connection = argument;
    if (!connection->has_new_bytes)
        event_del(connection->anchor);
    connection->has_new_bytes = false;
}

static void on_close(struct evhttp_connection *http, void *argument)
{
    Connection *connection = argument;
    event_free(connection->anchor);
    evbuffer_remove_cb_entry(bufferevent_get_input(connection->stream), connection->counter);
    set_held(connection, 0);
    tdelete(connection, &server.by_http, compare_connections);
    TAILQ_REMOVE(&server.all, connection, in_all);
    server.count--;
    free(connection);
}

/* libevent 2.1 tells of a new connection only by asking for its stream, and then makes the connection the argument of
 * that stream's callbacks. This runs afterwards, before anything is read. */
static void adopt(evutil_socket_t descriptor, short what, void *argument)
{
    struct bufferevent *stream = argument;
    void *http = NULL;
    bufferevent_getcb(stream, NULL, NULL, NULL, &http);
    if (http) {
        Connection *connection = checked_allocate(sizeof *connection);
        connection->http = http;
        connection->stream = stream;
        connection->counter = evbuffer_add_cb(bufferevent_get_input(stream), on_bytes, connection);
        connection->anchor =
            event_new(service.events, bufferevent_getfd(stream), EV_READ | EV_PERSIST, on_anchor, connection);
        CHECK(connection->counter && connection->anchor && tsearch(connection, &server.by_http, compare_connections));
        TAILQ_INSERT_TAIL(&server.all, connection, in_all);
        enter(connection, CONNECTION_RECEIVING, service.config.request_time);
        evhttp_connection_set_closecb(http, on_close, connection);
        if (++server.count > service.config.connections)
            event_active(server.trimmer, 0, 0);
    }
    bufferevent_decref(stream);
}

static struct bufferevent *new_stream(struct event_base *events, void *argument)
{
    struct bufferevent *stream = server.tls
                                     ? bufferevent_openssl_socket_new(events, -1, SSL_new(server.tls),
                                                                      BUFFEREVENT_SSL_ACCEPTING, BEV_OPT_CLOSE_ON_FREE)
                                     : bufferevent_socket_new(events, -1, BEV_OPT_CLOSE_ON_FREE);
    CHECK(stream); /* Given NULL, libevent would speak plain HTTP. */
    bufferevent_set_max_single_write(stream, MIB);
    bufferevent_incref(stream);
    CHECK(event_base_once(events, -1, EV_TIMEOUT, adopt, stream, NULL) == 0);
    return stream;
}

static size_t unread_size(const Connection *connection)
{
    return evbuffer_get_length(bufferevent_get_input(connection->stream));
}

static void on_request(struct evhttp_request *http, void *argument)
{
    Connection *connection = connection_of(http);
    if (connection) {
        enter(connection, CONNECTION_HANDLED, CONFIG_NONE);
        set_held(connection, unread_size(connection));
    }
    server.handle(http);
}

static void on_sent(struct evhttp_request *http, void *argument)
{
    Connection *connection = connection_of(http);
    if (!connection)
        return;
    enter(connection, CONNECTION_IDLE, service.config.keep_alive_time);
    set_held(connection, unread_size(connection));
    event_add(connection->anchor, NULL);
}

void server_reply(struct evhttp_request *http, int code, const char *phrase)
{
    Connection *connection = connection_of(http);
    if (connection) {
        size_t size = evbuffer_get_length(evhttp_request_get_output_buffer(http));
        enter(connection, CONNECTION_SENDING, service.config.request_time + size * TIME_PER_BYTE);
        set_held(connection, connection->held + size);
        evhttp_request_set_on_complete_cb(http, on_sent, NULL);
    }
    evhttp_send_reply(http, code, phrase, NULL);
    if (connection) /* The socket nearly always has room, so epoll is asked only if some is left over. */
        event_base_active_by_fd(service.events, event_get_fd(connection->anchor), EV_WRITE);
}

void server_expire(void)
{
    uint64_t now = monotonic_now();
    for (Connection *connection = TAILQ_FIRST(&server.all), *next; connection; connection = next) {
        next = TAILQ_NEXT(connection, in_all);
        if (now >= connection->deadline)
            evhttp_connection_free(connection->http);
    }
    if (server.socket)
        evconnlistener_enable(evhttp_bound_socket_get_listener(server.socket));
}

/* Without descriptors, the socket stays readable and the loop would spin. server_expire turns it on again. */
static void on_accept_error(struct evconnlistener *listener, void *argument)
{
    service_log_error(NULL, "cannot accept a connection: %m");
    evconnlistener_disable(listener);
}

static Status open_tls(Problem *problem)
{
    const Config *config = &service.config;
    server.tls = SSL_CTX_new(TLS_server_method());
    CHECK(server.tls && SSL_CTX_set_min_proto_version(server.tls, TLS1_2_VERSION));
    const char *culprit = NULL;
    if (SSL_CTX_use_certificate_chain_file(server.tls, config->tls_certificate) != 1)
        culprit = config->tls_certificate;
    else if (SSL_CTX_use_PrivateKey_file(server.tls, config->tls_key, SSL_FILETYPE_PEM) != 1 ||
             SSL_CTX_check_private_key(server.tls) != 1)
        culprit = config->tls_key;
    if (!culprit)
        return STATUS_OK;
    char reason[256];
    ERR_error_string_n(ERR_get_error(), reason, sizeof reason);
    return FAIL(problem, STATUS_MALFORMED, "cannot use %s for TLS: %s", culprit, reason);
}

static Status resolve(const char *listen, struct addrinfo **addresses, Problem *problem)
{
    const char *colon = strrchr(listen, ':');
    const char *port = colon ? colon + 1 : "";
    if (!port[0] || port[strspn(port, "0123456789")] || strtoul(port, NULL, 10) > UINT16_MAX)
        return FAIL(problem, STATUS_MALFORMED, "listen: '%s' is not HOST:PORT", listen);
    int brackets = listen[0] == '[' && colon[-1] == ']';
    char *host = text_format("%.*s", (int)(colon - listen) - 2 * brackets, listen + brackets);
    struct addrinfo hints = {.ai_flags = AI_PASSIVE | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    int error = getaddrinfo(host[0] ? host : NULL, port, &hints, addresses);
    free(host);
    return error ? FAIL(problem, STATUS_MALFORMED, "listen: %s: %s", listen, gai_strerror(error)) : STATUS_OK;
}

static char *url_of(int socket)
{
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    char host[NI_MAXHOST];
    char port[NI_MAXSERV];
    CHECK(getsockname(socket, (struct sockaddr *)&address, &size) == 0 &&
          getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                      NI_NUMERICHOST | NI_NUMERICSERV) == 0);
    return text_format(address.ss_family == AF_INET6 ? "%s://[%s]:%s" : "%s://%s:%s", server.tls ? "https" : "http",
                       host, port);
}

Status server_open(void (*handle)(struct evhttp_request *http), char **url, Problem *problem)
{
    struct addrinfo *addresses;
    if (service.config.tls_key[0])
        TRY(open_tls(problem));
    TRY(resolve(service.config.listen, &addresses, problem));
    struct evconnlistener *listener = evconnlistener_new_bind(
        service.events, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE, SOMAXCONN,
        addresses->ai_addr, (int)addresses->ai_addrlen);
    if (!listener)
        problem_describe(problem, "cannot listen on %s: %m", service.config.listen);
    freeaddrinfo(addresses);
    if (!listener)
        return STATUS_SYSTEM;
    int socket = evconnlistener_get_fd(listener);
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)); /* Accepted sockets inherit it. */
    *url = url_of(socket);

    server.handle = handle;
    server.trimmer = event_new(service.events, -1, 0, trim, NULL);
    server.http = evhttp_new(service.events);
    CHECK(server.trimmer && server.http);
    evhttp_set_allowed_methods(server.http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD | EVHTTP_REQ_POST | EVHTTP_REQ_PUT |
                                                EVHTTP_REQ_PATCH | EVHTTP_REQ_DELETE);
    evhttp_set_max_headers_size(server.http, (ev_ssize_t)service.config.header_size);
    evhttp_set_max_body_size(server.http, (ev_ssize_t)largest_body());
    evhttp_set_default_content_type(server.http, NULL);
    evhttp_set_bevcb(server.http, new_stream, NULL);
    evhttp_set_gencb(server.http, on_request, NULL);
    server.socket = evhttp_bind_listener(server.http, listener);
    CHECK(server.socket);
    evconnlistener_set_error_cb(listener, on_accept_error);
    return STATUS_OK;
}

void server_stop_listening(void)
{
    if (server.socket)
        evhttp_del_accept_socket(server.http, server.socket);
    server.socket = NULL;
}

bool server_is_quiet(void)
{
    const Connection *connection;
    TAILQ_FOREACH(connection, &server.all, in_all)
        if (connection->state == CONNECTION_HANDLED || connection->state == CONNECTION_SENDING)
            return false;
    return true;
}

size_t server_connection_count(void)
{
    return server.count;
}

void server_close(void)
{
    if (server.http) {
        evhttp_free(server.http);
        event_free(server.trimmer);
    }
    SSL_CTX_free(server.tls);
}
