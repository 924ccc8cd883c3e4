/* worker/interp/driver.h: the loop that carries out Steps. */
#ifndef CORDON_WORKER_INTERP_DRIVER_H
#define CORDON_WORKER_INTERP_DRIVER_H

#include "worker/interp/step.h"

/* Runs the current thread until a frame that C pushed has ended (true; the result is in `step`), or the thread must
 * suspend (false; call again with a STEP_SUSPEND once it is woken). */
bool drive(Thread *thread, Step *step);

#endif
