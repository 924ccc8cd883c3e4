/* supervisor/service/cluster/replica.h: the node's copy of the cluster's records, and the entries that it has read but
 * not yet applied. One that cannot be applied is logged and kept, and the store's position stays before it. */
#ifndef CORDON_SUPERVISOR_SERVICE_CLUSTER_REPLICA_H
#define CORDON_SUPERVISOR_SERVICE_CLUSTER_REPLICA_H

#include "supervisor/service/cluster/bucket.h"

/* Reads the notes. Refuses the state folder of a single node in a cluster, and the other way round. */
MUST_CHECK Status replica_open(Problem *problem);
void replica_close(void);

/* What the node remembers: "cluster", "position", "node", "admin". NULL if it has no such note. */
const json_t *replica_note(const char *key);

/* Takes over the value. A note that cannot be stored now is stored with the next. */
void replica_set_note(const char *key, json_t *value);

/* Takes over the entry, which replaces those that it voids. */
void replica_add(Entry *entry);

/* For entries that, together, lead to a state that the bucket had at `position`. It stops at a file whose bytes it
 * lacks, and returns that entry; tenants, and so revocations, come before any file. */
Entry *replica_apply(int64_t position);

void replica_fail(Entry *entry, const Problem *problem);
void replica_retry(void);
bool replica_has_failed_for(const char *tenant); /* With NULL, for any. */

/* Whether it has yet to apply an entry for which `matches` holds. */
bool replica_lacks(bool (*matches)(const Entry *lacking, const Entry *argument), const Entry *argument);

#endif
