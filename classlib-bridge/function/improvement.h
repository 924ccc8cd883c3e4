/* classlib-bridge/function/improvement.h: better images for a function whose calls leave nothing behind.
 * A reset undoes what the VM has learned too, so calls are sampled for hints, and another worker applies those. */
#ifndef CORDON_CLASSLIB_BRIDGE_FUNCTION_IMPROVEMENT_H
#define CORDON_CLASSLIB_BRIDGE_FUNCTION_IMPROVEMENT_H

#include "shared/status.h"
#include "worker/runtime/thread.h"

/* Before each reset in a worker that runs from a function's image. It samples the call now and then, and sends
 * EVENT_HINTS once the calls have taken about as long as a new image would. Neither collects nor throws. */
void improvement_observe(void);

/* Says READY, takes COMMAND_IMPROVE and applies its hints. The clock stops for good, so that no timer runs the guest.
 */
MUST_CHECK Status improvement_make(Thread *thread, Problem *problem);

#endif
