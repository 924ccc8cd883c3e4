/* worker/runtime/boot.h: starting the class library. */
#ifndef CORDON_WORKER_RUNTIME_BOOT_H
#define CORDON_WORKER_RUNTIME_BOOT_H

#include "worker/link/link.h"

/* Loads the core classes and takes the library through its three phases, on the main thread. Afterwards the module
 * system and the system class loader are up. Ends the worker if that fails. */
void boot_library(Thread *thread, int jimage_descriptor, const BuiltInClass *glue, size_t glue_count);

#endif
