/* worker/image/reset.h: returning a live VM to a state that it had, byte for byte; see docs/functions.md.
 *
 * That state is the arenas and the VM's C variables. It is not the C stack, malloc's heap, worker/host, variables that
 * are declared PROCESS_STATE, or anything that the kernel keeps. Nothing here collects or throws. */
#ifndef CORDON_WORKER_IMAGE_RESET_H
#define CORDON_WORKER_IMAGE_RESET_H

#include "worker/runtime/thread.h"

/* Remembers the present state, once in a process. No file may be mapped, and no other thread may have C frames.
 * Returns NULL, or why there can be no rewinding. */
const char *reset_mark(void);

/* Returns NULL; then the running thread's C frames are stale, and it must call thread_restart. Otherwise it returns why
 * it failed, and the VM must never run again. */
const char *reset_to_mark(void);

/* After reset_survey, reset_differs tells whether bytes are other than they were at the mark, or are new. Where a
 * call has changed very many pages, it overlooks some. */
void reset_survey(void);
bool reset_differs(const void *address, size_t size);
/* Unmaps the pages of the image that are not the worker's own, which a look at all of it has brought in. */
void reset_release_shared_pages(void);

#endif
