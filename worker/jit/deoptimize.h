/* worker/jit/deoptimize.h: turning a compiled frame into the interpreted frames that it stands for. */
#ifndef CORDON_WORKER_JIT_DEOPTIMIZE_H
#define CORDON_WORKER_JIT_DEOPTIMIZE_H

#include "worker/interp/step.h"

/* Replaces the top frame, which is compiled. May collect, to allocate the objects that compiled code did without; if
 * they do not fit, it drops the frames instead and returns false with `step` set to throw to their caller. */
MUST_CHECK bool deoptimize(Thread *thread, Step *step);

/* Makes each of the thread's frames of invalid code deoptimize when control returns to it. */
void deoptimize_invalid_frames_later(Thread *thread);

#endif
