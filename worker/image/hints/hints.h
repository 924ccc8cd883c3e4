/* worker/image/hints/hints.h: what the calls of a function teach the VM, apart from what they computed.
 *
 * Hints name classes of the JDK and the class path, the instructions that ran, the classes of receivers, and the rough
 * ratios of branches. They hold no value from the heap. A VM that applies them runs no code of the guest's. */
#ifndef CORDON_WORKER_IMAGE_HINTS_HINTS_H
#define CORDON_WORKER_IMAGE_HINTS_HINTS_H

#include "shared/text.h"
#include "worker/runtime/thread.h"

/* Adds a sample of what has changed since reset_mark, unless that is only profiles. It stops once `hints` has about
 * `most` bytes. Neither collects nor throws. */
void hints_gather(Buffer *hints, size_t most);

/* In a VM from the same image: loads, links and compiles as the samples suggest. With `initializes_library` it also
 * runs static initializers of the JDK that the calls ran. May collect and run Java code; leaves no exception. Returns
 * STATUS_EMPTY if there was nothing to learn. After any other failure, the VM must not be captured. */
MUST_CHECK Status hints_apply(Thread *thread, Reader hints, bool initializes_library, Problem *problem);

#endif
