/* worker/image/hints/ahead.h: initializing and linking before the program asks for it, where it cannot tell.
 * Each does nothing if that could run code of the guest's, or record a failure. They may collect and run Java code. An
 * exception is left pending only if the VM may have been spoilt. */
#ifndef CORDON_WORKER_IMAGE_HINTS_AHEAD_H
#define CORDON_WORKER_IMAGE_HINTS_AHEAD_H

#include "worker/link/loader.h"

/* NULL if there is no such class, or if the loader is the guest's own. */
Class *ahead_load(Thread *thread, Loader *loader, Symbol *name);

/* Links the class. With `initializes`, it initializes one that has no initializer to run; with `initializes_library`
 * too, one of the JDK's whose initializer only computes. */
void ahead_prepare(Thread *thread, Class *class, bool initializes, bool initializes_library);

/* Links an instruction of a method that has a script. */
void ahead_link(Thread *thread, Method *method, uint32_t bci);

#endif
