/* supervisor/launch.h: starts a worker process with the descriptors of shared/channel.h and the kernel's limits. */
#ifndef CORDON_SUPERVISOR_LAUNCH_H
#define CORDON_SUPERVISOR_LAUNCH_H

#include "supervisor/brokers.h"
#include "supervisor/worker.h"

/* The supervisor's ends. Both pipes are non-blocking. */
typedef struct {
    pid_t pid;
    int pidfd;
    int bell;
    int diagnostics;
    int code;
    Channel *channel;
} Launched;

/* Opens `link` and fills `broker_sockets`. Whatever the result, the caller closes those two and `launched`; after a
 * failure there is no process. */
MUST_CHECK Status launch_worker(const WorkerPlan *plan, Launched *launched, Link *link,
                                int broker_sockets[BROKER_COUNT], Problem *problem);
void launched_close(Launched *launched);

#endif
