/* worker/runtime/signals.h: the VM's signal handlers. They run on the host's signal stack, since a Java stack has no
 * room for them. */
#ifndef CORDON_WORKER_RUNTIME_SIGNALS_H
#define CORDON_WORKER_RUNTIME_SIGNALS_H

#include "worker/runtime/thread.h"

void signals_initialize(void);

/* An access to a mapped file that has shrunk sees zeros, and sets the thread's has_memory_fault. This clears that and
 * throws InternalError. The native gate calls it, so compiled code sees the error late, as FileChannel.map allows. */
void signals_throw_memory_fault(Thread *thread);

#endif
