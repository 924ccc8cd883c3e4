#include "supervisor/service/backlog/keeper.h"

#include "supervisor/service/service.h"

#include <inttypes.h>

static const Shelves *shelves;
static LANE(lane, 1);

Status keeper_open(Problem *problem)
{
    shelves = service.is_clustered ? &nats_shelves : &sqlite_shelves;
    lane.most_threads = shelves->most_threads;
    return service.is_clustered ? STATUS_OK : sqlite_shelves_open(service.config.state, problem);
}

void keeper_close(void)
{
    sqlite_shelves_close();
}

/* Takes over the order. Only what must not be lost is tried again. */
static void start(Status (*work)(Errand *), const Tenant *tenant, json_t *order, bool insists, Recipient recipient)
{
    if (tenant)
        json_object_set_new(order, "tenant", json_string(tenant->id));
    errand_start(&lane, (Errand){.work = work,
                                 .order = order,
                                 .patience = insists && service.is_clustered ? service.config.nats_time : 0,
                                 .asker = recipient.asker,
                                 .done = recipient.done,
                                 .owner = recipient.owner});
}

static const char *tenant_of(const Errand *errand)
{
    return document_text(errand->order, "tenant");
}

static Shelf shelf_of(const Errand *errand)
{
    return (Shelf)document_integer(errand->order, "shelf");
}

static Status add(Errand *errand)
{
    uint64_t count;
    if (json_is_true(json_object_get(errand->order, "is_bounded"))) {
        TRY(shelves->count(tenant_of(errand), &count, &errand->problem));
        if (count >= service.config.tenant_events)
            return FAIL(&errand->problem, STATUS_DENIED,
                        "the tenant has %" PRIu64 " asynchronous calls and dead letters, and may have no more", count);
    }
    return shelves->add(tenant_of(errand), shelf_of(errand), json_object_get(errand->order, "item"), &errand->problem);
}

void keeper_add(const Tenant *tenant, Shelf shelf, json_t *item, bool is_bounded, Recipient recipient)
{
    start(add, tenant, json_pack("{si so sb}", "shelf", shelf, "item", item, "is_bounded", is_bounded), true,
          recipient);
}

static Status list(Errand *errand)
{
    json_decref(errand->answer);
    errand->answer = json_array();
    int64_t after = document_integer(errand->order, "after");
    while (json_array_size(errand->answer) < KEEPER_PAGE_LENGTH) {
        json_t *ticket;
        TRY(shelves->find(tenant_of(errand), shelf_of(errand), after + 1, &ticket, &errand->problem));
        if (!ticket)
            break;
        after = document_integer(ticket, "number");
        json_array_append_new(errand->answer, ticket);
    }
    return STATUS_OK;
}

void keeper_list(const Tenant *tenant, Shelf shelf, int64_t after, Recipient recipient)
{
    start(list, tenant, json_pack("{si sI}", "shelf", shelf, "after", (json_int_t)after), true, recipient);
}

/* The answer marks that the successor is there, so that another try does not add it again. */
static Status replace(Errand *errand, const json_t *ticket, Shelf shelf, const json_t *successor)
{
    if (successor && !errand->answer)
        TRY(shelves->add(tenant_of(errand), shelf, successor, &errand->problem));
    errand->answer = json_true();
    return shelves->remove(ticket, &errand->problem);
}

static Status settle_dead(Errand *errand)
{
    json_t *ticket;
    int64_t number = document_integer(errand->order, "number");
    TRY(shelves->find(tenant_of(errand), SHELF_DEAD, number, &ticket, &errand->problem));
    json_t *item = json_is_true(json_object_get(errand->order, "retries")) ? json_object_get(ticket, "item") : NULL;
    json_object_update_new(item, json_pack("{si sI}", "attempts", 0, "due", (json_int_t)wall_clock_milliseconds()));
    Status status = STATUS_OK;
    if (ticket && document_integer(ticket, "number") == number)
        status = replace(errand, ticket, SHELF_WAITING, item);
    else if (!errand->answer)
        status = FAIL(&errand->problem, STATUS_NOT_FOUND, "there is no such dead letter");
    json_decref(ticket);
    return status;
}

void keeper_settle_dead(const Tenant *tenant, int64_t number, bool retries, Recipient recipient)
{
    start(settle_dead, tenant, json_pack("{sI sb}", "number", (json_int_t)number, "retries", retries), true, recipient);
}

static Status survey(Errand *errand)
{
    errand->answer = json_object();
    return shelves->survey(errand->answer, &errand->problem);
}

void keeper_survey(Recipient recipient)
{
    start(survey, NULL, NULL, false, recipient);
}

static Status take(Errand *errand)
{
    return shelves->take(tenant_of(errand), &errand->answer, &errand->problem);
}

void keeper_take(const Tenant *tenant, Recipient recipient)
{
    start(take, tenant, json_object(), false, recipient);
}

static Status hold(Errand *errand)
{
    for (size_t index = 0; shelves->hold && index < json_array_size(errand->order); index++)
        TRY(shelves->hold(json_array_get(errand->order, index), &errand->problem));
    return STATUS_OK;
}

void keeper_hold(json_t *tickets, Recipient recipient)
{
    start(hold, NULL, tickets, false, recipient);
}

static Status give_back(Errand *errand)
{
    return shelves->give_back(errand->order, &errand->problem);
}

void keeper_give_back(json_t *ticket, Recipient recipient)
{
    start(give_back, NULL, json_incref(ticket), false, recipient);
}

static Status remove_all(Errand *errand)
{
    return shelves->remove_all(tenant_of(errand), &errand->problem);
}

void keeper_remove_all(const Tenant *tenant)
{
    start(remove_all, tenant, json_object(), true, (Recipient){0});
}

static Status finish(Errand *errand)
{
    return replace(errand, json_object_get(errand->order, "ticket"), shelf_of(errand),
                   json_object_get(errand->order, "item"));
}

void keeper_finish(const Tenant *tenant, json_t *ticket, Shelf shelf, json_t *successor, Recipient recipient)
{
    start(finish, tenant, json_pack("{sO si so*}", "ticket", ticket, "shelf", shelf, "item", successor), true,
          recipient);
}
