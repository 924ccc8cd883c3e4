/* supervisor/service/cluster/records.h: keeps the node in step with the cluster's bucket, and writes its changes there.
 *
 * The bucket is a log that each node reads in order, when another announces a change and otherwise once a second. A
 * node writes only at the end of what it has read. A change is outdated by any that its tenant has had since it was
 * decided. */
#ifndef CORDON_SUPERVISOR_SERVICE_CLUSTER_RECORDS_H
#define CORDON_SUPERVISOR_SERVICE_CLUSTER_RECORDS_H

#include "supervisor/service/changes.h"

/* Before the loop runs, it reads what there is. A node that has been in the cluster starts from its copy if NATS does
 * not answer. */
MUST_CHECK Status records_join(Problem *problem);

/* Nothing is read or applied afterwards, and whatever waits is ended. */
void records_stop(void);

void records_tick(void);
void records_notice(void);

/* As change_submit. It gives STATUS_UNREACHABLE after `nats_time`. */
void records_submit(const Change *change, const Tenant *asker, ChangeDone done, void *owner);

/* Calls `done` now for each change of this asker. It may still be made. */
void records_abandon(const Tenant *asker);

/* Calls `resume`, later, once all that had been acknowledged before now has been applied, or NATS has failed to answer.
 */
void records_catch_up(void (*resume)(void *owner), void *owner);

/* Whether the last read succeeded. */
bool records_are_reachable(void);

/* The sequence up to which all has been applied. */
int64_t records_position(void);

#endif
