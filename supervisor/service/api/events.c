/* Asynchronous calls and their dead letters. */
#include "supervisor/service/api/routes.h"
#include "supervisor/service/backlog/backlog.h"
#include "supervisor/service/backlog/keeper.h"
#include "supervisor/service/cluster/records.h"
#include "supervisor/service/functions.h"
#include "supervisor/service/service.h"

#include <stdlib.h>

/* All tenants wait in one line for the shelves, so each may have only so many requests in it. If not, it has replied.
 */
static bool join_line(Request *request)
{
    Tenant *tenant = request->tenant;
    if (tenant->backlog.requests >= tenant->quotas.concurrency + tenant->quotas.queue) {
        reply_overload(request, "the tenant's queue is full");
        return false;
    }
    tenant->backlog.requests++;
    return true;
}

static Request *leave_line(void *owner)
{
    Request *request = owner;
    request->tenant->backlog.requests--;
    return request;
}

static void on_accepted(void *owner, Errand *errand)
{
    Request *request = leave_line(owner);
    Tenant *tenant = request->tenant;
    if (errand->status == STATUS_DENIED) {
        reply_overload(request, errand->problem.text);
    } else if (routes_accept(request, errand->status, &errand->problem)) {
        tenant->usage.events_accepted++;
        reply_empty(request, CODE_ACCEPTED);
        backlog_notice(tenant);
    }
}

void request_defer_call(Request *request, const Function *function, Reader payload, uint32_t flags)
{
    if (payload.left > EVENT_MOST_SIZE) {
        reply_error(request, CODE_TOO_LARGE, "the body of an asynchronous call may have %s",
                    units_format(UNIT_BYTES, EVENT_MOST_SIZE).text);
        return;
    }
    if (!join_line(request))
        return;
    json_int_t now = wall_clock_milliseconds();
    json_t *item = json_pack("{ss ss so sb so si sI so*}", "request_id", request->id, "function", function->name,
                             "payload_base64", document_base64(payload), "as_lambda", flags & CALL_AS_LAMBDA,
                             "accepted", document_time(now), "attempts", 0, "due", now, "position",
                             service.is_clustered ? json_integer(records_position()) : NULL);
    keeper_add(request->tenant, SHELF_WAITING, item, true, (Recipient){request->tenant, on_accepted, request});
}

void api_event(Request *request)
{
    const Function *function = request_function(request);
    if (function)
        request_defer_call(request, function, request->body, 0);
}

/* -1 for a text that is no number of an item. */
static int64_t number_in(const char *text)
{
    size_t length = strspn(text, "0123456789");
    return length > 0 && length <= 18 && !text[length] ? strtoll(text, NULL, 10) : -1;
}

static void on_listed(void *owner, Errand *errand)
{
    Request *request = leave_line(owner);
    if (!routes_accept(request, errand->status, &errand->problem))
        return;
    json_t *list = json_array();
    json_t *number = NULL;
    for (size_t index = 0; index < json_array_size(errand->answer); index++) {
        const json_t *ticket = json_array_get(errand->answer, index);
        number = json_object_get(ticket, "number");
        json_t *shown = json_pack("{sO}", "id", number);
        json_object_update(shown, json_object_get(ticket, "item"));
        json_object_del(shown, "position");
        json_object_del(shown, "due");
        json_array_append_new(list, shown);
    }
    reply_json(
        request, CODE_OK,
        json_pack("{so sO?}", "events", list, "next", json_array_size(list) == KEEPER_PAGE_LENGTH ? number : NULL));
}

static void list_shelf(Request *request, Shelf shelf)
{
    Tenant *tenant = request->tenant;
    char *text = request_parameter(request, "after");
    int64_t after = text ? number_in(text) : 0;
    free(text);
    if (after < 0)
        reply_error(request, CODE_BAD_REQUEST, "after must be the id of an event");
    else if (request_choose_tenant(request, &tenant) && join_line(request))
        keeper_list(tenant, shelf, after, (Recipient){request->tenant, on_listed, request});
}

void api_dead_letter_list(Request *request)
{
    list_shelf(request, SHELF_DEAD);
}

void api_export_events(Request *request)
{
    list_shelf(request, SHELF_WAITING);
}

static void on_settled(void *owner, Errand *errand)
{
    Request *request = leave_line(owner);
    backlog_notice(NULL);
    if (routes_accept(request, errand->status, &errand->problem))
        reply_empty(request, CODE_NO_CONTENT);
}

static void settle(Request *request, bool retries)
{
    Tenant *tenant = request->tenant;
    if (request_choose_tenant(request, &tenant) && join_line(request))
        keeper_settle_dead(tenant, MAX(number_in(request->names.items[0]), 0), retries,
                           (Recipient){request->tenant, on_settled, request});
}

void api_dead_letter_retry(Request *request)
{
    settle(request, true);
}

void api_dead_letter_remove(Request *request)
{
    settle(request, false);
}
