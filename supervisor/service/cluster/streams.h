/* supervisor/service/cluster/streams.h: the cluster's four JetStream streams. Every call blocks.
 *
 * These speak JetStream's JSON API, since the C client has no read that is both in order and from the stream's leader.
 * Its key-value reads may be answered by a replica that is behind. */
#ifndef CORDON_SUPERVISOR_SERVICE_CLUSTER_STREAMS_H
#define CORDON_SUPERVISOR_SERVICE_CLUSTER_STREAMS_H

#include "supervisor/service/cluster/connection.h"

/* Of all that lies in these streams, and of the messages between nodes. */
enum { CLUSTER_FORMAT = 1 };

/* The first two are key-value buckets. */
typedef enum { STREAM_RECORDS, STREAM_SHARES, STREAM_FILES, STREAM_EVENTS, STREAM_COUNT } Stream;

/* A key is a subject without the part that all of its stream have in common. Neither of these blocks. */
Subject stream_name(Stream stream);
Subject stream_subject(Stream stream, const char *key);

/* Makes those that are not there. */
MUST_CHECK Status streams_make(Problem *problem);

/* Calls $JS.API.ACTION.STREAM[.MORE], and releases `request`. That, `more` and `reply` may be NULL. */
MUST_CHECK Status stream_call(const char *action, Stream stream, const char *more, json_t *request, json_t **reply,
                              Problem *problem);

/* STATUS_OUTDATED if a header's expectation was not met. `headers` may be NULL. */
MUST_CHECK Status stream_put(Stream stream, const char *key, json_t *headers, Reader body, Problem *problem);
MUST_CHECK Status stream_put_json(Stream stream, const char *key, json_t *headers, const json_t *value,
                                  Problem *problem);

/* The first message from `sequence` on whose key matches `filter`, or NULL. It is {"key", "sequence", "value"}, where
 * the value is null unless the body is JSON. */
MUST_CHECK Status stream_next(Stream stream, const char *filter, int64_t sequence, json_t **message, Problem *problem);

/* All of them, as a list in the place of `*messages`, which may be NULL. Its last for each key are the stream as it was
 * at one moment, even if keys are replaced meanwhile. */
MUST_CHECK Status stream_read(Stream stream, int64_t sequence, json_t **messages, Problem *problem);

/* Appends the body of the key's message, or gives STATUS_NOT_FOUND. */
MUST_CHECK Status stream_get(Stream stream, const char *key, Buffer *out, Problem *problem);

/* The state that STREAM.INFO gives, with "subjects" for the keys that match `filter`, if that is not NULL. */
MUST_CHECK Status stream_state(Stream stream, const char *filter, json_t **state, Problem *problem);

/* Removes the matching messages whose sequence is at most `last`. */
MUST_CHECK Status stream_purge(Stream stream, const char *filter, int64_t last, Problem *problem);

#endif
