/* worker/jit/saved.h: code that was compiled in one run, for the later runs of a program image.
 *
 * It refers to metadata by address, like all code, but reads each object from a weak global of its own, and lists as an
 * assumption everything that it has learned from the run: each link, where each object came from, and its class. It
 * waits at its method until all of them hold again. */
#ifndef CORDON_WORKER_JIT_SAVED_H
#define CORDON_WORKER_JIT_SAVED_H

#include "worker/jit/code.h"

/* Makes the code, which has `is_saved`, wait at its method, in place of any that waited for the same entry. */
void saved_add(CompiledMethod *code);
/* The code that waits for that entry, or NULL. */
CompiledMethod *saved_code_of(const Method *method, int32_t loop_bci);

typedef enum { SAVED_INSTALLED, SAVED_NOT_YET, SAVED_DROPPED } SavedResult;

/* Installs the waiting code if its assumptions hold, and drops it if they never will. Resolves what it can without a
 * class loader, so it may collect. */
SavedResult saved_try_install(Thread *thread, CompiledMethod *code);

#endif
