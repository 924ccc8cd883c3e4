/* What `cordon export` reads and `cordon import` writes. An import replaces nothing, and takes the same entry twice. */
#include "supervisor/service/api/routes.h"
#include "supervisor/service/backlog/backlog.h"
#include "supervisor/service/backlog/keeper.h"
#include "supervisor/service/changes.h"
#include "supervisor/service/cluster/records.h"
#include "supervisor/service/functions.h"
#include "supervisor/service/service.h"

/* An imported tenant gets a new id, like any other new tenant. */
static json_t *without_id(const json_t *record)
{
    json_t *copy = json_deep_copy(record);
    json_object_del(copy, "id");
    return copy;
}

void api_export(Request *request)
{
    json_t *list = json_array();
    const Tenant *tenant;
    TAILQ_FOREACH(tenant, &tenants, in_all) {
        json_t *functions = json_object();
        const Function *function;
        TAILQ_FOREACH(function, &tenant->functions, in_tenant)
            if (function->current)
                json_object_set_new(functions, function->name, function_record(function->current, function->previous));
        json_array_append_new(list, json_pack("{ss so so}", "name", tenant->name, "record", without_id(tenant->record),
                                              "functions", functions));
    }
    service_log("export", json_pack("{ss}", "request_id", request->id));
    reply_json(request, CODE_OK, json_pack("{so}", "tenants", list));
}

void api_export_file(Request *request)
{
    Problem problem;
    Buffer bytes = {0};
    Tenant *tenant = request->tenant;
    const char *digest = request->names.items[0];
    if (!request_choose_tenant(request, &tenant))
        return;
    Status status = file_is_stored(tenant, digest)
                        ? store_get_file(service.store, tenant->name, digest, &bytes, &problem)
                        : FAIL(&problem, STATUS_NOT_FOUND, "'%s' has no file %.64s any more", tenant->name, digest);
    if (routes_accept(request, status, &problem))
        reply_bytes(request, CODE_OK, "application/octet-stream", reader_of_buffer(&bytes));
    buffer_free(&bytes);
}

static void on_imported(void *owner, Status status, const Problem *problem)
{
    if (routes_accept(owner, status, problem))
        reply_empty(owner, CODE_NO_CONTENT);
}

/* Releases `present`. */
static void meet_namesake(Request *request, const char *kind, const char *name, json_t *present, const json_t *record)
{
    if (json_equal(present, record))
        reply_empty(request, CODE_NO_CONTENT);
    else
        reply_error(request, CODE_CONFLICT, "the %s '%s' exists already, and differs from the export's", kind, name);
    json_decref(present);
}

static void import_tenant(Request *request, const char *name, json_t *record)
{
    Problem problem;
    const Tenant *tenant = tenant_find(name);
    json_object_del(record, "id");
    /* Every service has the default tenant, whose record is empty until something is set. */
    if (tenant && json_object_size(tenant->record) > 0) {
        meet_namesake(request, "tenant", name, without_id(tenant->record), record);
        return;
    }
    if (!tenant)
        tenant_give_id(record);
    if (routes_accept(request, tenant_check(name, record, &problem), &problem))
        change_submit(&(Change){RECORD_TENANT, name, "", .record = record}, request->tenant, on_imported, request);
}

static void import_function(Request *request, Tenant *tenant, const char *name, json_t *record)
{
    Problem problem;
    const Function *function = function_find(tenant, name);
    if (function && function->current)
        meet_namesake(request, "function", name, function_record(function->current, function->previous), record);
    else if (routes_accept(request, function_check(tenant, name, record, &problem), &problem))
        change_submit(&(Change){RECORD_FUNCTION, tenant->name, name, .record = record}, request->tenant, on_imported,
                      request);
}

static void on_shelved(void *owner, Errand *errand)
{
    backlog_notice(NULL);
    on_imported(owner, errand->status, &errand->problem);
}

static void import_event(Request *request, const Tenant *tenant, Shelf shelf, const json_t *record)
{
    if (!document_text(record, "request_id") || !document_text(record, "function") ||
        !document_text(record, "payload_base64") || json_dumpb(record, NULL, 0, JSON_COMPACT) > 2 * EVENT_MOST_SIZE) {
        reply_error(request, CODE_BAD_REQUEST, "the record is not that of an asynchronous call");
        return;
    }
    json_t *item = without_id(record);
    json_object_update_new(item, json_pack("{sI sI}", "due", (json_int_t)wall_clock_milliseconds(), "position",
                                           (json_int_t)records_position()));
    keeper_add(tenant, shelf, item, false, (Recipient){request->tenant, on_shelved, request});
}

void api_import(Request *request)
{
    const char *kind = document_text(request->document, "kind");
    const char *owner = document_text(request->document, "tenant");
    const char *name = document_text(request->document, "name");
    json_t *record = json_object_get(request->document, "record");
    Tenant *tenant = owner ? tenant_find(owner) : NULL;
    if (!kind || !owner || !json_is_object(record))
        reply_error(request, CODE_BAD_REQUEST, "an entry has a kind, a tenant and a record");
    else if (text_equal(kind, "tenant"))
        import_tenant(request, owner, record);
    else if (!tenant)
        reply_error(request, CODE_NOT_FOUND, "there is no tenant '%s'", owner);
    else if (text_equal(kind, "function"))
        import_function(request, tenant, name ? name : "", record);
    else if (text_equal(kind, "event") || text_equal(kind, "dead_letter"))
        import_event(request, tenant, text_equal(kind, "event") ? SHELF_WAITING : SHELF_DEAD, record);
    else
        reply_error(request, CODE_BAD_REQUEST, "the kind of an entry is tenant, function, event or dead_letter");
}
