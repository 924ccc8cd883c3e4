/* classlib-bridge/launcher.h: starting a job's program in a VM whose library has booted. */
#ifndef CORDON_CLASSLIB_BRIDGE_LAUNCHER_H
#define CORDON_CLASSLIB_BRIDGE_LAUNCHER_H

#include "policy/job.h"
#include "worker/runtime/thread.h"

/* Makes the main method the first activation of `thread`, so that no frame of the launcher's shows in a stack trace.
 * Leaves an exception pending if the main class's initializer or constructor throws. Ends the run if the program is
 * rejected, or if the job has none. */
void launcher_start(Thread *thread, const Job *job);

#endif
