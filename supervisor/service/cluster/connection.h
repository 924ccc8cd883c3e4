/* supervisor/service/cluster/connection.h: the node's connection to NATS.
 *
 * Any of these may block, even a mere publish, so only errands call them. The exceptions say so. A subject here is
 * whole; those of the cluster begin with `nats_name`. Once made, the connection mends itself, and in the meantime every
 * call gives STATUS_UNREACHABLE at once. */
#ifndef CORDON_SUPERVISOR_SERVICE_CLUSTER_CONNECTION_H
#define CORDON_SUPERVISOR_SERVICE_CLUSTER_CONNECTION_H

#include "supervisor/service/errands.h"

#include <nats/nats.h>

typedef struct {
    char text[256];
} Subject;

/* It does not block. */
PRINTF_LIKE(1, 2) Subject subject_of(const char *format, ...);

/* Reads the credentials and TLS files, so it comes before any change of user. It does not connect.
 *
 * `receive` is called on the loop for each message to NAME.node.NODE.*, to NAME.news.* from another node, and to
 * NAME.calls for which this node was picked. The errand's order is {"subject", "reply", "is_undelivered"}. */
MUST_CHECK Status connection_prepare(const char *node, void (*receive)(void *owner, Errand *errand), Problem *problem);

/* Connects unless it is connected. One thread at a time. STATUS_DENIED means that trying again will not help. */
MUST_CHECK Status connection_open(Problem *problem);

/* After the last errand. */
void connection_close(void);

/* It rises each time that the connection is made. It does not block. */
uint64_t connection_generation(void);

/* Joins or leaves the queue group of NAME.calls. */
MUST_CHECK Status connection_take_calls(bool takes, Problem *problem);

/* `reply` may be NULL. */
MUST_CHECK Status connection_send(const char *subject, const char *reply, Reader body, Problem *problem);

/* Sends `body` with the members of `headers`, which may be NULL. The caller destroys the answer. STATUS_EMPTY means
 * that nobody listens. */
MUST_CHECK Status connection_ask(const char *subject, json_t *headers, Reader body, natsMsg **answer, Problem *problem);

/* The same for an answer that keeps a subject of its own, as those of a JetStream consumer do. */
MUST_CHECK Status connection_pull(const char *subject, Reader body, natsMsg **answer, Problem *problem);

/* It does not block. */
Reader message_body(const natsMsg *message);

/* Tells the other nodes to look at something now, which they would otherwise do within a second. From the loop. */
void connection_announce(const char *topic);

/* For errands that only send, which then keep their order. */
extern Lane sending_lane;

#endif
