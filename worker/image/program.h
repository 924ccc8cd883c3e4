/* worker/image/program.h: the two steps in which workers make a program image; see docs/images.md. */
#ifndef CORDON_WORKER_IMAGE_PROGRAM_H
#define CORDON_WORKER_IMAGE_PROGRAM_H

#include "worker/runtime/thread.h"

/* Reading compiled code costs a run less than writing a profile does, even for a method that is seldom called. */
enum { PROGRAM_WARM_CALLS = 2 };

/* After image_restore. When the guest has ended, the VM writes that image's heap and threads, with the classes,
 * profiles and code of this run. */
void program_begin_training(void);

/* In a VM that maps the result, between link_begin_resumption and link_end_resumption: makes again those links of the
 * run that had to be cut, as far as that runs no code of the guest's. Runs Java code, and leaves no exception. */
void program_link_again(Thread *thread);

#endif
