/* supervisor/service/backlog/keeper.h: errands to the shelves.
 *
 * An item is {"request_id", "function", "payload_base64", "as_lambda", "accepted", "attempts", "due"}; with "report"
 * once it has failed, and in a cluster with "position", which is how far the node that accepted it had read. */
#ifndef CORDON_SUPERVISOR_SERVICE_BACKLOG_KEEPER_H
#define CORDON_SUPERVISOR_SERVICE_BACKLOG_KEEPER_H

#include "supervisor/service/backlog/shelves.h"
#include "supervisor/service/errands.h"

/* With its item it fits in one message of a NATS server that has the default max_payload. */
#define EVENT_MOST_SIZE (256 * KIB)

enum { KEEPER_PAGE_LENGTH = 16 };

/* Whom to tell, as in an Errand. All zeros tells nobody. */
typedef struct {
    const Tenant *asker;
    void (*done)(void *owner, Errand *errand);
    void *owner;
} Recipient;

/* It comes before any change of user. */
MUST_CHECK Status keeper_open(Problem *problem);
void keeper_close(void);

/* Takes over the item. With `is_bounded` it gives STATUS_DENIED if the tenant has `tenant_events` already. */
void keeper_add(const Tenant *tenant, Shelf shelf, json_t *item, bool is_bounded, Recipient recipient);

/* The answer is a list of the tickets after this number, a page of them at most. */
void keeper_list(const Tenant *tenant, Shelf shelf, int64_t after, Recipient recipient);

/* Removes a dead letter, or with `retries` has it wait as a new call. STATUS_NOT_FOUND if it is not there. */
void keeper_settle_dead(const Tenant *tenant, int64_t number, bool retries, Recipient recipient);

/* As in Shelves. The answer is the set of ids, or the ticket. */
void keeper_survey(Recipient recipient);
void keeper_take(const Tenant *tenant, Recipient recipient);
void keeper_hold(json_t *tickets, Recipient recipient); /* Takes over the list. */
void keeper_give_back(json_t *ticket, Recipient recipient);
void keeper_remove_all(const Tenant *tenant);

/* Removes a taken item, after it has added `successor`, which it takes over, unless that is NULL. */
void keeper_finish(const Tenant *tenant, json_t *ticket, Shelf shelf, json_t *successor, Recipient recipient);

#endif
