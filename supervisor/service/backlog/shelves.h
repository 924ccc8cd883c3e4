/* supervisor/service/backlog/shelves.h: where asynchronous calls are kept, in SQLite or in NATS.
 *
 * Each tenant, named by its id, has a shelf of calls that wait and one of dead letters. An item is a JSON object, which
 * waits until its "due" by the wall clock. Items have rising numbers. Every function blocks, so errands call them. */
#ifndef CORDON_SUPERVISOR_SERVICE_BACKLOG_SHELVES_H
#define CORDON_SUPERVISOR_SERVICE_BACKLOG_SHELVES_H

#include "policy/json.h"

typedef enum { SHELF_WAITING, SHELF_DEAD } Shelf;

/* A ticket is {"number", "item"}, and what the shelves need to give a taken item back. The caller releases it. */
typedef struct {
    size_t most_threads;

    /* Of both shelves. */
    Status (*count)(const char *tenant, uint64_t *count, Problem *problem);

    /* Sets a key in `ids` for each tenant that has something waiting. */
    Status (*survey)(json_t *ids, Problem *problem);

    /* It is durable after STATUS_OK. */
    Status (*add)(const char *tenant, Shelf shelf, const json_t *item, Problem *problem);

    /* The first item from this number on, or NULL. */
    Status (*find)(const char *tenant, Shelf shelf, int64_t number, json_t **ticket, Problem *problem);

    /* An item that is due and that nobody has taken, or NULL. It stays on its shelf. */
    Status (*take)(const char *tenant, json_t **ticket, Problem *problem);

    /* If not NULL, a taken item is given back unless this is called within each `node_time`. */
    Status (*hold)(const json_t *ticket, Problem *problem);

    Status (*give_back)(const json_t *ticket, Problem *problem);
    Status (*remove)(const json_t *ticket, Problem *problem);
    Status (*remove_all)(const char *tenant, Problem *problem);
} Shelves;

extern const Shelves sqlite_shelves;
extern const Shelves nats_shelves;

MUST_CHECK Status sqlite_shelves_open(const char *folder, Problem *problem);
void sqlite_shelves_close(void);

#endif
