/* The side of the node that runs a call for another. It leaves the queue group while it is full. */
#include "supervisor/process.h"
#include "supervisor/service/cluster/cluster.h"
#include "supervisor/service/cluster/forward.h"
#include "supervisor/service/service.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct Favor {
    Call call;
    char *sender;
    Subject address; /* Of its own, which keeps the parts of its result apart from those of others. */
    char request_id[REQUEST_ID_SIZE];
    Buffer payload;
    TAILQ_ENTRY(Favor) in_all;
} Favor;

static TAILQ_HEAD(, Favor) favors = TAILQ_HEAD_INITIALIZER(favors);
static uint64_t favor_count;
static bool is_in_group;
static uint64_t generation; /* Of the connection, when it last joined or left. */

static void say(const char *to, const char *kind)
{
    letter_send(to, letters_address(0).text, json_pack("{ss}", "kind", kind), (Buffer){0});
}

/* ---- The queue group ---- */

static Status change_group(Errand *errand)
{
    return connection_take_calls(json_is_true(errand->order), &errand->problem);
}

static void on_group_changed(void *owner, Errand *errand)
{
    if (errand->status != STATUS_OK)
        generation = 0;
}

static void update_group(void)
{
    bool has_room =
        !service.is_draining && admission_has_free_place(NULL) && drivers_could_make_room(NULL, SMALLEST_MEMORY);
    if (has_room == is_in_group && generation == connection_generation())
        return;
    is_in_group = has_room;
    generation = connection_generation();
    errand_start(&sending_lane,
                 (Errand){.work = change_group, .order = json_boolean(has_room), .done = on_group_changed});
}

/* ---- Calls ---- */

/* NULL unless this node has the very version that the sender has. */
static Function *function_in(const json_t *head)
{
    const char *name = document_text(head, "function");
    const char *id = document_text(head, "tenant_id");
    const Tenant *tenant = document_text(head, "tenant") ? tenant_find(document_text(head, "tenant")) : NULL;
    Function *function = tenant && id && name && text_equal(tenant->id, id) ? function_find(tenant, name) : NULL;
    const Version *version = function && !service.is_draining ? function->current : NULL;
    return version && version->number == document_integer(head, "version") &&
                   json_equal(json_object_get(version->specification, "created"), json_object_get(head, "created"))
               ? function
               : NULL;
}

static void consider(const Letter *offer)
{
    const Function *function = function_in(offer->head);
    bool has_room = function && admission_has_free_place(function->tenant) && !function->tenant->share.is_starved &&
                    drivers_could_make_room(function->tenant, function->current->job.policy.limits.memory);
    if (!has_room)
        update_group();
    say(offer->from, has_room ? "yes" : "no");
}

static void release(Favor *favor)
{
    TAILQ_REMOVE(&favors, favor, in_all);
    function_release(favor->call.function);
    buffer_free(&favor->payload);
    free(favor->sender);
    free(favor);
}

static void on_refusal(Task *task, Refusal refusal, const char *reason)
{
    Favor *favor = (Favor *)task;
    say(favor->sender, "refused");
    release(favor);
}

static void on_done(Call *call, const CallResult *result)
{
    Favor *favor = (Favor *)call;
    if (!result->outcome) {
        on_refusal(&call->task, REFUSED_CLOSING, "");
        return;
    }
    Verdict verdict = result->outcome->verdict;
    json_t *details = json_pack("{so* sO*}", "report", verdict == VERDICT_OK ? NULL : outcome_to_json(result->outcome),
                                "frames", result->frames);
    char *text = json_dumps(details, JSON_COMPACT | JSON_REAL_PRECISION(12));
    CHECK(text);
    Buffer body = {0};
    buffer_append_string(&body, text);
    buffer_append(&body, result->output.next, result->output.left);
    buffer_append(&body, result->body.next, result->body.left);
    letter_send(favor->sender, favor->address.text,
                json_pack("{ss ss si sI sb sI}", "kind", "result", "node", cluster_node(), "verdict", verdict,
                          "version", (json_int_t)result->version, "is_json", result->is_json, "output_size",
                          (json_int_t)result->output.left),
                body);
    free(text);
    json_decref(details);
    release(favor);
    update_group();
}

static void run(Letter *letter)
{
    Function *function = function_in(letter->head);
    const char *request_id = document_text(letter->head, "request_id");
    if (!function || !request_id || letter->body.size > PAYLOAD_MAX_SIZE) {
        say(letter->from, "refused");
        return;
    }
    Favor *favor = checked_allocate(sizeof *favor);
    *favor = (Favor){.call = {.task.refuse = on_refusal,
                              .function = function_retain(function->tenant, function->name),
                              .request_id = favor->request_id,
                              .payload = reader_of_buffer(&letter->body),
                              .flags = (uint32_t)document_integer(letter->head, "flags") & CALL_AS_LAMBDA,
                              .done = on_done},
                     .sender = text_copy(letter->from),
                     .address = subject_of("%s-%llu", letters_address(0).text, (unsigned long long)++favor_count),
                     .payload = letter->body};
    letter->body = (Buffer){0};
    snprintf(favor->request_id, sizeof favor->request_id, "%s", request_id);
    TAILQ_INSERT_TAIL(&favors, favor, in_all);
    pool_call(&favor->call);
}

void stand_in_receive(Letter *letter)
{
    const char *kind = document_text(letter->head, "kind");
    if (kind && text_equal(kind, "offer"))
        consider(letter);
    else if (kind && text_equal(kind, "call"))
        run(letter);
}

void stand_in_tick(void)
{
    update_group();
    const Favor *favor;
    TAILQ_FOREACH(favor, &favors, in_all)
        say(favor->sender, "working");
}
