/* supervisor/service/server.h: the listening socket and its connections.
 *
 * libevent speaks HTTP. This adds what it leaves out: a deadline for a whole request and a whole reply, and bounds on
 * the connections and on the bytes that unfinished requests and replies hold. */
#ifndef CORDON_SUPERVISOR_SERVICE_SERVER_H
#define CORDON_SUPERVISOR_SERVICE_SERVER_H

#include "shared/status.h"

#include <event2/http.h>

/* Binds, and reads the TLS files, so it comes before any change of user. Returns the URL, which the caller frees. */
MUST_CHECK Status server_open(void (*handle)(struct evhttp_request *http), char **url, Problem *problem);

/* Sends the request's output headers and buffer, and frees it. With `phrase` NULL, libevent chooses one. */
void server_reply(struct evhttp_request *http, int code, const char *phrase);

/* Closes the connections that are past their deadline. */
void server_expire(void);

void server_stop_listening(void);

/* Whether no connection waits for a reply, or for the rest of one. */
bool server_is_quiet(void);

size_t server_connection_count(void);
void server_close(void);

#endif
