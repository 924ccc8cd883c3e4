#include "supervisor/service/backlog/backlog.h"

#include "supervisor/process.h"
#include "supervisor/service/backlog/keeper.h"
#include "supervisor/service/cluster/records.h"
#include "supervisor/service/pool.h"
#include "supervisor/service/service.h"

#include <stdio.h>
#include <stdlib.h>

#define SURVEY_INTERVAL (SECOND / 2)
#define LONGEST_DELAY (3600 * SECOND)

/* A report with long lists of refusals is cut down, so that its item still fits in a message. */
#define LARGEST_REPORT (64 * KIB)

typedef struct Attempt {
    Call call;
    Tenant *tenant;
    json_t *ticket;
    char request_id[REQUEST_ID_SIZE];
    Buffer payload;
    bool is_last; /* It has failed, and leaves a dead letter. */
    TAILQ_ENTRY(Attempt) in_all;
} Attempt;

static TAILQ_HEAD(, Attempt) attempts = TAILQ_HEAD_INITIALIZER(attempts);
static bool may_have_waiting = true; /* A single node stops looking once it has found its shelves empty. */
static bool is_surveying;
static bool is_holding;
static uint64_t next_survey;

static void pump(Tenant *tenant);

static json_t *item_of(const Attempt *attempt)
{
    return json_object_get(attempt->ticket, "item");
}

static void release(Attempt *attempt)
{
    attempt->tenant->backlog.running--;
    TAILQ_REMOVE(&attempts, attempt, in_all);
    json_decref(attempt->ticket);
    buffer_free(&attempt->payload);
    free(attempt);
}

static void release_function(Attempt *attempt)
{
    if (attempt->call.function)
        function_release(attempt->call.function);
}

/* It does not count as an attempt. The next survey finds it. */
static void put_off(Attempt *attempt)
{
    attempt->tenant->backlog.may_have_due = false;
    may_have_waiting = true;
    keeper_give_back(attempt->ticket, (Recipient){0});
    release_function(attempt);
    release(attempt);
}

static void on_finished(void *owner, Errand *errand)
{
    Attempt *attempt = owner;
    Tenant *tenant = attempt->tenant;
    if (errand->status != STATUS_OK && !tenant->is_leaving) {
        service_log_error(attempt->request_id, "the asynchronous call will run again: %s", errand->problem.text);
    } else if (errand->status == STATUS_OK && attempt->is_last) {
        tenant->usage.events_dead++;
        service_log("dead_letter", json_pack("{ss ss ss?}", "request_id", attempt->request_id, "tenant", tenant->name,
                                             "function", document_text(item_of(attempt), "function")));
    }
    may_have_waiting = true;
    release(attempt);
    pump(tenant);
}

static uint64_t delay_after(int64_t failures)
{
    uint64_t delay = MIN(service.config.event_retry_time, LONGEST_DELAY);
    for (; failures > 1 && delay > 0 && delay < LONGEST_DELAY; failures--)
        delay *= 2;
    return MIN(delay, LONGEST_DELAY);
}

static json_t *successor_after(Attempt *attempt, const Outcome *outcome)
{
    json_t *successor = json_deep_copy(item_of(attempt));
    json_t *report = outcome_to_json(outcome);
    if (json_dumpb(report, NULL, 0, JSON_COMPACT) > LARGEST_REPORT) {
        json_decref(report);
        report = json_pack("{ss ss}", "status", verdict_name(outcome->verdict), "message", outcome->message);
    }
    int64_t failures = document_integer(successor, "attempts") + 1;
    int64_t due = wall_clock_milliseconds() + (int64_t)(delay_after(failures) / MILLISECOND);
    attempt->is_last = (uint64_t)failures >= service.config.event_attempts;
    json_object_update_new(
        successor, json_pack("{sI sI so}", "attempts", (json_int_t)failures, "due", (json_int_t)due, "report", report));
    return successor;
}

static void on_done(Call *call, const CallResult *result)
{
    Attempt *attempt = (Attempt *)call;
    Outcome absent = {.verdict = VERDICT_REJECTED, .message = "the function is not deployed"};
    const Outcome *outcome = result->outcome ? result->outcome : &absent;
    if (attempt->tenant->is_leaving) {
        put_off(attempt);
        return;
    }
    json_t *successor = outcome->verdict == VERDICT_OK ? NULL : successor_after(attempt, outcome);
    release_function(attempt);
    keeper_finish(attempt->tenant, attempt->ticket, attempt->is_last ? SHELF_DEAD : SHELF_WAITING, successor,
                  (Recipient){attempt->tenant, on_finished, attempt});
}

static void on_refusal(Task *task, Refusal refusal, const char *reason)
{
    put_off((Attempt *)task);
}

static void begin(Tenant *tenant, json_t *ticket)
{
    Attempt *attempt = checked_allocate(sizeof *attempt);
    *attempt = (Attempt){.tenant = tenant, .ticket = json_incref(ticket)};
    tenant->backlog.running++;
    TAILQ_INSERT_TAIL(&attempts, attempt, in_all);
    const json_t *item = item_of(attempt);
    const char *name = document_text(item, "function");
    const char *request_id = document_text(item, "request_id");
    snprintf(attempt->request_id, sizeof attempt->request_id, "%s", request_id ? request_id : "");
    if (service.is_draining || (service.is_clustered && document_integer(item, "position") > records_position())) {
        put_off(attempt);
    } else if (!name || !function_find(tenant, name) ||
               base64_decode(document_bytes(json_object_get(item, "payload_base64")), &attempt->payload) != STATUS_OK) {
        on_done(&attempt->call, &(CallResult){0});
    } else {
        attempt->call = (Call){.task.refuse = on_refusal,
                               .function = function_retain(tenant, name),
                               .request_id = attempt->request_id,
                               .payload = reader_of_buffer(&attempt->payload),
                               .flags = json_is_true(json_object_get(item, "as_lambda")) ? CALL_AS_LAMBDA : 0,
                               .done = on_done};
        pool_call(&attempt->call);
    }
}

static void on_taken(void *owner, Errand *errand)
{
    Tenant *tenant = owner;
    tenant->backlog.is_taking = false;
    if (errand->status == STATUS_OK && errand->answer) {
        tenant->backlog.may_have_due = true;
        begin(tenant, errand->answer);
    }
    pump(tenant);
}

static void pump(Tenant *tenant)
{
    BacklogState *state = &tenant->backlog;
    if (!state->may_have_due || state->is_taking || service.is_draining || tenant->is_leaving ||
        state->running >= (tenant->quotas.concurrency + 1) / 2 || !admission_has_free_place(tenant))
        return;
    state->may_have_due = false;
    state->is_taking = true;
    keeper_take(tenant, (Recipient){tenant, on_taken, tenant});
}

void backlog_notice(Tenant *tenant)
{
    may_have_waiting = true;
    if (tenant) {
        tenant->backlog.may_have_due = true;
        pump(tenant);
    }
}

static void on_surveyed(void *owner, Errand *errand)
{
    is_surveying = false;
    may_have_waiting |= errand->status != STATUS_OK;
    Tenant *tenant;
    TAILQ_FOREACH(tenant, &tenants, in_all)
        if (json_object_get(errand->answer, tenant->id))
            backlog_notice(tenant);
}

static void on_held(void *owner, Errand *errand)
{
    is_holding = false;
}

static void hold_all(void)
{
    json_t *tickets = json_array();
    const Attempt *attempt;
    TAILQ_FOREACH(attempt, &attempts, in_all)
        json_array_append(tickets, attempt->ticket);
    is_holding = true;
    keeper_hold(tickets, (Recipient){.done = on_held});
}

void backlog_tick(void)
{
    uint64_t now = monotonic_now();
    if (now < next_survey)
        return;
    next_survey = now + SURVEY_INTERVAL;
    if (service.is_clustered && !is_holding && !TAILQ_EMPTY(&attempts))
        hold_all();
    if (!is_surveying && !service.is_draining && (may_have_waiting || service.is_clustered)) {
        is_surveying = true;
        may_have_waiting = false;
        keeper_survey((Recipient){.done = on_surveyed});
    }
}

bool backlog_is_idle(void)
{
    return TAILQ_EMPTY(&attempts);
}
