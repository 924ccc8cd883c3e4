/* worker/image/code.h: the compiled code of an image. */
#ifndef CORDON_WORKER_IMAGE_CODE_H
#define CORDON_WORKER_IMAGE_CODE_H

#include "worker/runtime/thread.h"

/* For an image that other programs will run from: replaces all code with quick code for each method that has been
 * called `calls` times. It guesses less than usual, and is optimized in the run that finds it hot. May collect. */
void image_compile(Thread *thread, uint32_t calls);

/* The same for the warm methods that have no code, and drops none. */
void image_compile_warm(Thread *thread, uint32_t calls);
/* Makes every method count towards its next tier as if it had never run. */
void image_restart_tiering(void);

/* For a program image: replaces the code that this run has compiled with saved code (worker/jit/saved.h). A method
 * that was called `calls` times is left without code, for image_compile_warm. */
void image_save_code(uint32_t calls);

/* Visits each method that has been called. */
void image_visit_scripts(void (*visit)(Method *method, void *context), void *context);
/* Before a visit that may collect: no class that is loaded now will be unloaded from under it. */
void image_keep_all_classes(void);

/* For an image that runs many times: compiles each method that is more than halfway to its next tier, which every run
 * might otherwise do again. */
void image_compile_nearly_due(void);

/* Drops the code of the image that has been mapped, unless the job's options would compile the same. */
void image_restore_code(void);

#endif
