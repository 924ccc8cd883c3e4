/* worker/jit/request.h: the services that compiled code stops to ask for. */
#ifndef CORDON_WORKER_JIT_REQUEST_H
#define CORDON_WORKER_JIT_REQUEST_H

#include "worker/interp/step.h"

/* Serves STEP_REQUEST. A request that suspends the thread is served again when it is woken. */
void request_serve(Thread *thread, Step *step);
/* Among several carriers, without the VM lock: serves those requests that do not stop the thread, and returns whether
 * this was one. The frame can then be resumed at once. */
bool request_serve_while_running(Thread *thread);

#endif
