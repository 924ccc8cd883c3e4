/* supervisor/service/store.h: what must outlast the process: records, which are JSON objects, and files by their
 * digest.
 *
 * Each change is atomic, and durable once it has returned STATUS_OK. A store without room gives STATUS_FULL. The
 * service reads the records once, at its start, and serves from memory. It writes through changes.h. In a cluster the
 * store is the node's copy of what NATS holds. */
#ifndef CORDON_SUPERVISOR_SERVICE_STORE_H
#define CORDON_SUPERVISOR_SERVICE_STORE_H

#include "policy/json.h"

typedef struct Store Store;

typedef enum {
    RECORD_FILE,   /* Only to delete one. */
    RECORD_TENANT, /* It has the empty name. */
    RECORD_FUNCTION,
    RECORD_ADMIN, /* {"sha256"} of the admin token that all nodes of a cluster take. */
    RECORD_NOTE,  /* What a node remembers of its cluster. It has no tenant. */
} RecordKind;

/* Makes the store in `folder` if it is not there. Refuses one of a newer format, and one that is in use. It needs no
 * path afterwards, so it outlasts a change of user. The caller closes `*store` whatever the result. */
MUST_CHECK Status store_open(const char *folder, Store **store, Problem *problem);
void store_close(Store *store);

/* The first visit that fails ends the walk, with its status. A visitor must not use the store. */
typedef Status (*RecordVisitor)(const char *tenant, const char *name, json_t *record, Problem *problem);
typedef Status (*FileVisitor)(const char *tenant, const char *digest, uint64_t size, Problem *problem);
MUST_CHECK Status store_each_record(Store *store, RecordKind kind, RecordVisitor visit, Problem *problem);
MUST_CHECK Status store_each_file(Store *store, FileVisitor visit, Problem *problem);

/* With `record` NULL, deletes it. */
MUST_CHECK Status store_put_record(Store *store, RecordKind kind, const char *tenant, const char *name,
                                   const json_t *record, Problem *problem);

MUST_CHECK Status store_put_file(Store *store, const char *tenant, const char *digest, Reader bytes, Problem *problem);
MUST_CHECK Status store_get_file(Store *store, const char *tenant, const char *digest, Buffer *out, Problem *problem);

/* Deletes all its records and files. */
MUST_CHECK Status store_delete_tenant(Store *store, const char *tenant, Problem *problem);

#endif
