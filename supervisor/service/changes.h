/* supervisor/service/changes.h: the one way to alter tenants, functions and files, on one node or in a cluster.
 *
 * A change is first made durable, in the node's own store or in NATS. Then it is applied, in the same way on each node:
 * to the node's store, which in a cluster is a copy, and to what the service holds in memory. Reading needs no NATS. */
#ifndef CORDON_SUPERVISOR_SERVICE_CHANGES_H
#define CORDON_SUPERVISOR_SERVICE_CHANGES_H

#include "supervisor/service/errands.h"
#include "supervisor/service/store.h"

/* A file's name is its digest, and its record is {"size"}. Deleting a tenant's record deletes all that it has. */
typedef struct {
    RecordKind kind;
    const char *tenant;
    const char *name;
    json_t *record; /* NULL deletes. */
    Reader bytes;   /* Of a file. */
} Change;

/* After STATUS_OK the change has been applied here. After STATUS_OUTDATED it was not made, because it rested on what
 * another change has since replaced; that one has been applied here, so the caller can decide again. */
typedef void (*ChangeDone)(void *owner, Status status, const Problem *problem);

/* For a change that has been checked against the present state. It is borrowed. `done` is called once: on a single node
 * before this returns, and in any case before `asker`, if that is not NULL, is freed. */
void change_submit(const Change *change, const Tenant *asker, ChangeDone done, void *owner);

/* The two halves of applying it. */
MUST_CHECK Status change_store(const Change *change, Problem *problem);
MUST_CHECK Status change_take_effect(const Change *change, Problem *problem);

/* Ends all that the tenant has in progress, and frees it. The store is left alone. */
void tenant_dismiss(Tenant *tenant);

#endif
