/* supervisor/service/cluster/forward.h: calls that one node passes on to another. Each line is a letter of that "kind":
 *
 *     the full node                                  the node that the queue group picks
 *     offer    tenant, function, version      ->
 *                                             <-     yes, or no
 *     call     the payload                    ->
 *                                             <-     working, now and then
 *                                             <-     result; or refused, if no handler has seen it
 *
 * Until the call is sent, silence is safe, and the full node queues the call itself. After that it is never sent again.
 */
#ifndef CORDON_SUPERVISOR_SERVICE_CLUSTER_FORWARD_H
#define CORDON_SUPERVISOR_SERVICE_CLUSTER_FORWARD_H

#include "supervisor/service/cluster/letters.h"
#include "supervisor/service/pool.h"

/* As pool_call, but a call that cannot start here is first offered to other nodes. */
void forward_call(Call *call);

/* Refuses the tenant's calls that are on offer or with other nodes. */
void forward_abandon(const Tenant *tenant);

/* For a letter to one of the full node's exchanges. */
void forward_receive(Letter *letter);
void forward_tick(void);

/* The other side. Its letters come to the exchange 0, and it may take their bodies. */
void stand_in_receive(Letter *letter);
void stand_in_tick(void);

#endif
