/* supervisor/service/api/request.h: a request that has been routed and authorized, and its one reply. Every reply_ call
 * frees the request, with its body and its document. */
#ifndef CORDON_SUPERVISOR_SERVICE_API_REQUEST_H
#define CORDON_SUPERVISOR_SERVICE_API_REQUEST_H

#include "shared/function.h"
#include "supervisor/service/admission.h"

#include <event2/http.h>

typedef enum {
    CODE_OK = 200,
    CODE_CREATED = 201,
    CODE_ACCEPTED = 202,
    CODE_NO_CONTENT = 204,
    CODE_BAD_REQUEST = 400,
    CODE_UNAUTHORIZED = 401,
    CODE_FORBIDDEN = 403,
    CODE_NOT_FOUND = 404,
    CODE_WRONG_METHOD = 405,
    CODE_CONFLICT = 409,
    CODE_TOO_LARGE = 413,
    CODE_UNPROCESSABLE = 422,
    CODE_TOO_MANY = 429,
    CODE_INTERNAL = 500,
    CODE_GUEST_FAILED = 502,
    CODE_UNAVAILABLE = 503,
    CODE_NO_STORAGE = 507,
} HttpCode;

typedef struct {
    struct evhttp_request *http;
    char id[REQUEST_ID_SIZE];
    uint64_t received;
    bool is_lambda;     /* Errors take the form that AWS clients read. */
    bool has_caught_up; /* With the cluster, since it was received. */
    Tenant *tenant;
    Scope scope;
    StringList names; /* What the route's stars matched, decoded. */
    Reader body;
    json_t *document; /* The body, on a route that takes JSON. */
} Request;

Request *request_new(struct evhttp_request *http);

/* Forgets all that routing and authorizing have found. */
void request_reset(Request *request);

const char *request_header(const Request *request, const char *name);

/* Part of a URL, which the caller frees. One that would hold a NUL is left as it is, and so names nothing. */
char *request_decode(const char *start, size_t length);

/* A parameter of the query, which the caller frees; or NULL. */
char *request_parameter(const Request *request, const char *name);
bool request_flag(const Request *request, const char *name);

/* Its own tenant, or for the admin any. */
bool request_may_see(const Request *request, const Tenant *tenant);

void reply_add_header(Request *request, const char *name, const char *value);
void reply_bytes(Request *request, HttpCode code, const char *type, Reader body);
void reply_empty(Request *request, HttpCode code);
/* Takes over the descriptor of a file that nothing writes to any more. */
void reply_file(Request *request, const char *type, int descriptor);
void reply_json(Request *request, HttpCode code, json_t *document); /* Releases the document. */
PRINTF_LIKE(3, 4) void reply_error(Request *request, HttpCode code, const char *format, ...);
void reply_problem(Request *request, Status status, const Problem *problem);

/* The first is for a refusal by admission, which has counted it. The second counts its own. */
void reply_refusal(Request *request, Refusal refusal, const char *reason);
void reply_overload(Request *request, const char *reason);

#endif
