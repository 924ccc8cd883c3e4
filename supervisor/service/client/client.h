/* supervisor/service/client/client.h: one connection to a service, for the commands that manage it. */
#ifndef CORDON_SUPERVISOR_SERVICE_CLIENT_CLIENT_H
#define CORDON_SUPERVISOR_SERVICE_CLIENT_CLIENT_H

#include "supervisor/cli/site.h"
#include "supervisor/service/documents.h"

#include <event2/http.h>

typedef struct {
    int code;
    Buffer body;
    char request_id[64];
    json_t *summary; /* Of a dump, or NULL. */
} Answer;

/* Sends a request to CORDON_URL with CORDON_TOKEN, and waits. Any answer is STATUS_OK; the caller ends with
 * answer_free. */
MUST_CHECK Status client_exchange(enum evhttp_cmd_type method, const char *path, Reader body, Answer *answer,
                                  Problem *problem);

void answer_free(Answer *answer);

/* Turns an answer that is no success into STATUS_DENIED, and prints the guest's output if the answer holds some. */
MUST_CHECK Status client_check(const Answer *answer, Problem *problem);

/* Both of those, with JSON either way. It releases `body`. Either may be NULL. */
PRINTF_LIKE(5, 6)
MUST_CHECK Status client_call(enum evhttp_cmd_type method, json_t *body, json_t **reply, Problem *problem,
                              const char *path_format, ...);

/* Uploads bytes, and adds their digest to the list. */
MUST_CHECK Status client_upload(Reader bytes, json_t *digests, Problem *problem);

/* The same for the admin, on behalf of a tenant. */
MUST_CHECK Status client_upload_for(const char *tenant, Reader bytes, Problem *problem);

/* Prints untrusted text with its line breaks and tabs, but nothing that could steer a terminal. */
void client_print_text(FILE *stream, const char *text);

/* Reads to the end of a file, or with NULL of stdin. */
MUST_CHECK Status client_read_file(const char *path, Buffer *out, Problem *problem);

#endif
