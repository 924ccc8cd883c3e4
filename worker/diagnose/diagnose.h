/* worker/diagnose/diagnose.h: what the VM tells its operator about a guest; see docs/diagnostics.md.
 * Nothing here allocates, collects, throws or lets another thread run, so all of it works with no memory left. */
#ifndef CORDON_WORKER_DIAGNOSE_DIAGNOSE_H
#define CORDON_WORKER_DIAGNOSE_DIAGNOSE_H

#include "worker/runtime/thread.h"

/* Does what the supervisor has asked for (shared/notes.h), and may end the run. `running` is at a safepoint, or is NULL
 * between threads. */
void diagnose_grant_wishes(Thread *running);

/* Notes the memory's parts and the largest classes when the VM throws an OutOfMemoryError with `message`, while the
 * stack still holds what filled the heap. Dumps the heap the first time, if asked to. */
void diagnose_out_of_memory(const char *message);
/* For an OutOfMemoryError that ends the run. Notes the same, unless that was done for an error with this message. */
void diagnose_fatal_out_of_memory(const char *message);
/* Notes the same at any safepoint. */
void diagnose_note_memory(void);
/* Notes the memory's parts alone, for when the heap may not be walkable. */
void diagnose_memory_parts(void);

/* Sends the heap to the supervisor in the HPROF format. */
void diagnose_dump_heap(void);

#endif
