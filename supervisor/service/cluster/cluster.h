/* supervisor/service/cluster/cluster.h: a node's life in a cluster. On a single node these do next to nothing.
 *
 * Nodes know of each other only through NATS, which does all the agreeing. No node is special, and none keeps a list of
 * the others. Whoever can use the cluster's subjects is trusted as its admin is. */
#ifndef CORDON_SUPERVISOR_SERVICE_CLUSTER_CLUSTER_H
#define CORDON_SUPERVISOR_SERVICE_CLUSTER_CLUSTER_H

#include "shared/status.h"

/* After the store is open, and before any change of user. */
MUST_CHECK Status cluster_open(Problem *problem);

/* After the store has been loaded, and before the loop runs. */
MUST_CHECK Status cluster_join(const char *admin_token, Problem *problem);

/* New at each start. NULL on a single node. */
const char *cluster_node(void);

void cluster_tick(void);

/* Once there are no tenants. */
void cluster_leave(void);

/* After the last errand. */
void cluster_close(void);

#endif
