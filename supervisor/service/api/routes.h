/* supervisor/service/api/routes.h: the HTTP API. Each handler replies exactly once, now or later. */
#ifndef CORDON_SUPERVISOR_SERVICE_API_ROUTES_H
#define CORDON_SUPERVISOR_SERVICE_API_ROUTES_H

#include "supervisor/service/api/request.h"

/* The first row that matches counts. A star is one segment of the path.
 *
 *    method, path, scope, body, handler */
#define ROUTES(X)                                                                     \
    X(POST, "/v1/functions/*/invoke", SCOPE_INVOKE, PAYLOAD, api_invoke)              \
    X(POST, "/2015-03-31/functions/*/invocations", SCOPE_INVOKE, PAYLOAD, api_lambda) \
    X(POST, "/v1/functions/*/events", SCOPE_INVOKE, PAYLOAD, api_event)               \
    X(GET, "/healthz", NO_TOKEN, NONE, api_health)                                    \
    X(GET, "/metrics", SCOPE_MANAGE, NONE, api_metrics)                               \
    X(GET, "/v1/workers", SCOPE_DEPLOY, NONE, api_workers)                            \
    X(GET, "/v1/overview", SCOPE_MANAGE, NONE, api_overview)                          \
    X(GET, "/console", NO_TOKEN, NONE, api_console)                                   \
    X(GET, "/console/*", NO_TOKEN, NONE, api_console_file)                            \
    X(POST, "/v1/runs", SCOPE_RUN, JSON, api_run)                                     \
    X(POST, "/v1/files", SCOPE_DEPLOY, UPLOAD, api_upload)                            \
    X(GET, "/v1/functions", SCOPE_DEPLOY, NONE, api_function_list)                    \
    X(GET, "/v1/functions/*", SCOPE_DEPLOY, NONE, api_function_show)                  \
    X(PUT, "/v1/functions/*", SCOPE_DEPLOY, JSON, api_deploy)                         \
    X(PATCH, "/v1/functions/*", SCOPE_DEPLOY, JSON, api_update)                       \
    X(DELETE, "/v1/functions/*", SCOPE_DEPLOY, NONE, api_undeploy)                    \
    X(POST, "/v1/functions/*/rollback", SCOPE_DEPLOY, NONE, api_rollback)             \
    X(GET, "/v1/functions/*/logs", SCOPE_DEPLOY, NONE, api_logs)                      \
    X(POST, "/v1/functions/*/dump", SCOPE_DEPLOY, NONE, api_dump)                     \
    X(GET, "/v1/dead-letters", SCOPE_DEPLOY, NONE, api_dead_letter_list)              \
    X(POST, "/v1/dead-letters/*/retry", SCOPE_DEPLOY, NONE, api_dead_letter_retry)    \
    X(DELETE, "/v1/dead-letters/*", SCOPE_DEPLOY, NONE, api_dead_letter_remove)       \
    X(GET, "/v1/export", SCOPE_ADMIN, NONE, api_export)                               \
    X(GET, "/v1/export/files/*", SCOPE_ADMIN, NONE, api_export_file)                  \
    X(GET, "/v1/export/events", SCOPE_ADMIN, NONE, api_export_events)                 \
    X(POST, "/v1/import", SCOPE_ADMIN, JSON, api_import)                              \
    X(GET, "/v1/tenants", SCOPE_ADMIN, NONE, api_tenant_list)                         \
    X(POST, "/v1/tenants", SCOPE_ADMIN, JSON, api_tenant_add)                         \
    X(GET, "/v1/tenants/*", SCOPE_MANAGE, NONE, api_tenant_show)                      \
    X(PATCH, "/v1/tenants/*", SCOPE_ADMIN, JSON, api_tenant_set)                      \
    X(DELETE, "/v1/tenants/*", SCOPE_ADMIN, NONE, api_tenant_remove)                  \
    X(GET, "/v1/tenants/*/tokens", SCOPE_MANAGE, NONE, api_token_list)                \
    X(POST, "/v1/tenants/*/tokens", SCOPE_MANAGE, JSON, api_token_add)                \
    X(DELETE, "/v1/tenants/*/tokens/*", SCOPE_MANAGE, NONE, api_token_revoke)         \
    X(POST, "/v1/tenants/*/tokens/*/rotate", SCOPE_MANAGE, NONE, api_token_rotate)    \
    X(POST, "/submissions", SCOPE_RUN, JSON, api_judge_submit)                        \
    X(POST, "/submissions/batch", SCOPE_RUN, JSON, api_judge_submit_batch)            \
    X(GET, "/submissions/batch", SCOPE_RUN, NONE, api_judge_show_batch)               \
    X(GET, "/submissions/*", SCOPE_RUN, NONE, api_judge_show)                         \
    X(DELETE, "/submissions/*", SCOPE_RUN, NONE, api_judge_delete)                    \
    X(GET, "/languages", SCOPE_RUN, NONE, api_judge_languages)                        \
    X(GET, "/languages/*", SCOPE_RUN, NONE, api_judge_language)                       \
    X(GET, "/statuses", SCOPE_RUN, NONE, api_judge_statuses)

#define AS_DECLARATION(method, path, scope, body, handler) void handler(Request *request);
ROUTES(AS_DECLARATION)
#undef AS_DECLARATION

void routes_handle(struct evhttp_request *http);

/* Sets `*tenant` if the parameter `tenant` is given. If that is none that the token may see, it replies and fails. */
bool request_choose_tenant(Request *request, Tenant **tenant);

/* The deployed function that the path names. If there is none, it replies and returns NULL. */
struct Function *request_function(Request *request);

/* For a request that names what this node may not have heard of yet. If it returns true, the request is taken over, and
 * handled from the start once the node has caught up with its cluster. */
bool routes_catch_up(Request *request);

/* Returns true for STATUS_OK. Otherwise it replies or, after STATUS_OUTDATED, handles the request from the start. */
bool routes_accept(Request *request, Status status, const Problem *problem);

/* Stores an asynchronous call, and replies. */
void request_defer_call(Request *request, const struct Function *function, Reader payload, uint32_t flags);

#endif
