/* Items are the messages TENANT.waiting and TENANT.dead of one stream. Each tenant has a pull consumer of its own, so
 * that a long backlog holds up no other tenant. A message is deleted outright when it is done with. */
#include "supervisor/service/backlog/shelves.h"
#include "supervisor/service/cluster/streams.h"
#include "supervisor/service/service.h"

#include <stdlib.h>

static Subject key_of(const char *tenant, Shelf shelf)
{
    return subject_of("%s.%s", tenant, shelf == SHELF_WAITING ? "waiting" : "dead");
}

static Status count_items(const char *tenant, uint64_t *count, Problem *problem)
{
    json_t *state;
    TRY(stream_state(STREAM_EVENTS, subject_of("%s.*", tenant).text, &state, problem));
    *count = 0;
    for (Shelf shelf = SHELF_WAITING; shelf <= SHELF_DEAD; shelf++)
        *count += document_integer(json_object_get(state, "subjects"),
                                   stream_subject(STREAM_EVENTS, key_of(tenant, shelf).text).text);
    json_decref(state);
    return STATUS_OK;
}

static Status survey(json_t *ids, Problem *problem)
{
    json_t *state;
    TRY(stream_state(STREAM_EVENTS, key_of("*", SHELF_WAITING).text, &state, problem));
    json_t *subjects = json_object_get(state, "subjects");
    for (void *next = json_object_iter(subjects); next; next = json_object_iter_next(subjects, next)) {
        const char *key = text_after(json_object_iter_key(next), stream_subject(STREAM_EVENTS, "").text);
        if (key)
            json_object_setn_new(ids, key, strcspn(key, "."), json_true());
    }
    json_decref(state);
    return STATUS_OK;
}

static Status add(const char *tenant, Shelf shelf, const json_t *item, Problem *problem)
{
    return stream_put_json(STREAM_EVENTS, key_of(tenant, shelf).text, NULL, item, problem);
}

static Status find(const char *tenant, Shelf shelf, int64_t number, json_t **ticket, Problem *problem)
{
    json_t *message;
    TRY(stream_next(STREAM_EVENTS, key_of(tenant, shelf).text, number, &message, problem));
    *ticket = message ? json_pack("{sO sO}", "number", json_object_get(message, "sequence"), "item",
                                  json_object_get(message, "value"))
                      : NULL;
    json_decref(message);
    return STATUS_OK;
}

static Status make_consumer(const char *tenant, Problem *problem)
{
    json_t *request = json_pack(
        "{ss s{ss ss ss ss sI si}}", "stream_name", stream_name(STREAM_EVENTS).text, "config", "durable_name", tenant,
        "filter_subject", stream_subject(STREAM_EVENTS, key_of(tenant, SHELF_WAITING).text).text, "deliver_policy",
        "all", "ack_policy", "explicit", "ack_wait", (json_int_t)service.config.node_time, "max_ack_pending", -1);
    return stream_call("CONSUMER.DURABLE.CREATE", STREAM_EVENTS, tenant, request, NULL, problem);
}

/* It ends with the stream's sequence, the consumer's, a time and a count; and in its long form with one token more. */
static int64_t sequence_in(const char *acknowledgement)
{
    enum { SHORT_FORM = 9, PLACE_IN_SHORT_FORM = 5, PLACE_IN_LONG_FORM = 7 };
    const char *tokens[SHORT_FORM + 1];
    size_t count = 0;
    for (const char *next = acknowledgement; next && count < COUNT_OF(tokens); next = strchr(next, '.'))
        tokens[count++] = ++next;
    return count < SHORT_FORM
               ? 0
               : strtoll(tokens[count == SHORT_FORM ? PLACE_IN_SHORT_FORM : PLACE_IN_LONG_FORM], NULL, 10);
}

static Status pull(const char *tenant, json_t **ticket, Problem *problem)
{
    static const char request[] = "{\"batch\":1,\"no_wait\":true}";
    natsMsg *message;
    Subject subject = subject_of("$JS.API.CONSUMER.MSG.NEXT.%s.%s", stream_name(STREAM_EVENTS).text, tenant);
    *ticket = NULL;
    TRY(connection_pull(subject.text, reader_of(request, strlen(request)), &message, problem));
    const char *acknowledgement = natsMsg_GetReply(message); /* The answer that there is nothing has none. */
    if (acknowledgement && text_after(acknowledgement, "$JS.ACK."))
        *ticket = json_pack("{sI ss so?}", "number", (json_int_t)sequence_in(acknowledgement), "acknowledgement",
                            acknowledgement, "item",
                            json_loadb(natsMsg_GetData(message), message_body(message).left, 0, NULL));
    natsMsg_Destroy(message);
    return STATUS_OK;
}

/* If this is lost, the consumer offers the item again, which does no harm. */
static Status acknowledge(const json_t *ticket, const char *verb, Problem *problem)
{
    const char *subject = document_text(ticket, "acknowledgement");
    return subject ? connection_send(subject, NULL, reader_of(verb, strlen(verb)), problem) : STATUS_OK;
}

static Status postpone(const json_t *ticket, uint64_t delay, Problem *problem)
{
    return acknowledge(ticket, subject_of("-NAK {\"delay\":%llu}", (unsigned long long)delay).text, problem);
}

static Status take(const char *tenant, json_t **ticket, Problem *problem)
{
    enum { LONGEST_POSTPONEMENT = 3600 * 1000 };
    /* A pull from a consumer that is not there gets no answer at all. */
    Status found = stream_call("CONSUMER.INFO", STREAM_EVENTS, tenant, NULL, NULL, problem);
    TRY(found == STATUS_NOT_FOUND ? make_consumer(tenant, problem) : found);
    for (;;) {
        TRY(pull(tenant, ticket, problem));
        int64_t early_by = document_integer(json_object_get(*ticket, "item"), "due") - wall_clock_milliseconds();
        if (early_by <= 0)
            return STATUS_OK;
        Status status = postpone(*ticket, MIN(early_by, LONGEST_POSTPONEMENT) * MILLISECOND, problem);
        json_decref(*ticket);
        *ticket = NULL;
        TRY(status);
    }
}

static Status hold(const json_t *ticket, Problem *problem)
{
    return acknowledge(ticket, "+WPI", problem);
}

static Status give_back(const json_t *ticket, Problem *problem)
{
    return postpone(ticket, 100 * MILLISECOND, problem);
}

/* In this order, since an acknowledged message that was not deleted would count for ever. */
static Status remove_item(const json_t *ticket, Problem *problem)
{
    json_t *request = json_pack("{sO sb}", "seq", json_object_get(ticket, "number"), "no_erase", true);
    Status status = stream_call("STREAM.MSG.DELETE", STREAM_EVENTS, NULL, request, NULL, problem);
    return status == STATUS_OK || status == STATUS_NOT_FOUND ? acknowledge(ticket, "+ACK", problem) : status;
}

static Status remove_all(const char *tenant, Problem *problem)
{
    json_t *state;
    Subject filter = subject_of("%s.*", tenant);
    TRY(stream_state(STREAM_EVENTS, filter.text, &state, problem));
    int64_t last = json_object_size(json_object_get(state, "subjects")) ? document_integer(state, "last_seq") : 0;
    json_decref(state);
    TRY(stream_purge(STREAM_EVENTS, filter.text, last, problem));
    return stream_call("CONSUMER.DELETE", STREAM_EVENTS, tenant, NULL, NULL, problem);
}

const Shelves nats_shelves = {.most_threads = 4,
                              .count = count_items,
                              .survey = survey,
                              .add = add,
                              .find = find,
                              .take = take,
                              .hold = hold,
                              .give_back = give_back,
                              .remove = remove_item,
                              .remove_all = remove_all};
