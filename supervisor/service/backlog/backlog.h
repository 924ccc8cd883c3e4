/* supervisor/service/backlog/backlog.h: runs asynchronous calls.
 *
 * A call leaves its shelf only when it has succeeded, or when its next attempt or its dead letter has been stored. So
 * it runs at least once. A node takes one only when the tenant has a free place, and fills at most half of its places.
 */
#ifndef CORDON_SUPERVISOR_SERVICE_BACKLOG_BACKLOG_H
#define CORDON_SUPERVISOR_SERVICE_BACKLOG_BACKLOG_H

#include "supervisor/service/tenants.h"

/* A call has been stored for this tenant, or with NULL for some tenant. */
void backlog_notice(Tenant *tenant);

void backlog_tick(void);

bool backlog_is_idle(void);

#endif
