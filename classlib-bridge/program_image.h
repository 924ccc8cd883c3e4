/* classlib-bridge/program_image.h: the class library's side of a program image. */
#ifndef CORDON_CLASSLIB_BRIDGE_PROGRAM_IMAGE_H
#define CORDON_CLASSLIB_BRIDGE_PROGRAM_IMAGE_H

#include "policy/job.h"
#include "worker/runtime/thread.h"

/* After image_restore of what a training run wrote: gives the classes the objects that loading and linking make, writes
 * the program image and ends the run. */
_Noreturn void program_image_finish(Thread *thread, const Job *job);

#endif
