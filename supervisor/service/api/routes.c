#include "supervisor/service/api/routes.h"

#include "supervisor/process.h"
#include "supervisor/service/cluster/records.h"
#include "supervisor/service/service.h"

#include <event2/buffer.h>
#include <stdlib.h>

#define NO_TOKEN 0

/* Parsing, storing and listing happen on the event loop. A tenant gets one part in LOOP_SHARE of its time for those,
 * after `tenant_burst` at full pace. */
enum { LOOP_SHARE = 4 };

typedef enum { BODY_NONE, BODY_PAYLOAD, BODY_JSON, BODY_UPLOAD } BodyKind;

typedef struct {
    enum evhttp_cmd_type method;
    const char *path;
    Scope scope;
    BodyKind body;
    void (*handle)(Request *request);
} Route;

#define AS_ROUTE(method, path, scope, body, handler) {EVHTTP_REQ_##method, path, scope, BODY_##body, handler},
static const Route routes[] = {ROUTES(AS_ROUTE)};

/* A final slash is ignored. `names` may be NULL. */
static bool matches(const char *pattern, const char *path, StringList *names)
{
    for (; *pattern; pattern++) {
        size_t length = *pattern == '*' ? strcspn(path, "/") : *pattern == *path;
        if (length == 0)
            return false;
        if (*pattern == '*' && names)
            string_list_adopt(names, request_decode(path, length));
        path += length;
    }
    return !*path || text_equal(path, "/");
}

static const Route *find_route(Request *request, bool *path_is_known)
{
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request->http));
    enum evhttp_cmd_type method = evhttp_request_get_command(request->http);
    for (const Route *route = routes; path && route < routes + COUNT_OF(routes); route++) {
        if (!matches(route->path, path, NULL))
            continue;
        *path_is_known = true;
        if (route->method == (method == EVHTTP_REQ_HEAD ? EVHTTP_REQ_GET : method)) {
            matches(route->path, path, &request->names);
            return route;
        }
    }
    return NULL;
}

/* AWS clients use Authorization for their signature, and Judge0's have a header of their own. */
static const char *token_of(const Request *request)
{
    static const char scheme[] = "Bearer ";
    const char *authorization = request_header(request, "Authorization");
    if (authorization && strncasecmp(authorization, scheme, strlen(scheme)) == 0)
        return authorization + strlen(scheme) + strspn(authorization + strlen(scheme), " ");
    return request_header(request, request->is_lambda ? "X-Amz-Security-Token" : "X-Auth-Token");
}

static void take_body(Request *request, const Route *route)
{
    Problem problem;
    struct evbuffer *input = evhttp_request_get_input_buffer(request->http);
    size_t size = evbuffer_get_length(input);
    uint64_t most = route->body == BODY_PAYLOAD  ? PAYLOAD_MAX_SIZE
                    : route->body == BODY_UPLOAD ? service.config.upload_size
                                                 : service.config.body_size;
    if (size > most) {
        reply_error(request, CODE_TOO_LARGE, "the body is larger than %s", units_format(UNIT_BYTES, most).text);
        return;
    }
    Tenant *tenant = request->tenant;
    if (tenant && tenant->requests_size > 0 && tenant->requests_size + size > service.config.tenant_requests) {
        reply_overload(request, "the tenant's requests in progress hold too much");
        return;
    }
    request->body = reader_of(evbuffer_pullup(input, -1), size);
    if (tenant)
        tenant->requests_size += size;
    if (route->body == BODY_JSON && document_parse(request->body, &request->document, &problem) != STATUS_OK)
        reply_problem(request, STATUS_MALFORMED, &problem);
    else
        route->handle(request);
}

static void take_turn(Request *request, const Route *route)
{
    Tenant *tenant = request->tenant;
    uint64_t begun = monotonic_now();
    if (tenant->rested_at > begun && (tenant->rested_at - begun) / LOOP_SHARE > service.config.tenant_burst) {
        reply_overload(request, "the tenant's requests take too much of the service's time");
        return;
    }
    take_body(request, route);
    tenant->rested_at = MAX(tenant->rested_at, begun) + LOOP_SHARE * (monotonic_now() - begun);
}

/* Calls and runs rest on what the node has. All else sees each change that any node has acknowledged. */
static bool needs_latest(const Request *request, const Route *route, const char *token)
{
    return token && route && route->scope != NO_TOKEN &&
           (!request->tenant || (route->scope != SCOPE_INVOKE && route->scope != SCOPE_RUN));
}

static void dispatch(void *owner)
{
    Request *request = owner;
    bool path_is_known = false;
    const Route *route = find_route(request, &path_is_known);
    request->is_lambda = route && route->handle == api_lambda;
    const char *token = token_of(request);
    request->tenant = token ? tenant_by_token(token, &request->scope) : NULL;
    if (needs_latest(request, route, token) && routes_catch_up(request))
        return;
    if (service.is_draining && !request->has_caught_up)
        reply_error(request, CODE_UNAVAILABLE, "the service is stopping");
    else if (!request->tenant && !(route && route->scope == NO_TOKEN))
        reply_error(request, CODE_UNAUTHORIZED, token ? "the token is not known" : "a token is needed");
    else if (!route && path_is_known)
        reply_error(request, CODE_WRONG_METHOD, "this path does not take that method");
    else if (!route)
        reply_error(request, CODE_NOT_FOUND, "there is no such path");
    else if ((request->scope & route->scope) != route->scope)
        reply_error(request, CODE_FORBIDDEN,
                    route->scope == SCOPE_ADMIN ? "this needs the admin token"
                                                : "the token's scope does not cover this");
    else if (route->body == BODY_PAYLOAD || route->scope == NO_TOKEN || (request->scope & SCOPE_ADMIN))
        take_body(request, route);
    else
        take_turn(request, route);
}

void routes_handle(struct evhttp_request *http)
{
    dispatch(request_new(http));
}

bool routes_catch_up(Request *request)
{
    if (!service.is_clustered || service.is_draining || request->has_caught_up || !records_are_reachable())
        return false;
    request->has_caught_up = true;
    request_reset(request);
    records_catch_up(dispatch, request);
    return true;
}

bool routes_accept(Request *request, Status status, const Problem *problem)
{
    if (status == STATUS_OUTDATED && monotonic_now() - request->received < service.config.nats_time) {
        request_reset(request);
        dispatch(request);
    } else if (status != STATUS_OK) {
        reply_problem(request, status, problem);
    }
    return status == STATUS_OK;
}
