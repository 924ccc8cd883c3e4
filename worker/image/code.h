/* worker/image/code.h: the compiled code of an image. */
#ifndef CORDON_WORKER_IMAGE_CODE_H
#define CORDON_WORKER_IMAGE_CODE_H

#include "worker/runtime/thread.h"

/* For an image that other programs will run from: replaces all code with quick code for each method that has been
 * called `calls` times. It guesses less than usual, and is optimized in the run that finds it hot. May collect. */
void image_compile(Thread *thread, uint32_t calls);

/* Drops the code of the image that has been mapped, unless the job's options would compile the same. */
void image_restore_code(void);

#endif
