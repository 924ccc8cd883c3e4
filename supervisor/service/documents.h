/* supervisor/service/documents.h: reading and making the JSON of the API, and the encodings that go with it. */
#ifndef CORDON_SUPERVISOR_SERVICE_DOCUMENTS_H
#define CORDON_SUPERVISOR_SERVICE_DOCUMENTS_H

#include "policy/json.h"

#define DOCUMENT_MOST_DEPTH 32
#define DOCUMENT_MOST_VALUES 100000

/* Parses an object from a client, once it is known to be within the two limits above. An empty text is {}. */
MUST_CHECK Status document_parse(Reader text, json_t **out, Problem *problem);

/* `known` ends with NULL. The problem names the nearest of them. */
MUST_CHECK Status document_check_keys(json_t *object, const char *const *known, Problem *problem);

/* A member that is missing or null passes. For JSON_ARRAY and JSON_OBJECT, `strings` asks that it hold only those.
 * JSON_TRUE stands for either boolean. */
MUST_CHECK Status document_expect(json_t *object, const char *key, json_type type, bool strings, Problem *problem);

/* The member if it is a string, or NULL. */
const char *document_text(const json_t *object, const char *key);
int64_t document_integer(const json_t *object, const char *key); /* Or 0. */
Reader document_bytes(const json_t *string);

/* A string or a number as text that the caller frees, or NULL. */
char *document_scalar_text(const json_t *value);

/* Any bytes as a string, in which those that are not UTF-8 are replaced. */
json_t *document_lossy_string(Reader bytes);
json_t *document_lossy_text(const char *text);

/* Sets `key` if the bytes are UTF-8, and otherwise KEY_base64. */
void document_set_bytes(json_t *object, const char *key, Reader bytes);

json_t *document_base64(Reader bytes);

/* Appends to `out`. White space is skipped, and the padding may be missing. */
MUST_CHECK Status base64_decode(Reader text, Buffer *out);

/* Wall-clock time in milliseconds, and as RFC 3339. */
int64_t wall_clock_milliseconds(void);
json_t *document_time(int64_t milliseconds);

static inline Reader reader_of_buffer(const Buffer *buffer)
{
    return reader_of(buffer->bytes, buffer->size);
}

#endif
