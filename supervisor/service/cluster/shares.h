/* supervisor/service/cluster/shares.h: a tenant's memory budget, divided among the nodes.
 *
 * Each node keeps one key in a bucket, with what it holds and what it wishes for of each budget. To get more, it first
 * writes the larger claim and then reads all the others. It uses the claim only if they leave room, so of two nodes
 * that claim at once at least one sees the other. A node gives way to a wish that is older than its own. Calls within a
 * share cost no message. The key of a node that has been silent for `node_time` expires. */
#ifndef CORDON_SUPERVISOR_SERVICE_CLUSTER_SHARES_H
#define CORDON_SUPERVISOR_SERVICE_CLUSTER_SHARES_H

#include "supervisor/service/config.h"
#include "supervisor/service/tenants.h"

/* What the tenant's workers on this node may be charged now. */
static inline uint64_t shares_allowance(const Tenant *tenant)
{
    return tenant->shared_budget >= CONFIG_NONE ? tenant->quotas.memory
                                                : MIN(tenant->share.granted, tenant->quotas.memory);
}

/* Whether the tenant's work waits for an answer that is on its way. */
static inline bool shares_are_awaited(const Tenant *tenant)
{
    return tenant->share.wish > 0 && !tenant->share.is_starved;
}

/* For work that needs `bytes` more, of which ending spares could free `slack`. Returns true if it should wait for the
 * answer, after which admission is woken; and false if it must make do with the allowance. */
bool shares_ask(Tenant *tenant, uint64_t bytes, uint64_t slack);

/* `earlier` is the node that last had this state folder, whose workers have ended with it; or NULL. */
void shares_join(const char *earlier);
void shares_leave(void);

void shares_tick(void);
void shares_notice(void);

#endif
