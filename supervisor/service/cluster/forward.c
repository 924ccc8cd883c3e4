/* The side of the node that is full. */
#include "supervisor/service/cluster/forward.h"

#include "supervisor/process.h"
#include "supervisor/service/cluster/records.h"
#include "supervisor/service/cluster/shares.h"
#include "supervisor/service/service.h"

#include <stdio.h>
#include <stdlib.h>

#define OFFER_TIME (250 * MILLISECOND)

/* When no node has taken a call, the tenant's next calls do not wait to hear the same. */
#define OFFER_PAUSE (20 * MILLISECOND)

enum { MOST_OFFERS = 3 };

typedef struct Passage {
    Call *call;
    uint64_t exchange;
    uint64_t begun;
    uint64_t deadline;
    int offers;
    bool is_sent;
    TAILQ_ENTRY(Passage) in_all;
} Passage;

static TAILQ_HEAD(, Passage) passages = TAILQ_HEAD_INITIALIZER(passages);
static uint64_t exchanges;

static json_t *head_of(const Call *call, const char *kind)
{
    const Tenant *tenant = call->function->tenant;
    const Version *version = call->function->current;
    return json_pack("{ss ss ss ss sI ss? ss si}", "kind", kind, "tenant", tenant->name, "tenant_id", tenant->id,
                     "function", call->function->name, "version", (json_int_t)(version ? version->number : 0),
                     "created", version ? document_text(version->specification, "created") : NULL, "request_id",
                     call->request_id, "flags", (int)call->flags);
}

static void offer(Passage *passage)
{
    passage->offers++;
    passage->exchange = ++exchanges;
    passage->deadline = monotonic_now() + OFFER_TIME;
    letter_send(subject_of("%s.calls", service.config.nats_name).text, letters_address(passage->exchange).text,
                head_of(passage->call, "offer"), (Buffer){0});
}

static Call *end(Passage *passage)
{
    Call *call = passage->call;
    TAILQ_REMOVE(&passages, passage, in_all);
    free(passage);
    return call;
}

static void keep_here(Passage *passage)
{
    Call *call = end(passage);
    call->function->tenant->offers_resume_at = monotonic_now() + OFFER_PAUSE;
    pool_call(call);
}

static void refuse(Passage *passage, Refusal refusal, const char *reason)
{
    Call *call = end(passage);
    call->task.refuse(&call->task, refusal, reason);
}

void forward_call(Call *call)
{
    const Tenant *tenant = call->function->tenant;
    if (pool_try_call(call))
        return;
    if (shares_are_awaited(tenant) || !records_are_reachable() || monotonic_now() < tenant->offers_resume_at) {
        pool_call(call);
        return;
    }
    Passage *passage = checked_allocate(sizeof *passage);
    *passage = (Passage){.call = call, .begun = monotonic_now()};
    TAILQ_INSERT_TAIL(&passages, passage, in_all);
    offer(passage);
}

static void send_call(Passage *passage, const char *to)
{
    Buffer payload = {0};
    buffer_append(&payload, passage->call->payload.next, passage->call->payload.left);
    passage->is_sent = true;
    passage->deadline = monotonic_now() + service.config.nats_time;
    letter_send(to, letters_address(passage->exchange).text, head_of(passage->call, "call"), payload);
}

static void copy_text(char *out, size_t capacity, const json_t *object, const char *key)
{
    text_sanitize(out, capacity, document_text(object, key) ? document_text(object, key) : "", false);
}

/* The body is the details as JSON, a NUL, the end of the output, and the reply. */
static void take_result(Passage *passage, const Letter *letter)
{
    const char *text;
    Outcome outcome = {.verdict = (Verdict)document_integer(letter->head, "verdict")};
    CallResult result = {.outcome = &outcome,
                         .version = document_integer(letter->head, "version"),
                         .body = reader_of_buffer(&letter->body),
                         .is_json = json_is_true(json_object_get(letter->head, "is_json")),
                         .node = document_text(letter->head, "node")};
    if (result.body.left == 0 || reader_string(&result.body, &text) != STATUS_OK || outcome.verdict >= VERDICT_COUNT ||
        reader_slice(&result.body, document_integer(letter->head, "output_size"), &result.output) != STATUS_OK) {
        refuse(passage, REFUSED_CLOSING, "the node that ran the call sent no proper result");
        return;
    }
    json_t *details = json_loads(text, 0, NULL);
    result.report = json_object_get(details, "report");
    result.frames = json_object_get(details, "frames");
    const json_t *exception = json_object_get(result.report, "exception");
    copy_text(outcome.message, sizeof outcome.message, result.report, "message");
    copy_text(outcome.exception_class, sizeof outcome.exception_class, exception, "class");
    copy_text(outcome.exception_message, sizeof outcome.exception_message, exception, "message");
    outcome.has_exception_message = document_text(exception, "message");
    Call *call = end(passage);
    call->function->tenant->usage.calls_passed++;
    call->done(call, &result);
    json_decref(details);
}

static void take_answer_to_offer(Passage *passage, const Letter *letter, const char *kind)
{
    if (text_equal(kind, "yes"))
        send_call(passage, letter->from);
    else if (text_equal(kind, "no") && passage->offers < MOST_OFFERS)
        offer(passage);
    else
        keep_here(passage);
}

void forward_receive(Letter *letter)
{
    Passage *passage = TAILQ_FIRST(&passages);
    while (passage && passage->exchange != letter->exchange)
        passage = TAILQ_NEXT(passage, in_all);
    if (!passage)
        return;
    const char *kind = document_text(letter->head, "kind") ? document_text(letter->head, "kind") : "";
    if (!passage->is_sent)
        take_answer_to_offer(passage, letter, kind);
    else if (text_equal(kind, "working"))
        passage->deadline = monotonic_now() + service.config.nats_time;
    else if (text_equal(kind, "result"))
        take_result(passage, letter);
    else if (text_equal(kind, "refused") && monotonic_now() - passage->begun < service.config.queue_time)
        keep_here(passage);
    else if (text_equal(kind, "refused"))
        refuse(passage, REFUSED_OVERLOAD, "it waited too long for a worker");
}

void forward_tick(void)
{
    uint64_t now = monotonic_now();
    for (Passage *passage = TAILQ_FIRST(&passages), *next; passage; passage = next) {
        next = TAILQ_NEXT(passage, in_all);
        if (now >= passage->deadline && passage->is_sent)
            refuse(passage, REFUSED_CLOSING, "the node that took the call does not answer; the call may have run");
        else if (now >= passage->deadline)
            keep_here(passage);
    }
}

void forward_abandon(const Tenant *tenant)
{
    for (Passage *passage = TAILQ_FIRST(&passages), *next; passage; passage = next) {
        next = TAILQ_NEXT(passage, in_all);
        if (passage->call->function->tenant == tenant)
            refuse(passage, REFUSED_CLOSING, tenant_leaving_reason());
    }
}
