/* Tenants and their tokens. Each change is made to a copy of the record, which then replaces it or is dropped. */
#include "supervisor/service/api/routes.h"
#include "supervisor/service/changes.h"
#include "supervisor/service/functions.h"
#include "supervisor/service/service.h"

#include <stdio.h>
#include <stdlib.h>

#define AS_KEY(field, ...) #field,
static const char *const new_keys[] = {"name", "policy", QUOTAS(AS_KEY) NULL};
static const char *const *const changeable_keys = new_keys + 1;

typedef struct {
    Request *request;
    const char *event;
    char name[NAME_MAX_LENGTH + 1];
    HttpCode code;
    bool shows_tenant;
    json_t *shown; /* For the reply, or NULL. */
} Saving;

/* Another tenant is not found, whether it exists or not. */
static Tenant *visible_tenant(Request *request, const char *name)
{
    Tenant *tenant = tenant_find(name);
    if (tenant && request_may_see(request, tenant))
        return tenant;
    reply_error(request, CODE_NOT_FOUND, "there is no tenant '%s'", name);
    return NULL;
}

static Tenant *named_tenant(Request *request)
{
    return visible_tenant(request, request->names.items[0]);
}

bool request_choose_tenant(Request *request, Tenant **tenant)
{
    char *name = request_parameter(request, "tenant");
    bool is_chosen = !name || (*tenant = visible_tenant(request, name));
    free(name);
    return is_chosen;
}

static json_t *quota_to_json(uint64_t quota)
{
    return quota >= CONFIG_NONE ? json_null() : json_integer((json_int_t)quota);
}

static json_t *tenant_to_json(const Tenant *tenant)
{
    json_int_t calls = 0;
    json_int_t runs = 0;
    json_int_t functions = 0;
    for (size_t verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        calls += (json_int_t)tenant->usage.calls[verdict];
        runs += (json_int_t)tenant->usage.runs[verdict];
    }
    const Function *function;
    TAILQ_FOREACH(function, &tenant->functions, in_tenant)
        functions += function->current != NULL;
    json_t *quotas = json_object();
    json_t *used =
        json_pack("{sI sI sI sI sI}", "functions", functions, "calls", calls, "runs", runs, "refusals",
                  (json_int_t)tenant->usage.refusals, "cpu_ms", (json_int_t)(tenant->usage.cpu_time / MILLISECOND));
#define ADD_QUOTA(field, ...)                                                 \
    json_object_set_new(quotas, #field, quota_to_json(tenant->quotas.field)); \
    json_object_set_new(used, #field, quota_to_json(tenant->used.field));
    QUOTAS(ADD_QUOTA)
    return json_pack("{ss so so so}", "name", tenant->name, "quotas", quotas, "used", used, "policy",
                     policy_to_json(&tenant->ceiling));
}

static void on_saved(void *owner, Status status, const Problem *problem)
{
    Saving *saving = owner;
    Request *request = saving->request;
    if (routes_accept(request, status, problem)) {
        const Tenant *tenant = saving->shows_tenant ? tenant_find(saving->name) : NULL;
        json_t *reply = tenant ? tenant_to_json(tenant) : json_object();
        json_object_update(reply, saving->shown);
        service_log(saving->event, json_pack("{ss ss}", "request_id", request->id, "tenant", saving->name));
        if (saving->code == CODE_NO_CONTENT)
            reply_empty(request, saving->code);
        else
            reply_json(request, saving->code, json_incref(reply));
        json_decref(reply);
    }
    json_decref(saving->shown);
    free(saving);
}

/* Releases the record, which is NULL to remove the tenant, and sees to the reply. */
static void save(const char *name, json_t *record, Saving plan)
{
    Problem problem;
    Saving *saving = checked_allocate(sizeof *saving);
    *saving = plan;
    snprintf(saving->name, sizeof saving->name, "%s", name);
    Status status = record ? tenant_check(name, record, &problem) : STATUS_OK;
    if (status == STATUS_OK)
        change_submit(&(Change){RECORD_TENANT, saving->name, "", .record = record}, plan.request->tenant, on_saved,
                      saving);
    else
        on_saved(saving, status, &problem);
    json_decref(record);
}

static bool has_known_keys(Request *request, const char *const *keys)
{
    Problem problem;
    Status status = document_check_keys(request->document, keys, &problem);
    if (status != STATUS_OK)
        reply_problem(request, status, &problem);
    return status == STATUS_OK;
}

void api_tenant_list(Request *request)
{
    json_t *list = json_array();
    const Tenant *tenant;
    TAILQ_FOREACH(tenant, &tenants, in_all)
        json_array_append_new(list, tenant_to_json(tenant));
    reply_json(request, CODE_OK, json_pack("{so}", "tenants", list));
}

void api_tenant_show(Request *request)
{
    const Tenant *tenant = named_tenant(request);
    if (tenant)
        reply_json(request, CODE_OK, tenant_to_json(tenant));
}

void api_tenant_add(Request *request)
{
    if (!has_known_keys(request, new_keys))
        return;
    const char *name = document_text(request->document, "name");
    name = name ? name : "";
    if (tenant_find(name)) {
        reply_error(request, CODE_CONFLICT, "the tenant '%s' exists already", name);
        return;
    }
    json_t *record = json_copy(request->document);
    json_object_del(record, "name");
    json_t *token = token_add(record, "all");
    tenant_give_id(record);
    save(name, record,
         (Saving){request, "tenant_add", .code = CODE_CREATED, .shows_tenant = true,
                  .shown = json_pack("{sO}", "token", json_object_get(token, "token"))});
    json_decref(token);
}

void api_tenant_set(Request *request)
{
    Tenant *tenant = named_tenant(request);
    if (!tenant || !has_known_keys(request, changeable_keys))
        return;
    json_t *record = json_copy(tenant->record);
    json_object_update(record, request->document);
    save(tenant->name, record, (Saving){request, "tenant_set", .code = CODE_OK, .shows_tenant = true});
}

void api_tenant_remove(Request *request)
{
    const Tenant *tenant = named_tenant(request);
    if (!tenant)
        return;
    if (tenant == request->tenant)
        reply_error(request, CODE_FORBIDDEN, "the tenant '%s' is the admin's own", tenant->name);
    else
        save(tenant->name, NULL, (Saving){request, "tenant_remove", .code = CODE_NO_CONTENT});
}

void api_token_list(Request *request)
{
    const Tenant *tenant = named_tenant(request);
    if (!tenant)
        return;
    json_t *list = tenant->token_count ? json_deep_copy(json_object_get(tenant->record, "tokens")) : json_array();
    for (size_t index = 0; index < json_array_size(list); index++)
        json_object_del(json_array_get(list, index), "sha256");
    reply_json(request, CODE_OK, json_pack("{so}", "tokens", list));
}

static void add_token(Request *request, const char *event, const Tenant *tenant, json_t *record, const char *scope)
{
    json_t *token = token_add(record, scope);
    save(tenant->name, record, (Saving){request, event, .code = CODE_CREATED, .shown = token});
}

void api_token_add(Request *request)
{
    const Tenant *tenant = named_tenant(request);
    if (!tenant || !has_known_keys(request, (const char *[]){"scope", NULL}))
        return;
    const char *scope = json_object_size(request->document) ? document_text(request->document, "scope") : "all";
    add_token(request, "token_add", tenant, json_deep_copy(tenant->record), scope ? scope : "");
}

/* A copy of the record without the token that the path names, and that entry, borrowed. After NULL it has
 * replied. */
static json_t *without_token(Request *request, const Tenant *tenant, json_t **entry)
{
    for (size_t index = 0; index < tenant->token_count; index++) {
        *entry = json_array_get(json_object_get(tenant->record, "tokens"), index);
        if (text_equal(document_text(*entry, "id"), request->names.items[1])) {
            json_t *record = json_deep_copy(tenant->record);
            json_array_remove(json_object_get(record, "tokens"), index);
            return record;
        }
    }
    reply_error(request, CODE_NOT_FOUND, "'%s' has no token with the id '%.12s'", tenant->name,
                request->names.items[1]);
    return NULL;
}

void api_token_revoke(Request *request)
{
    json_t *entry;
    const Tenant *tenant = named_tenant(request);
    json_t *record = tenant ? without_token(request, tenant, &entry) : NULL;
    if (record)
        save(tenant->name, record, (Saving){request, "token_revoke", .code = CODE_NO_CONTENT});
}

void api_token_rotate(Request *request)
{
    json_t *entry;
    const Tenant *tenant = named_tenant(request);
    json_t *record = tenant ? without_token(request, tenant, &entry) : NULL;
    if (record)
        add_token(request, "token_rotate", tenant, record, document_text(entry, "scope"));
}
