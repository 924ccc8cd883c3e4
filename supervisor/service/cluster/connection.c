#include "supervisor/service/cluster/connection.h"

#include "supervisor/cli/input.h"
#include "supervisor/service/service.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* A server that has been silent for four pings is given up for another. */
enum { ANSWER_MILLISECONDS = 3000, PING_MILLISECONDS = 1000, MOST_PINGS_OUT = 4, RECONNECT_MILLISECONDS = 250 };

enum { SUBSCRIPTION_OWN, SUBSCRIPTION_NEWS, SUBSCRIPTION_CALLS, SUBSCRIPTION_COUNT };

LANE(sending_lane, 1);

static natsOptions *options;
static const char *own_node;
static void (*receiver)(void *owner, Errand *errand);
static char *user_jwt;
static char *user_seed;
static atomic_uint_fast64_t generation;

/* The library closes a connection for good when the servers have refused its credentials, and then it is replaced. */
static pthread_rwlock_t in_use = PTHREAD_RWLOCK_INITIALIZER;
static natsConnection *connection;
static natsSubscription *subscriptions[SUBSCRIPTION_COUNT];

Subject subject_of(const char *format, ...)
{
    Subject subject;
    va_list arguments;
    va_start(arguments, format);
    CHECK(vsnprintf(subject.text, sizeof subject.text, format, arguments) < (int)sizeof subject.text);
    va_end(arguments);
    return subject;
}

Reader message_body(const natsMsg *message)
{
    return reader_of(natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message));
}

/* ---- Options ---- */

/* The library would take a missing host for localhost, and ignores the scheme. A URL may hold a password, so no message
 * repeats it. */
static Status set_servers(bool *wants_tls, Problem *problem)
{
    StringList urls = {0};
    bool are_good = true;
    for (const char *next = service.config.nats; *(next += strspn(next, ", ")); next += strcspn(next, ", ")) {
        char *url = text_format("%.*s", (int)strcspn(next, ", "), next);
        bool is_tls = strncasecmp(url, "tls://", strlen("tls://")) == 0;
        const char *rest = strstr(url, "://") ? strstr(url, "://") + strlen("://") : url;
        const char *host = strrchr(rest, '@') ? strrchr(rest, '@') + 1 : rest;
        are_good &=
            (rest == url || is_tls || strncasecmp(url, "nats://", strlen("nats://")) == 0) && *host && *host != ':';
        *wants_tls |= is_tls;
        string_list_adopt(&urls, url);
    }
    are_good = are_good && urls.count > 0 &&
               natsOptions_SetServers(options, (const char **)urls.items, (int)urls.count) == NATS_OK;
    string_list_free(&urls);
    return are_good ? STATUS_OK
                    : FAIL(problem, STATUS_MALFORMED, "nats: write each server as nats://HOST:PORT or tls://HOST:PORT");
}

static Status set_tls(bool is_wanted, Problem *problem)
{
    const Config *config = &service.config;
    if (!is_wanted && !config->nats_authority[0] && !config->nats_key[0])
        return STATUS_OK;
    natsStatus result = natsOptions_SetSecure(options, true);
    if (result == NATS_OK && config->nats_authority[0])
        result = natsOptions_LoadCATrustedCertificates(options, config->nats_authority);
    if (result == NATS_OK && config->nats_key[0])
        result = natsOptions_LoadCertificatesChain(options, config->nats_certificate, config->nats_key);
    return result == NATS_OK ? STATUS_OK
                             : FAIL(problem, STATUS_MALFORMED, "cannot use TLS with NATS: %s", nats_GetLastError(NULL));
}

static natsStatus give_jwt(char **jwt, char **error, void *closure)
{
    *jwt = text_copy(user_jwt);
    return NATS_OK;
}

static natsStatus sign_nonce(char **error, unsigned char **signature, int *size, const char *nonce, void *closure)
{
    return nats_Sign(user_seed, nonce, signature, size);
}

static char *line_after(const char *text, const char *mark)
{
    const char *start = strstr(text, mark);
    if (!start)
        return NULL;
    start += strcspn(start, "\n");
    start += strspn(start, " \t\r\n");
    return text_format("%.*s", (int)strcspn(start, " \t\r\n"), start);
}

/* Given the path, the library would read it at each reconnection, when the service's user may not. */
static Status set_credentials(const char *path, Problem *problem)
{
    Buffer text = {0};
    Status status = input_read(path, &text, problem);
    buffer_append_string(&text, "");
    user_jwt = line_after((char *)text.bytes, "BEGIN NATS USER JWT");
    user_seed = line_after((char *)text.bytes, "BEGIN USER NKEY SEED");
    buffer_free(&text);
    TRY(status);
    if (!user_jwt || !user_seed)
        return FAIL(problem, STATUS_MALFORMED, "%s is no .creds file, with a user's JWT and seed", path);
    CHECK(natsOptions_SetUserCredentialsCallbacks(options, give_jwt, NULL, sign_nonce, NULL) == NATS_OK);
    return STATUS_OK;
}

static void on_reconnected(natsConnection *mended, void *closure)
{
    generation++;
}

static void log_trouble(void *owner, Errand *errand)
{
    service_log_error(NULL, "NATS: %s", errand->problem.text);
}

/* Without a handler the library writes to stderr, which holds only JSON. */
static void on_trouble(natsConnection *troubled, natsSubscription *subscription, natsStatus result, void *closure)
{
    Errand errand = {.done = log_trouble};
    const char *text = NULL;
    natsConnection_GetLastError(troubled, &text);
    problem_describe(&errand.problem, "%s", text && text[0] ? text : natsStatus_GetText(result));
    errand_post(errand);
}

Status connection_prepare(const char *node, void (*receive)(void *owner, Errand *errand), Problem *problem)
{
    bool wants_tls = false;
    own_node = node;
    receiver = receive;
    CHECK(natsOptions_Create(&options) == NATS_OK);
    TRY(set_servers(&wants_tls, problem));
    TRY(set_tls(wants_tls, problem));
    if (service.config.nats_credentials[0])
        TRY(set_credentials(service.config.nats_credentials, problem));
    natsOptions_SetName(options, subject_of("cordon %s", node).text);
    natsOptions_SetNoEcho(options, true);
    natsOptions_SetSendAsap(options, true);
    natsOptions_SetTimeout(options, ANSWER_MILLISECONDS);
    natsOptions_SetWriteDeadline(options, ANSWER_MILLISECONDS);
    natsOptions_SetPingInterval(options, PING_MILLISECONDS);
    natsOptions_SetMaxPingsOut(options, MOST_PINGS_OUT);
    natsOptions_SetMaxReconnect(options, -1);
    natsOptions_SetReconnectWait(options, RECONNECT_MILLISECONDS);
    natsOptions_SetFailRequestsOnDisconnect(options, true);
    natsOptions_SetReconnectedCB(options, on_reconnected, NULL);
    natsOptions_SetErrorHandler(options, on_trouble, NULL);
    return STATUS_OK;
}

/* ---- Connecting ---- */

static void on_message(natsConnection *source, natsSubscription *subscription, natsMsg *message, void *closure)
{
    Errand errand = {.done = receiver,
                     .order = json_pack("{ss ss* sb}", "subject", natsMsg_GetSubject(message), "reply",
                                        natsMsg_GetReply(message), "is_undelivered", natsMsg_IsNoResponders(message))};
    buffer_append(&errand.bytes, message_body(message).next, message_body(message).left);
    natsMsg_Destroy(message);
    errand_post(errand);
}

static void drop_connection(void)
{
    natsConnection_Close(connection);
    for (size_t index = 0; index < SUBSCRIPTION_COUNT; index++) {
        natsSubscription_Destroy(subscriptions[index]);
        subscriptions[index] = NULL;
    }
    natsConnection_Destroy(connection);
    connection = NULL;
}

static natsStatus adopt(natsConnection *made)
{
    const char *name = service.config.nats_name;
    pthread_rwlock_wrlock(&in_use);
    drop_connection();
    connection = made;
    natsStatus result = natsConnection_Subscribe(&subscriptions[SUBSCRIPTION_OWN], made,
                                                 subject_of("%s.node.%s.*", name, own_node).text, on_message, NULL);
    if (result == NATS_OK)
        result = natsConnection_Subscribe(&subscriptions[SUBSCRIPTION_NEWS], made, subject_of("%s.news.*", name).text,
                                          on_message, NULL);
    if (result != NATS_OK)
        drop_connection();
    pthread_rwlock_unlock(&in_use);
    generation++;
    return result;
}

Status connection_open(Problem *problem)
{
    if (connection && !natsConnection_IsClosed(connection))
        return STATUS_OK;
    natsConnection *made = NULL;
    natsStatus result = natsConnection_Connect(&made, options);
    if (result == NATS_OK)
        result = adopt(made);
    if (result == NATS_OK)
        return STATUS_OK;
    const char *detail = nats_GetLastError(NULL);
    bool is_final = result == NATS_CONNECTION_AUTH_FAILED || result == NATS_SSL_ERROR || result == NATS_INVALID_ARG ||
                    result == NATS_SECURE_CONNECTION_WANTED;
    return FAIL(problem, is_final ? STATUS_DENIED : STATUS_UNREACHABLE, "cannot connect to NATS: %s",
                result == NATS_SSL_ERROR && detail ? detail : natsStatus_GetText(result));
}

void connection_close(void)
{
    if (!options)
        return;
    drop_connection();
    natsOptions_Destroy(options);
    nats_CloseAndWait(ANSWER_MILLISECONDS);
    free(user_jwt);
    free(user_seed);
}

uint64_t connection_generation(void)
{
    return generation;
}

/* ---- Using it ---- */

/* While it reconnects, the library would keep messages and send them late. Each `enter` has its `leave`. */
static natsStatus enter(void)
{
    pthread_rwlock_rdlock(&in_use);
    return connection && natsConnection_Status(connection) == NATS_CONN_STATUS_CONNECTED ? NATS_OK
                                                                                         : NATS_CONNECTION_DISCONNECTED;
}

static Status leave(natsStatus result, Problem *problem)
{
    pthread_rwlock_unlock(&in_use);
    if (result == NATS_OK)
        return STATUS_OK;
    if (result == NATS_MAX_PAYLOAD)
        return FAIL(problem, STATUS_SYSTEM, "the max_payload of NATS must be at least 1 MB");
    return FAIL(problem, result == NATS_NO_RESPONDERS ? STATUS_EMPTY : STATUS_UNREACHABLE, "NATS does not answer: %s",
                natsStatus_GetText(result));
}

Status connection_take_calls(bool takes, Problem *problem)
{
    natsSubscription **calls = &subscriptions[SUBSCRIPTION_CALLS];
    natsStatus result = enter();
    if (result == NATS_OK && takes && !*calls) {
        result = natsConnection_QueueSubscribe(calls, connection, subject_of("%s.calls", service.config.nats_name).text,
                                               "nodes", on_message, NULL);
    } else if (result == NATS_OK && !takes) {
        natsSubscription_Destroy(*calls);
        *calls = NULL;
    }
    return leave(result, problem);
}

Status connection_send(const char *subject, const char *reply, Reader body, Problem *problem)
{
    natsStatus result = enter();
    if (result == NATS_OK)
        result = reply ? natsConnection_PublishRequest(connection, subject, reply, body.next, (int)body.left)
                       : natsConnection_Publish(connection, subject, body.next, (int)body.left);
    return leave(result, problem);
}

Status connection_ask(const char *subject, json_t *headers, Reader body, natsMsg **answer, Problem *problem)
{
    natsMsg *question = NULL;
    natsStatus result = enter();
    if (result == NATS_OK)
        result = natsMsg_Create(&question, subject, NULL, (const char *)body.next, (int)body.left);
    for (void *next = json_object_iter(headers); next && result == NATS_OK; next = json_object_iter_next(headers, next))
        result =
            natsMsgHeader_Set(question, json_object_iter_key(next), json_string_value(json_object_iter_value(next)));
    if (result == NATS_OK)
        result = natsConnection_RequestMsg(answer, connection, question, ANSWER_MILLISECONDS);
    natsMsg_Destroy(question);
    return leave(result, problem);
}

Status connection_pull(const char *subject, Reader body, natsMsg **answer, Problem *problem)
{
    natsInbox *inbox = NULL;
    natsSubscription *subscription = NULL;
    natsStatus result = enter();
    if (result == NATS_OK)
        result = natsInbox_Create(&inbox);
    if (result == NATS_OK)
        result = natsConnection_SubscribeSync(&subscription, connection, inbox);
    if (result == NATS_OK)
        result = natsConnection_PublishRequest(connection, subject, inbox, body.next, (int)body.left);
    if (result == NATS_OK)
        result = natsSubscription_NextMsg(answer, subscription, ANSWER_MILLISECONDS);
    natsSubscription_Destroy(subscription);
    natsInbox_Destroy(inbox);
    return leave(result, problem);
}

static Status announce(Errand *errand)
{
    Subject subject = subject_of("%s.news.%s", service.config.nats_name, json_string_value(errand->order));
    return connection_send(subject.text, NULL, (Reader){0}, &errand->problem);
}

void connection_announce(const char *topic)
{
    errand_start(&sending_lane, (Errand){.work = announce, .order = json_string(topic)});
}
